//! `getenv`. The linker makes `environ`, for a program that names it.

use crate::env::bytes_of;
use crate::sys::host::{self, Strings};
use core::ffi::c_char;
use core::ptr;

/// If there is an `environ`, the linker has this read it, since the program may assign to it.
#[unsafe(export_name = "__gpu_rt_environment")]
#[linkage = "weak"]
#[inline(never)]
extern "C" fn environment() -> Strings {
    host::arguments().2
}

c_names! {
    fn getenv(name: *const c_char) -> *const c_char {
        let mut next = environment();
        // SAFETY: the name and the entries are C strings, and a null pointer ends the list. A
        // comparison stops at the first difference, which an entry's terminator would be.
        unsafe {
            let name = bytes_of(name);
            while !next.is_null() && !(*next).is_null() {
                let entry = *next;
                let mut wanted = name.iter().chain(b"=").enumerate();
                if wanted.all(|(index, &byte)| *entry.add(index) as u8 == byte) {
                    return entry.add(name.len() + 1);
                }
                next = next.add(1);
            }
        }
        ptr::null()
    }
}
