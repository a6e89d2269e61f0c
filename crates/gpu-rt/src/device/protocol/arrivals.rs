//! Finds the last thread to finish, without anyone waiting.

use crate::atomic::{AtomicU64, Ordering};
use crate::sys::wave::Group;

pub struct Arrivals(AtomicU64);

impl Arrivals {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    /// Returns true on one of the `expected` callers, which sees the earlier writes of them all.
    #[inline(always)]
    pub fn arrive(&self, expected: u64) -> bool {
        let group = Group::here();
        let size = u64::from(group.size());
        group.sync();
        group.rank() == 0 && self.0.fetch_add(size, Ordering::AcqRel) + size == expected
    }
}
