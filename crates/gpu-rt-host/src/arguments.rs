//! Lays out `argv` and `envp` as C expects them.

use std::ffi::OsString;

use gpu_rt_abi::Arguments;

use crate::error::{Error, Result, at_most};
use crate::limits;

/// A program's strings. Their layout is both pointer arrays and then the text.
#[derive(Clone, Copy, Default)]
pub struct Strings<'a> {
    pub arguments: &'a [OsString],
    pub environment: &'a [(OsString, OsString)],
}

impl Strings<'_> {
    /// Each string, in parts.
    fn all(&self) -> impl Iterator<Item = [&[u8]; 3]> {
        let arguments = self.arguments.iter().map(|text| [text.as_encoded_bytes(), b"", b""]);
        let variables = self.environment.iter();
        arguments.chain(variables.map(|(n, v)| [n.as_encoded_bytes(), b"=", v.as_encoded_bytes()]))
    }

    fn pointer_bytes(&self) -> usize {
        8 * (self.arguments.len() + self.environment.len() + 2)
    }

    /// The size of the layout, if it is one that a program can be given.
    pub fn size(&self) -> Result<usize> {
        let text: usize = self.all().flatten().map(<[u8]>::len).sum();
        let size = self.pointer_bytes() + text + self.arguments.len() + self.environment.len();
        at_most(size as u64, "bytes of arguments and environment", limits::ARGUMENT_BYTES as u64)?;
        if self.all().flatten().any(|part| part.contains(&0)) {
            return Err(Error::Invalid("an argument or a variable contains a NUL byte".into()));
        }
        Ok(size)
    }

    /// Fills `memory`, which the device sees at `address`.
    pub fn write(&self, memory: &mut [u8], address: u64) -> Arguments {
        let mut end = self.pointer_bytes();
        memory[..end].fill(0);
        let count = self.arguments.len();
        for (index, parts) in self.all().enumerate() {
            // The variables come after the null that ends `argv`.
            let slot = 8 * (index + usize::from(index >= count));
            memory[slot..][..8].copy_from_slice(&(address + end as u64).to_le_bytes());
            for part in parts.into_iter().chain([&b"\0"[..]]) {
                memory[end..][..part.len()].copy_from_slice(part);
                end += part.len();
            }
        }
        let count = count as u64;
        Arguments { count, values: address, environment: address + 8 * (count + 1) }
    }
}
