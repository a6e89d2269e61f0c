//! The encodings of scalar arithmetic and control.

use super::{Instruction, Place, Reader, Word};
use crate::amdgpu::exec::registers::{M0, SCC};
use crate::amdgpu::exec::value::Type;
use crate::amdgpu::table::{Encoding, Form};

impl Reader<'_> {
    pub fn scalar(&mut self, encoding: Encoding, opcode: u32, word: Word) -> Option<Instruction> {
        let mut instruction = self.start(encoding, opcode)?;
        let meaning = &instruction.entry.meaning;
        let register = word.field(16, 7);
        let has_immediate = matches!(encoding, Encoding::Sopk | Encoding::Sopp);
        instruction.immediate = word.field(0, if has_immediate { 16 } else { 8 });
        if meaning.form == Form::IndexMode {
            return self.index_mode(instruction, word);
        }
        if meaning.result != Type::None {
            instruction.result = self.scalar_register(register, meaning.result)?;
        }
        let count = meaning.source_count();
        for (index, &ty) in meaning.sources[..count].iter().enumerate() {
            instruction.sources[index] = match ty {
                Type::Flag => self.operand(Place::Scalar(SCC), ty).implied(),
                Type::Int16 => self.operand(Place::Literal(instruction.immediate), ty),
                _ if meaning.form == Form::NamedLiteral => self.literal(ty)?,
                _ if meaning.form == Form::Accumulate && index == count - 1 => {
                    instruction.result.implied()
                }
                _ if encoding == Encoding::Sopk => self.scalar_register(register, ty)?,
                _ => self.source(word.field(8 * index as u32, 8), ty)?,
            };
        }
        Some(instruction)
    }

    /// Leaves the mode in the immediate: 0 for off, or a bit for each operand to index.
    fn index_mode(&mut self, mut instruction: Instruction, word: Word) -> Option<Instruction> {
        instruction.immediate = 0;
        if instruction.family == Encoding::Sopc {
            instruction.immediate = Some(word.field(8, 8)).filter(|&mode| mode < 16)?;
            instruction.result = self.operand(Place::Scalar(M0), Type::Int32).implied();
            instruction.sources[0] = self.source(word.field(0, 8), Type::Int32)?;
            instruction.sources[1] =
                self.operand(Place::Literal(instruction.immediate), Type::Int32).implied();
            instruction.sources[2] = instruction.result;
        }
        Some(instruction)
    }
}
