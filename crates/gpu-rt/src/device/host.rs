//! The host's memory, if the host is gpu-rt's.

use super::linked;
use core::ffi::c_char;
use core::ptr;
use gpu_rt_abi::Host;

/// A null-terminated array of C strings.
pub type Strings = *const *const c_char;

/// Written by the host after loading, and never while a kernel runs.
#[unsafe(export_name = "__gpu_rt_host")]
static mut HOST: *const Host = ptr::null();

/// What `_begin` was given, for someone else's host.
static mut GIVEN: (i32, Strings, Strings) = (0, NO_STRINGS, NO_STRINGS);

const NO_STRINGS: Strings = [ptr::null()].as_ptr();

/// The linker tells the compiler that this points to global memory, which Rust cannot say.
#[unsafe(export_name = "__gpu_rt_host_address")]
#[linkage = "weak"]
#[inline(never)]
pub extern "C" fn address() -> *const Host {
    // SAFETY: nothing writes it while a kernel runs.
    unsafe { HOST }
}

#[inline]
pub fn get() -> Option<&'static Host> {
    // SAFETY: the host keeps its memory mapped while kernels run.
    unsafe { address().as_ref() }
}

/// `argc`, `argv` and `envp`.
#[inline]
pub fn arguments() -> (i32, Strings, Strings) {
    let strings = |address| if address == 0 { NO_STRINGS } else { address as Strings };
    match get() {
        Some(Host { arguments, .. }) => {
            (arguments.count as i32, strings(arguments.values), strings(arguments.environment))
        }
        // SAFETY: only `_begin` writes it, before any other code runs.
        None if linked::is_split() => unsafe { GIVEN },
        None => (0, NO_STRINGS, NO_STRINGS),
    }
}

#[inline]
pub fn keep_arguments(argc: i32, argv: Strings, envp: Strings) {
    let strings = |array: Strings| if array.is_null() { NO_STRINGS } else { array };
    // SAFETY: `_begin` calls this first, on its one thread.
    unsafe { GIVEN = (argc, strings(argv), strings(envp)) }
}
