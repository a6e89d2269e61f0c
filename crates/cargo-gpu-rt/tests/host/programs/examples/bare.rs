//! A kernel library with no constructor and no destructor.

#![no_std]

#[gpu_rt::kernel]
unsafe fn store(to: *mut u64) {
    // SAFETY: the host gives a word.
    unsafe { to.write(7) };
}
