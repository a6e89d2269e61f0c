//! The encodings of loads, stores and atomics.

use super::{Instruction, Operand, Place, Reader, Rest, Word};
use crate::amdgpu::exec::access::Space;
use crate::amdgpu::exec::value::Type;
use crate::amdgpu::table::{Encoding, Form};
use crate::amdgpu::target::Isa;

fn words_for(bytes: u8) -> Type {
    Type::Words(bytes.div_ceil(4))
}

impl Reader<'_> {
    pub fn scalar_memory(&mut self, opcode: u32, word: Word) -> Option<Instruction> {
        let mut instruction = self.start(Encoding::Smem, opcode)?;
        let (meaning, second) = (&instruction.entry.meaning, self.next()?);
        if meaning.result != Type::None {
            instruction.result = self.scalar_register(word.field(6, 7), meaning.result)?;
        }
        if meaning.source_count() == 0 {
            return Some(instruction);
        }
        let (offset, register) = (second.signed(21), second.field(25, 7));
        let (offset, register) = match (self.target.isa, word.bit(17), word.bit(14)) {
            (Isa::Gfx1100, ..) | (_, true, true) => (offset, Some(register)),
            (_, true, false) => (offset, None),
            (_, false, true) => (0, Some(register)),
            (_, false, false) => (0, Some(second.field(0, 7))),
        };
        instruction.immediate = offset as u32;
        instruction.sources[0] = self.scalar_register(2 * word.field(0, 6), Type::U64)?;
        if let Some(register) = register {
            instruction.sources[1] = self.scalar_register(register, Type::Int32)?;
        }
        instruction.modifiers.cache =
            self.target.pick([word.bit(16), false, false], [word.bit(14), false, word.bit(13)]);
        Some(instruction)
    }

    /// The result of a load of at most 16 bytes.
    fn loaded(&self, form: Form, field: u32, accumulator: bool) -> Option<Operand> {
        let Form::Load(bytes, part, _) = form else { return None };
        // With the error-correcting registers of gfx942, a half load clears the other half.
        let rest = self.target.pick(Rest::Zero, Rest::Kept);
        Some(Operand { part, rest, ..self.vector_register(field, words_for(bytes), accumulator)? })
    }

    pub fn flat(&mut self, opcode: u32, word: Word) -> Option<Instruction> {
        let mut instruction = self.start(Encoding::Flat, opcode)?;
        let (meaning, second, target) = (&instruction.entry.meaning, self.next()?, self.target);
        let spaces = [Space::Flat, Space::Scratch, Space::Global];
        let space = *spaces.get(word.field(target.pick(14, 16), 2) as usize)?;
        let cache = target.pick([16, 17, 25], [14, 15, 13]).map(|bit| word.bit(bit));
        (instruction.modifiers.space, instruction.modifiers.cache) = (Some(space), cache);
        let offset = word.signed(13);
        instruction.immediate = (space != Space::Flat || offset >= 0).then_some(offset as u32)?;

        let base = second.field(16, 7);
        let has_base = space != Space::Flat && base != target.pick(0x7f, 0x7c);
        let has_index = target.pick(word.bit(13), second.bit(23));
        if has_base {
            let ty = if space == Space::Scratch { Type::Int32 } else { Type::U64 };
            instruction.sources[0] = self.scalar_register(base, ty)?;
        }
        if has_index && space != Space::Scratch {
            return None;
        } else if has_index || space != Space::Scratch {
            let ty = if has_index || has_base { Type::Int32 } else { Type::U64 };
            instruction.sources[1] = self.vector_register(second.field(0, 8), ty, false)?;
        }

        let accumulator = target.pick(second.bit(23), false);
        let (data, result) = (second.field(8, 8), second.field(24, 8));
        match meaning.form {
            Form::Store(bytes, part) => {
                let data = self.vector_register(data, words_for(bytes), accumulator)?;
                instruction.sources[2] = Operand { part, ..data };
            }
            Form::Plain if space != Space::Scratch => {
                let words = meaning.result.words(target.wave_size);
                let all = Type::Words(words as u8 * meaning.source_count() as u8);
                let data = self.vector_register(data, all, accumulator)?;
                instruction.sources[2] = data;
                if let (Place::Vector(first), 2) = (data.place, meaning.source_count()) {
                    let place = Place::Vector(first + words);
                    instruction.sources[3] = self.operand(place, meaning.result).implied();
                }
                if cache[0] {
                    instruction.result =
                        self.vector_register(result, meaning.result, accumulator)?;
                }
            }
            form => instruction.result = self.loaded(form, result, accumulator)?,
        }
        Some(instruction)
    }

    pub fn shared(&mut self, opcode: u32, word: Word) -> Option<Instruction> {
        const RETURNING: u32 = 32;
        let is_atomic = |found: &Instruction| found.entry.meaning.form == Form::Plain;
        let (mut instruction, returns) = match self.start(Encoding::Ds, opcode) {
            Some(found) => (found, false),
            None if matches!(opcode, 32..64 | 96..128) => {
                (self.start(Encoding::Ds, opcode - RETURNING).filter(is_atomic)?, true)
            }
            None => return None,
        };
        let (meaning, second, target) = (&instruction.entry.meaning, self.next()?, self.target);
        let global_data_share = word.bit(target.pick(16, 17));
        if global_data_share {
            return None;
        }
        instruction.modifiers.space = Some(Space::Shared);
        instruction.immediate = word.field(0, 16);
        instruction.sources[1] = self.vector_register(second.field(0, 8), Type::Int32, false)?;
        let accumulator = target.pick(word.bit(25), false);
        let register = |field: usize, ty| {
            self.vector_register(second.field(8 * field as u32, 8), ty, accumulator)
        };
        match meaning.form {
            form @ Form::Load(..) => {
                instruction.result = self.loaded(form, second.field(24, 8), accumulator)?;
            }
            Form::LoadTwo(bytes, _) => instruction.result = register(3, words_for(2 * bytes))?,
            Form::Store(bytes, part) => {
                instruction.sources[2] = Operand { part, ..register(1, words_for(bytes))? };
            }
            Form::StoreTwo(bytes, _) => {
                instruction.sources[2] = register(1, words_for(bytes))?;
                instruction.sources[3] = register(2, words_for(bytes))?;
            }
            // Swizzles that rotate or transform are not simulated.
            Form::Named if instruction.immediate >= 0xc000 => return None,
            form => {
                for index in 0..meaning.source_count() {
                    instruction.sources[2 + index] = register(1 + index, meaning.result)?;
                }
                let named_so = instruction.entry.name(target.isa).contains("_rtn");
                if returns || named_so || form != Form::Plain {
                    instruction.result = register(3, meaning.result)?;
                }
            }
        }
        Some(instruction)
    }
}
