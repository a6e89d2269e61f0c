//! A thread's failure, packed so that one atomic maximum picks the program's status.

/// A non-zero status, and the thread that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The thread's linear index in the grid.
    pub thread: u64,
    /// The status as a process reports it. Never 0.
    pub status: u8,
}

impl Failure {
    /// The failure that `status` stands for, if any. A multiple of 256 becomes 1, not success.
    #[inline]
    pub const fn new(thread: u64, status: i32) -> Option<Self> {
        match (status, status as u8) {
            (0, _) => None,
            (_, 0) => Some(Self { thread, status: 1 }),
            (_, status) => Some(Self { thread, status }),
        }
    }

    /// The word that stands for this failure. A lower thread gives a greater word, and none gives 0.
    #[inline]
    pub const fn to_word(self) -> u64 {
        (!self.thread << 8) | self.status as u64
    }

    /// The inverse of [`to_word`](Self::to_word).
    pub const fn from_word(word: u64) -> Option<Self> {
        Self::new(!word >> 8, word as u8 as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::Failure;

    #[test]
    fn a_failure_never_truncates_to_success() {
        assert_eq!(Failure::new(3, 0), None);
        for (given, reported) in [(256, 1), (i32::MIN, 1), (-1, 255), (258, 2)] {
            assert_eq!(Failure::new(3, given), Some(Failure { thread: 3, status: reported }));
        }
    }

    #[test]
    fn the_lowest_thread_has_the_greatest_word() {
        let low = Failure { thread: 70, status: 1 };
        let high = Failure { thread: crate::MAX_THREADS - 1, status: 255 };
        assert!(low.to_word() > high.to_word());
        assert_eq!(Failure::from_word(low.to_word()), Some(low));
        assert_eq!(Failure::from_word(high.to_word()), Some(high));
        assert_eq!(Failure::from_word(0), None);
    }
}
