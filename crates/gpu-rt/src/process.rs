//! How a program ends.

use crate::sys;
use core::ffi::c_void;
use core::fmt;
use core::mem::MaybeUninit;

/// Ends the program with `status`, after its handlers and destructors.
///
/// Threads that are already in `main` go on until they return or wait in the runtime, and no other
/// thread starts. On AMD GPUs, the caller's whole wave ends with it. A failure never becomes
/// success: `exit(0)` leaves an earlier failure in place, and `exit(256)` gives 1.
///
/// ```no_run
/// if gpu_rt::env::args().len() < 2 {
///     gpu_rt::exit(2);
/// }
/// ```
#[inline]
pub fn exit(status: i32) -> ! {
    sys::exit(status)
}

/// Ends the program with status 134. No handler or destructor runs; what was printed arrives.
///
/// ```no_run
/// gpu_rt::abort();
/// ```
#[inline]
pub fn abort() -> ! {
    sys::abort()
}

/// Has `handler` run when the program exits: on one thread, after every thread has left `main`.
///
/// Handlers run newest first, in one list with the destructors of objects and with C's `atexit`.
/// Any thread may register one at any time. A closure may capture up to 8 bytes.
///
/// # Errors
///
/// If 2,097,152 handlers are already waiting.
///
/// ```
/// let me = gpu_rt::thread::index();
/// gpu_rt::at_exit(move || gpu_rt::println!("thread {me} was here")).unwrap();
/// ```
#[inline]
pub fn at_exit<F: FnOnce() + Send + 'static>(handler: F) -> Result<(), AtExitError> {
    /// A handler's argument, as raw bytes: a closure may have padding.
    type Word = MaybeUninit<*mut c_void>;

    unsafe extern "C" fn call<F: FnOnce()>(word: Word) {
        // SAFETY: the word holds an `F`, and the registry calls each entry once.
        unsafe { word.as_ptr().cast::<F>().read_unaligned()() }
    }

    const { assert!(size_of::<F>() <= size_of::<Word>(), "a handler may capture at most 8 bytes") };
    let mut word = Word::zeroed();
    let slot = word.as_mut_ptr().cast::<F>();
    // SAFETY: the closure fits in the word. It is then read once: by `call`, or here.
    unsafe {
        slot.write_unaligned(handler);
        if sys::register(call::<F>, word) {
            return Ok(());
        }
        drop(slot.read_unaligned());
    }
    Err(AtExitError)
}

/// The error of [`at_exit`]: there is no room for another handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtExitError;

impl fmt::Display for AtExitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("too many exit handlers")
    }
}

impl core::error::Error for AtExitError {}

/// What `main` may return.
#[diagnostic::on_unimplemented(
    message = "`main` cannot return `{Self}`",
    label = "return `()`, `i32`, or a `Result` of those whose error is `Debug`"
)]
///
/// ```
/// struct Verdict(bool);
///
/// impl gpu_rt::Termination for Verdict {
///     fn report(self) -> i32 {
///         if self.0 { 0 } else { 3 }
///     }
/// }
/// ```
pub trait Termination {
    /// The thread's status. 0 is success.
    fn report(self) -> i32;
}

impl Termination for () {
    #[inline]
    fn report(self) -> i32 {
        0
    }
}

impl Termination for i32 {
    #[inline]
    fn report(self) -> i32 {
        self
    }
}

impl Termination for core::convert::Infallible {
    fn report(self) -> i32 {
        match self {}
    }
}

/// An error is printed to standard error, and gives status 1.
impl<T: Termination, E: fmt::Debug> Termination for Result<T, E> {
    #[inline]
    fn report(self) -> i32 {
        match self {
            Ok(value) => value.report(),
            Err(error) => {
                crate::eprintln!("Error: {error:?}");
                1
            }
        }
    }
}
