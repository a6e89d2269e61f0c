use super::once_flag::OnceFlag;
use crate::sys;
use core::fmt;

/// Runs something once, whichever threads ask.
///
/// ```
/// static BANNER: gpu_rt::sync::Once = gpu_rt::sync::Once::new();
///
/// BANNER.call_once(|| gpu_rt::println!("printed once"));
/// assert!(BANNER.is_completed());
/// ```
pub struct Once(OnceFlag);

impl Once {
    /// One that has not run.
    #[inline]
    pub const fn new() -> Self {
        Self(OnceFlag::new())
    }

    /// Runs `work` if this is the first call. Returns when the first call's `work` has, with its
    /// writes visible.
    #[inline]
    pub fn call_once(&self, work: impl FnOnce()) {
        self.0.run(sys::epoch(), work, sys::wait_for_holder);
    }

    /// Whether some call's `work` has returned.
    #[inline]
    pub fn is_completed(&self) -> bool {
        self.0.is_done()
    }
}

impl Default for Once {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Once {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Once").field("completed", &self.is_completed()).finish()
    }
}
