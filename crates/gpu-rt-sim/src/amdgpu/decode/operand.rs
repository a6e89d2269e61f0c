//! What an instruction's fields refer to.

use crate::amdgpu::exec::value::Type;
use crate::memory::{SHARED_APERTURE, STACK_APERTURE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Absent,
    /// By its slot.
    Scalar(u16),
    /// Numbered as for [`vector`](crate::amdgpu::exec::registers::vector).
    Vector(u16),
    /// Reads as zero, and drops what is written.
    Null,
    LaneNumber,
    Integer(i8),
    /// An index into [`FLOATS`].
    Float(u8),
    /// An index into [`APERTURES`].
    Aperture(u8),
    Literal(u32),
}

/// The floats that need no literal, as text and as 16, 32 and 64 bits.
pub const FLOATS: [(&str, u16, f32, f64); 9] = [
    ("0.5", 0x3800, 0.5, 0.5),
    ("-0.5", 0xb800, -0.5, -0.5),
    ("1.0", 0x3c00, 1.0, 1.0),
    ("-1.0", 0xbc00, -1.0, -1.0),
    ("2.0", 0x4000, 2.0, 2.0),
    ("-2.0", 0xc000, -2.0, -2.0),
    ("4.0", 0x4400, 4.0, 4.0),
    ("-4.0", 0xc400, -4.0, -4.0),
    ("0.15915494", 0x3118, 0.159_154_94, 0.159_154_943_091_895_32),
];

pub const APERTURES: [(&str, u64); 4] = [
    ("src_shared_base", SHARED_APERTURE),
    ("src_shared_limit", SHARED_APERTURE | u32::MAX as u64),
    ("src_private_base", STACK_APERTURE),
    ("src_private_limit", STACK_APERTURE | u32::MAX as u64),
];

/// Which bits of a register an operand means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Whole,
    Byte(u8),
    Half(u8),
}

impl Part {
    pub const LOW: Self = Self::Half(0);
    pub const HIGH: Self = Self::Half(1);

    /// The first bit, and how many there are.
    pub fn bits(self) -> (u32, u32) {
        match self {
            Self::Whole => (0, 32),
            Self::Byte(index) => (8 * u32::from(index), 8),
            Self::Half(index) => (16 * u32::from(index), 16),
        }
    }
}

/// What becomes of the bits outside a [`Part`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rest {
    #[default]
    Zero,
    Sign,
    /// Only for a result.
    Kept,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Operand {
    pub place: Place,
    pub ty: Type,
    /// How many registers it spans.
    pub words: u16,
    pub part: Part,
    pub rest: Rest,
    pub absolute: bool,
    pub negate: bool,
    /// Whether assembly leaves it out.
    pub implied: bool,
}

impl Operand {
    pub fn is_present(&self) -> bool {
        self.place != Place::Absent
    }

    pub fn implied(self) -> Self {
        Self { implied: true, ..self }
    }

    /// The value, unless it is in a register.
    pub fn constant(&self) -> Option<u64> {
        Some(match (self.place, self.ty) {
            (Place::Scalar(_) | Place::Vector(_) | Place::LaneNumber, _) => return None,
            (Place::Absent | Place::Null, _) => 0,
            (Place::Integer(value), _) => value as u64,
            (Place::Aperture(index), _) => APERTURES[usize::from(index)].1,
            (Place::Float(index), Type::F16 | Type::F16Pair) => FLOATS[usize::from(index)].1.into(),
            (Place::Float(index), ty) if ty.is_pair() => FLOATS[usize::from(index)].3.to_bits(),
            (Place::Float(index), _) => FLOATS[usize::from(index)].2.to_bits().into(),
            (Place::Literal(bits), Type::F64) => u64::from(bits) << 32,
            (Place::Literal(bits), Type::I64) => bits as i32 as u64,
            (Place::Literal(bits), _) => bits.into(),
        })
    }
}
