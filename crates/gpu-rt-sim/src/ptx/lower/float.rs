//! Floating-point arithmetic. The usual forms run on the CPU's own, and the rest in software.

use super::instruction::{Instruction, Refusal};
use super::{Lowered, Lowerer};
use crate::ptx::alu::{Alu, Clamp, Mode, Rounding, common};
use crate::ptx::softfloat::{self, read, write};
use crate::ptx::types::Type;

#[inline(always)]
pub fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Every single-precision NaN that arithmetic makes is the same.
#[inline(always)]
pub fn of_single(value: f32) -> u64 {
    (if value.is_nan() { u32::MAX >> 1 } else { value.to_bits() }).into()
}

#[inline(always)]
pub fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

pub fn rounding(name: &str) -> Option<Rounding> {
    Some(match name {
        "rn" => Rounding::Nearest,
        "rz" => Rounding::Zero,
        "rm" => Rounding::Down,
        "rp" => Rounding::Up,
        _ => return None,
    })
}

pub fn take_mode(instruction: &mut Instruction, ty: Type) -> Mode {
    let clamp = match instruction.take_any(&["sat", "relu", "satfinite"]) {
        "sat" => Clamp::ZeroToOne,
        "relu" => Clamp::NotNegative,
        "satfinite" => Clamp::Finite,
        _ => Clamp::None,
    };
    let rounding = instruction.take_with(rounding).unwrap_or_default();
    Mode { rounding, flush: instruction.take("ftz"), clamp, ..ty.into() }
}

impl Mode {
    /// Whether it asks for nothing but IEEE 754's default behaviour.
    pub fn is_plain(self) -> bool {
        (self.rounding, self.flush, self.clamp) == (Rounding::Nearest, false, Clamp::None)
    }
}

/// Picks between an expression in `f32`, the same in `f64`, and a form for all other modes.
macro_rules! native_or {
    ($mode:expr, |$a:ident, $b:ident, $c:ident| $native:expr, $soft:expr) => {
        match $mode.ty {
            Type::F32 if $mode.is_plain() => common!($mode, |a, b, c, _| {
                let ($a, $b, $c) = (single(a), single(b), single(c));
                of_single($native)
            }),
            Type::F64 if $mode.is_plain() => common!($mode, |a, b, c, _| {
                let ($a, $b, $c) = (double(a), double(b), double(c));
                $native.to_bits()
            }),
            _ => Alu::rare($mode, $soft),
        }
    };
}

/// Prefers a number to a NaN, and takes -0 to be less than +0.
macro_rules! extreme {
    ($a:expr, $b:expr, $wanted:ident) => {{
        let (a, b) = ($a, $b);
        if b.is_nan() || !a.is_nan() && a.total_cmp(&b).$wanted() { a } else { b }
    }};
}

pub fn add(mode: Mode) -> Alu {
    native_or!(mode, |a, b, _c| a + b, |a, b, _, m| softfloat::multiply_add(
        read(a, m),
        1.0,
        read(b, m),
        m
    ))
}

/// Changes the sign and nothing else, unless the value is flushed.
fn sign_only(mode: Mode, exact: Alu, flushing: fn(u64, u64, u64, Mode) -> u64) -> Alu {
    if mode.flush { Alu::rare(mode, flushing) } else { exact }
}

fn classify(instruction: &mut Instruction, mode: Mode) -> Lowered<Alu> {
    const TESTS: [&str; 6] = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"];
    let test = instruction.take_with(|name| TESTS.iter().position(|&test| test == name));
    let detail = test.ok_or(Refusal::Unknown)? as u8;
    Ok(Alu::rare(Mode { detail, ..mode }, |a, _, _, m| {
        let value = read(a, m);
        let subnormal = value != 0.0 && softfloat::is_tiny(m.ty, a);
        // Zero counts as normal.
        let normal = value.is_finite() && !subnormal;
        let answers = [
            value.is_finite(),
            value.is_infinite(),
            !value.is_nan(),
            value.is_nan(),
            normal,
            subnormal,
        ];
        answers[usize::from(m.detail)].into()
    }))
}

/// How many inputs an instruction takes, and what it makes of them.
fn operation(instruction: &mut Instruction, mode: Mode) -> Lowered<(usize, Alu)> {
    // The approximate forms get the nearest result, which is within their bounds.
    instruction.take_any(&["approx", "full"]);
    let rare = |scalar| Alu::rare(mode, scalar);
    let name = instruction.name;
    Ok(match name {
        "add" => (2, add(mode)),
        "sub" => (
            2,
            native_or!(mode, |a, b, _c| a - b, |a, b, _, m| softfloat::multiply_add(
                read(b, m),
                -1.0,
                read(a, m),
                m
            )),
        ),
        "mul" => (
            2,
            native_or!(mode, |a, b, _c| a * b, |a, b, _, m| softfloat::multiply(
                read(a, m),
                read(b, m),
                m
            )),
        ),
        "fma" | "mad" => (
            3,
            native_or!(mode, |a, b, c| a.mul_add(b, c), |a, b, c, m| softfloat::multiply_add(
                read(a, m),
                read(b, m),
                read(c, m),
                m
            )),
        ),
        "div" => (
            2,
            native_or!(mode, |a, b, _c| a / b, |a, b, _, m| softfloat::divide(
                read(a, m),
                read(b, m),
                m
            )),
        ),
        "rcp" => (
            1,
            native_or!(mode, |a, _b, _c| a.recip(), |a, _, _, m| softfloat::divide(
                1.0,
                read(a, m),
                m
            )),
        ),
        "sqrt" => (
            1,
            native_or!(mode, |a, _b, _c| a.sqrt(), |a, _, _, m| softfloat::square_root(
                read(a, m),
                m
            )),
        ),
        "min" | "max" if instruction.take("NaN") => {
            let detail = (name == "max").into();
            (
                2,
                Alu::rare(Mode { detail, ..mode }, |a, b, _, m| {
                    let (a, b) = (read(a, m), read(b, m));
                    let takes_a =
                        a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_gt() == (m.detail != 0);
                    write(if takes_a { a } else { b }, m)
                }),
            )
        }
        "min" => (
            2,
            native_or!(mode, |a, b, _c| extreme!(a, b, is_lt), |a, b, _, m| write(
                extreme!(read(a, m), read(b, m), is_lt),
                m
            )),
        ),
        "max" => (
            2,
            native_or!(mode, |a, b, _c| extreme!(a, b, is_gt), |a, b, _, m| write(
                extreme!(read(a, m), read(b, m), is_gt),
                m
            )),
        ),
        "neg" => (
            1,
            sign_only(mode, common!(mode, |a, _, _, m| a ^ m.ty.top_bit()), |a, _, _, m| {
                write(-read(a, m), m)
            }),
        ),
        "abs" => (
            1,
            sign_only(mode, common!(mode, |a, _, _, m| a & !m.ty.top_bit()), |a, _, _, m| {
                write(read(a, m).abs(), m)
            }),
        ),
        "copysign" => (2, common!(mode, |a, b, _, m| a & m.ty.top_bit() | b & !m.ty.top_bit())),
        "rsqrt" => (1, rare(|a, _, _, m| write(read(a, m).sqrt().recip(), m))),
        "sin" => (1, rare(|a, _, _, m| write(libm::sin(read(a, m)), m))),
        "cos" => (1, rare(|a, _, _, m| write(libm::cos(read(a, m)), m))),
        "tanh" => (1, rare(|a, _, _, m| write(libm::tanh(read(a, m)), m))),
        "ex2" => (1, rare(|a, _, _, m| write(libm::exp2(read(a, m)), m))),
        "lg2" => (1, rare(|a, _, _, m| write(libm::log2(read(a, m)), m))),
        "testp" => (1, classify(instruction, mode)?),
        _ => return Err(Refusal::Unknown),
    })
}

impl Lowerer<'_> {
    pub(super) fn float(&mut self, instruction: &mut Instruction) -> Lowered {
        let (ty, is_pair) = instruction.take_type_or_pair()?;
        let mode = take_mode(instruction, ty);
        let operation = operation(instruction, mode)?;
        self.simple(instruction, (ty, is_pair), operation)
    }
}
