use super::abandoned;
use crate::atomic::{AtomicU32, Ordering};
use crate::sys;
use core::fmt;
use core::mem::ManuallyDrop;
use spin::mutex::SpinMutex;

/// Gives one thread at a time access to a value.
///
/// A thread that ends while it holds the lock does not unwind, and may leave the value half changed.
/// That value is out of reach for good, and is not dropped.
///
/// ```
/// static TOTAL: gpu_rt::sync::Mutex<u64> = gpu_rt::sync::Mutex::new(0);
///
/// let before = TOTAL.lock(|total| core::mem::replace(total, *total + 1));
/// assert!(before < gpu_rt::thread::count());
/// ```
pub struct Mutex<T> {
    /// One more than the holder's epoch, or 0. An old one means that the holder has ended.
    held_in: AtomicU32,
    value: SpinMutex<Value<T>>,
}

/// The variants differ only in their tag. A `Drop` that looked at the lock would give every
/// `Mutex` a destructor, even around a number.
#[repr(u8)]
enum Value<T> {
    Whole(T) = 0,
    #[expect(dead_code, reason = "`change` writes the tag")]
    Changing(ManuallyDrop<T>) = 1,
}

impl<T> Value<T> {
    /// With `&mut self`, the compiler could assume that no destructor sees the tag meanwhile.
    ///
    /// # Safety
    ///
    /// The value must be whole, and in no other use.
    #[inline(always)]
    unsafe fn change<R>(this: *mut Self, work: impl FnOnce(&mut T) -> R) -> R {
        /// On the host a panic unwinds, which leaves the value fit to drop.
        struct Restore(*mut u8);

        impl Drop for Restore {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: it points to the tag.
                unsafe { self.0.write(0) }
            }
        }

        let tag = Restore(this.cast());
        // SAFETY: the tag comes first, and the field has the same place in both variants.
        unsafe {
            tag.0.write(1);
            let Self::Changing(ref mut value) = *this else { core::hint::unreachable_unchecked() };
            work(value)
        }
    }
}

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { held_in: AtomicU32::new(0), value: SpinMutex::new(Value::Whole(value)) }
    }

    /// The value.
    ///
    /// # Panics
    ///
    /// As [`lock`](Self::lock) does.
    #[inline]
    pub fn into_inner(self) -> T {
        let Value::Whole(value) = self.value.into_inner() else { abandoned() };
        value
    }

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
            // SAFETY: a holder that leaves the value changing never unlocks it.
            result = work.take().map(|work| unsafe { Value::change(&raw mut *value, work) });
            self.held_in.store(0, Ordering::Relaxed);
            true
        });
        // SAFETY: the turns end at the first attempt that returns true, which sets the result.
        unsafe { result.unwrap_unchecked() }
    }

    /// The value, which no other thread can be using.
    ///
    /// # Panics
    ///
    /// As [`lock`](Self::lock) does.
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        let Value::Whole(value) = self.value.get_mut() else { abandoned() };
        value
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").field("locked", &self.value.is_locked()).finish_non_exhaustive()
    }
}
