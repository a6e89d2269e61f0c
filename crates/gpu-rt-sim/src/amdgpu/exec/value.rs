//! The types that instructions compute with. An instruction's Rust signature gives the decoder
//! its operands.

/// How an instruction reads or writes an operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    None,
    Int16,
    F16,
    Int32,
    F32,
    /// Two 16-bit floats that are read together.
    F16Pair,
    U64,
    I64,
    F64,
    /// One bit for each lane, or `SCC` in a scalar instruction.
    Flag,
    /// The number of the lane.
    Lane,
    /// Registers in a row, as a load or store moves.
    Words(u8),
}

impl Type {
    pub const fn is_half(self) -> bool {
        matches!(self, Self::Int16 | Self::F16)
    }

    pub const fn is_pair(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn words(self, wave_size: u32) -> u16 {
        match self {
            Self::Words(count) => count.into(),
            Self::Flag => wave_size as u16 / 32,
            _ => 1 + u16::from(self.is_pair()),
        }
    }
}

/// Something that registers hold.
pub trait Value: Copy {
    const TYPE: Type;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

/// A 16-bit float, widened so that a sum, product or fused multiply-add rounds only when stored.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Half(pub f64);

/// A 16-bit float that is moved or inspected, and so must keep its exact bits.
#[derive(Clone, Copy)]
pub struct HalfBits(pub u16);

#[derive(Clone, Copy)]
pub struct Halves(pub [f64; 2]);

#[derive(Clone, Copy)]
pub struct Lane(pub u32);

macro_rules! values {
    ($($rust:ty: $type:ident, $from:expr, $bits:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$type;
            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }
            #[inline(always)]
            fn bits(self) -> u64 {
                $bits(self)
            }
        }
    )*};
}

values! {
    (): None, |_| (), |()| 0;
    bool: Flag, |bits| bits as u32 != 0, u64::from;
    Lane: Lane, |bits| Lane(bits as u32), |Lane(lane)| lane as u64;
    u16: Int16, |bits| bits as u16, u64::from;
    i16: Int16, |bits| bits as i16, |value| value as u16 as u64;
    u32: Int32, |bits| bits as u32, u64::from;
    i32: Int32, |bits| bits as i32, |value| value as u32 as u64;
    u64: U64, u64::from, u64::from;
    i64: I64, u64::cast_signed, i64::cast_unsigned;
    Half: F16, |bits| Half(widen(bits as u16)), |Half(value)| narrow(value) as u64;
    HalfBits: F16, |bits| HalfBits(bits as u16), |HalfBits(bits)| bits as u64;
    Halves: F16Pair, |bits| Halves([widen(bits as u16), widen((bits >> 16) as u16)]),
        |Halves([low, high])| u64::from(narrow(low)) | u64::from(narrow(high)) << 16;
    f32: F32, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits() as u64;
    f64: F64, f64::from_bits, f64::to_bits;
}

#[inline(never)]
fn widen(bits: u16) -> f64 {
    half::f16::from_bits(bits).to_f64_const()
}

#[inline(never)]
fn narrow(value: f64) -> u16 {
    // The library ignores the low 32 bits, so they are folded into the lowest bit that it sees.
    let sticky = u64::from(value.to_bits() as u32 != 0) << 32;
    half::f16::from_f64_const(f64::from_bits(value.to_bits() | sticky)).to_bits()
}

/// What an instruction produces: a value, a flag, or both.
pub trait Outcome {
    const RESULT: Type;
    const FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Value> Outcome for T {
    const RESULT: Type = if Self::FLAG { Type::None } else { T::TYPE };
    const FLAG: bool = matches!(T::TYPE, Type::Flag);
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.bits(), self.bits() != 0)
    }
}

impl<T: Value> Outcome for (T, bool) {
    const RESULT: Type = T::TYPE;
    const FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.bits(), self.1)
    }
}

/// A function of up to four [`Value`]s.
pub trait Function<Arguments>: Copy {
    const SOURCES: [Type; 4];
    type Outcome: Outcome;
    fn apply(self, sources: [u64; 4]) -> (u64, bool);
}

macro_rules! functions {
    ($([$($argument:ident $index:tt),*] $($unused:ident)*;)*) => {$(
        impl<F, R: Outcome, $($argument: Value),*> Function<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R + Copy,
        {
            const SOURCES: [Type; 4] = [$($argument::TYPE,)* $(Type::$unused,)*];
            type Outcome = R;
            #[inline(always)]
            fn apply(self, sources: [u64; 4]) -> (u64, bool) {
                self($($argument::from_bits(sources[$index])),*).split()
            }
        }
    )*};
}

functions! {
    [A 0] None None None;
    [A 0, B 1] None None;
    [A 0, B 1, C 2] None;
    [A 0, B 1, C 2, D 3];
}
