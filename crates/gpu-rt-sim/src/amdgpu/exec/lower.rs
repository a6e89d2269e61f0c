//! Turns an instruction into ops. Each modifier becomes an op of its own, on a temporary, so that
//! the common instruction without any pays nothing for them.

use super::access::{loader, storer};
use super::cross_lane::{data_parallel, indexed_move};
use super::op::{Handler, Op, Source};
use super::registers::{
    ACCUMULATORS, EXEC, LANE_NUMBERS, LANES, MODE, SAVED_EXEC, SINK, temporary, vector,
};
use super::value::Type;
use crate::amdgpu::decode::{Instruction, Modifiers, Operand, Part, Place, Rest};
use crate::amdgpu::table::{Encoding, Form, Meaning, modifiers as with};
use crate::amdgpu::target::{FloatMode, Isa, Target};

// The first three temporaries belong to the sources.
const RESULT: u16 = temporary(3);
/// Holds a first result until a second has read its sources.
const EARLY_RESULT: u16 = temporary(4);
const NEXT_ROW: u16 = LANES as u16;

pub struct Lowerer<'a> {
    target: Target,
    pub ops: &'a mut Vec<Op>,
    /// The operands that `s_set_gpr_idx_on` indexes. LLVM keeps such a stretch free of branches.
    index_mode: u32,
}

fn constant(value: u32) -> Source {
    Source::constant(value.into())
}

/// Where an operand is, without its modifiers.
fn locate(operand: &Operand) -> Source {
    match operand.place {
        Place::Scalar(slot) => Source::scalar(slot),
        Place::Vector(number) => Source::vector(vector(number)),
        Place::LaneNumber => Source::vector(LANE_NUMBERS),
        _ => Source::constant(operand.constant().unwrap_or(0)),
    }
}

fn slot(operand: &Operand) -> u16 {
    if operand.constant().is_some() { SINK } else { locate(operand).slot }
}

/// How many vector registers an instruction needs the wave to have.
fn vector_registers(instruction: &Instruction) -> u16 {
    let end = |operand: &Operand| match operand.place {
        Place::Vector(number @ ..ACCUMULATORS) => number + operand.words,
        _ => 0,
    };
    let own = instruction.sources.iter().map(end).fold(end(&instruction.result), u16::max);
    own.max(instruction.partner.as_deref().map_or(0, vector_registers))
}

fn changes_exec(instruction: &Instruction) -> bool {
    let Instruction { entry, result, flag, modifiers, .. } = instruction;
    let covers_exec = |operand: &Operand| matches!(operand.place, Place::Scalar(slot) if slot + operand.words > EXEC);
    entry.meaning.form == Form::UpdatesExec
        || modifiers.writes_exec
        || modifiers.dpp.is_some()
        || covers_exec(result)
        || covers_exec(flag)
}

impl<'a> Lowerer<'a> {
    pub fn new(target: Target, ops: &'a mut Vec<Op>) -> Self {
        Self { target, ops, index_mode: 0 }
    }

    /// Appends the ops, and says whether the next instruction can follow. Gives `None` for what
    /// the simulator cannot execute.
    pub fn lower(&mut self, instruction: &Instruction, address: u32) -> Option<bool> {
        let first = self.ops.len();
        let meaning = &instruction.entry.meaning;
        match (instruction.family, meaning.form) {
            (_, Form::Hint) => {}
            (Encoding::Flat | Encoding::Ds, _) => self.memory(instruction)?,
            (Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc, _)
            | (Encoding::Vop3 | Encoding::Vop3p, _) => self.vector(instruction)?,
            _ => self.scalar(instruction, address)?,
        }
        let (size, vector_registers) = (instruction.size, vector_registers(instruction));
        let changes_exec = changes_exec(instruction);
        for op in &mut self.ops[first..] {
            *op = Op { address, size, vector_registers, changes_exec, ..*op };
        }
        Some(!meaning.leaves)
    }

    fn push(&mut self, run: Handler, result: u16, sources: &[Source]) -> &mut Op {
        let mut op = Op { result, ..Op::new(run) };
        op.sources[..sources.len()].copy_from_slice(sources);
        self.ops.push_mut(op)
    }

    /// Applies a function, and returns its result as a source.
    fn apply(&mut self, meaning: &Meaning, result: u16, sources: &[Source]) -> Option<Source> {
        let op = self.push(meaning.run?, result, sources);
        op.sources = std::array::from_fn(|index| op.sources[index].read_as(meaning.sources[index]));
        Some(Source::vector(result))
    }

    fn scalar(&mut self, instruction: &Instruction, address: u32) -> Option<()> {
        let meaning = &instruction.entry.meaning;
        let mut immediate = instruction.immediate;
        if self.index_mode != 0 && (meaning.leaves || meaning.form == Form::Branch) {
            return None;
        }
        match meaning.form {
            Form::IndexMode => self.index_mode = immediate,
            Form::Branch => {
                immediate = address.wrapping_add_signed(4 + 4 * immediate as i16 as i32)
            }
            _ => {}
        }
        if let Some(run) = meaning.run {
            let sources = instruction.sources.each_ref().map(locate);
            let op = self.push(run, slot(&instruction.result), &sources);
            (op.immediate, op.polls) = (immediate, instruction.modifiers.cache[0]);
        }
        Some(())
    }

    /// Applies a source's modifiers to `value`, working in the temporary `into`.
    fn modify(&mut self, operand: &Operand, mut value: Source, into: u16) -> Option<Source> {
        let (first, width) = operand.part.bits();
        if first != 0 || width < if operand.ty.is_half() { 16 } else { 32 } {
            let signed = operand.rest == Rest::Sign;
            let extract = if signed { &with::EXTRACT_SIGNED } else { &with::EXTRACT };
            value = self.apply(extract, into, &[value, constant(first), constant(width)])?;
        }
        if operand.absolute || operand.negate {
            let (change, sign) = match operand.ty {
                ty if ty.is_pair() => (&with::CHANGE_SIGN_64, 1 << 63),
                ty => (&with::CHANGE_SIGN, if ty.is_half() { 1 << 15 } else { 1 << 31 }),
            };
            let bit = |set| if set { sign } else { 0 };
            let [keep, flip] = [!bit(operand.absolute), bit(operand.negate)].map(Source::constant);
            value = self.apply(change, into, &[value, keep, flip])?;
        }
        Some(value)
    }

    fn flush_unless(&mut self, mode_bit: u32, value: Source, into: u16) -> Option<Source> {
        self.apply(&with::FLUSH_UNLESS, into, &[value, Source::scalar(MODE), constant(mode_bit)])
    }

    /// Writes the low bits of `value` to the part of a register that `result` names.
    fn insert(&mut self, mut value: Source, result: &Operand, into: u16) -> Option<()> {
        let (first, width) = result.part.bits();
        let mut mask = u32::MAX >> (32 - width) << first;
        if result.rest == Rest::Sign && width < 32 {
            let field = [value, constant(0), constant(width)];
            (value, mask) = (self.apply(&with::EXTRACT_SIGNED, RESULT, &field)?, u32::MAX);
        }
        let old = if result.rest == Rest::Kept { Source::vector(into) } else { constant(0) };
        self.apply(&with::INSERT, into, &[value, constant(first), constant(mask), old]).map(drop)
    }

    /// Applies an instruction's function, with all modifiers, and leaves the result in `into`.
    fn compute(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand; 4],
        mut values: [Source; 4],
        into: u16,
    ) -> Option<()> {
        let Instruction { entry, result, flag, .. } = instruction;
        let Modifiers { clamp, output, .. } = instruction.modifiers;
        let meaning = &entry.meaning;
        // The steps of a division see denormals in every mode.
        let scales = meaning.flag && result.is_present();
        let flushes = self.target.flushes && !scales;
        for (index, (operand, value)) in (0..3).zip(operands.iter().zip(&mut values)) {
            let wanted = meaning.sources[usize::from(index)];
            *value = self.modify(operand, *value, temporary(index))?;
            if (operand.ty, wanted) == (Type::F16, Type::F32) {
                *value = self.apply(&with::WIDEN, temporary(index), &[*value])?;
            } else if flushes && wanted == Type::F32 && meaning.sources[3] != Type::Flag {
                *value =
                    self.flush_unless(FloatMode::KEEPS_F32_INPUTS, *value, temporary(index))?;
            }
        }

        let float = [Type::F16, Type::F32, Type::F64].iter().position(|&ty| ty == meaning.result);
        let run = if clamp && float.is_none() { meaning.clamped } else { meaning.run };
        let direct = if result.part == Part::Whole { into } else { RESULT };
        let value = self.apply(&Meaning { run, ..*meaning }, direct, &values)?;
        let op = self.ops.last_mut()?;
        (op.flag, op.immediate) = (slot(flag), instruction.modifiers.select[0]);
        if output != 0 {
            let factor = [2.0, 4.0, 0.5_f32][output as usize - 1];
            self.apply(&with::SCALE[float?], direct, &[value, constant(factor.to_bits())])?;
        }
        if let (true, Some(float)) = (clamp, float) {
            self.apply(&with::CLAMP[float], direct, &[value])?;
        }
        if flushes && meaning.result == Type::F32 {
            self.flush_unless(FloatMode::KEEPS_F32_RESULTS, value, direct)?;
        }
        if result.part == Part::Whole { Some(()) } else { self.insert(value, result, into) }
    }

    fn vector(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { entry, result, sources, modifiers, .. } = instruction;
        let mut values = sources.each_ref().map(locate);
        if let Some(dpp) = modifiers.dpp {
            (result.is_present() && entry.meaning.form != Form::ToScalar
                || !modifiers.writes_exec && instruction.flag.is_present())
            .then_some(())?;
            self.push(data_parallel, temporary(0), &values[..1]).immediate = dpp.bits();
            values[0] = Source::vector(temporary(0));
        }
        let indexed = match entry.meaning.form {
            Form::Indexed(mode) => mode,
            _ if self.index_mode == 0 => 0,
            _ => (entry.name(self.target.isa) == "v_mov_b32").then_some(self.index_mode)?,
        };
        match (entry.meaning.form, &instruction.partner) {
            _ if indexed != 0 => {
                let value = values[0].read_as(Type::Int32);
                self.push(indexed_move, slot(result), &[value]).immediate = indexed;
            }
            (Form::Swap, _) => self.swap(result, &sources[0])?,
            (Form::Packed, _) => self.packed(instruction, values)?,
            (Form::FloatDot, _) => self.float_dot(instruction, values)?,
            (Form::PackedMove, _) => {
                let half = |index: usize| match modifiers.select[0] >> index & 1 {
                    0 => values[index],
                    _ => values[index].high(),
                };
                let low = self.apply(&with::MOVE, EARLY_RESULT, &[half(0)])?;
                self.apply(&with::MOVE, slot(result) + NEXT_ROW, &[half(1)])?;
                self.apply(&with::MOVE, slot(result), &[low])?;
            }
            (_, Some(partner)) if partner.sources.iter().any(|s| s.place == result.place) => {
                self.compute(instruction, sources, values, EARLY_RESULT)?;
                self.vector(partner)?;
                self.apply(&with::MOVE, slot(result), &[Source::vector(EARLY_RESULT)])?;
            }
            (_, partner) => {
                self.compute(instruction, sources, values, slot(result))?;
                partner.iter().try_for_each(|partner| self.vector(partner))?;
            }
        }
        if modifiers.dpp.is_some() {
            self.apply(&with::MOVE_SCALAR_PAIR, EXEC, &[Source::scalar(SAVED_EXEC)])?;
        }
        if modifiers.writes_exec && self.target.isa == Isa::Gfx942 {
            self.apply(&with::MOVE_SCALAR_PAIR, EXEC, &[locate(&instruction.flag)])?;
        }
        Some(())
    }

    fn swap(&mut self, a: &Operand, b: &Operand) -> Option<()> {
        locate(b).is_vector().then_some(())?;
        let mut copies = [constant(0); 2];
        for (index, (operand, copy)) in (0..).zip([a, b].into_iter().zip(&mut copies)) {
            let value = self.modify(operand, locate(operand), temporary(index))?;
            *copy = self.apply(&with::MOVE, temporary(index), &[value])?;
        }
        self.insert(copies[1], a, slot(a))?;
        self.insert(copies[0], &Operand { rest: Rest::Kept, ..*b }, slot(b))
    }

    fn packed(&mut self, instruction: &Instruction, values: [Source; 4]) -> Option<()> {
        let Instruction { result, modifiers, .. } = instruction;
        let narrow = result.ty.is_half();
        let second = if narrow { RESULT } else { slot(result) + NEXT_ROW };
        for (half, into) in [EARLY_RESULT, second].into_iter().enumerate() {
            let (mut operands, mut values) = (instruction.sources, values);
            for (index, (operand, value)) in operands.iter_mut().zip(&mut values).enumerate() {
                operand.negate = modifiers.negate[half] >> index & 1 != 0;
                match (modifiers.select[half] >> index & 1, narrow) {
                    (0, _) => {}
                    (_, true) => operand.part = Part::HIGH,
                    (_, false) => *value = value.high(),
                }
            }
            self.compute(instruction, &operands, values, into)?;
        }
        let (low, high) = (Source::vector(EARLY_RESULT), Source::vector(RESULT));
        match narrow {
            true => self.apply(
                &with::INSERT,
                slot(result),
                &[high, constant(16), constant(!0xffff), low],
            ),
            false => self.apply(&with::MOVE, slot(result), &[low]),
        }
        .map(drop)
    }

    fn float_dot(&mut self, instruction: &Instruction, mut values: [Source; 4]) -> Option<()> {
        let Modifiers { select, negate, .. } = instruction.modifiers;
        for (index, value) in (0..2).zip(&mut values) {
            let [low, high] = select.map(|bits| constant(16 * (bits >> index & 1)));
            let flip = constant((negate[0] >> index & 1) << 15 | negate[1] >> index << 31);
            *value =
                self.apply(&with::PICK_HALVES, temporary(index), &[*value, low, high, flip])?;
        }
        let mut operands = instruction.sources;
        operands[2].negate = negate[0] & 4 != 0;
        self.compute(instruction, &operands, values, slot(&instruction.result))
    }

    fn memory(&mut self, instruction: &Instruction) -> Option<()> {
        let Instruction { entry, result, sources, modifiers, immediate, .. } = instruction;
        let space = modifiers.space?;
        let [mut base, mut index, data, more] = sources.each_ref().map(locate);
        if sources[1].ty.is_pair() {
            (base, index) = (index, base);
        }
        let access = |this: &mut Self, run, into, data, immediate, polls| {
            let op = this.push(run, into, &[base, index, data, more]);
            *op = Op { immediate, polls, space, ..*op };
        };
        let offsets = |unit: u16| [immediate & 0xff, immediate >> 8].map(|at| at * u32::from(unit));
        let bypasses_cache = modifiers.cache[0] || modifiers.cache[2];
        match entry.meaning.form {
            Form::Load(bytes, part, signed) => {
                let into = if part == Part::Whole { slot(result) } else { RESULT };
                access(self, loader(space, bytes), into, data, *immediate, bypasses_cache);
                let value = Source::vector(into);
                if signed {
                    let field = [value, constant(0), constant(8 * u32::from(bytes))];
                    self.apply(&with::EXTRACT_SIGNED, into, &field)?;
                }
                if part != Part::Whole {
                    self.insert(value, result, slot(result))?;
                }
            }
            Form::Store(bytes, _) => {
                let data = self.modify(&sources[2], data, temporary(2))?;
                access(self, storer(space, bytes), SINK, data, *immediate, false);
            }
            Form::LoadTwo(bytes, unit) => {
                let second = slot(result) + u16::from(bytes / 4) * NEXT_ROW;
                let mut halves =
                    [0, 1].map(|half| ([slot(result), second][half], offsets(unit)[half]));
                // The half that overwrites the address goes last.
                if index.slot < second {
                    halves.reverse();
                }
                for (into, offset) in halves {
                    access(self, loader(space, bytes), into, data, offset, false);
                }
            }
            Form::StoreTwo(bytes, unit) => {
                for (data, offset) in [data, more].into_iter().zip(offsets(unit)) {
                    access(self, storer(space, bytes), SINK, data, offset, false);
                }
            }
            _ => access(self, entry.meaning.run?, slot(result), data, *immediate, true),
        }
        Some(())
    }
}
