//! `core`'s prelude, with the names that `std` adds.

mod added {
    pub use crate::borrow::ToOwned;
    pub use crate::boxed::Box;
    pub use crate::string::{String, ToString};
    pub use crate::vec::Vec;
    pub use crate::{dbg, eprint, eprintln, format, print, println, thread_local};
    pub use macro_only::vec;

    /// The private module hides `alloc::vec`, and leaves the macro of that name.
    #[allow(hidden_glob_reexports)]
    mod macro_only {
        mod vec {}
        pub use alloc_crate::*;
    }
}

macro_rules! editions {
    ($($edition:ident),*) => {$(
        pub mod $edition {
            pub use super::added::*;
            pub use core::prelude::$edition::*;
        }
    )*};
}

editions!(v1, rust_2015, rust_2018, rust_2021, rust_2024);
