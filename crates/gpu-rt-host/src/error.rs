//! Why the host could not do what it was asked.

use gpu_rt_abi::Failure;

use crate::Panic;

/// The result of a request to the host.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed request. Each message gives the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The image is missing or malformed, or not what the device or the call needs.
    #[error("{0}")]
    Image(String),
    /// The request is impossible or past a limit.
    #[error("{0}")]
    Invalid(String),
    /// This machine has no such driver or GPU.
    #[error("{0}")]
    Absent(String),
    /// The driver or the simulator refused.
    #[error("{0}")]
    Driver(String),
    /// A thread of a kernel library panicked. Of several, this is the lowest-numbered.
    #[error("{0}")]
    Panic(Panic),
    /// A thread of a kernel library called `abort` or `exit`. `exit(0)` has no failure.
    #[error("{}", match .0 {
        Some(Failure { thread, status }) => format!("thread {thread} ended its kernel with status {status}"),
        None => "a thread ended its kernel by calling `exit`".into(),
    })]
    Stopped(Option<Failure>),
    /// A kernel faulted, or the simulator proved a deadlock.
    #[error("device fault: {0}")]
    Fault(String),
    /// The kernels did not end within the timeout.
    #[error("a kernel timed out")]
    TimedOut,
    /// What the kernels printed could not be written.
    #[error("cannot write the output: {0}")]
    Output(std::io::Error),
    /// An earlier kernel faulted or is still running, which a driver cannot undo.
    #[error("the device is lost after a fault or an abandoned kernel; start a new process")]
    Lost,
}

impl Error {
    /// Puts `context` before the message.
    pub(crate) fn within(mut self, context: impl std::fmt::Display) -> Self {
        if let Self::Image(text) | Self::Invalid(text) | Self::Absent(text) | Self::Driver(text) =
            &mut self
        {
            *text = format!("{context}: {text}");
        }
        self
    }
}

/// Refuses a `value` that is above `limit`. `what` names its unit.
pub(crate) fn at_most(value: impl Into<u128>, what: &str, limit: u64) -> Result<()> {
    match value.into() {
        value if value <= limit.into() => Ok(()),
        value => Err(Error::Invalid(format!("{value} {what}, but the limit is {limit}"))),
    }
}
