//! An object's storage, and how far along its life is.

use crate::atomic::{AtomicU32, Ordering};
use crate::sys;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

const UNBUILT: u32 = 0;
const LIVE: u32 = 1;
const DROPPED: u32 = 2;

/// Whether an object may be used. It changes only while one thread can reach the object.
pub struct Stage(AtomicU32);

#[allow(missing_docs, clippy::new_without_default)]
impl Stage {
    pub const fn new() -> Self {
        Self(AtomicU32::new(UNBUILT))
    }

    pub const fn live() -> Self {
        Self(AtomicU32::new(LIVE))
    }

    #[inline]
    pub(super) fn set_live(&self) {
        sys::write_settled(&self.0, LIVE);
    }

    #[inline]
    pub(super) fn set_dropped(&self) {
        sys::write_settled(&self.0, DROPPED);
    }

    #[inline]
    #[track_caller]
    pub(super) fn expect_live(&self) {
        if sys::read_settled(&self.0) != LIVE {
            self.not_live()
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn not_live(&self) -> ! {
        match self.0.load(Ordering::Relaxed) {
            DROPPED => panic!("a static object was used after it was dropped"),
            _ => panic!("a static object was used before it was built"),
        }
    }
}

/// Room for an object that is built at run time.
#[repr(C)]
pub struct Slot<T> {
    value: UnsafeCell<MaybeUninit<T>>,
    stage: Stage,
}

// SAFETY: threads get only `&T`. The macro checks that a `T` that is dropped is also `Send`.
unsafe impl<T: Sync> Sync for Slot<T> {}

#[allow(missing_docs, clippy::new_without_default)]
impl<T> Slot<T> {
    pub const fn new() -> Self {
        Self { value: UnsafeCell::new(MaybeUninit::zeroed()), stage: Stage::new() }
    }

    /// # Safety
    ///
    /// The slot must be unbuilt, and no other thread may be using it.
    #[inline]
    #[track_caller]
    pub unsafe fn build(&self, init: impl FnOnce(&mut MaybeUninit<T>) -> &mut T) {
        let place = self.value.get();
        // SAFETY: nothing refers to the value while the slot is unbuilt.
        let built: *mut T = init(unsafe { &mut *place });
        // A reference to the place itself is the proof that it was filled.
        assert!(built == place.cast(), "an object's `init` must return the place it was given");
        self.stage.set_live();
    }

    /// # Safety
    ///
    /// The slot must be live, and no other thread may be using it.
    #[inline]
    pub unsafe fn destroy(&self) {
        self.stage.set_dropped();
        // SAFETY: the value is live, and no new reference can be made to it.
        unsafe { (*self.value.get()).assume_init_drop() }
    }

    /// Marks memory with any content as an unbuilt slot.
    ///
    /// # Safety
    ///
    /// `slot` must be writable, and no other thread may be using it.
    #[inline]
    pub(super) unsafe fn clear(slot: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe { (&raw mut (*slot).stage).write(Stage::new()) }
    }

    /// The value, until it is destroyed.
    #[inline]
    #[track_caller]
    pub(super) fn get(&self) -> &T {
        self.stage.expect_live();
        // SAFETY: a live slot holds a value.
        unsafe { (*self.value.get()).assume_init_ref() }
    }
}
