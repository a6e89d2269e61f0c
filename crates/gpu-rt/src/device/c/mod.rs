//! The C and C++ interface.

/// Defines each function as `__gpu_rt_NAME`, and a weak `NAME` that calls it. A port replaces the
/// second, and can still call the first.
macro_rules! c_names {
    ($($(#[$attribute:meta])* fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$attribute])*
        #[unsafe(export_name = concat!("__gpu_rt_", stringify!($name)))]
        #[optimize(size)]
        unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? $body

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            #[linkage = "weak"]
            #[optimize(size)]
            unsafe extern "C" fn replaceable($($parameter: $type),*) $(-> $result)? {
                // SAFETY: the caller's promises are the same.
                unsafe { $name($($parameter),*) }
            }
        };
    )*};
}

mod environment;
mod exit;
mod guard;
#[cfg(feature = "alloc")]
mod heap;
mod output;
mod thread;

use super::output::{Then, send};
use gpu_rt_abi::output::Stream;

/// Ends the program for a misuse that its caller could not be told of.
#[cold]
fn fail(message: &str) -> ! {
    send(Stream::Err, message.as_bytes(), Then::Newline, None);
    super::abort()
}
