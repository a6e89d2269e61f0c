//! Turns machine code into [`Instruction`]s.

mod dpp;
mod memory;
mod operand;
mod print;
mod scalar;
mod vector;

use std::fmt;

pub use dpp::Dpp;
pub use operand::{Operand, Part, Place, Rest};

use super::exec::access::Space;
use super::exec::registers::{ACCUMULATORS, M0, SCC};
use super::exec::value::Type;
use super::table::{self, Encoding, Entry};
use super::target::{Isa, Target};

pub struct Instruction {
    pub target: Target,
    pub entry: &'static Entry,
    /// The encoding whose opcodes hold the entry, whichever one carries the instruction.
    pub family: Encoding,
    /// In bytes.
    pub size: u8,
    pub result: Operand,
    /// The mask that takes a vector instruction's carry or comparison.
    pub flag: Operand,
    /// For memory: a scalar address, a vector address, and the data.
    pub sources: [Operand; 4],
    /// An offset, a count or a code.
    pub immediate: u32,
    pub modifiers: Modifiers,
    /// The second half of a dual-issue instruction.
    pub partner: Option<Box<Instruction>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub clamp: bool,
    /// 1, 2 and 3 multiply the result by 2, 4 and a half.
    pub output: u32,
    /// These four have a bit for each source, for the low and the high half of a packed result.
    pub select: [u32; 2],
    pub negate: [u32; 2],
    pub sdwa: bool,
    pub dpp: Option<Dpp>,
    pub dual: bool,
    /// Whether a comparison also narrows `EXEC`.
    pub writes_exec: bool,
    pub space: Option<Space>,
    /// `sc0`, `nt` and `sc1`, or `glc`, `slc` and `dlc`.
    pub cache: [bool; 3],
}

/// Bits that are no instruction of the simulator's.
#[derive(Debug)]
pub struct Unknown {
    opcode: Option<(Encoding, u32)>,
    words: [Option<Word>; 2],
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.opcode {
            Some((encoding, opcode)) => {
                write!(f, "{} opcode {opcode}:", format!("{encoding:?}").to_uppercase())?;
            }
            None => f.write_str("unknown encoding:")?,
        }
        self.words.iter().flatten().try_for_each(|word| write!(f, " {:08x}", word.0))
    }
}

#[derive(Clone, Copy, Debug)]
struct Word(u32);

impl Word {
    fn field(self, first: u32, width: u32) -> u32 {
        self.0 >> first & ((1 << width) - 1)
    }

    fn signed(self, width: u32) -> i32 {
        ((self.0 << (32 - width)) as i32) >> (32 - width)
    }

    fn bit(self, index: u32) -> bool {
        self.field(index, 1) != 0
    }
}

/// Decodes the instruction at the start of `bytes`.
pub fn decode(target: Target, bytes: &[u8]) -> Result<Instruction, Unknown> {
    let mut reader = Reader { target, bytes, words: 0, literal: None };
    let first = reader.next();
    let opcode = first.and_then(|word| identify(target, word));
    let mut read = || {
        let (word, (encoding, opcode)) = first.zip(opcode)?;
        let instruction = match encoding {
            Encoding::Smem => reader.scalar_memory(opcode, word),
            Encoding::Flat => reader.flat(opcode, word),
            Encoding::Ds => reader.shared(opcode, word),
            Encoding::Mubuf => reader.next().and(reader.start(encoding, opcode)),
            Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc => {
                reader.short(encoding, opcode, word)
            }
            Encoding::Vop3 => reader.long(opcode, word),
            Encoding::Vop3p => reader.packed(opcode, word),
            Encoding::Vopd => reader.dual(word),
            _ => reader.scalar(encoding, opcode, word),
        }?;
        Some(Instruction { size: 4 * reader.words, ..instruction })
    };
    read().ok_or_else(|| {
        let long = first.is_some_and(|word| word.field(30, 2) == 3) || reader.words > 1;
        Unknown { opcode, words: [first, reader.word(1).filter(|_| long)] }
    })
}

fn identify(target: Target, word: Word) -> Option<(Encoding, u32)> {
    use Isa::{Gfx942, Gfx1100};
    let (encoding, first, width) = match (word.0 >> 23, target.isa) {
        (0x000..=0x0f7, _) => (Encoding::Vop2, 25, 6),
        (0x0f8..=0x0fb, _) => (Encoding::Vopc, 17, 8),
        (0x0fc..=0x0ff, _) => (Encoding::Vop1, 9, 8),
        (0x100..=0x15f, _) => (Encoding::Sop2, 23, 7),
        (0x160..=0x17c, _) => (Encoding::Sopk, 23, 5),
        (0x17d, _) => (Encoding::Sop1, 8, 8),
        (0x17e, _) => (Encoding::Sopc, 16, 7),
        (0x17f, _) => (Encoding::Sopp, 16, 7),
        (0x180..=0x187, Gfx942) | (0x1e8..=0x1ef, Gfx1100) => (Encoding::Smem, 18, 8),
        (0x190..=0x197, Gfx1100) => (Encoding::Vopd, 17, 9),
        (0x1a7, Gfx942) | (0x198, Gfx1100) => (Encoding::Vop3p, 16, 7),
        (0x1a0..=0x1a6, Gfx942) | (0x1a8..=0x1af, Gfx1100) => (Encoding::Vop3, 16, 10),
        (0x1b0..=0x1b7, _) => (Encoding::Ds, target.pick(17, 18), 8),
        (0x1b8..=0x1bf, _) => (Encoding::Flat, 18, 7),
        (0x1c0..=0x1c7, _) => (Encoding::Mubuf, 18, target.pick(7, 8)),
        _ => return None,
    };
    Some((encoding, word.field(first, width)))
}

struct Reader<'a> {
    target: Target,
    bytes: &'a [u8],
    /// How many have been read.
    words: u8,
    /// All sources share one.
    literal: Option<u32>,
}

impl Reader<'_> {
    fn word(&self, index: u8) -> Option<Word> {
        Some(Word(u32::from_le_bytes(*self.bytes.as_chunks().0.get(usize::from(index))?)))
    }

    fn next(&mut self) -> Option<Word> {
        self.words += 1;
        self.word(self.words - 1)
    }

    /// An instruction without operands.
    fn start(&self, family: Encoding, opcode: u32) -> Option<Instruction> {
        Some(Instruction {
            target: self.target,
            entry: table::find(self.target.isa, family, opcode)?,
            family,
            size: 0,
            result: Operand::default(),
            flag: Operand::default(),
            sources: Default::default(),
            immediate: 0,
            modifiers: Modifiers::default(),
            partner: None,
        })
    }

    fn operand(&self, place: Place, ty: Type) -> Operand {
        Operand { place, ty, words: ty.words(self.target.wave_size), ..Operand::default() }
    }

    fn literal(&mut self, ty: Type) -> Option<Operand> {
        let bits = self.literal.or_else(|| Some(self.next()?.0))?;
        self.literal = Some(bits);
        Some(self.operand(Place::Literal(bits), ty))
    }

    fn scalar_register(&self, field: u32, ty: Type) -> Option<Operand> {
        let (slot, words) = (field as u16, ty.words(self.target.wave_size));
        let place = match (slot, self.target.isa) {
            (124, Isa::Gfx1100) => return Some(self.operand(Place::Null, ty)),
            (124, Isa::Gfx942) | (125, Isa::Gfx1100) if words == 1 => Place::Scalar(M0),
            (124 | 125, _) => return None,
            _ if slot + words <= SCC && slot.is_multiple_of(words.min(4)) => Place::Scalar(slot),
            _ => return None,
        };
        Some(self.operand(place, ty))
    }

    fn vector_register(&self, field: u32, ty: Type, accumulator: bool) -> Option<Operand> {
        let number = field as u16 + if accumulator { ACCUMULATORS } else { 0 };
        let operand = self.operand(Place::Vector(number), ty);
        // gfx942 needs even alignment for more than one register.
        let aligned = operand.words == 1 || field.is_multiple_of(self.target.pick(2, 1));
        (aligned && ty != Type::Flag && field as u16 + operand.words <= 256).then_some(operand)
    }

    /// A source from a field of 8 bits, or of 9 if it may be a vector register.
    fn source(&mut self, field: u32, ty: Type) -> Option<Operand> {
        let place = match field {
            0..=127 => return self.scalar_register(field, ty),
            128..=192 => Place::Integer((field - 128) as i8),
            193..=208 => Place::Integer(-((field - 192) as i8)),
            235..=238 => Place::Aperture((field - 235) as u8),
            240..=248 => Place::Float((field - 240) as u8),
            253 => Place::Scalar(SCC),
            255 => return self.literal(ty),
            256.. => return self.vector_register(field - 256, ty, false),
            _ => return None,
        };
        Some(self.operand(place, ty))
    }
}
