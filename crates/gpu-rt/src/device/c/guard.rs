//! The guards of C++'s local statics.
//!
//! `__cxa_guard_acquire` cannot return to a winner while other lanes of its wave wait in it. So the
//! linker outlines each initialiser, and calls it from the loop that `OnceFlag::run` has:
//!
//! ```c
//! int attempt(int turn) {
//!   if (!__gpu_rt_guard_try(&guard, turn)) return 0;
//!   initialise();
//!   __cxa_guard_release(&guard);
//!   return 1;
//! }
//!
//! do turn = __gpu_rt_guard_turn(turn);
//! while (!__gpu_rt_guard_rejoin(&guard, attempt(turn)));
//! ```

use crate::arch;
use crate::sync::once_flag::{Claim, OnceFlag};
use crate::sys::{stop, wave};
use core::ffi::c_int;

/// Whether the caller has won. If another has, it first waits a little.
#[inline(always)]
fn claim(guard: &OnceFlag) -> bool {
    let claim = guard.claim(stop::epoch());
    if let Claim::Taken { in_earlier_epoch } = claim {
        stop::wait_for_holder(in_earlier_epoch);
    }
    matches!(claim, Claim::Won)
}

#[unsafe(no_mangle)]
pub extern "C" fn __gpu_rt_guard_turn(previous: u32) -> u32 {
    wave::choose_lane(previous + 1)
}

#[unsafe(no_mangle)]
pub extern "C" fn __gpu_rt_guard_try(guard: &OnceFlag, turn: u32) -> bool {
    turn == arch::lane_index() && claim(guard)
}

/// Whether the caller is through with the guard.
#[unsafe(no_mangle)]
pub extern "C" fn __gpu_rt_guard_rejoin(guard: &OnceFlag, won: u32) -> bool {
    arch::reconverge();
    guard.is_done() | (won != 0)
}

c_names! {
    /// Only for calls that the linker cannot follow, and then for one lane of a wave at a time.
    fn __cxa_guard_acquire(guard: &OnceFlag) -> c_int {
        while !guard.is_done() {
            if claim(guard) {
                return 1;
            }
        }
        0
    }

    fn __cxa_guard_release(guard: &OnceFlag) {
        guard.complete();
    }

    fn __cxa_guard_abort(guard: &OnceFlag) {
        guard.give_up();
    }
}
