//! Turns a print call into a chain of records.

use super::protocol::ring::Ring;
use super::{host, linked};
use crate::arch;
use crate::atomic::AtomicU64;
use crate::print::Target;
use core::mem::MaybeUninit;
use core::{fmt, slice};
use gpu_rt_abi::output::{Header, LOG_WORDS, Log, MAX_RECORD_BYTES, RING_WORDS, Stream};

#[unsafe(link_section = ".bss.gpu_rt")]
static RESERVED: AtomicU64 = AtomicU64::new(0);

#[unsafe(export_name = "__gpu_rt_log")]
#[unsafe(link_section = ".bss.gpu_rt")]
static LOG: Log =
    Log { reserved: AtomicU64::new(0), words: [const { AtomicU64::new(0) }; LOG_WORDS] };

/// What comes after a piece of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// More of the same call.
    More,
    /// The call ends.
    End,
    /// The call ends with a newline.
    Newline,
}

impl Then {
    #[inline(always)]
    fn end(newline: bool) -> Self {
        if newline { Self::Newline } else { Self::End }
    }
}

impl From<Target> for Stream {
    #[inline(always)]
    fn from(target: Target) -> Self {
        match target {
            Target::Out => Self::Out,
            Target::Err => Self::Err,
        }
    }
}

#[inline(always)]
fn ring() -> Ring<'static> {
    match host::get() {
        Some(host) => Ring {
            reserved: &RESERVED,
            // SAFETY: the ring follows the host's block in each image that prints.
            words: unsafe {
                slice::from_raw_parts(host::address().add(1).cast(), RING_WORDS as usize)
            },
            read: Some(&host.output_read),
        },
        None => Ring { reserved: &LOG.reserved, words: &LOG.words, read: None },
    }
}

/// Sends `text` after the record at `previous`, and returns the position of its last record.
#[optimize(size)]
pub fn send(stream: Stream, mut text: &[u8], then: Then, mut previous: Option<u64>) -> u64 {
    linked::uses_output();
    if arch::DRIVER_PRINTS && linked::is_library() && host::get().is_none() {
        arch::driver_print(text, then == Then::Newline);
        return 0;
    }
    loop {
        let left = text.len() + usize::from(then == Then::Newline);
        let last = left <= MAX_RECORD_BYTES;
        let bytes = left.min(MAX_RECORD_BYTES) as u32;
        let header = Header { bytes, stream, continues: !last || then == Then::More, follows: 0 };
        let position = ring().write(header, text, previous);
        if last {
            return position;
        }
        text = text.get(MAX_RECORD_BYTES..).unwrap_or_default();
        previous = Some(position);
    }
}

#[inline(always)]
pub fn write_str(target: Target, text: &str, newline: bool) {
    send(target.into(), text.as_bytes(), Then::end(newline), None);
}

#[optimize(size)]
pub fn write_formatted(target: Target, text: fmt::Arguments<'_>, newline: bool) {
    let mut printer = Printer::new(target.into());
    // An error can only come from a `Display` implementation. What came before it is still sent.
    let _ = fmt::write(&mut printer, text);
    printer.flush(Then::end(newline));
}

/// Gathers formatted text on the stack, so that no user code runs while a record is reserved.
pub struct Printer {
    stream: Stream,
    previous: Option<u64>,
    len: usize,
    buffer: [MaybeUninit<u8>; 256],
}

impl Printer {
    #[inline(always)]
    pub fn new(stream: Stream) -> Self {
        Self { stream, previous: None, len: 0, buffer: [MaybeUninit::uninit(); _] }
    }

    #[optimize(size)]
    pub fn push(&mut self, text: &[u8]) {
        for &byte in text {
            if self.len >= self.buffer.len() {
                self.flush(Then::More);
            }
            self.buffer[self.len % 256].write(byte);
            self.len += 1;
        }
    }

    /// `Display` would bring the padding code into every program that can fail.
    #[optimize(size)]
    pub fn push_number(&mut self, mut number: u64, suffix: &[u8]) {
        let mut digits = [0; 20];
        for start in (0..digits.len()).rev() {
            digits[start] = b'0' + (number % 10) as u8;
            number /= 10;
            if number == 0 {
                self.push(&digits[start..]);
                break;
            }
        }
        self.push(suffix);
    }

    #[inline(always)]
    pub fn flush(&mut self, then: Then) {
        // SAFETY: `push` has written the first `len` bytes.
        let text = unsafe { slice::from_raw_parts(self.buffer.as_ptr().cast(), self.len) };
        self.previous = Some(send(self.stream, text, then, self.previous));
        self.len = 0;
    }
}

impl fmt::Write for Printer {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}
