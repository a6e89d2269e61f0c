//! An image's code, lowered when it is first reached.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::lower::Lowerer;
use super::op::{Flow, Op};
use crate::FaultKind;
use crate::amdgpu::decode::decode;
use crate::amdgpu::object::{CodeObject, Symbols};
use crate::amdgpu::target::Target;

/// The executable segment.
#[derive(Clone)]
pub struct Text {
    /// Its offset in the loaded image.
    pub start: u32,
    /// Its bytes in the file.
    pub bytes: Range<usize>,
}

impl Text {
    /// The number of the text's word at an offset of the image.
    #[inline]
    pub fn word_at(&self, offset: u64) -> Option<usize> {
        let within = offset.checked_sub(self.start.into())?;
        (within.is_multiple_of(4) && within / 4 < self.bytes.len() as u64 / 4)
            .then_some(within as usize / 4)
    }
}

pub struct Code {
    pub target: Target,
    /// The device addresses of the loaded image.
    pub addresses: Range<u64>,
    pub symbols: Symbols,
    /// The offsets at which kernels start, which no call may reach.
    kernels: HashSet<u64>,
    text: Text,
    lowered: Mutex<Lowered>,
}

/// The ops so far. They are in runs that follow the instructions up to a jump.
pub struct Lowered {
    pub ops: Vec<Op>,
    /// For each word of the text, the index of the op that starts there or 0, with [`CALLED`].
    starts: Vec<u32>,
}

/// Marks a place that is known to start a function.
const CALLED: u32 = 1 << 31;

impl Code {
    pub fn new(object: &CodeObject, addresses: Range<u64>) -> Self {
        let (target, text, symbols) = (object.target, object.text.clone(), object.symbols());
        let kernels = object.kernels.iter().map(|(_, descriptor)| descriptor.entry).collect();
        let ops = vec![Op::new(|_, _, _| Flow::Unknown)];
        let lowered = Mutex::new(Lowered { ops, starts: vec![0; text.bytes.len() / 4] });
        Self { target, addresses, symbols, kernels, text, lowered }
    }

    pub fn lock(&self) -> MutexGuard<'_, Lowered> {
        self.lowered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bytes_from(&self, word: usize) -> &[u8] {
        &self.symbols.file()[self.text.bytes.clone()][4 * word..]
    }

    /// The index of the op at an offset of the image, if code is there.
    pub fn find(&self, lowered: &mut Lowered, offset: u64) -> Option<u32> {
        let word = self.text.word_at(offset)?;
        if lowered.starts[word] == 0 {
            self.lower_run(lowered, word);
        }
        Some(lowered.starts[word] & !CALLED)
    }

    /// Likewise, if a function starts there.
    #[inline]
    pub fn find_function(&self, lowered: &mut Lowered, offset: u64) -> Option<u32> {
        let word = self.text.word_at(offset)?;
        if lowered.starts[word] & CALLED == 0 {
            (self.symbols.may_start_function(offset) && !self.kernels.contains(&offset))
                .then_some(())?;
            lowered.starts[word] = self.find(lowered, offset)? | CALLED;
        }
        Some(lowered.starts[word] & !CALLED)
    }

    fn lower_run(&self, Lowered { ops, starts }: &mut Lowered, mut word: usize) {
        let mut lowerer = Lowerer::new(self.target, ops);
        // Instructions that need no op are counted with the next that does.
        let mut hints = 0;
        loop {
            let first = lowerer.ops.len();
            let address = self.text.start + 4 * word as u32;
            if starts.get(word) != Some(&0) {
                let link = Op::new(|_, _, _| Flow::Branch);
                return ops.push(Op { immediate: address, address, weight: hints, ..link });
            }
            if hints == 0 {
                starts[word] = first as u32;
            }
            let instruction = decode(self.target, self.bytes_from(word)).ok();
            let size = instruction.as_ref().map_or(4, |instruction| instruction.size);
            let goes_on = instruction.and_then(|instruction| lowerer.lower(&instruction, address));
            if goes_on.is_none() {
                lowerer.ops.truncate(first);
                lowerer.ops.push(Op { address, ..Op::new(|_, _, _| Flow::Unknown) });
            } else if hints == u8::MAX - 1 && lowerer.ops.len() == first {
                lowerer.ops.push(Op { address, ..Op::new(|_, _, _| Flow::Next) });
            }
            hints += 1;
            if let Some(op) = lowerer.ops.get_mut(first) {
                op.weight = std::mem::take(&mut hints);
            }
            if goes_on != Some(true) {
                return;
            }
            word += usize::from(size / 4);
        }
    }

    /// Whether the simulator can execute the instruction at the start of `bytes`.
    pub fn implements(target: Target, bytes: &[u8]) -> bool {
        let lower = |instruction| Lowerer::new(target, &mut Vec::new()).lower(&instruction, 0);
        decode(target, bytes).ok().and_then(lower).is_some()
    }

    /// Names the instruction behind a [`Flow::Unknown`].
    pub fn unknown(&self, op: &Op) -> FaultKind {
        let bytes =
            self.text.word_at(op.address.into()).map_or(&[][..], |word| self.bytes_from(word));
        FaultKind::UnknownInstruction(match decode(self.target, bytes) {
            Ok(instruction) => instruction.to_string(),
            Err(unknown) => unknown.to_string(),
        })
    }

    /// Words a fault in or just past the image by the variable that lies there.
    pub fn name_variable(&self, mut fault: FaultKind) -> FaultKind {
        if let FaultKind::OutOfBounds { address, region, .. }
        | FaultKind::ConstantWrite { address, region } = &mut fault
            && *address >> 32 == self.addresses.start >> 32
            && let Some(variable) = self.symbols.describe(*address - self.addresses.start)
        {
            *region = variable;
        }
        fault
    }
}
