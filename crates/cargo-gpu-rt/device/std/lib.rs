//! The `std` of test builds: `core`, `alloc`, and what tests most often name besides.

#![no_std]
#![allow(internal_features)]
#![default_lib_allocator]
#![feature(alloc_error_handler, allocator_internals, core_float_math, lang_items, rustc_attrs)]

extern crate alloc as alloc_crate;

pub mod collections;
pub mod env;
mod float;
pub mod io;
mod macros;
pub mod panic;
pub mod path;
pub mod prelude;
pub mod process;
mod runtime;
pub mod sync;
pub mod thread;

pub use alloc_crate::{alloc, borrow, boxed, fmt, format, rc, slice, str, string, vec};
pub use core::*;

pub mod ffi {
    pub use alloc_crate::ffi::{CString, FromVecWithNulError, IntoStringError, NulError};
    pub use core::ffi::*;
}

pub mod hash {
    pub use crate::collections::hash_map::{DefaultHasher, RandomState};
    pub use core::hash::*;
}

pub mod net {
    pub use core::net::*;

    /// A GPU has no sockets, so this type has no value.
    #[derive(Debug)]
    pub enum TcpStream {}
}

pub mod os {
    pub mod raw {
        pub use core::ffi::*;
    }
}

pub mod task {
    pub use alloc_crate::task::*;
    pub use core::task::*;
}
