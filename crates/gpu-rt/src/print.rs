//! The print macros.

use crate::sys;
use core::fmt;

/// Which of the host's streams a print goes to.
#[derive(Clone, Copy)]
pub enum Target {
    /// Standard output.
    Out,
    /// Standard error.
    Err,
}

/// Inlined, so that a program whose prints are all constant has no formatting code.
#[inline(always)]
pub fn print(target: Target, text: fmt::Arguments<'_>, newline: bool) {
    match text.as_str() {
        Some(text) => sys::write_str(target, text, newline),
        None => sys::write_formatted(target, text, newline),
    }
}

/// Prints to standard output.
///
/// The text of one call, up to 1 MiB, arrives in one piece. When the host falls behind, the caller
/// waits: nothing is dropped.
///
/// ```
/// gpu_rt::print!("{} of ", gpu_rt::thread::index());
/// ```
#[macro_export]
macro_rules! print {
    ($($format:tt)*) => {
        $crate::__private::print($crate::__private::Target::Out, ::core::format_args!($($format)*), false)
    };
}

/// Like [`print!`], with a newline.
///
/// ```
/// gpu_rt::println!("hello from thread {}", gpu_rt::thread::index());
/// ```
#[macro_export]
macro_rules! println {
    () => { $crate::println!("") };
    ($($format:tt)*) => {
        $crate::__private::print($crate::__private::Target::Out, ::core::format_args!($($format)*), true)
    };
}

/// Like [`print!`], to standard error.
///
/// ```
/// gpu_rt::eprint!("working... ");
/// ```
#[macro_export]
macro_rules! eprint {
    ($($format:tt)*) => {
        $crate::__private::print($crate::__private::Target::Err, ::core::format_args!($($format)*), false)
    };
}

/// Like [`println!`], to standard error.
///
/// ```
/// gpu_rt::eprintln!("no input");
/// ```
#[macro_export]
macro_rules! eprintln {
    () => { $crate::eprintln!("") };
    ($($format:tt)*) => {
        $crate::__private::print($crate::__private::Target::Err, ::core::format_args!($($format)*), true)
    };
}
