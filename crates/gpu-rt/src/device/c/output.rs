//! Standard output and standard error, without a buffer.

use crate::env::bytes_of;
use crate::sys::output::{Then, send};
use core::ffi::{c_char, c_int};
use core::slice;
use gpu_rt_abi::output::Stream;

c_names! {
    fn write(file: c_int, bytes: *const u8, count: usize) -> isize {
        let stream = match file {
            1 => Stream::Out,
            2 => Stream::Err,
            _ => return -1,
        };
        if count != 0 {
            // SAFETY: POSIX's contract.
            send(stream, unsafe { slice::from_raw_parts(bytes, count) }, Then::End, None);
        }
        count as isize
    }

    fn puts(text: *const c_char) -> c_int {
        // SAFETY: C's contract.
        send(Stream::Out, unsafe { bytes_of(text) }, Then::Newline, None);
        1
    }
}
