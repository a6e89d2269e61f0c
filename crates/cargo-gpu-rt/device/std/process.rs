//! How a test ends.

use crate::runtime;
use core::fmt::Debug;

pub fn exit(status: i32) -> ! {
    runtime::__gpu_rt_std_exit(status)
}

pub fn abort() -> ! {
    runtime::__gpu_rt_std_abort()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExitCode(u8);

impl ExitCode {
    pub const SUCCESS: Self = Self(0);
    pub const FAILURE: Self = Self(1);

    #[doc(hidden)]
    pub fn to_i32(self) -> i32 {
        self.0.into()
    }
}

impl From<u8> for ExitCode {
    fn from(status: u8) -> Self {
        Self(status)
    }
}

pub trait Termination {
    fn report(self) -> ExitCode;
}

impl Termination for () {
    fn report(self) -> ExitCode {
        ExitCode::SUCCESS
    }
}

impl Termination for ExitCode {
    fn report(self) -> ExitCode {
        self
    }
}

impl<T: Termination, E: Debug> Termination for Result<T, E> {
    fn report(self) -> ExitCode {
        self.map(T::report).unwrap_or_else(|error| {
            crate::eprintln!("Error: {error:?}");
            ExitCode::FAILURE
        })
    }
}
