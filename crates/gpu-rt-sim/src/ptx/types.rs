//! PTX's scalar types and state spaces.
//!
//! A register holds 64 bits whatever its type, and those above the type's width mean nothing.
//! So one operation serves every width, and those that care use [`Type::extend`].

use super::lexer::Literal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    /// Also untyped bits and predicates.
    #[default]
    Unsigned,
    Signed,
    Float,
    BrainFloat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u8,
}

impl Type {
    pub const PRED: Self = Self::unsigned(1);
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);
    pub const B128: Self = Self::unsigned(128);
    pub const F16: Self = Self { class: Class::Float, bits: 16 };
    pub const BF16: Self = Self { class: Class::BrainFloat, bits: 16 };
    pub const F32: Self = Self { class: Class::Float, bits: 32 };
    pub const F64: Self = Self { class: Class::Float, bits: 64 };

    pub const fn unsigned(bits: u8) -> Self {
        Self { class: Class::Unsigned, bits }
    }

    /// Reads a name without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        let (class, width) = match name.as_bytes() {
            b"pred" => return Some(Self::PRED),
            b"b128" => return Some(Self::B128),
            b"bf16" => return Some(Self::BF16),
            [b'b' | b'u', width @ ..] => (Class::Unsigned, width),
            [b's', width @ ..] => (Class::Signed, width),
            [b'f', width @ ..] => (Class::Float, width),
            _ => return None,
        };
        let bits = match width {
            b"8" if class != Class::Float => 8,
            b"16" => 16,
            b"32" => 32,
            b"64" => 64,
            _ => return None,
        };
        Some(Self { class, bits })
    }

    /// Reads a name such as `f16x2`, and returns the type of each half.
    pub fn parse_pair(name: &str) -> Option<Self> {
        Self::parse(name.strip_suffix("x2")?).filter(|half| matches!(half.bits, 16 | 32))
    }

    #[inline(always)]
    pub fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }

    pub fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::BrainFloat)
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX.wrapping_shr(u32::from(self.bits).wrapping_neg())
    }

    #[inline(always)]
    pub fn top_bit(self) -> u64 {
        self.mask() ^ self.mask() >> 1
    }

    #[inline(always)]
    fn sign_bit(self) -> u64 {
        if self.is_signed() { self.top_bit() } else { 0 }
    }

    /// Maps values to numbers that are in the same order.
    #[inline(always)]
    pub fn rank(self, value: u64) -> u64 {
        value & self.mask() ^ self.sign_bit()
    }

    /// Widens a value to 64 bits.
    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        self.rank(value).wrapping_sub(self.sign_bit())
    }

    /// The integer that a register holds.
    #[inline(always)]
    pub fn number(self, value: u64) -> i128 {
        i128::from(self.rank(value)) - i128::from(self.sign_bit())
    }

    /// The nearest integer of this type.
    #[inline(always)]
    pub fn saturate(self, number: i128) -> u64 {
        let least = -i128::from(self.sign_bit());
        number.clamp(least, least + i128::from(self.mask())) as u64
    }

    /// The bits of a literal that is used as this type.
    pub fn encode(self, literal: Literal) -> u64 {
        match literal {
            Literal::Integer(value) => value,
            Literal::Single(value) if self == Self::F64 => f64::from(value).to_bits(),
            Literal::Single(value) => value.to_bits().into(),
            Literal::Double(value) if self == Self::F32 => (value as f32).to_bits().into(),
            Literal::Double(value) => value.to_bits(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Const,
    Shared,
    Local,
    Param,
    Reg,
}

impl Space {
    /// Reads a name without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "const" => Self::Const,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Param,
            "reg" => Self::Reg,
            _ => return None,
        })
    }
}
