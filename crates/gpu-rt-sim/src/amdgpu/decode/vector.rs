//! The encodings of vector arithmetic.

use super::{Dpp, Instruction, Operand, Part, Place, Reader, Rest, Word};
use crate::amdgpu::exec::registers::{EXEC, VCC};
use crate::amdgpu::exec::value::Type;
use crate::amdgpu::table::{Encoding, Form};
use crate::amdgpu::target::Isa;

/// Source fields from this on are vector registers.
const VECTOR: u32 = 256;
const SDWA: u32 = 249;

/// The operand fields of an instruction, wherever its encoding keeps them.
struct Fields {
    result: u32,
    flag: u32,
    sources: [u32; 3],
    /// Whether bit 7 of a register's number picks the half of a 16-bit operand.
    halves_in_numbers: bool,
}

fn sdwa_part(field: u32) -> Option<Part> {
    match field as u8 {
        byte @ 0..=3 => Some(Part::Byte(byte)),
        half @ 4..=5 => Some(Part::Half(half - 4)),
        6 => Some(Part::Whole),
        _ => None,
    }
}

impl Reader<'_> {
    /// Like [`Self::start`], but takes a comparison's relations and `EXEC` bit off its opcode.
    fn start_vector(&self, family: Encoding, opcode: u32) -> Option<Instruction> {
        if family != Encoding::Vopc {
            return self.start(family, opcode);
        }
        let (exec_bit, relations) = match (self.target.isa, opcode) {
            (Isa::Gfx942, ..32) => (1, 0),
            (Isa::Gfx942, ..128) => (16, 15),
            (Isa::Gfx942, _) => (16, 7),
            (Isa::Gfx1100, _) if opcode % 128 < 48 => (128, 15),
            (Isa::Gfx1100, _) => (128, if opcode % 128 < 96 { 7 } else { 0 }),
        };
        let mut instruction = self.start(family, opcode & !(exec_bit | relations))?;
        instruction.immediate = opcode & relations;
        instruction.modifiers.writes_exec = opcode & exec_bit != 0;
        Some(instruction)
    }

    fn vector_operand(&mut self, field: u32, ty: Type, halves_in_numbers: bool) -> Option<Operand> {
        if field < VECTOR || !ty.is_half() || !halves_in_numbers {
            return self.source(field, ty);
        }
        Some(Operand { part: Part::Half((field >> 7 & 1) as u8), ..self.source(field & !128, ty)? })
    }

    /// Fills in the operands that the instruction's meaning calls for.
    fn operands(&mut self, instruction: &mut Instruction, fields: Fields) -> Option<()> {
        let (meaning, halves) = (&instruction.entry.meaning, fields.halves_in_numbers);
        let pairs = matches!(meaning.form, Form::Packed | Form::PackedMove);
        let whole = |ty: Type| if pairs && !ty.is_half() { Type::U64 } else { ty };
        if meaning.result != Type::None {
            let result = match meaning.form {
                Form::ToScalar => self.scalar_register(fields.result, meaning.result),
                Form::Accumulators(to, _) => {
                    self.vector_register(fields.result, meaning.result, to)
                }
                _ => self.vector_operand(VECTOR + fields.result, whole(meaning.result), halves),
            }?;
            let rest = if halves && meaning.result.is_half() { Rest::Kept } else { Rest::Zero };
            instruction.result = Operand { ty: meaning.result, rest, ..result };
        }
        if instruction.modifiers.writes_exec && self.target.isa == Isa::Gfx1100 {
            instruction.flag = self.operand(Place::Scalar(EXEC), Type::Flag).implied();
        } else if meaning.flag {
            instruction.flag = self.scalar_register(fields.flag, Type::Flag)?;
        }
        let count = meaning.source_count();
        let mut next_field = fields.sources.into_iter();
        for (index, &ty) in meaning.sources[..count].iter().enumerate() {
            instruction.sources[index] = match (meaning.form, ty) {
                (_, Type::Lane) => self.operand(Place::LaneNumber, ty).implied(),
                (_, Type::Flag) if index == 3 => self.operand(Place::Scalar(VCC), ty).implied(),
                (Form::Accumulate, _) if index == count - 1 => {
                    Operand { rest: Rest::Zero, ..instruction.result.implied() }
                }
                (Form::Compare | Form::SignedDot, _) if index == count - 1 => {
                    self.operand(Place::Literal(instruction.immediate), ty).implied()
                }
                (Form::Literal(position), _) if index == position => self.literal(ty)?,
                (Form::Accumulators(_, true), _) => {
                    self.vector_register(next_field.next()?.checked_sub(VECTOR)?, ty, true)?
                }
                _ => Operand { ty, ..self.vector_operand(next_field.next()?, whole(ty), halves)? },
            };
        }
        Some(())
    }

    /// Reads the word of a DPP modifier, if the field of the first source announces one, and puts
    /// the register that it names into that field.
    fn dpp(&mut self, instruction: &mut Instruction, field: &mut u32) -> Option<()> {
        if Dpp::is_announced(self.target, *field) {
            let word = self.next()?;
            instruction.modifiers.dpp = Some(Dpp::new(self.target, *field, word)?);
            *field = VECTOR + word.field(0, 8);
        }
        Some(())
    }

    /// The 32-bit encodings, with the word of SDWA or DPP that may follow.
    pub fn short(&mut self, family: Encoding, opcode: u32, word: Word) -> Option<Instruction> {
        let mut instruction = self.start_vector(family, opcode)?;
        let mut fields = Fields {
            result: word.field(17, 8),
            flag: VCC.into(),
            sources: [word.field(0, 9), VECTOR + word.field(9, 8), VCC.into()],
            halves_in_numbers: self.target.isa == Isa::Gfx1100,
        };
        if fields.sources[0] == SDWA && self.target.isa == Isa::Gfx942 {
            return self.sdwa(instruction, fields);
        }
        self.dpp(&mut instruction, &mut fields.sources[0])?;
        self.operands(&mut instruction, fields)?;
        if let Some(dpp) = instruction.modifiers.dpp.filter(|dpp| !dpp.has_eight_lanes()) {
            for (source, bit) in instruction.sources.iter_mut().zip([20, 22]) {
                let word = Word(dpp.bits());
                (source.negate, source.absolute) = (word.bit(bit), word.bit(bit + 1));
            }
        }
        Some(instruction)
    }

    fn sdwa(&mut self, mut instruction: Instruction, mut fields: Fields) -> Option<Instruction> {
        let word = self.next()?;
        let unless_scalar = |bit| if word.bit(bit) { 0 } else { VECTOR };
        fields.sources[0] = word.field(0, 8) + unless_scalar(23);
        fields.sources[1] = fields.sources[1] - VECTOR + unless_scalar(31);
        if instruction.family == Encoding::Vopc && word.bit(15) {
            fields.flag = word.field(8, 7);
        }
        self.operands(&mut instruction, fields)?;
        let Instruction { result, sources, modifiers, .. } = &mut instruction;
        modifiers.sdwa = true;
        if result.is_present() {
            result.part = sdwa_part(word.field(8, 3))?;
            result.rest = *[Rest::Zero, Rest::Sign, Rest::Kept].get(word.field(11, 2) as usize)?;
            (modifiers.clamp, modifiers.output) = (word.bit(13), word.field(14, 2));
        }
        for (source, at) in sources.iter_mut().zip([16, 24]).filter(|(s, _)| s.is_present()) {
            source.part = sdwa_part(word.field(at, 3))?;
            source.rest = if word.bit(at + 3) { Rest::Sign } else { Rest::Zero };
            (source.negate, source.absolute) = (word.bit(at + 4), word.bit(at + 5));
        }
        let has_pair = sources.iter().any(|source| source.ty.is_pair()) || result.ty.is_pair();
        (!has_pair && self.literal.is_none()).then_some(instruction)
    }

    /// The operands of the 64-bit encodings, whose second words are alike.
    fn long_operands(&mut self, instruction: &mut Instruction, word: Word) -> Option<Word> {
        let second = self.next()?;
        let flag =
            if instruction.family == Encoding::Vopc { word.field(0, 8) } else { word.field(8, 7) };
        let sources = [0, 9, 18].map(|first| second.field(first, 9));
        let mut fields =
            Fields { result: word.field(0, 8), flag, sources, halves_in_numbers: false };
        if self.target.isa == Isa::Gfx1100 {
            self.dpp(instruction, &mut fields.sources[0])?;
        }
        self.operands(instruction, fields)?;
        instruction.modifiers.clamp = word.bit(15);
        (self.literal.is_none() || self.target.isa == Isa::Gfx1100).then_some(second)
    }

    pub fn long(&mut self, opcode: u32, word: Word) -> Option<Instruction> {
        let unary = self.target.pick(320, 384);
        let mut instruction = match opcode {
            ..256 => self.start_vector(Encoding::Vopc, opcode),
            256..320 => self.start(Encoding::Vop2, opcode - 256),
            _ if (unary..unary + 128).contains(&opcode) => {
                self.start(Encoding::Vop1, opcode - unary)
            }
            _ => self.start(Encoding::Vop3, opcode),
        }?;
        let second = self.long_operands(&mut instruction, word)?;
        let Instruction { entry, family, result, sources, modifiers, .. } = &mut instruction;
        let meaning = &entry.meaning;
        // Where there is a carry, its field takes the place of these.
        let has_carry = meaning.flag && result.is_present();
        let (absolute, select) =
            if has_carry { (0, 0) } else { (word.field(8, 3), word.field(11, 4)) };
        (modifiers.output, modifiers.select[0]) = (second.field(27, 2), select);
        let has_halves = self.target.isa == Isa::Gfx1100
            || *family == Encoding::Vop3 && !entry.name(Isa::Gfx942).contains("legacy");
        let mut unused = if meaning.form == Form::PermuteRows { select & !3 } else { select };
        let mut pick_half = |operand: &mut Operand, bit: usize| {
            if has_halves && operand.ty.is_half() {
                operand.part = Part::Half((select >> bit & 1) as u8);
                unused &= !(1 << bit);
            }
        };
        pick_half(result, 3);
        if result.part != Part::Whole {
            result.rest = Rest::Kept;
        }
        for (index, source) in sources[..3].iter_mut().enumerate() {
            pick_half(source, index);
            if source.implied && meaning.form == Form::Accumulate {
                source.part = result.part;
            } else if source.is_present() && !source.implied && source.ty != Type::Flag {
                source.absolute = absolute >> index & 1 != 0;
                source.negate = second.bit(29 + index as u32);
            }
        }
        (unused == 0 && !matches!(meaning.form, Form::Literal(_))).then_some(instruction)
    }

    pub fn packed(&mut self, opcode: u32, word: Word) -> Option<Instruction> {
        let mut instruction = self.start(Encoding::Vop3p, opcode)?;
        let negate = [self.word(1)?.field(29, 3), word.field(8, 3)];
        instruction.immediate = negate[0];
        let second = self.long_operands(&mut instruction, word)?;
        let Instruction { entry, result, sources, modifiers, .. } = &mut instruction;
        let used = (1 << entry.meaning.source_count().min(3)) - 1;
        let select = [word.field(11, 3), second.field(27, 2) | word.field(14, 1) << 2];
        let (select, negate) = (select.map(|bits| bits & used), negate.map(|bits| bits & used));
        (modifiers.select, modifiers.negate) = (select, negate);
        match entry.meaning.form {
            Form::Packed | Form::PackedMove | Form::FloatDot => {}
            Form::Mixed(part) => {
                (result.part, result.rest) = (part, Rest::Kept);
                for (index, source) in sources[..3].iter_mut().enumerate() {
                    let bit = |bits: u32| bits >> index & 1 != 0;
                    (source.negate, source.absolute) = (bit(negate[0]), bit(negate[1]));
                    if bit(select[1]) {
                        (source.ty, source.part) = (Type::F16, Part::Half(bit(select[0]).into()));
                    }
                }
            }
            Form::SignedDot => (select == [0, used]).then_some(())?,
            _ => (select == [0, used] && negate == [0, 0]).then_some(())?,
        }
        Some(instruction)
    }

    /// Two instructions that read their sources before either writes.
    pub fn dual(&mut self, word: Word) -> Option<Instruction> {
        let second = self.next().filter(|_| self.target.wave_size == 32)?;
        let first_result = second.field(24, 8);
        let second_result = second.field(17, 7) << 1 | !first_result & 1;
        let first = self.dual_half(word.field(22, 4), first_result, word)?;
        let partner = self.dual_half(word.field(17, 5), second_result, second)?;
        Some(Instruction { partner: Some(Box::new(partner)), ..first })
    }

    fn dual_half(&mut self, opcode: u32, result: u32, word: Word) -> Option<Instruction> {
        let mut instruction = match opcode {
            0..=7 => self.start(Encoding::Vop2, [43, 45, 44, 8, 3, 4, 5, 7][opcode as usize]),
            8 => self.start(Encoding::Vop1, 1),
            9..=12 => self.start(Encoding::Vop2, [1, 16, 15, 2][opcode as usize - 9]),
            16..=18 => self.start(Encoding::Vop2, [37, 24, 27][opcode as usize - 16]),
            _ => None,
        }?;
        let sources = [word.field(0, 9), VECTOR + word.field(9, 8), VCC.into()];
        self.operands(
            &mut instruction,
            Fields { result, flag: 0, sources, halves_in_numbers: false },
        )?;
        instruction.sources[2].implied |= instruction.sources[2].ty == Type::Flag;
        instruction.modifiers.dual = true;
        Some(instruction)
    }
}
