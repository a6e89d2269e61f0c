//! A kernel library whose heap outlives each launch.

#![no_std]

extern crate alloc;

use alloc::vec::Vec;

static KEPT: gpu_rt::sync::Mutex<Vec<u64>> = gpu_rt::sync::Mutex::new(Vec::new());

/// Keeps `count` more ones, and gives the sum of all.
#[gpu_rt::kernel]
unsafe fn keep(count: usize, sum: *mut u64) {
    let mut more = alloc::vec![1; count];
    let total = KEPT.lock(|kept| {
        kept.append(&mut more);
        kept.iter().sum()
    });
    // SAFETY: the host gives a word.
    unsafe { sum.write(total) };
}
