//! What runs after `main`, on one thread: handlers, then the fini array, then handlers again.

use super::{arrays, handlers, linked, stop};
use crate::atomic::AtomicU32;
use gpu_rt_abi::Stop;

/// How deep handlers that call `exit` may nest on one stack. Beyond it, a fresh launch goes on.
const MAX_DEPTH: u32 = 8;

static DEPTH: AtomicU32 = AtomicU32::new(0);
static FINI_STARTED: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub fn is_needed() -> bool {
    linked::has_fini() || linked::has_registry()
}

/// Runs what is left, so it also resumes after a nested `exit`. No other thread may be running.
#[inline]
pub fn run() {
    if !is_needed() {
        return;
    }
    let stop = stop::mark_alone(Stop::FINISHING);
    if stop.contains(Stop::HALT) {
        return;
    }
    let quick = stop.contains(Stop::QUICK);
    loop {
        handlers::run(quick);
        // An `exit` in a fini entry comes back here, and the rest of that walk is abandoned.
        if quick || !linked::has_fini() || super::read_settled(&FINI_STARTED) != 0 {
            break;
        }
        super::write_settled(&FINI_STARTED, 1);
        arrays::run_fini();
    }
    stop::mark_alone(Stop::HALT);
}

/// Runs the finish on top of the caller's frames, whose locals a C handler may still use. Returns
/// false if there is no room, and the caller must end.
#[inline]
pub fn run_nested() -> bool {
    let depth = super::read_settled(&DEPTH);
    let fits = depth < MAX_DEPTH;
    super::write_settled(&DEPTH, if fits { depth + 1 } else { 0 });
    if fits {
        run();
    }
    fits
}
