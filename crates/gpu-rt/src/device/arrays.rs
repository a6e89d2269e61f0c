//! The walks over the init and fini arrays.
//!
//! In an optimised build, gpu-rt's linker replaces the two weak functions by direct calls.

use super::host::{self, Strings};
use core::slice;

type Init = unsafe extern "C" fn(argc: i32, argv: Strings, envp: Strings);
type Fini = unsafe extern "C" fn();

unsafe extern "C" {
    static __preinit_array_start: [Init; 0];
    static __preinit_array_end: [Init; 0];
    static __init_array_start: [Init; 0];
    static __init_array_end: [Init; 0];
    static __fini_array_start: [Fini; 0];
    static __fini_array_end: [Fini; 0];
}

/// The entries between two bounds that the linker defined.
#[inline(always)]
unsafe fn between<F>(start: *const [F; 0], end: *const [F; 0]) -> &'static [F] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(start.cast(), (end.addr() - start.addr()) / size_of::<F>()) }
}

#[unsafe(export_name = "__gpu_rt_walk_init")]
#[linkage = "weak"]
#[inline(never)]
unsafe extern "C" fn walk_init(argc: i32, argv: Strings, envp: Strings) {
    // SAFETY: these are the arrays' bounds, and their entries are meant to be called now.
    unsafe {
        for entry in between(&raw const __preinit_array_start, &raw const __preinit_array_end) {
            entry(argc, argv, envp);
        }
        for entry in between(&raw const __init_array_start, &raw const __init_array_end) {
            entry(argc, argv, envp);
        }
    }
}

#[unsafe(export_name = "__gpu_rt_walk_fini")]
#[linkage = "weak"]
#[inline(never)]
unsafe extern "C" fn walk_fini() {
    // SAFETY: as for `walk_init`.
    unsafe {
        for entry in
            between(&raw const __fini_array_start, &raw const __fini_array_end).iter().rev()
        {
            entry();
        }
    }
}

/// Runs the constructors. Only the winner of the gate calls this.
#[inline(always)]
pub fn run_init() {
    let (argc, argv, envp) = host::arguments();
    // SAFETY: the gate is won once, and no thread is in `main` until it opens.
    unsafe { walk_init(argc, argv, envp) }
}

/// Runs the destructors. Only the finish calls this.
#[inline(always)]
pub fn run_fini() {
    // SAFETY: the finish does so once, when no other thread is running.
    unsafe { walk_fini() }
}
