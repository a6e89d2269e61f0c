//! Why a request to the simulator was refused.

use std::fmt;

use crate::FaultKind;

/// The result of a request to the simulator.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refused request. What goes wrong inside a running kernel is a [`Fault`](crate::Fault).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The image is malformed, unsupported or past a limit.
    Image(String),
    /// The launch is impossible.
    Launch(String),
    /// This many bytes could not be allocated.
    OutOfMemory(u64),
    /// The address is not the start of a live allocation.
    NotAllocated(u64),
    /// A copy left its allocation.
    Copy(FaultKind),
    /// The module has been unloaded.
    Unloaded,
    /// A launch is in progress.
    Busy,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Image(cause) => write!(f, "cannot load the image: {cause}"),
            Self::Launch(cause) => write!(f, "cannot launch: {cause}"),
            Self::OutOfMemory(size) => write!(f, "cannot allocate {size} bytes of device memory"),
            Self::NotAllocated(address) => write!(f, "no allocation starts at {address:#x}"),
            Self::Copy(cause) => write!(f, "cannot copy: {cause}"),
            Self::Unloaded => f.write_str("the module has been unloaded"),
            Self::Busy => f.write_str("a launch is in progress"),
        }
    }
}

impl std::error::Error for Error {}
