//! Loads any text as PTX, and runs its first kernel for a moment in each way that lanes can run.

#![no_main]

use gpu_rt_fuzz::run_briefly;
use gpu_rt_sim::{Lanes, check_ptx};

libfuzzer_sys::fuzz_target!(|image: &[u8]| {
    // This lowers the functions that no run reaches.
    let _ = check_ptx(image);
    for (threads, lanes) in [(1, Lanes::Lockstep), (35, Lanes::Lockstep), (3, Lanes::Independent)] {
        if !run_briefly(image, threads, lanes) {
            return;
        }
    }
});
