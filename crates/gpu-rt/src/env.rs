//! The program's arguments and environment, which every thread sees alike.
//!
//! ```
//! let name = gpu_rt::env::args().nth(1).unwrap_or("world");
//! let greeting = gpu_rt::env::var("GREETING").unwrap_or("hello");
//! gpu_rt::println!("{greeting}, {name}");
//! ```

use crate::sys;
use core::ffi::c_char;
use core::{fmt, slice, str};

/// The arguments, starting with the image's path.
///
/// # Panics
///
/// On reaching one that is not UTF-8. [`args_bytes`] takes any.
///
/// ```
/// let total: u64 = gpu_rt::env::args().skip(1).filter_map(|arg| arg.parse::<u64>().ok()).sum();
/// gpu_rt::println!("{total}");
/// ```
#[inline]
pub fn args() -> impl ExactSizeIterator<Item = &'static str> + DoubleEndedIterator + Clone {
    args_bytes().map(|arg| str::from_utf8(arg).expect("an argument is not UTF-8"))
}

/// The arguments as the host gave them.
///
/// ```
/// let verbose = gpu_rt::env::args_bytes().any(|arg| arg == b"-v");
/// assert!(!verbose);
/// ```
#[inline]
pub fn args_bytes() -> impl ExactSizeIterator<Item = &'static [u8]> + DoubleEndedIterator + Clone {
    let (count, values, _) = sys::arguments();
    // SAFETY: `argv` holds `argc` C strings, which live as long as the program.
    (0..count as usize).map(move |index| unsafe { bytes_of(*values.add(index)) })
}

/// The value of an environment variable.
///
/// ```
/// use gpu_rt::env::{VarError, var};
///
/// assert_eq!(var("NO_SUCH_VARIABLE"), Err(VarError::NotPresent));
/// ```
#[inline]
pub fn var(name: &str) -> Result<&'static str, VarError> {
    let (_, value) =
        vars_bytes().find(|&(key, _)| key == name.as_bytes()).ok_or(VarError::NotPresent)?;
    str::from_utf8(value).map_err(|_| VarError::NotUnicode(value))
}

/// The environment's names and values.
///
/// # Panics
///
/// On reaching one that is not UTF-8. [`vars_bytes`] takes any.
///
/// ```
/// for (name, value) in gpu_rt::env::vars().filter(|(name, _)| name.starts_with("APP_")) {
///     gpu_rt::println!("{name} is {value}");
/// }
/// ```
#[inline]
pub fn vars() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let text = |bytes| str::from_utf8(bytes).expect("an environment variable is not UTF-8");
    vars_bytes().map(move |(name, value)| (text(name), text(value)))
}

/// The environment's names and values as the host gave them.
///
/// ```
/// assert!(gpu_rt::env::vars_bytes().all(|(name, _)| !name.contains(&b'=')));
/// ```
#[inline]
pub fn vars_bytes() -> impl Iterator<Item = (&'static [u8], &'static [u8])> + Clone {
    let (_, _, environment) = sys::arguments();
    (0..)
        // SAFETY: `envp` ends with a null pointer, where the next step stops.
        .map(move |index| unsafe { *environment.add(index) })
        .take_while(|entry| !entry.is_null())
        .fuse()
        .filter_map(|entry| {
            // SAFETY: the entries are C strings, which live as long as the program.
            let mut parts = unsafe { bytes_of(entry) }.splitn(2, |&byte| byte == b'=');
            parts.next().zip(parts.next())
        })
}

/// Why [`var`] has no value to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarError {
    /// The variable is not set.
    NotPresent,
    /// Its value, given here, is not UTF-8.
    NotUnicode(&'static [u8]),
}

impl fmt::Display for VarError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotPresent => "the environment variable is not set",
            Self::NotUnicode(_) => "the environment variable is not UTF-8",
        })
    }
}

impl core::error::Error for VarError {}

/// The bytes of a C string that stays unchanged for `'a`. `CStr::from_ptr` would need a `strlen`.
#[inline]
pub(crate) unsafe fn bytes_of<'a>(text: *const c_char) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: the loop stops at the terminator, and the slice ends before it.
    unsafe {
        while *text.add(length) != 0 {
            length += 1;
        }
        slice::from_raw_parts(text.cast(), length)
    }
}
