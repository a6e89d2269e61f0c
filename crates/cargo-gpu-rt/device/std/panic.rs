//! As with `panic = "abort"`, a panic ends the test and is not caught.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use core::panic::*;

/// How many calls of [`catch_unwind`] are running.
static CATCHING: AtomicU32 = AtomicU32::new(0);

pub fn catch_unwind<F: FnOnce() -> R + UnwindSafe, R>(work: F) -> crate::thread::Result<R> {
    CATCHING.fetch_add(1, Relaxed);
    let result = work();
    CATCHING.fetch_sub(1, Relaxed);
    Ok(result)
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    if CATCHING.load(Relaxed) != 0 {
        crate::eprintln!("a GPU cannot unwind, so `catch_unwind` does not catch this panic:");
    }
    crate::runtime::__gpu_rt_std_panic(info)
}
