//! Every thread registers one handler; each must run exactly once.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

static PENDING: AtomicI32 = AtomicI32::new(0);

#[gpu_rt::dtor]
fn check_all_ran() {
    if PENDING.load(Relaxed) != 0 {
        gpu_rt::abort();
    }
}

#[gpu_rt::entry]
fn main() -> i32 {
    PENDING.fetch_add(1, Relaxed);
    gpu_rt::at_exit(|| _ = PENDING.fetch_sub(1, Relaxed)).is_err().into()
}
