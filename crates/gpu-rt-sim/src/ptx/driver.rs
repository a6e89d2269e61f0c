//! The functions that the CUDA driver gives every module.

use std::ffi::{CString, c_char, c_int};

use rustc_hash::FxHashMap;

use super::declaration::{Shape, Signature};
use crate::memory::Memory;
use crate::{FaultKind, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Printf,
    AssertFail,
    Malloc,
    Free,
}

impl Service {
    pub fn find(name: &str, signature: &Signature) -> Option<Self> {
        let (service, results, parameters): (_, &[u32], &[u32]) = match name {
            "vprintf" => (Self::Printf, &[4], &[8, 8]),
            "__assertfail" => (Self::AssertFail, &[], &[8, 8, 4, 8, 8]),
            "malloc" => (Self::Malloc, &[8], &[8]),
            "free" => (Self::Free, &[], &[8]),
            _ => return None,
        };
        let shapes =
            |sizes: &[u32]| sizes.iter().map(|&size| Shape { size, is_array: false }).collect();
        let expected = Signature { results: shapes(results), parameters: shapes(parameters) };
        (*signature == expected).then_some(service)
    }
}

/// The blocks that `malloc` has given out, with their sizes. Each is an allocation of its own.
#[derive(Default)]
pub struct Heap {
    blocks: FxHashMap<u64, u64>,
    used: u64,
}

impl Heap {
    const ALIGNMENT: u64 = 16;

    pub fn malloc(&mut self, size: u64, memory: &mut Memory) -> Option<u64> {
        let cost = size.max(1).checked_next_multiple_of(Self::ALIGNMENT)?;
        let used = self.used.checked_add(cost).filter(|&used| used <= limits::PTX_HEAP_SIZE)?;
        let address = memory.allocate_poisoned(size).ok()?;
        self.blocks.insert(address, cost);
        self.used = used;
        Some(address)
    }

    pub fn free(&mut self, address: u64, memory: &mut Memory) -> Result<(), FaultKind> {
        if let Some(cost) = self.blocks.remove(&address)
            && memory.free(address).is_ok()
        {
            self.used -= cost;
        } else if address != 0 {
            let cause = format!("`free` of {address:#x}, which is not a live block from `malloc`");
            return Err(FaultKind::Illegal(cause));
        }
        Ok(())
    }
}

/// Reads a number of some bytes at a generic address, as the calling thread would.
pub type Reader<'a> = &'a dyn Fn(u64, u8) -> Result<u64, FaultKind>;

pub fn c_string(read: Reader, address: u64, most: usize) -> Result<Vec<u8>, FaultKind> {
    let mut bytes = Vec::new();
    while bytes.len() < most {
        match read(address.wrapping_add(bytes.len() as u64), 1)? {
            0 => break,
            byte => bytes.push(byte as u8),
        }
    }
    Ok(bytes)
}

unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

/// The values that follow a format, each aligned to its size.
struct Arguments<'a> {
    read: Reader<'a>,
    next: u64,
    taken: u32,
}

impl Arguments<'_> {
    fn take(&mut self, size: u8) -> Result<u64, FaultKind> {
        let address = self.next.checked_next_multiple_of(size.into()).unwrap_or(0);
        (self.next, self.taken) = (address.wrapping_add(size.into()), self.taken + 1);
        (self.read)(address, size)
    }

    /// Reads a width or a precision.
    fn field(&mut self, format: &mut &[u8]) -> Result<c_int, FaultKind> {
        const WIDEST: i64 = 1 << 16;
        let value = if let [b'*', rest @ ..] = *format {
            *format = rest;
            i64::from(self.take(4)? as i32)
        } else {
            let digits = take_while(format, b"0123456789").iter();
            digits.fold(0, |value, digit| (value * 10 + i64::from(digit - b'0')).min(WIDEST))
        };
        Ok(value.clamp(-WIDEST, WIDEST) as c_int)
    }
}

fn take_while<'a>(text: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
    taken
}

/// Appends the text of a `vprintf` call, and returns how many arguments it used, as the driver does.
pub fn printf(read: Reader, format: u64, values: u64, out: &mut Vec<u8>) -> Result<u32, FaultKind> {
    if format == 0 {
        return Ok(u32::MAX);
    }
    let format = c_string(read, format, usize::MAX)?;
    let mut rest = &format[..];
    let mut arguments = Arguments { read, next: values, taken: 0 };
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'%' {
            convert(&mut rest, &mut arguments, out)?;
        } else {
            out.push(byte);
        }
        // The driver's buffer is circular: what nobody collects in time is overwritten.
        if out.len() > 2 * limits::PTX_PRINTF_SIZE {
            out.drain(..out.len() - limits::PTX_PRINTF_SIZE);
        }
    }
    Ok(arguments.taken)
}

/// Formats one conversion with the host's C library, which is what the driver does.
fn convert(
    rest: &mut &[u8],
    arguments: &mut Arguments,
    out: &mut Vec<u8>,
) -> Result<(), FaultKind> {
    let flags = take_while(rest, b"-+ #0");
    let width = arguments.field(rest)?;
    let precision = if take_while(rest, b".").is_empty() { -1 } else { arguments.field(rest)? };
    let length = take_while(rest, b"hlzjtL");
    let letter = rest.split_off_first().copied().unwrap_or(b'%');
    macro_rules! print {
        ($length:expr, $value:expr) => {{
            let format = [b"%", flags, b"*.*", $length, &[letter, 0]].concat();
            let (format, value) = (format.as_ptr().cast(), $value);
            // SAFETY: the format ends in a zero and has one conversion, which takes two `int`s
            // and a value of this type. The buffer is as large as the size says.
            unsafe {
                let size = snprintf(std::ptr::null_mut(), 0, format, width, precision, value);
                let mut text = vec![0u8; size.max(0) as usize + 1];
                snprintf(text.as_mut_ptr().cast(), text.len(), format, width, precision, value);
                out.extend_from_slice(&text[..text.len() - 1]);
            }
        }};
    }
    match letter {
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => match length {
            b"" | b"h" | b"hh" => print!(length, arguments.take(4)? as c_int),
            _ => print!(b"ll", arguments.take(8)?),
        },
        b'c' => print!(b"", arguments.take(4)? as c_int),
        b'p' => print!(b"", arguments.take(8)? as usize),
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            print!(b"", f64::from_bits(arguments.take(8)?));
        }
        b's' => {
            let text = match arguments.take(8)? {
                0 => b"(null)".into(),
                text => c_string(arguments.read, text, precision.try_into().unwrap_or(usize::MAX))?,
            };
            let text = CString::new(text).unwrap_or_default();
            print!(b"", text.as_ptr());
        }
        b'%' => out.push(b'%'),
        _ => out.extend([b'%', letter]),
    }
    Ok(())
}

/// The fault for a call of `__assertfail`, from its message, file, line and function.
pub fn assertion(read: Reader, [message, file, line, function]: [u64; 4]) -> FaultKind {
    const LONGEST: usize = 4096;
    let text = |address| {
        String::from_utf8_lossy(&c_string(read, address, LONGEST).unwrap_or_default()).into_owned()
    };
    let (message, file, line, function) = (text(message), text(file), line as u32, text(function));
    FaultKind::Assertion(format!("{file}:{line}: {function}: assertion `{message}` failed"))
}
