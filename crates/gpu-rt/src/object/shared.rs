use super::Slot;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// A static in shared memory: each block has its own. It is built before the block's threads
/// enter `main` or the kernel, and dropped by the last of them to return. See
/// [`object`](macro@crate::object).
///
/// ```
/// use core::sync::atomic::{AtomicU32, Ordering};
///
/// #[gpu_rt::object(shared)]
/// static ARRIVED: AtomicU32 = AtomicU32::new(0);
///
/// let before = ARRIVED.with(|arrived| arrived.fetch_add(1, Ordering::Relaxed));
/// assert!(before < gpu_rt::thread::block_size());
/// ```
pub struct Shared<T> {
    /// No initialiser can hold a shared address, so a function gives it.
    slot: extern "C" fn() -> *mut (),
    value: PhantomData<fn() -> *mut T>,
}

/// What one thread of a block does to each shared object, in this order.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum SharedStep {
    /// Shared memory starts with any content.
    Clear,
    /// Before the block's threads start.
    Build,
    /// After they have all returned.
    Destroy,
}

impl<T> Shared<T> {
    /// # Safety
    ///
    /// `slot` must give the block's own `Slot<T>`, which is cleared before any use.
    #[doc(hidden)]
    pub const unsafe fn __new(slot: extern "C" fn() -> *mut ()) -> Self
    where
        T: Sync,
    {
        Self { slot, value: PhantomData }
    }

    /// # Safety
    ///
    /// The steps must come in order, while no other thread of the block can reach the object.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub unsafe fn __step(
        &self,
        step: SharedStep,
        init: impl FnOnce(&mut MaybeUninit<T>) -> &mut T,
    ) {
        let slot = (self.slot)().cast::<Slot<T>>();
        // SAFETY: the caller's promise.
        unsafe {
            match step {
                SharedStep::Clear => Slot::clear(slot),
                SharedStep::Build => (*slot).build(init),
                SharedStep::Destroy => (*slot).destroy(),
            }
        }
    }

    /// Calls `work` with this block's object.
    ///
    /// # Panics
    ///
    /// Before the object is built and after it is dropped, so in any constructor or handler.
    #[inline]
    #[track_caller]
    pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the slot is cleared before any user code runs, and outlives this call.
        work(unsafe { &*(self.slot)().cast::<Slot<T>>() }.get())
    }
}
