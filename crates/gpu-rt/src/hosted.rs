//! The runtime's services on the host, where `std` and the system's own startup give them.
//!
//! Other threads may outlive `main` here, so objects are never dropped.

use crate::print::Target;
use core::ffi::{c_char, c_int, c_void};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, Ordering};
use core::{fmt, ptr};
use std::boxed::Box;
use std::ffi::OsString;
use std::io::Write;
use std::sync::OnceLock;
use std::vec::Vec;

pub use std::process::{abort, exit};

type Word = MaybeUninit<*mut c_void>;

unsafe extern "C" {
    fn __cxa_atexit(function: unsafe extern "C" fn(Word), argument: Word, handle: usize) -> c_int;
}

/// The host has no constant address space to protect.
pub trait ReadOnly {}

impl<T> ReadOnly for T {}

pub unsafe fn register(function: unsafe extern "C" fn(Word), argument: Word) -> bool {
    // SAFETY: the caller's promise that the call is sound at exit.
    unsafe { __cxa_atexit(function, argument, 0) == 0 }
}

/// # Safety
///
/// None here; the signature is the device's.
pub unsafe fn register_static(_thunk: unsafe extern "C" fn(Word), _argument: Word, _handle: usize) {
}

/// Only the device's linker looks for this.
pub fn uses_shared_drop() {}

/// The host has no blocks to prepare.
pub fn run_kernel(body: impl FnOnce()) {
    body();
}

/// The host is one thread.
pub fn is_last_in_test() -> bool {
    true
}

pub fn write_str(target: Target, text: &str, newline: bool) {
    write_formatted(target, format_args!("{text}"), newline);
}

pub fn write_formatted(target: Target, text: fmt::Arguments<'_>, newline: bool) {
    let end = if newline { "\n" } else { "" };
    match target {
        Target::Out => {
            std::print!("{text}{end}");
            // Without Rust's own `main`, nothing flushes at exit.
            std::io::stdout().flush().expect("failed printing to stdout");
        }
        Target::Err => std::eprint!("{text}{end}"),
    }
}

pub fn arguments() -> (i32, *const *const c_char, *const *const c_char) {
    fn leak(strings: impl Iterator<Item = OsString>) -> usize {
        let terminated = |text: OsString| [text.as_encoded_bytes(), &[0]].concat().leak().as_ptr();
        let pointers: Vec<_> = strings.map(terminated).chain([ptr::null()]).collect();
        Box::into_raw(pointers.into_boxed_slice()).expose_provenance()
    }

    static ARRAYS: OnceLock<(i32, usize, usize)> = OnceLock::new();
    let &(count, values, environment) = ARRAYS.get_or_init(|| {
        let entries = std::env::vars_os().map(|(name, value)| [name, value].join("=".as_ref()));
        (std::env::args_os().len() as i32, leak(std::env::args_os()), leak(entries))
    });
    (count, ptr::with_exposed_provenance(values), ptr::with_exposed_provenance(environment))
}

pub fn take_turns(mut attempt: impl FnMut(bool) -> bool) {
    while !attempt(true) {}
}

pub fn wait_for_holder(_in_earlier_epoch: bool) {
    std::thread::yield_now();
}

pub fn epoch() -> u32 {
    0
}

pub fn read_settled(word: &AtomicU32) -> u32 {
    word.load(Ordering::Acquire)
}

pub fn write_settled(word: &AtomicU32, value: u32) {
    word.store(value, Ordering::Release);
}

/// Puts `$function` in the host's own init or fini array.
#[doc(hidden)]
#[macro_export]
macro_rules! __array_entry {
    ($array:literal, $turn:literal, $what:literal, $name:ident, $priority:literal, $function:ident: $type:ty) => {
        #[used]
        #[cfg_attr(target_os = "linux", unsafe(link_section = ::core::concat!($array, ".", $priority)))]
        static __GPU_RT_ENTRY: $type = $function;
    };
}

/// Registers `$step` to build a shared object. The host is one block, which never ends.
#[doc(hidden)]
#[macro_export]
macro_rules! __shared_entry {
    ($turn:literal, $name:ident, $priority:literal, $step:ident) => {
        extern "C" fn __gpu_rt_build() {
            $step($crate::__private::SharedStep::Build);
        }
        $crate::__array_entry!(
            ".init_array", $turn, "shared", $name, $priority, __gpu_rt_build: extern "C" fn()
        );
    };
}

/// The host has one address space.
#[doc(hidden)]
#[macro_export]
macro_rules! __placed {
    ($section:literal, $item:item) => {
        $item
    };
}

/// On the host, a kernel is only its function.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    ($name:literal, ($($parameters:tt)*), $body:expr) => {
        fn __gpu_rt_kernel($($parameters)*) {
            $crate::__private::run_kernel(|| $body)
        }
    };
}

/// Says that `cargo test` does not run the tests, as rustc's harness or in place of it.
#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    () => {};
    (harness) => {
        #[::core::prelude::v1::test]
        #[ignore = "`cargo gpu-rt test` runs these"]
        fn device_tests() {
            ::core::panic!("only `cargo gpu-rt test` runs these");
        }
    };
    (main) => {
        #[cfg(test)]
        const _: () = {
            #[unsafe(export_name = "main")]
            extern "C" fn __gpu_rt_main() -> i32 {
                $crate::eprintln!("device tests were not run; `cargo gpu-rt test` runs them");
                0
            }
        };
    };
}

/// On the host, a device test is only compiled.
#[doc(hidden)]
#[macro_export]
macro_rules! __test {
    ($name:ident, $run:ident, $grid:ident, $($rest:tt)*) => {
        let _ = ($run, $grid);
    };
}

/// The host needs `main` even beside unit tests.
#[doc(hidden)]
#[macro_export]
macro_rules! __main_beside_tests {
    ($entry:ident, $main:item) => {
        $main
    };
}
