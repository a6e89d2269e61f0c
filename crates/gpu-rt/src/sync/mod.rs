//! Synchronisation that cannot deadlock a wave.
//!
//! Lanes of one wave may move in lockstep, so one that has won a lock cannot return from `lock`
//! while its neighbours still spin there. These types therefore take a closure, and run it for one
//! lane at a time.
//!
//! A thread that waits here ends when the program is stopping. A handler or destructor that meets
//! a lock whose holder has ended panics.

mod mutex;
mod once;
pub(crate) mod once_flag;

pub use mutex::Mutex;
pub use once::Once;

#[inline(always)]
pub(crate) fn abandoned() -> ! {
    panic!("a lock was abandoned: the thread that held it has exited or panicked")
}

/// Waits until every thread of the block is here. Each then sees the others' earlier writes.
///
/// # Safety
///
/// Every thread of the block must reach this same call.
///
/// ```
/// // SAFETY: no thread returns or branches before this line.
/// unsafe { gpu_rt::sync::barrier() };
/// ```
#[inline(always)]
pub unsafe fn barrier() {
    // SAFETY: the caller's promise.
    unsafe { crate::arch::barrier() }
}
