//! Turns the text of a device's panics into values.

use std::{fmt, io};

use crate::{Output, Stream};

/// A panic on the device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Panic {
    /// The thread's linear index in its grid.
    pub thread: u64,
    /// The source file, or nothing if the panic did not say.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    /// The formatted message.
    pub message: String,
}

impl Panic {
    /// Reads the text of a [`Stream::Panic`].
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(text);
        let (thread, rest) = text.strip_prefix("thread ")?.split_once(" panicked at ")?;
        let (place, message) = rest.split_once(":\n")?;
        let (place, column) = place.rsplit_once(':')?;
        let (file, line) = place.rsplit_once(':')?;
        Some(Self {
            thread: thread.parse().ok()?,
            file: file.into(),
            line: line.parse().ok()?,
            column: column.parse().ok()?,
            message: message.strip_suffix('\n').unwrap_or(message).into(),
        })
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { thread, file, line, column, message } = self;
        write!(f, "thread {thread} panicked at {file}:{line}:{column}: {message}")
    }
}

/// Passes output on, and keeps what the next wait must report.
pub struct Watcher<O> {
    pub output: O,
    /// That of the lowest-numbered thread.
    pub panic: Option<Panic>,
    /// Kernels go on when their output cannot be written, since stopping them would lose the device.
    pub write_error: Option<io::Error>,
}

impl<O: Output> Output for Watcher<O> {
    fn print(&mut self, stream: Stream, text: &[u8]) {
        if stream == Stream::Panic
            && let Some(panic) = Panic::parse(text)
            && self.panic.as_ref().is_none_or(|kept| panic.thread < kept.thread)
        {
            self.panic = Some(panic);
        }
        self.output.print(stream, text);
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Err(error) = self.output.flush() {
            self.write_error.get_or_insert(error);
        }
        Ok(())
    }
}
