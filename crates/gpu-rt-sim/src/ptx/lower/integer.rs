//! Integer and bitwise arithmetic.

use super::instruction::{Instruction, Refusal, malformed};
use super::operand::{Value, insert, not};
use super::{Lowered, Lowerer};
use crate::ptx::alu::{Alu, Mode, common};
use crate::ptx::types::{Class, Type};

pub fn add() -> Alu {
    common!(Type::U64, |a, b, _, _| a.wrapping_add(b))
}

pub fn extend(ty: Type) -> Alu {
    common!(ty, |a, _, _, m| m.ty.extend(a))
}

pub fn shift_right(ty: Type) -> Alu {
    common!(ty, |a, b, _, m| {
        let (value, count) = (m.ty.extend(a), b & 0xffff_ffff);
        let fill = if m.ty.is_signed() & ((value as i64) < 0) { u64::MAX } else { 0 };
        (if count < 64 { (value ^ fill) >> count } else { 0 }) ^ fill
    })
}

/// The operations that atomics share with plain instructions.
pub fn binary(name: &str, ty: Type) -> Option<Alu> {
    Some(match name {
        "add" => add(),
        "and" => common!(ty, |a, b, _, _| a & b),
        "or" => common!(ty, |a, b, _, _| a | b),
        "xor" => common!(ty, |a, b, _, _| a ^ b),
        "min" => common!(ty, |a, b, _, m| if m.ty.rank(a) < m.ty.rank(b) { a } else { b }),
        "max" => common!(ty, |a, b, _, m| if m.ty.rank(a) < m.ty.rank(b) { b } else { a }),
        _ => return None,
    })
}

/// Multiplies, keeps the `part` of the product, and adds the third input if it `adds`.
fn multiply(part: &str, ty: Type, adds: bool) -> Lowered<Alu> {
    const LOW: u64 = 0xffff_ffff;
    let mode = Mode { detail: adds.into(), ..ty.into() };
    Ok(match (part, ty.bits) {
        ("lo", ..=32) => common!(mode, |a, b, c, m| plus((a & LOW) * (b & LOW), c, m)),
        ("lo", _) => common!(mode, |a, b, c, m| plus(a.wrapping_mul(b), c, m)),
        ("wide", ..=32) => {
            common!(mode, |a, b, c, m| plus(m.ty.extend(a).wrapping_mul(m.ty.extend(b)), c, m))
        }
        ("hi", ..=32) => common!(mode, |a, b, c, m| {
            plus(m.ty.extend(a).wrapping_mul(m.ty.extend(b)) >> (m.ty.bits % 64), c, m)
        }),
        ("hi", _) => common!(mode, |a, b, c, m| {
            plus((m.ty.number(a).wrapping_mul(m.ty.number(b)) >> 64) as u64, c, m)
        }),
        _ => return Err(Refusal::Unknown),
    })
}

fn multiply_24(part: &str, ty: Type, adds: bool) -> Lowered<Alu> {
    let mode = Mode { detail: adds.into(), ..Type { bits: 24, ..ty }.into() };
    Ok(Alu::rare(
        mode,
        match part {
            "lo" => |a, b, c, m| plus((m.ty.number(a) * m.ty.number(b)) as u64, c, m),
            "hi" => |a, b, c, m| plus(((m.ty.number(a) * m.ty.number(b)) >> 16) as u64, c, m),
            _ => return Err(Refusal::Unknown),
        },
    ))
}

#[inline(always)]
fn plus(product: u64, addend: u64, Mode { detail: adds, .. }: Mode) -> u64 {
    product.wrapping_add(addend & u64::from(adds).wrapping_neg())
}

fn saturating_add(ty: Type) -> Alu {
    Alu::rare(ty, |a, b, _, m| m.ty.saturate(m.ty.number(a) + m.ty.number(b)))
}

/// Division by zero gives an unspecified value and no trap.
#[inline(always)]
fn divide(a: u64, b: u64, ty: Type) -> (u64, u64) {
    match (ty.extend(a), ty.extend(b)) {
        (_, 0) => (u64::MAX, u64::MAX),
        (a, b) if ty.is_signed() => {
            ((a as i64).wrapping_div(b as i64) as u64, (a as i64).wrapping_rem(b as i64) as u64)
        }
        (a, b) => (a / b, a % b),
    }
}

#[inline(always)]
fn low_bits(count: u64) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

#[inline(always)]
fn bit_field(a: u64, start: u64, length: u64, ty: Type) -> u64 {
    let (start, length) = (start & 0xff, length & 0xff);
    if !ty.is_signed() {
        return if start < 64 { (a & ty.mask()) >> start & low_bits(length) } else { 0 };
    }
    let field = (ty.extend(a) as i64 >> start.min(63)) as u64 & low_bits(length);
    let sign = low_bits(length) ^ low_bits(length) >> 1;
    (field ^ sign).wrapping_sub(sign)
}

#[inline(always)]
fn permute(a: u64, b: u64, selectors: u64) -> u64 {
    let bytes = b << 32 | a & 0xffff_ffff;
    let pick = |place: u64| {
        let selector = selectors >> (4 * place);
        let byte = bytes >> (8 * (selector & 7)) & 0xff;
        (if selector & 8 == 0 { byte } else { (byte >> 7) * 0xff }) << (8 * place)
    };
    pick(0) | pick(1) | pick(2) | pick(3)
}

const PERMUTATIONS: [(&str, [u16; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

/// A count of bits, which `.clamp` limits and `.wrap` reduces.
#[inline(always)]
fn bit_count(value: u64, clamps: u8) -> u64 {
    if clamps != 0 { (value & 0xffff_ffff).min(32) } else { value & 31 }
}

/// How many inputs an instruction takes, and what it makes of them.
fn operation(instruction: &mut Instruction, ty: Type) -> Lowered<(usize, Alu)> {
    let name = instruction.name;
    let with = |detail: bool| Mode { detail: detail.into(), ..ty.into() };
    let mut clamps = || with(instruction.take_any(&["clamp", "wrap"]) == "clamp");
    Ok(match name {
        "bmsk" => (
            2,
            Alu::rare(clamps(), |a, b, _, m| {
                low_bits(bit_count(b, m.detail)) << bit_count(a, m.detail)
            }),
        ),
        "szext" => {
            (2, Alu::rare(clamps(), |a, b, _, m| bit_field(a, 0, bit_count(b, m.detail), m.ty)))
        }
        "shf" => (3, {
            let mode = clamps();
            match instruction.take_any(&["l", "r"]) {
                "l" => common!(mode, |a, b, c, m| (b << 32 | a & 0xffff_ffff)
                    << bit_count(c, m.detail)
                    >> 32),
                "r" => common!(mode, |a, b, c, m| (b << 32 | a & 0xffff_ffff)
                    >> bit_count(c, m.detail)),
                _ => return Err(Refusal::Unknown),
            }
        }),
        "add" if instruction.take("sat") => (2, saturating_add(ty)),
        "sub" if instruction.take("sat") => {
            (2, Alu::rare(ty, |a, b, _, m| m.ty.saturate(m.ty.number(a) - m.ty.number(b))))
        }
        "min" if instruction.take("relu") => {
            (2, Alu::rare(ty, |a, b, _, m| m.ty.number(a).min(m.ty.number(b)).max(0) as u64))
        }
        "max" if instruction.take("relu") => {
            (2, Alu::rare(ty, |a, b, _, m| m.ty.number(a).max(m.ty.number(b)).max(0) as u64))
        }
        "sub" => (2, common!(ty, |a, b, _, _| a.wrapping_sub(b))),
        "div" => (2, common!(ty, |a, b, _, m| divide(a, b, m.ty).0)),
        "rem" => (2, common!(ty, |a, b, _, m| divide(a, b, m.ty).1)),
        "neg" => (1, common!(ty, |a, _, _, _| a.wrapping_neg())),
        "abs" => (1, common!(ty, |a, _, _, m| (m.ty.extend(a) as i64).unsigned_abs())),
        "sad" => {
            (3, Alu::rare(ty, |a, b, c, m| c.wrapping_add(m.ty.rank(a).abs_diff(m.ty.rank(b)))))
        }
        "not" => (1, not()),
        "cnot" => (1, Alu::rare(ty, |a, _, _, m| (a & m.ty.mask() == 0).into())),
        "shl" => (
            2,
            common!(ty, |a, b, _, _| if b & 0xffff_ffff < 64 { a << (b & 0xffff_ffff) } else { 0 }),
        ),
        "shr" => (2, shift_right(ty)),
        "popc" => (1, common!(ty, |a, _, _, m| (a & m.ty.mask()).count_ones().into())),
        "clz" => (
            1,
            common!(ty, |a, _, _, m| u64::from(
                (a & m.ty.mask()).leading_zeros() - m.ty.mask().leading_zeros()
            )),
        ),
        "brev" => {
            (1, common!(ty, |a, _, _, m| a.reverse_bits() >> (m.ty.mask().leading_zeros() % 64)))
        }
        "bfind" => (
            1,
            Alu::rare(with(instruction.take("shiftamt")), |a, _, _, m| {
                let number = m.ty.number(a);
                match (if number < 0 { !number } else { number }).checked_ilog2() {
                    Some(bit) if m.detail != 0 => u64::from(m.ty.bits) - 1 - u64::from(bit),
                    Some(bit) => bit.into(),
                    None => u64::MAX,
                }
            }),
        ),
        "bfe" => (3, common!(ty, |a, b, c, m| bit_field(a, b, c, m.ty))),
        "prmt" => (
            3,
            match instruction.take_with(|name| PERMUTATIONS.iter().position(|p| p.0 == name)) {
                None => common!(ty, |a, b, c, _| permute(a, b, c)),
                Some(table) => {
                    Alu::rare(Mode { detail: table as u8, ..ty.into() }, |a, b, c, m| {
                        permute(a, b, PERMUTATIONS[usize::from(m.detail)].1[c as usize % 4].into())
                    })
                }
            },
        ),
        "dp4a" | "dp2a" => {
            let from = Type { bits: 8, ..instruction.take_type()? };
            let ty = Type { bits: if name == "dp4a" { 8 } else { 16 }, ..ty };
            let detail = if instruction.take_any(&["lo", "hi"]) == "hi" { 16 } else { 0 };
            (
                3,
                Alu::rare(Mode { ty, from, detail, ..Mode::default() }, |a, b, c, m| {
                    let term = |n| {
                        m.ty.number(a >> (n * m.ty.bits)) * m.from.number(b >> (m.detail + n * 8))
                    };
                    c.wrapping_add((0..32 / m.ty.bits).map(term).sum::<i128>() as u64)
                }),
            )
        }
        _ => (2, binary(name, ty).ok_or(Refusal::Unknown)?),
    })
}

impl Lowerer<'_> {
    pub(super) fn integer(&mut self, instruction: &mut Instruction) -> Lowered {
        let (ty, is_pair) = instruction.take_type_or_pair()?;
        let sets_carry = instruction.take("cc");
        match instruction.name {
            _ if is_pair && sets_carry => Err(Refusal::Unknown),
            "addc" | "subc" | "madc" if !is_pair => self.with_carry(instruction, ty, sets_carry),
            "add" | "sub" | "mad" if sets_carry => self.with_carry(instruction, ty, true),
            _ if sets_carry => Err(Refusal::Unknown),
            "mul" | "mad" | "mul24" | "mad24" if !is_pair => self.multiply(instruction, ty),
            "bfi" | "lop3" if !is_pair => self.four_inputs(instruction, ty),
            _ => {
                let operation = operation(instruction, ty)?;
                self.simple(instruction, (ty, is_pair), operation)
            }
        }
    }

    fn multiply(&mut self, instruction: &mut Instruction, ty: Type) -> Lowered {
        let part = instruction.take_any(&["lo", "hi", "wide"]);
        let multiply = if instruction.name.ends_with("24") { multiply_24 } else { multiply };
        let adds = instruction.name.starts_with("mad");
        let result = self.output(instruction)?;
        let [a, b, c] = self.inputs(instruction, ty, if adds { 3 } else { 2 })?;
        if adds && instruction.take("sat") {
            let product = self.derive(multiply(part, ty, false)?, [a, b]);
            self.compute(saturating_add(ty), result, [product, c]);
        } else {
            self.compute(multiply(part, ty, adds)?, result, [a, b, c]);
        }
        Ok(())
    }

    fn with_carry(&mut self, instruction: &mut Instruction, ty: Type, sets: bool) -> Lowered {
        let result = self.output(instruction)?;
        let [mut a, mut b, _] = self.inputs(instruction, ty, 2)?;
        if instruction.name.starts_with("mad") {
            let alu = multiply(instruction.take_any(&["lo", "hi"]), ty, false)?;
            (a, b) = (self.derive(alu, [a, b]), self.input(instruction, ty)?);
        }
        let carry =
            if instruction.name.ends_with('c') { self.carry.into() } else { Value::Constant(0) };
        #[inline(always)]
        fn sum(a: u64, b: u64, carry: u64, Mode { ty, detail: subtracts, .. }: Mode) -> i128 {
            let rest = ty.number(b) + i128::from(carry & 1);
            if subtracts != 0 { ty.number(a) - rest } else { ty.number(a) + rest }
        }
        let detail = instruction.name.starts_with("sub").into();
        let mode = Mode { detail, ..Type { class: Class::Unsigned, ..ty }.into() };
        let value = self.derive(common!(mode, |a, b, c, m| sum(a, b, c, m) as u64), [a, b, carry]);
        if sets {
            let out =
                common!(mode, |a, b, c, m| (sum(a, b, c, m) as u128 > m.ty.mask().into()).into());
            self.compute(out, self.carry, [a, b, carry]);
        }
        self.copy(result, value);
        Ok(())
    }

    fn four_inputs(&mut self, instruction: &mut Instruction, ty: Type) -> Lowered {
        let result = self.output(instruction)?;
        let [a, b, c] = self.inputs(instruction, ty, 3)?;
        let last = self.input(instruction, ty)?;
        if instruction.name == "bfi" {
            let field = self.derive(insert(Type::unsigned(8), 8), [c, last]);
            let alu = Alu::rare(ty, |a, b, field, _| {
                let start = field as u32 & 0xff;
                let mask = low_bits(field >> 8 & 0xff).unbounded_shl(start);
                b & !mask | a.unbounded_shl(start) & mask
            });
            self.compute(alu, result, [a, b, field]);
            return Ok(());
        }
        let Value::Constant(table) = last else { return malformed("the table must be a number") };
        let alu = Alu::rare(Mode { detail: table as u8, ..ty.into() }, |a, b, c, m| {
            let side = |value: u64, row: u8| if row != 0 { value } else { !value };
            let rows = (0..8).filter(|row| m.detail >> row & 1 != 0);
            rows.fold(0, |all, row| all | side(a, row & 4) & side(b, row & 2) & side(c, row & 1))
        });
        self.compute(alu, result, [a, b, c]);
        Ok(())
    }
}
