//! The form in which instructions execute: operands resolved, and modifiers made ops of their own.

use super::access::Space;
use super::registers::{LANES, SINK, ZERO};
use super::value::Type;
use super::wave::Wave;
use crate::isa::Turn;

pub type Handler = fn(&mut Wave, &Op, &mut Turn) -> Flow;

/// What follows an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To the image offset in [`Op::immediate`].
    Branch,
    /// To the address in the first source, with the return address left in the result.
    Call,
    /// To the address in the first source: a return, a tail call or a long branch.
    Jump,
    Poll,
    Barrier,
    End,
    /// The instruction could not be decoded or lowered.
    Unknown,
    /// [`Wave::fail`] has recorded why.
    Fault,
}

/// How much of a source a whole wave needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Unused,
    Word,
    Pair,
    Flag,
}

/// An input. Registers and constants are read alike, without a branch: the value is the word at
/// `slot + (lane & lanes)`, or-ed with `constant`.
#[derive(Clone, Copy)]
pub struct Source {
    pub slot: u16,
    /// `LANES - 1` for a vector register, else 0.
    pub lanes: u8,
    pub shape: Shape,
    pub constant: [u32; 2],
}

impl Source {
    pub const UNUSED: Self = Self::constant(0);

    pub const fn constant(bits: u64) -> Self {
        let constant = [bits as u32, (bits >> 32) as u32];
        Self { slot: ZERO, lanes: 0, shape: Shape::Unused, constant }
    }

    pub const fn scalar(slot: u16) -> Self {
        Self { slot, ..Self::UNUSED }
    }

    pub const fn vector(slot: u16) -> Self {
        Self { slot, lanes: LANES as u8 - 1, ..Self::UNUSED }
    }

    pub fn is_vector(&self) -> bool {
        self.lanes != 0
    }

    /// The second word of a pair.
    pub fn high(self) -> Self {
        let slot = if self.slot == ZERO { ZERO } else { self.slot + u16::from(self.lanes) + 1 };
        Self { slot, constant: [self.constant[1], 0], ..self }
    }

    pub fn read_as(self, ty: Type) -> Self {
        let shape = match ty {
            Type::None => Shape::Unused,
            Type::Flag => Shape::Flag,
            _ if ty.is_pair() => Shape::Pair,
            _ => Shape::Word,
        };
        Self { shape, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    pub sources: [Source; 4],
    /// The slot of the first register written.
    pub result: u16,
    /// The slot that takes a carry or a comparison.
    pub flag: u16,
    /// An address offset, a branch target or a control word.
    pub immediate: u32,
    /// For a branch, the index of the op at its target, or 0 until it is first taken.
    pub target: u32,
    /// The instruction's offset in the image.
    pub address: u32,
    /// How many instructions this op counts for, with the hints before it.
    pub weight: u8,
    /// The instruction's length in bytes.
    pub size: u8,
    /// How many vector registers the wave must have for it.
    pub vector_registers: u16,
    /// Whether its instruction may write `EXEC`.
    pub changes_exec: bool,
    /// Whether it is a read that a wave could wait on.
    pub polls: bool,
    /// Where its addresses point.
    pub space: Space,
}

impl Op {
    pub const fn new(run: Handler) -> Self {
        Self {
            run,
            sources: [Source::UNUSED; 4],
            result: SINK,
            flag: SINK,
            immediate: 0,
            target: 0,
            address: 0,
            weight: 0,
            size: 0,
            vector_registers: 0,
            changes_exec: false,
            polls: false,
            space: Space::Flat,
        }
    }
}
