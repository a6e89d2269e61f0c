//! The runtime's own protocol files, compiled against loom. The simulator's memory is sequentially
//! consistent, so only these tests can show that an ordering is too weak.
//!
//! The modules here have the paths by which those files name their surroundings.

#![allow(dead_code, unexpected_cfgs, unfulfilled_lint_expectations)]

/// Defines each C function as a plain one.
macro_rules! c_names {
    ($($(#[$attribute:meta])* fn $name:ident $parameters:tt $(-> $result:ty)? $body:block)*) => {
        $($(#[$attribute])* pub fn $name $parameters $(-> $result)? $body)*
    };
}

mod machine;
mod protocols;

use machine::{arch, atomic};

#[path = "../../../gpu-rt/src/device"]
mod sys {
    #[path = "c/guard.rs"]
    pub mod guard;
    pub mod protocol;
    pub mod wave;

    pub use wave::take_turns;

    /// A program that never stops early.
    pub mod stop {
        pub fn epoch() -> u32 {
            0
        }

        pub fn wait_for_holder(in_earlier_epoch: bool) {
            assert!(!in_earlier_epoch);
            crate::arch::sleep(0);
        }
    }
}

#[path = "../../../gpu-rt/src/sync"]
mod sync {
    pub mod once_flag;
}

#[path = "../../../gpu-rt-host/src/ring.rs"]
mod reader;

trait Output {
    fn print(&mut self, stream: gpu_rt_abi::output::Stream, text: &[u8]);
}

mod limits {
    pub const UNFINISHED_PRINT_BYTES: usize = 1 << 20;
}
