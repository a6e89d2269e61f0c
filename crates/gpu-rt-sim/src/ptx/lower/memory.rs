//! Loads, stores, atomics and addresses.

use super::float::double;
use super::instruction::{Instruction, Operand, Refusal, malformed};
use super::integer::{add, binary, extend};
use super::operand::{Value, extract, insert};
use super::scope::Binding;
use super::{Lowered, Lowerer};
use crate::memory::{SHARED_APERTURE, STACK_APERTURE};
use crate::ptx::alu::{Alu, Mode};
use crate::ptx::code::{CONSTANT, Call, FRAME_POINTER, Kind, Order, STACK_POINTER, Slot, Transfer};
use crate::ptx::declaration::Shape;
use crate::ptx::softfloat::{multiply_add, read};
use crate::ptx::types::{Space, Type};

pub const ORDERINGS: [&str; 5] = ["relaxed", "acquire", "release", "acq_rel", "sc"];
pub const SCOPES: [&str; 4] = ["cta", "cluster", "gpu", "sys"];

fn is_cache_hint(name: &str) -> bool {
    matches!(name, "nc" | "weak" | "ca" | "cg" | "cs" | "lu" | "wb" | "wt")
        || name.starts_with("L1::")
        || name.starts_with("L2::") && name != "L2::cache_hint"
}

/// Where a load or a store goes.
#[derive(Clone, Copy)]
enum Place {
    Memory { base: Value, offset: i32 },
    Parameter { first: Slot, shape: Shape, offset: u64 },
}

fn float_add(a: u64, b: u64, mode: Mode) -> u64 {
    multiply_add(read(a, mode), 1.0, read(b, mode), mode)
}

/// How an atomic makes the new value from the old one and its operands.
fn update(name: &str, ty: Type, is_pair: bool, flush: bool) -> Option<Alu> {
    let mode = Mode { flush, ..ty.into() };
    Some(match name {
        "add" if is_pair => Alu::rare(mode, |a, b, _, m| {
            float_add(a >> m.ty.bits, b >> m.ty.bits, m) << m.ty.bits | float_add(a, b, m)
        }),
        "add" if ty == Type::F64 => Alu::rare(mode, |a, b, _, _| (double(a) + double(b)).to_bits()),
        "add" if ty.is_float() => Alu::rare(mode, |a, b, _, m| float_add(a, b, m)),
        _ if ty.is_float() || is_pair => return None,
        "exch" => Alu::rare(mode, |_, b, _, _| b),
        "cas" => Alu::rare(mode, |a, b, c, m| if m.ty.rank(a) == m.ty.rank(b) { c } else { a }),
        "inc" => Alu::rare(
            mode,
            |a, b, _, m| if m.ty.rank(a) >= m.ty.rank(b) { 0 } else { a.wrapping_add(1) },
        ),
        "dec" => Alu::rare(
            mode,
            |a, b, _, m| if a == 0 || m.ty.rank(a) > m.ty.rank(b) { b } else { a - 1 },
        ),
        _ => binary(name, ty)?,
    })
}

impl Lowerer<'_> {
    fn place(&mut self, operand: &Operand, space: Space) -> Lowered<Place> {
        let Operand::Address { base, offset } = *operand else {
            return malformed("expected an address in brackets");
        };
        let Some(name) = base else {
            return Ok(Place::Memory { base: Value::Constant(offset), offset: 0 });
        };
        let (mut base, mut offset, home) = match self.binding(name) {
            Some(Binding::Parameter { first, shape, .. }) if space == Space::Param => {
                return Ok(Place::Parameter { first, shape, offset });
            }
            Some(Binding::Register { first, ty }) if ty.bits < 64 => {
                let short = self.offset(first.into(), offset);
                (self.derive(extend(Type::U32), [short]), 0, Space::Generic)
            }
            Some(Binding::Register { first, .. }) => (first.into(), offset, Space::Generic),
            Some(Binding::Local(start)) => {
                (FRAME_POINTER.into(), start.wrapping_add(offset), Space::Local)
            }
            Some(Binding::Symbol(crate::ptx::module::Symbol::Variable {
                space, address, ..
            })) => (Value::Constant(address), offset, space),
            _ => (self.named(name)?, offset, Space::Generic),
        };
        if space == Space::Generic {
            offset = offset.wrapping_add(aperture(home));
        }
        // Half the range is left for the elements of a vector.
        if (offset as i64).unsigned_abs() >= 1 << 30 {
            (base, offset) = (self.offset(base, offset), 0);
        }
        Ok(Place::Memory { base, offset: offset as i32 })
    }

    /// The space in which the address of a parameter lies.
    fn addressed(&self, space: Space) -> Space {
        match space {
            Space::Param if self.function.is_kernel => Space::Const,
            Space::Param => Space::Local,
            _ => space,
        }
    }

    pub(super) fn load_or_store(&mut self, instruction: &mut Instruction) -> Lowered {
        let is_store = instruction.name == "st";
        let space = instruction.take_space();
        let ty = instruction.take_with(Type::parse).filter(|&ty| ty != Type::PRED);
        let ty = ty.ok_or(Refusal::Unknown)?;
        let count =
            instruction.take_any(&["v2", "v4", "v8"]).bytes().last().map_or(1, |n| n - b'0');
        let is_volatile = !instruction.take_any(&["volatile", "cv", "mmio"]).is_empty();
        let order = match instruction.take_any(&ORDERINGS) {
            "" if is_volatile => Order::Volatile,
            "" => Order::Weak,
            _ => Order::Atomic,
        };
        instruction.ignore(|name| SCOPES.contains(&name) || is_cache_hint(name));
        let (first, second) = (instruction.operand()?, instruction.operand()?);
        let (address, data) = if is_store { (first, second) } else { (second, first) };
        if data.items().len() != usize::from(count) {
            return malformed(format!("expected {count} values"));
        }
        let mut place = self.place(&address, space)?;
        let mut elements = Vec::with_capacity(count.into());
        for item in data.items() {
            match ty {
                Type::B128 => elements.extend(self.halves(item)?.map(Value::Slot)),
                _ if is_store => elements.push(self.value(item, ty)?),
                _ => elements.push(self.target(item)?.into()),
            }
        }
        if let Place::Memory { base, .. } = &mut place
            && !is_store
            && elements[..elements.len() - 1].contains(base)
        {
            *base = self.derive(extend(Type::U64), [*base]);
        }
        let mut align = ty.bytes() as u8 * count;
        let (space, ty) = (self.addressed(space), Type { bits: ty.bits.min(64), ..ty });
        for (number, element) in (0..).zip(elements) {
            let step = number * ty.bytes();
            match (place, element) {
                (Place::Parameter { first, shape, offset }, _) => {
                    let at = offset.saturating_add(step);
                    if at % ty.bytes() != 0
                        || at.saturating_add(ty.bytes()) > u64::from(shape.slots()) * 8
                    {
                        return malformed("the access is misaligned or outside the parameter");
                    }
                    let fills = at % 8 == 0 && at + ty.bytes() >= (at + 8).min(shape.size.into());
                    let (word, bit) = (first + (at / 8) as u32, (at % 8 * 8) as u8);
                    match element {
                        Value::Slot(to) if !is_store => {
                            self.compute(extract(ty, bit), to, [word.into()])
                        }
                        _ if fills => self.copy(word, element),
                        _ => self.compute(insert(ty, bit), word, [word.into(), element]),
                    }
                }
                (Place::Memory { base, offset }, _) => {
                    let transfer =
                        Transfer { space, ty, align, order, offset: offset + step as i32 };
                    match element {
                        Value::Slot(to) if !is_store => self.emit(Kind::Load(transfer), to, [base]),
                        _ => self.emit(Kind::Store(transfer), CONSTANT, [base, element]),
                    }
                }
            }
            align = ty.bytes() as u8;
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, instruction: &mut Instruction) -> Lowered {
        const UPDATES: [&str; 10] =
            ["add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"];
        let space = instruction.take_space();
        let name = instruction.take_any(&UPDATES);
        instruction
            .ignore(|name| SCOPES.contains(&name) || ORDERINGS.contains(&name) || name == "noftz");
        if instruction.take("b128") {
            return self.swap_128(instruction, name, space);
        }
        let (half, is_pair) = instruction.take_type_or_pair()?;
        let ty = if is_pair { Type::unsigned(half.bits * 2) } else { half };
        let flush = half == Type::F32 && space != Space::Shared;
        let alu =
            update(name, half, is_pair, flush).filter(|_| ty.bits >= 16).ok_or(Refusal::Unknown)?;
        let result = if instruction.name == "atom" { self.output(instruction)? } else { CONSTANT };
        let (base, transfer) = self.atomic_place(instruction, space, ty)?;
        let [b, c, _] = self.inputs(instruction, ty, if name == "cas" { 2 } else { 1 })?;
        let index = self.code.updates.len() as u32;
        self.code.updates.push(alu);
        self.emit(Kind::Atomic(transfer, index), result, [base, b, c]);
        Ok(())
    }

    fn atomic_place(
        &mut self,
        instruction: &mut Instruction,
        space: Space,
        ty: Type,
    ) -> Lowered<(Value, Transfer)> {
        let Place::Memory { base, offset } = self.place(&instruction.operand()?, space)? else {
            return Err(Refusal::Unknown);
        };
        Ok((base, Transfer { space, ty, align: ty.bytes() as u8, order: Order::Atomic, offset }))
    }

    fn swap_128(&mut self, instruction: &mut Instruction, name: &str, space: Space) -> Lowered {
        let values = match (instruction.name, name) {
            ("atom", "exch") => 1,
            ("atom", "cas") => 2,
            _ => return Err(Refusal::Unknown),
        };
        let mut passed =
            Call { results: self.halves(&instruction.operand()?)?.into(), ..Call::default() };
        let (base, transfer) = self.atomic_place(instruction, space, Type::B128)?;
        for _ in 0..values {
            passed.arguments.extend(self.halves(&instruction.operand()?)?);
        }
        self.emit(Kind::Swap128(transfer, self.code.calls.len() as u32), CONSTANT, [base]);
        self.code.calls.push(passed);
        Ok(())
    }

    pub(super) fn address_space(&mut self, instruction: &mut Instruction) -> Lowered {
        let space = self.addressed(instruction.take_space());
        let result = self.output(instruction)?;
        let mut address = self.input(instruction, Type::U64)?;
        if instruction.name == "isspacep" {
            self.emit(Kind::IsIn(space), result, [address]);
            return Ok(());
        }
        if instruction.take_type()?.bits < 64 {
            address = self.derive(extend(Type::U32), [address]);
        }
        match aperture(space) {
            distance if instruction.take("to") && distance != 0 => {
                self.compute(add(), result, [address, Value::Constant(distance.wrapping_neg())]);
            }
            0 => self.copy(result, address),
            distance => self.compute(add(), result, [address, Value::Constant(distance)]),
        }
        Ok(())
    }

    pub(super) fn stack(&mut self, instruction: &mut Instruction) -> Lowered {
        let ty = instruction.take_type()?;
        match instruction.name {
            "stacksave" => self.copy(self.output(instruction)?, STACK_POINTER.into()),
            "stackrestore" => {
                let saved = self.input(instruction, ty)?;
                let saved = self.derive(extend(ty), [saved]);
                self.emit(Kind::RestoreStack, CONSTANT, [saved]);
            }
            _ => {
                let result = self.output(instruction)?;
                let size = self.input(instruction, ty)?;
                let size = self.derive(extend(ty), [size]);
                let has_align = !instruction.operands_left().is_empty();
                let align =
                    if has_align { self.input(instruction, ty)? } else { Value::Constant(1) };
                self.emit(Kind::Alloca, result, [size, align]);
            }
        }
        Ok(())
    }
}

/// What makes an address in a space a generic one, when added to it.
fn aperture(space: Space) -> u64 {
    match space {
        Space::Shared => SHARED_APERTURE,
        Space::Local => STACK_APERTURE,
        _ => 0,
    }
}
