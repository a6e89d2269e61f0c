//! Conversions, comparisons and selections.

use super::float::{double, of_single, rounding, single, take_mode};
use super::instruction::{Instruction, Refusal, malformed};
use super::integer::{binary, extend};
use super::operand::{Value, insert, not};
use super::{Lowered, Lowerer};
use crate::ptx::alu::{Alu, Clamp, Mode, common};
use crate::ptx::softfloat::{from_integer, read, to_whole, write};
use crate::ptx::types::Type;

#[inline(always)]
fn to_integer(value: f64, Mode { ty, from, rounding, .. }: Mode) -> u64 {
    let whole = to_whole(value, rounding);
    if value.is_nan() {
        if from == Type::F64 || ty.bits == 64 { ty.extend(ty.top_bit()) } else { 0 }
    } else if ty.is_signed() {
        ty.saturate((whole as i64).into())
    } else {
        ty.mask().min(whole as u64)
    }
}

fn conversion(mode: Mode, makes_whole: bool) -> Alu {
    let Mode { ty, from, .. } = mode;
    match (from.is_float(), ty.is_float()) {
        (false, false) if mode.clamp != Clamp::None => {
            Alu::rare(mode, |a, _, _, m| m.ty.saturate(m.from.number(a)))
        }
        // The result is extended too, since its register may be wider than its type.
        (false, false) if ty.bits <= from.bits => extend(ty),
        (false, false) => common!(mode, |a, _, _, m| m.ty.extend(m.from.extend(a))),
        (false, true) => match (ty, from.is_signed() || from.bits < 64) {
            (Type::F32, true) if mode.is_plain() => {
                common!(mode, |a, _, _, m| (m.from.extend(a) as i64 as f32).to_bits().into())
            }
            (Type::F64, true) if mode.is_plain() => {
                common!(mode, |a, _, _, m| (m.from.extend(a) as i64 as f64).to_bits())
            }
            (Type::F32, false) if mode.is_plain() => {
                Alu::rare(mode, |a, _, _, _| of_single(a as f32))
            }
            (Type::F64, false) if mode.is_plain() => {
                Alu::rare(mode, |a, _, _, _| (a as f64).to_bits())
            }
            _ => Alu::rare(mode, |a, _, _, m| from_integer(m.from.number(a), m)),
        },
        (true, false) => match from {
            Type::F32 if !mode.flush => common!(mode, |a, _, _, m| to_integer(single(a).into(), m)),
            Type::F64 => common!(mode, |a, _, _, m| to_integer(double(a), m)),
            _ => Alu::rare(mode, |a, _, _, m| to_integer(read(a, m), m)),
        },
        (true, true) if makes_whole => match (from, ty, mode.flush, mode.clamp) {
            (Type::F32, Type::F32, false, Clamp::None) => {
                common!(mode, |a, _, _, m| of_single(to_whole(single(a).into(), m.rounding) as f32))
            }
            (Type::F64, Type::F64, _, Clamp::None) => {
                common!(mode, |a, _, _, m| to_whole(double(a), m.rounding).to_bits())
            }
            _ => Alu::rare(mode, |a, _, _, m| write(to_whole(read(a, m), m.rounding), m)),
        },
        (true, true) => match (from, ty, mode.is_plain()) {
            (Type::F32, Type::F64, true) => {
                common!(mode, |a, _, _, _| f64::from(single(a)).to_bits())
            }
            (Type::F64, Type::F32, true) => common!(mode, |a, _, _, _| of_single(double(a) as f32)),
            _ => Alu::rare(mode, |a, _, _, m| write(read(a, m), m)),
        },
    }
}

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// The outcomes for which a comparison is true.
fn outcomes(name: &str) -> Option<u8> {
    let ordered = |name| match name {
        "eq" => Some(EQUAL),
        "ne" => Some(LESS | GREATER),
        "lt" | "lo" => Some(LESS),
        "le" | "ls" => Some(LESS | EQUAL),
        "gt" | "hi" => Some(GREATER),
        "ge" | "hs" => Some(GREATER | EQUAL),
        _ => None,
    };
    match name {
        "num" => Some(LESS | EQUAL | GREATER),
        "nan" => Some(UNORDERED),
        _ => ordered(name).or_else(|| Some(ordered(name.strip_suffix('u')?)? | UNORDERED)),
    }
}

#[inline(always)]
fn holds<T: PartialOrd>(a: T, b: T, outcomes: u8) -> u64 {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let when = |found: bool, outcome: u8| u64::from(found) & u64::from(outcomes & outcome != 0);
    when(less, LESS)
        | when(equal, EQUAL)
        | when(greater, GREATER)
        | when(!(less | equal | greater), UNORDERED)
}

fn comparison(mode: Mode) -> Alu {
    #[inline(always)]
    fn less(a: u64, b: u64, ty: Type) -> bool {
        ty.rank(a) < ty.rank(b)
    }
    const NOT_EQUAL: u8 = LESS | GREATER;
    const AT_MOST: u8 = LESS | EQUAL;
    match (mode.ty, mode.detail) {
        (Type::F32, _) if !mode.flush => {
            common!(mode, |a, b, _, m| holds(single(a), single(b), m.detail))
        }
        (Type::F64, _) => common!(mode, |a, b, _, m| holds(double(a), double(b), m.detail)),
        (ty, _) if ty.is_float() => {
            Alu::rare(mode, |a, b, _, m| holds(read(a, m), read(b, m), m.detail))
        }
        (_, EQUAL) => common!(mode, |a, b, _, m| ((a ^ b) & m.ty.mask() == 0).into()),
        (_, NOT_EQUAL) => common!(mode, |a, b, _, m| ((a ^ b) & m.ty.mask() != 0).into()),
        (_, LESS) => common!(mode, |a, b, _, m| less(a, b, m.ty).into()),
        (_, GREATER) => common!(mode, |a, b, _, m| less(b, a, m.ty).into()),
        (_, AT_MOST) => common!(mode, |a, b, _, m| (!less(b, a, m.ty)).into()),
        _ => common!(mode, |a, b, _, m| (!less(a, b, m.ty)).into()),
    }
}

fn select() -> Alu {
    common!(Type::U64, |a, b, c, _| b ^ (a ^ b) & (c & 1).wrapping_neg())
}

impl Lowerer<'_> {
    pub(super) fn convert(&mut self, instruction: &mut Instruction) -> Lowered {
        let (ty, is_pair) = instruction.take_type_or_pair()?;
        let mut mode = Mode { from: instruction.take_type()?, ..take_mode(instruction, ty) };
        let whole = instruction.take_with(|name| rounding(name.strip_suffix('i')?));
        mode.rounding = whole.unwrap_or(mode.rounding);
        let alu = conversion(mode, whole.is_some());
        if !is_pair {
            return self.simple(instruction, (mode.from, false), (1, alu));
        }
        let result = self.output(instruction)?;
        let [high, low, _] = self.inputs(instruction, mode.from, 2)?;
        let halves = [low, high].map(|half| self.derive(alu, [half]));
        self.compute(insert(ty, ty.bits), result, halves);
        Ok(())
    }

    pub(super) fn compare(&mut self, instruction: &mut Instruction) -> Lowered {
        let as_number = (instruction.name == "set").then(|| instruction.take_type()).transpose()?;
        let (ty, is_pair) = instruction.take_type_or_pair()?;
        let possible = |&outcomes: &u8| ty.is_float() || outcomes < LESS | EQUAL | GREATER;
        let detail = instruction.take_with(outcomes).filter(possible).ok_or(Refusal::Unknown)?;
        let alu = comparison(Mode { detail, flush: instruction.take("ftz"), ..ty.into() });
        let combine = binary(instruction.take_any(&["and", "or", "xor"]), Type::PRED);
        let results = instruction.operand()?;
        let inputs = self.inputs(instruction, ty, 2)?;
        let answers = match (results.items(), as_number, is_pair) {
            (_, Some(_), true) => return Err(Refusal::Unknown),
            ([result], None, false) if combine.is_none() => {
                self.compute(alu, self.target(result)?, inputs);
                return Ok(());
            }
            ([_, _], None, true) => self.on_halves(alu, ty, inputs),
            ([_] | [_, _], _, false) => {
                let answer = self.derive(alu, inputs);
                [answer, self.derive(not(), [answer])]
            }
            _ => return malformed("wrong number of results"),
        };
        let answers = match combine {
            Some(combine) => {
                let other = self.input(instruction, Type::PRED)?;
                answers.map(|answer| self.derive(combine, [answer, other]))
            }
            None => answers,
        };
        let one = |ty: Type| if ty.is_float() { write(1.0, ty.into()) } else { u64::MAX };
        let [yes, no] = [as_number.map_or(1, one), 0].map(Value::Constant);
        for (result, answer) in results.items().iter().zip(answers) {
            self.compute(select(), self.target(result)?, [yes, no, answer]);
        }
        Ok(())
    }

    pub(super) fn select(&mut self, instruction: &mut Instruction) -> Lowered {
        let ty = instruction.take_type()?;
        let result = self.output(instruction)?;
        let [a, b, _] = self.inputs(instruction, ty, 2)?;
        let chooser = if instruction.name == "slct" {
            let (ty, flush) = (instruction.take_type()?, instruction.take("ftz"));
            let not_negative = comparison(Mode { detail: GREATER | EQUAL, flush, ..ty.into() });
            let value = self.input(instruction, ty)?;
            self.derive(not_negative, [value, Value::Constant(0)])
        } else {
            self.input(instruction, Type::PRED)?
        };
        self.compute(select(), result, [a, b, chooser]);
        Ok(())
    }
}
