//! The lock around the runtime's own data. No user code runs under it, so its holder cannot end.

use crate::atomic::{AtomicU32, Ordering};

pub struct Lock(AtomicU32);

impl Lock {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// For one lane of a group: in lockstep, a second would keep the first from going on.
    #[inline(always)]
    pub fn acquire(&self) {
        while self.0.load(Ordering::Relaxed) != 0 || self.0.swap(1, Ordering::Acquire) != 0 {
            crate::arch::sleep(50);
        }
    }

    #[inline(always)]
    pub fn release(&self) {
        self.0.store(0, Ordering::Release);
    }
}
