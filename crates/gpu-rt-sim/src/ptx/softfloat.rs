//! Floating-point arithmetic in every format and rounding mode.
//!
//! Every operand fits an `f64` exactly. A result is worked out in quadruple precision with
//! rounding to odd, after which rounding to the instruction's format is as good as rounding once.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use super::alu::{Clamp, Mode, Rounding};
use super::types::Type;

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::Nearest => Self::NearestTiesToEven,
            Rounding::Zero => Self::TowardZero,
            Rounding::Down => Self::TowardNegative,
            Rounding::Up => Self::TowardPositive,
        }
    }
}

fn infinity(ty: Type) -> u64 {
    match ty {
        Type::F16 => 0x7c00,
        Type::BF16 => 0x7f80,
        Type::F32 => 0x7f80_0000,
        _ => f64::INFINITY.to_bits(),
    }
}

/// Whether a value is zero or subnormal.
pub fn is_tiny(ty: Type, bits: u64) -> bool {
    bits & infinity(ty) == 0
}

fn flushed(ty: Type, bits: u64, flush: bool) -> u64 {
    if flush && is_tiny(ty, bits) { bits & ty.top_bit() } else { bits }
}

/// The value of an operand.
pub fn read(bits: u64, Mode { from, flush, ty, .. }: Mode) -> f64 {
    // In a conversion, `.ftz` concerns only the side that is `f32`.
    let bits = flushed(from, bits, flush && (from == ty || from == Type::F32));
    match from {
        Type::F16 => {
            let wide: Double = Half::from_bits((bits as u16).into()).convert(&mut false).value;
            f64::from_bits(wide.to_bits() as u64)
        }
        Type::BF16 => f32::from_bits((bits as u32) << 16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

fn quad(value: f64) -> Quad {
    Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

fn finish(value: Quad, Mode { ty, from, rounding, flush, clamp, .. }: Mode) -> u64 {
    fn narrow<F: Float>(value: Quad, rounding: Rounding) -> u64
    where
        Quad: FloatConvert<F>,
    {
        value.convert_r(rounding.into(), &mut false).value.to_bits() as u64
    }
    let value = match clamp {
        Clamp::ZeroToOne if value.is_nan() || value.is_negative() => Quad::ZERO,
        Clamp::ZeroToOne => value.min(quad(1.0)),
        Clamp::NotNegative if !value.is_nan() && value.is_negative() => Quad::ZERO,
        _ => value,
    };
    let bits = match ty {
        Type::F64 => narrow::<Double>(value, rounding),
        // Only double precision keeps the payload of a NaN.
        _ if value.is_nan() => return ty.mask() >> 1,
        Type::F32 => narrow::<Single>(value, rounding),
        Type::F16 => narrow::<Half>(value, rounding),
        _ => narrow::<BFloat>(value, rounding),
    };
    let overflowed = clamp == Clamp::Finite && bits & !ty.top_bit() == infinity(ty);
    flushed(ty, bits - u64::from(overflowed), flush && (from == ty || ty == Type::F32))
}

/// Rounds a value to the instruction's type.
pub fn write(value: f64, mode: Mode) -> u64 {
    finish(quad(value), mode)
}

pub fn from_integer(number: i128, mode: Mode) -> u64 {
    finish(Quad::from_i128(number).value, mode)
}

fn rounded_once(mode: Mode, operation: impl Fn(Round) -> StatusAnd<Quad>) -> u64 {
    let StatusAnd { status, value } = operation(Round::TowardZero);
    let value = if status.contains(Status::INEXACT) {
        Quad::from_bits(value.to_bits() | 1)
    } else if value.is_zero() {
        // The sign of an exact zero depends on the direction.
        operation(mode.rounding.into()).value
    } else {
        value
    };
    finish(value, mode)
}

/// The product of two doubles is exact in quadruple precision.
fn product(a: f64, b: f64) -> Quad {
    (quad(a) * quad(b)).value
}

pub fn multiply(a: f64, b: f64, mode: Mode) -> u64 {
    finish(product(a, b), mode)
}

pub fn multiply_add(a: f64, b: f64, c: f64, mode: Mode) -> u64 {
    rounded_once(mode, |round| product(a, b).add_r(quad(c), round))
}

pub fn divide(a: f64, b: f64, mode: Mode) -> u64 {
    rounded_once(mode, |round| quad(a).div_r(quad(b), round))
}

pub fn square_root(a: f64, mode: Mode) -> u64 {
    let nearest = a.sqrt();
    let bits = quad(nearest).to_bits();
    let nudged = match product(nearest, nearest).partial_cmp(&quad(a)) {
        Some(Ordering::Less) => bits + 1,
        Some(Ordering::Greater) => bits - 1,
        _ => bits,
    };
    finish(Quad::from_bits(nudged), mode)
}

#[inline(always)]
pub fn to_whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => value.round_ties_even(),
        Rounding::Zero => value.trunc(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
}
