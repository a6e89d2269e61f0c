//! Joins `std` to the runtime by symbol, so that it serves whichever copy of gpu-rt is linked.

use crate::process::Termination;
use core::alloc::{GlobalAlloc, Layout};
use core::fmt;
use core::panic::PanicInfo;

// These are defined in gpu-rt's `for_tests.rs`.
unsafe extern "Rust" {
    pub safe fn __gpu_rt_std_print(to_stderr: bool, text: fmt::Arguments<'_>, newline: bool);
    pub safe fn __gpu_rt_std_exit(status: i32) -> !;
    pub safe fn __gpu_rt_std_abort() -> !;
    pub safe fn __gpu_rt_std_argument(index: usize) -> Option<&'static str>;
    pub safe fn __gpu_rt_std_variable(name: &str) -> Option<&'static str>;
    pub safe fn __gpu_rt_std_thread_count() -> u64;
    pub safe fn __gpu_rt_std_panic(info: &PanicInfo<'_>) -> !;
    safe fn __gpu_rt_std_heap() -> &'static dyn GlobalAlloc;
    safe fn __gpu_rt_std_out_of_memory(wanted: usize) -> !;
}

#[lang = "start"]
fn start<T: Termination + 'static>(main: fn() -> T, _: isize, _: *const *const u8, _: u8) -> isize {
    main().report().to_i32() as isize
}

#[alloc_error_handler]
fn allocation_failed(layout: Layout) -> ! {
    __gpu_rt_std_out_of_memory(layout.size())
}

/// What rustc calls when no crate has a `#[global_allocator]`.
macro_rules! default_allocator {
    ($($symbol:ident = $method:ident($($before:ident)?; $($after:ident)?) -> $result:ty;)*) => {$(
        #[rustc_std_internal_symbol]
        unsafe extern "C" fn $symbol(
            $($before: *mut u8,)? size: usize, align: usize, $($after: usize)?
        ) -> $result {
            // SAFETY: rustc passes on a valid layout, and its caller's promises.
            unsafe {
                let layout = Layout::from_size_align_unchecked(size, align);
                __gpu_rt_std_heap().$method($($before,)? layout, $($after)?)
            }
        }
    )*};
}

default_allocator! {
    __rdl_alloc = alloc(;) -> *mut u8;
    __rdl_alloc_zeroed = alloc_zeroed(;) -> *mut u8;
    __rdl_dealloc = dealloc(memory;) -> ();
    __rdl_realloc = realloc(memory; new_size) -> *mut u8;
}
