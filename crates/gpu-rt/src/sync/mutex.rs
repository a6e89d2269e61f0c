use crate::atomic::{AtomicU32, Ordering};
use crate::sys;
use core::fmt;
use spin::mutex::SpinMutex;

/// Gives one thread at a time access to a value.
///
/// ```
/// static TOTAL: gpu_rt::sync::Mutex<u64> = gpu_rt::sync::Mutex::new(0);
///
/// let before = TOTAL.lock(|total| core::mem::replace(total, *total + 1));
/// assert!(before < gpu_rt::thread::count());
/// ```
#[derive(Default)]
pub struct Mutex<T: ?Sized> {
    /// One more than the holder's epoch, or 0. An old one means that the holder has ended.
    held_in: AtomicU32,
    value: SpinMutex<T>,
}

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { held_in: AtomicU32::new(0), value: SpinMutex::new(value) }
    }

    /// The value.
    #[inline]
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits for the lock, and holds it while `work` runs.
    ///
    /// # Panics
    ///
    /// In a handler or destructor, if a thread called `exit` while holding the lock.
    #[inline]
    pub fn lock<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let now = sys::epoch().wrapping_add(1);
        let (mut work, mut result) = (Some(work), None);
        sys::take_turns(|my_turn| {
            if !my_turn {
                return false;
            }
            // Waiters only read, so that they do not slow the holder.
            let guard = if self.value.is_locked() { None } else { self.value.try_lock() };
            let Some(mut value) = guard else {
                let held_in = self.held_in.load(Ordering::Relaxed);
                sys::wait_for_holder(held_in != 0 && held_in != now);
                return false;
            };
            self.held_in.store(now, Ordering::Relaxed);
            result = work.take().map(|work| work(&mut value));
            self.held_in.store(0, Ordering::Relaxed);
            true
        });
        // SAFETY: the turns end at the first attempt that returns true, which sets the result.
        unsafe { result.unwrap_unchecked() }
    }

    /// The value, which no other thread can be using.
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: ?Sized> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").field("locked", &self.value.is_locked()).finish_non_exhaustive()
    }
}
