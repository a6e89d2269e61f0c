//! Reading and writing bytes in memory.

use crate::boxed::Box;
use crate::vec::Vec;
use core::{error, fmt, result};

#[doc(hidden)]
#[inline]
pub fn __print(to_stderr: bool, text: fmt::Arguments<'_>, newline: bool) {
    crate::runtime::__gpu_rt_std_print(to_stderr, text, newline);
}

pub mod prelude {
    pub use super::{Read, Write};
}

pub type Result<T> = result::Result<T, Error>;

type Cause = Box<dyn error::Error + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    Interrupted,
    InvalidData,
    InvalidInput,
    NotFound,
    Other,
    OutOfMemory,
    UnexpectedEof,
    Unsupported,
    WouldBlock,
    WriteZero,
}

#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: Option<Cause>,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        Self { kind, cause: Some(cause.into()) }
    }

    pub fn other(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Other, cause)
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, cause: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Some(cause) => cause.fmt(f),
            None => write!(f, "{:?}", self.kind),
        }
    }
}

impl error::Error for Error {}

/// Repeats `step`, which is given how many bytes are done, until all `length` are.
fn complete(
    length: usize,
    stuck: ErrorKind,
    mut step: impl FnMut(usize) -> Result<usize>,
) -> Result<()> {
    let mut done = 0;
    while done < length {
        match step(done) {
            Ok(0) => return Err(stuck.into()),
            Ok(count) => done += count,
            Err(error) if error.kind == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub trait Read {
    fn read(&mut self, into: &mut [u8]) -> Result<usize>;

    fn read_exact(&mut self, into: &mut [u8]) -> Result<()> {
        complete(into.len(), ErrorKind::UnexpectedEof, |done| self.read(&mut into[done..]))
    }
}

pub trait Write {
    fn write(&mut self, bytes: &[u8]) -> Result<usize>;

    fn flush(&mut self) -> Result<()>;

    fn write_all(&mut self, bytes: &[u8]) -> Result<()> {
        complete(bytes.len(), ErrorKind::WriteZero, |done| self.write(&bytes[done..]))
    }

    fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<()> {
        self.write_all(crate::fmt::format(text).as_bytes())
    }
}

impl<R: Read + ?Sized> Read for &mut R {
    fn read(&mut self, into: &mut [u8]) -> Result<usize> {
        (**self).read(into)
    }
}

impl Read for &[u8] {
    fn read(&mut self, mut into: &mut [u8]) -> Result<usize> {
        into.write(self).inspect(|&count| *self = &self[count..])
    }
}

impl<W: Write + ?Sized> Write for &mut W {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        (**self).write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        (**self).flush()
    }
}

impl Write for &mut [u8] {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let count = bytes.len().min(self.len());
        let written;
        (written, *self) = core::mem::take(self).split_at_mut(count);
        written.copy_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Write for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}
