//! Handlers, and the ways to end a program.

use super::fail;
use crate::arch;
use crate::sys::handlers::{self, QUICK};
use crate::sys::protocol::registry::{Argument, Function};
use crate::sys::{linked, stop};
use core::ffi::{c_int, c_void};
use core::mem;
use gpu_rt_abi::Stop;

type Handler = unsafe extern "C" fn();

/// Its address is the handle of the program's static objects.
#[unsafe(export_name = "__dso_handle")]
#[linkage = "weak"]
static DSO_HANDLE: usize = 0;

/// PTX cannot call a handler with an argument that it does not take.
unsafe extern "C" fn call_handler(handler: Argument) {
    // SAFETY: `register` made this argument from a `Handler`.
    unsafe { mem::transmute::<Argument, Handler>(handler)() }
}

#[inline(always)]
unsafe fn register(handler: Handler, handle: usize) -> c_int {
    let argument = Argument::new(handler as *mut c_void);
    // SAFETY: the caller's promise.
    if unsafe { handlers::register_with_handle(call_handler, argument, handle) } { 0 } else { -1 }
}

c_names! {
    fn atexit(handler: Handler) -> c_int {
        // SAFETY: C's contract.
        unsafe { register(handler, 0) }
    }

    fn at_quick_exit(handler: Handler) -> c_int {
        linked::uses_handles();
        // SAFETY: C's contract.
        unsafe { register(handler, QUICK) }
    }

    /// The linker sends static objects to `register_static` instead.
    fn __cxa_atexit(handler: Function, argument: *mut c_void, handle: usize) -> c_int {
        if arch::is_shared_or_private(argument) {
            fail("__cxa_atexit: the object is in shared or private memory, which is gone at exit");
        }
        // SAFETY: the C++ ABI's contract.
        if !unsafe { handlers::register_with_handle(handler, Argument::new(argument), handle) } {
            fail("__cxa_atexit: too many exit handlers");
        }
        0
    }

    fn __cxa_finalize(handle: usize) {
        linked::uses_handles();
        if linked::has_registry() {
            // SAFETY: the C++ ABI's contract.
            unsafe { handlers::run_matching(|own| own != QUICK && (handle == 0 || own == handle)) }
        }
    }

    fn exit(status: c_int) -> ! {
        stop::exit(status)
    }

    fn quick_exit(status: c_int) -> ! {
        stop::exit_by(Stop::QUICK, status)
    }

    #[expect(non_snake_case)]
    fn _Exit(status: c_int) -> ! {
        stop::begin(Stop::HALT, status);
        stop::end(linked::is_library() && status != 0)
    }

    fn _exit(status: c_int) -> ! {
        // SAFETY: it asks for nothing.
        unsafe { _Exit(status) }
    }

    fn abort() -> ! {
        stop::abort()
    }

    fn __cxa_pure_virtual() -> ! {
        fail("a pure virtual function was called")
    }

    fn __cxa_deleted_virtual() -> ! {
        fail("a deleted virtual function was called")
    }
}
