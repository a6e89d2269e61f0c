//! The guards of C++'s local statics.
//!
//! `__cxa_guard_acquire` cannot return to a winner while other lanes of its wave wait in it. So the
//! linker moves each initialiser into the loop of `OnceFlag::run`:
//!
//! ```c
//! unsigned round = 0;
//! do
//!   if (__gpu_rt_guard_try(&guard, &round)) { initialise(); __cxa_guard_release(&guard); }
//! while (!__gpu_rt_guard_rejoin(&guard));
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
extern "C" fn __gpu_rt_guard_try(guard: &OnceFlag, round: &mut u32) -> bool {
    wave::is_my_turn(round) && claim(guard)
}

/// Whether the object is built.
#[unsafe(no_mangle)]
extern "C" fn __gpu_rt_guard_rejoin(guard: &OnceFlag) -> bool {
    arch::reconverge();
    guard.is_done()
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
