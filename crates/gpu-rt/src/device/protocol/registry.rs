//! The list of exit handlers: a stack that any lane can push to.
//!
//! A push takes no lock, and entries are popped only when one thread is left. `__cxa_finalize`
//! breaks that rule, so in a program that picks entries by handle, both sides take a lock.

use super::lock::Lock;
use crate::atomic::{AtomicI32, AtomicU32, Ordering};
use crate::sys::wave::{Group, take_turns};
use core::ffi::c_void;
use core::mem::MaybeUninit;

/// A handler's argument. It may hold a closure, padding included.
pub type Argument = MaybeUninit<*mut c_void>;

pub type Function = unsafe extern "C" fn(Argument);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    /// `None` once the entry has been taken from the middle.
    pub function: Option<Function>,
    pub argument: Argument,
    pub handle: usize,
}

/// Room for the entries.
pub trait Slots {
    /// # Safety
    ///
    /// The slot must have been written, and no other thread may be writing it.
    unsafe fn read(&self, index: u32) -> Entry;

    /// # Safety
    ///
    /// The slot must exist, and no other thread may be using it.
    unsafe fn write(&self, index: u32, entry: Entry);
}

pub struct Registry<S> {
    slots: S,
    len: AtomicU32,
    /// Admissions, less the slots that have been freed. A static object's slot is never needed
    /// again, so once it is freed anyone may have it.
    admitted: AtomicI32,
    lock: Lock,
    /// Changes with each push under the lock.
    pushes: AtomicU32,
}

/// How far down a search has come. It starts again at the top after a push.
#[derive(Default)]
pub struct Cursor {
    searched: u32,
    pushes: Option<u32>,
}

impl<S: Slots> Registry<S> {
    pub const fn new(slots: S) -> Self {
        Self {
            slots,
            len: AtomicU32::new(0),
            admitted: AtomicI32::new(0),
            lock: Lock::new(),
            pushes: AtomicU32::new(0),
        }
    }

    /// Claims one of the `limit` slots that are not kept for static objects.
    #[inline(always)]
    pub fn admit(&self, limit: u32) -> bool {
        let group = Group::here();
        let add = || self.admitted.fetch_add(group.size() as i32, Ordering::Relaxed) as u64;
        let fits = group.once(add) as i32 + (group.rank() as i32) < limit as i32;
        if !fits {
            self.admitted.fetch_sub(1, Ordering::Relaxed);
        }
        fits
    }

    /// # Safety
    ///
    /// A slot must be waiting: an admitted one, or a static object's. `locking` must be true if
    /// [`take`](Self::take) may run meanwhile.
    #[inline(always)]
    pub unsafe fn push(&self, entry: Entry, locking: bool) {
        let group = Group::here();
        let first = group.once(|| {
            if locking {
                self.lock.acquire();
                self.pushes.fetch_add(1, Ordering::Relaxed);
            }
            self.len.fetch_add(group.size(), Ordering::Relaxed).into()
        });
        if locking {
            group.sync();
        }
        // SAFETY: the addition gave this lane the index, and the caller promises that it exists.
        unsafe { self.slots.write(first as u32 + group.rank(), entry) };
        if locking {
            group.sync();
            if group.rank() == 0 {
                self.lock.release();
            }
            // The unlock must not sink past a later push by another lane of this group.
            group.sync();
        }
    }

    /// Removes the newest entry.
    ///
    /// # Safety
    ///
    /// Every push must happen before this call, and no other thread may be running.
    #[inline(always)]
    pub unsafe fn pop(&self) -> Option<Entry> {
        let index = self.len.load(Ordering::Relaxed).checked_sub(1)?;
        // With no other thread, the slot is freed without an atomic update.
        self.len.store(index, Ordering::Relaxed);
        self.admitted.store(self.admitted.load(Ordering::Relaxed) - 1, Ordering::Relaxed);
        // SAFETY: the pushes are complete.
        Some(unsafe { self.slots.read(index) })
    }

    /// Removes the newest entry whose handle is `wanted`.
    ///
    /// # Safety
    ///
    /// Every push must be `locking`.
    #[inline(always)]
    pub unsafe fn take(
        &self,
        wanted: impl Fn(usize) -> bool,
        cursor: &mut Cursor,
    ) -> Option<Entry> {
        let mut found = None;
        take_turns(|my_turn| {
            if my_turn {
                self.lock.acquire();
                // SAFETY: the lock is held.
                found = unsafe { self.search(&wanted, cursor) };
                self.lock.release();
            }
            my_turn
        });
        found
    }

    /// The caller holds the lock.
    #[inline(always)]
    unsafe fn search(&self, wanted: impl Fn(usize) -> bool, cursor: &mut Cursor) -> Option<Entry> {
        let mut len = self.len.load(Ordering::Relaxed);
        let pushes = Some(self.pushes.load(Ordering::Relaxed));
        let top = if cursor.pushes == pushes { cursor.searched.min(len) } else { len };
        let mut found = None;
        *cursor = Cursor { searched: top, pushes };
        // SAFETY: slots below `len` were written under the lock, which the caller now holds.
        unsafe {
            while found.is_none() && cursor.searched > 0 {
                cursor.searched -= 1;
                let entry = self.slots.read(cursor.searched);
                if entry.function.is_some() && wanted(entry.handle) {
                    self.slots.write(cursor.searched, Entry { function: None, ..entry });
                    found = Some(entry);
                }
            }
            while len > 0 && self.slots.read(len - 1).function.is_none() {
                len -= 1;
                self.len.store(len, Ordering::Relaxed);
                self.admitted.fetch_sub(1, Ordering::Relaxed);
            }
        }
        found
    }
}
