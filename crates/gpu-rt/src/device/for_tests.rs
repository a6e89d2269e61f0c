//! What only test builds have: a `main` that runs one test, the kernel that makes globals fresh for
//! the next, and the services of their small `std`.

use super::host::Strings;
use super::{heap, linked, panic, stop};
use crate::atomic::{AtomicU32, Ordering};
use crate::print::Target;
use crate::{env, thread};
use core::alloc::GlobalAlloc;
use core::fmt;
use core::panic::PanicInfo;
use gpu_rt_abi::{Stop, status};

// With `std` comes its panic handler, which calls back here.
#[cfg(feature = "panic-handler")]
extern crate std;

/// A mutable global, aligned to 8 bytes.
#[repr(C)]
struct Global {
    address: *mut u64,
    /// Null for zeros.
    initial: *const u64,
    bytes: usize,
}

// The linker defines both.
unsafe extern "Rust" {
    /// In the order of the manifest's list.
    static __gpu_rt_tests: [fn() -> i32; 0];
    /// The last has no bytes.
    static __gpu_rt_globals: [Global; 0];
}

static TEST_STARTED: AtomicU32 = AtomicU32::new(0);

/// The linker makes this a test image's `main`. The one argument is the test's number.
#[unsafe(no_mangle)]
unsafe extern "C" fn __gpu_rt_test_main(_: i32, argv: Strings, _: Strings) -> i32 {
    TEST_STARTED.store(1, Ordering::Relaxed);
    // SAFETY: the host passes a number below the count of tests.
    unsafe {
        let digits = env::bytes_of(*argv.add(1)).iter();
        let number = digits.fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        (*(&raw const __gpu_rt_tests).cast::<fn() -> i32>().add(number))()
    }
}

#[unsafe(no_mangle)]
extern "gpu-kernel" fn __gpu_rt_reset() {
    /// Each thread takes every `thread::count()`th element of the range.
    #[inline(always)]
    unsafe fn restore<T: Default>(global: &Global, start: usize, end: usize) {
        let (address, initial) = (global.address.cast::<T>(), global.initial.cast::<T>());
        let mut index = start + thread::index() as usize;
        while index < end {
            // SAFETY: the caller's range lies in the global and in its initial value.
            unsafe {
                let value =
                    if initial.is_null() { T::default() } else { initial.add(index).read() };
                address.add(index).write(value);
            }
            index += thread::count() as usize;
        }
    }

    let mut next = (&raw const __gpu_rt_globals).cast::<Global>();
    // SAFETY: the linker lists each global with its size, and no other kernel is running.
    unsafe {
        while let global @ Global { bytes: 1.., .. } = &*next {
            restore::<u64>(global, 0, global.bytes / 8);
            restore::<u8>(global, global.bytes & !7, global.bytes);
            next = next.add(1);
        }
    }
}

/// A constructor's or a destructor's panic must not satisfy `#[should_panic]`.
#[unsafe(no_mangle)]
fn __gpu_rt_std_panic(info: &PanicInfo<'_>) -> ! {
    let outside =
        TEST_STARTED.load(Ordering::Relaxed) == 0 || stop::flags().contains(Stop::FINISHING);
    panic::report(info, if linked::is_test() && outside { status::ABORT } else { status::PANIC })
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_print(to_stderr: bool, text: fmt::Arguments<'_>, newline: bool) {
    crate::print::print(if to_stderr { Target::Err } else { Target::Out }, text, newline);
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_exit(status: i32) -> ! {
    stop::exit(status)
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_abort() -> ! {
    stop::abort()
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_argument(index: usize) -> Option<&'static str> {
    env::args().nth(index)
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_variable(name: &str) -> Option<&'static str> {
    env::var(name).ok()
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_thread_count() -> u64 {
    thread::count()
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_heap() -> &'static dyn GlobalAlloc {
    &heap::Heap
}

#[unsafe(no_mangle)]
fn __gpu_rt_std_out_of_memory(wanted: usize) -> ! {
    heap::out_of_memory(wanted)
}
