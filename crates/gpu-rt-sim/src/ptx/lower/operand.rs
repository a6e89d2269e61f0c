//! Turns operands into registers and constants, and moves values between them.

use super::instruction::{Instruction, Operand, Refusal, malformed};
use super::integer::{add, extend, shift_right};
use super::scope::Binding;
use super::{Lowered, Lowerer};
use crate::ptx::alu::{Alu, Mode, common};
use crate::ptx::code::{CONSTANT, FRAME_POINTER, Kind, Slot, Special};
use crate::ptx::row::WARP_SIZE;
use crate::ptx::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Slot(Slot),
    Constant(u64),
}

impl From<Slot> for Value {
    fn from(slot: Slot) -> Self {
        Self::Slot(slot)
    }
}

/// Reads the value of type `ty` that starts at bit `at`.
pub fn extract(ty: Type, at: u8) -> Alu {
    common!(Mode { detail: at, ..ty.into() }, |a, _, _, m| m.ty.extend(a >> (m.detail % 64)))
}

/// Puts the second input, of type `ty`, into the first at bit `at`.
pub fn insert(ty: Type, at: u8) -> Alu {
    common!(Mode { detail: at, ..ty.into() }, |a, b, _, m| {
        let field = m.ty.mask() << (m.detail % 64);
        a & !field | b << (m.detail % 64) & field
    })
}

pub fn not() -> Alu {
    common!(Type::U64, |a, _, _, _| !a)
}

impl<'a> Lowerer<'a> {
    pub(super) fn binding(&self, name: &str) -> Option<Binding> {
        let global = || self.module.symbols.get(name).copied().map(Binding::Symbol);
        self.scopes.find(name).or_else(global)
    }

    /// The register that an operand names, to be written.
    pub(super) fn target(&self, operand: &Operand) -> Lowered<Slot> {
        let Operand::Name { name, offset: 0 } = *operand else {
            return malformed("the result must go to a register");
        };
        match self.scopes.find(name) {
            Some(Binding::Register { first, .. }) => Ok(first),
            _ if name == "_" => Ok(CONSTANT),
            _ => malformed(format!("`{name}` is not a declared register")),
        }
    }

    /// The two slots of a 128-bit register.
    pub(super) fn halves(&self, operand: &Operand) -> Lowered<[Slot; 2]> {
        if let Operand::Name { name, offset: 0 } = operand
            && let Some(Binding::Register { first, ty: Type::B128 }) = self.scopes.find(name)
        {
            return Ok([first, first + 1]);
        }
        malformed("expected a 128-bit register")
    }

    pub(super) fn value(&mut self, operand: &Operand, ty: Type) -> Lowered<Value> {
        match *operand {
            Operand::Literal(literal) => Ok(Value::Constant(ty.encode(literal))),
            Operand::Name { name, offset } => {
                let base = self.named(name)?;
                Ok(self.offset(base, offset))
            }
            Operand::Not(name) => {
                let predicate = self.named(name)?;
                Ok(self.derive(not(), [predicate]))
            }
            Operand::Address { .. } | Operand::List(_) => malformed("expected a single value"),
        }
    }

    pub(super) fn offset(&mut self, base: Value, offset: u64) -> Value {
        match base {
            _ if offset == 0 => base,
            Value::Constant(base) => Value::Constant(base.wrapping_add(offset)),
            Value::Slot(_) => self.derive(add(), [base, Value::Constant(offset)]),
        }
    }

    /// What a register holds, or the address of anything else.
    pub(super) fn named(&mut self, name: &str) -> Lowered<Value> {
        Ok(match self.binding(name) {
            Some(Binding::Register { first, .. }) => first.into(),
            Some(Binding::Symbol(symbol)) => Value::Constant(symbol.address()),
            Some(Binding::Local(offset) | Binding::Parameter { copy: Some(offset), .. }) => {
                self.offset(FRAME_POINTER.into(), offset)
            }
            Some(Binding::KernelParameter(offset)) => {
                let parameters = self.special(Special::Parameters);
                self.offset(parameters, offset.into())
            }
            Some(_) => return malformed(format!("`{name}` has no value or address")),
            None => return self.special_register(name),
        })
    }

    fn special(&mut self, special: Special) -> Value {
        let result = self.temporary();
        self.emit(Kind::Special(special), result, []);
        result.into()
    }

    fn special_register(&mut self, name: &str) -> Lowered<Value> {
        let axis = |axis| ["x", "y", "z"].iter().position(|&name| name == axis).map(|n| n as u8);
        let (stem, axis) = name.split_once('.').map_or((name, None), |(stem, a)| (stem, axis(a)));
        let mut lane_mask = |scalar| {
            let lane = self.special(Special::Lane);
            Ok(self.derive(Alu::rare(Type::U32, scalar), [lane]))
        };
        let special = match (stem, axis) {
            ("%tid", Some(axis)) => Special::Thread(axis),
            ("%ntid", Some(axis)) => Special::BlockSize(axis),
            ("%ctaid", Some(axis)) => Special::Block(axis),
            ("%nctaid", Some(axis)) => Special::GridSize(axis),
            ("%laneid", None) => Special::Lane,
            ("%warpid", None) => Special::Warp,
            ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", None) => Special::Clock,
            ("%clock_hi" | "%globaltimer_hi", None) => {
                let clock = self.special(Special::Clock);
                return Ok(self.derive(shift_right(Type::U64), [clock, Value::Constant(32)]));
            }
            ("%dynamic_smem_size", None) => Special::DynamicShared,
            ("%total_smem_size", None) => Special::TotalShared,
            // These also run on lanes that the warp lacks, whose registers hold anything.
            ("%lanemask_eq", None) => return lane_mask(|lane, _, _, _| 1 << (lane % 32)),
            ("%lanemask_lt", None) => return lane_mask(|lane, _, _, _| (1 << (lane % 32)) - 1),
            ("%lanemask_le", None) => return lane_mask(|lane, _, _, _| (2 << (lane % 32)) - 1),
            ("%lanemask_ge", None) => return lane_mask(|lane, _, _, _| !0 << (lane % 32)),
            ("%lanemask_gt", None) => return lane_mask(|lane, _, _, _| !1 << (lane % 32)),
            ("WARP_SZ", None) => return Ok(Value::Constant(WARP_SIZE as u64)),
            ("%nwarpid", None) => return Ok(Value::Constant(64)),
            ("%smid", None) => return Ok(Value::Constant(0)),
            ("%nsmid" | "%gridid", None) => return Ok(Value::Constant(1)),
            _ => return malformed(format!("`{name}` is not declared")),
        };
        Ok(self.special(special))
    }

    pub(super) fn output(&self, instruction: &mut Instruction) -> Lowered<Slot> {
        self.target(&instruction.operand()?)
    }

    pub(super) fn input(&mut self, instruction: &mut Instruction, ty: Type) -> Lowered<Value> {
        self.value(&instruction.operand()?, ty)
    }

    /// Takes `count` inputs, and fills up with one that costs nothing.
    pub(super) fn inputs(
        &mut self,
        instruction: &mut Instruction,
        ty: Type,
        count: usize,
    ) -> Lowered<[Value; 3]> {
        let mut values = [Value::Slot(CONSTANT); 3];
        for value in &mut values[..count] {
            *value = self.input(instruction, ty)?;
        }
        Ok(values)
    }

    /// Lowers an instruction that is one operation on `count` inputs, or on each half of them.
    pub(super) fn simple(
        &mut self,
        instruction: &mut Instruction,
        (ty, is_pair): (Type, bool),
        (count, alu): (usize, Alu),
    ) -> Lowered {
        let result = self.output(instruction)?;
        let inputs = self.inputs(instruction, ty, count)?;
        if is_pair {
            let halves = self.on_halves(alu, ty, inputs);
            self.compute(insert(ty, ty.bits), result, halves);
        } else {
            self.compute(alu, result, inputs);
        }
        Ok(())
    }

    pub(super) fn on_halves(&mut self, alu: Alu, half: Type, inputs: [Value; 3]) -> [Value; 2] {
        let high = inputs.map(|input| self.derive(extract(half, half.bits), [input]));
        [self.derive(alu, inputs), self.derive(alu, high)]
    }

    /// Joins values of type `part`, lowest first.
    fn pack(&mut self, result: Slot, parts: &[Operand], part: Type) -> Lowered {
        let mut packed = self.value(&parts[0], part)?;
        for (number, operand) in (1..).zip(&parts[1..]) {
            let value = self.value(operand, part)?;
            packed = self.derive(insert(part, number * part.bits), [packed, value]);
        }
        self.copy(result, packed);
        Ok(())
    }

    fn unpack(&mut self, parts: &[Operand], whole: Value, part: Type) -> Lowered {
        let whole = self.derive(extend(Type::U64), [whole]);
        for (number, operand) in (0..).zip(parts) {
            self.compute(extract(part, number * part.bits), self.target(operand)?, [whole]);
        }
        Ok(())
    }

    pub(super) fn mov(&mut self, instruction: &mut Instruction) -> Lowered {
        let ty = instruction.take_with(Type::parse).ok_or(Refusal::Unknown)?;
        let (to, from) = (instruction.operand()?, instruction.operand()?);
        let parts = to.items().len().max(from.items().len());
        if !matches!((to.items().len(), from.items().len()), (1, 1 | 2 | 4) | (2 | 4, 1))
            || ty.bytes() < parts as u64 && parts > 1
        {
            return malformed("a value splits into 2 or 4 parts");
        }
        let part = Type::unsigned(ty.bits / parts as u8);
        match (&to, &from) {
            _ if ty == Type::B128 => self.mov_128(&to, &from, part),
            (Operand::List(parts), _) => {
                let whole = self.value(&from, ty)?;
                self.unpack(parts, whole, part)
            }
            (_, Operand::List(parts)) => self.pack(self.target(&to)?, parts, part),
            _ => {
                let value = self.value(&from, ty)?;
                self.copy(self.target(&to)?, value);
                Ok(())
            }
        }
    }

    fn mov_128(&mut self, to: &Operand, from: &Operand, part: Type) -> Lowered {
        for half in 0..2 {
            match (to, from) {
                (Operand::List(parts), _) if parts.len() > 1 => {
                    let parts = &parts[half * parts.len() / 2..][..parts.len() / 2];
                    self.unpack(parts, self.halves(from)?[half].into(), part)?;
                }
                (_, Operand::List(parts)) if parts.len() > 1 => {
                    let parts = &parts[half * parts.len() / 2..][..parts.len() / 2];
                    self.pack(self.halves(to)?[half], parts, part)?;
                }
                _ => self.copy(self.halves(to)?[half], self.halves(from)?[half].into()),
            }
        }
        Ok(())
    }
}
