//! Writes an instruction as LLVM's disassembler does, but for the suffix that names its encoding.

use std::fmt;

use super::operand::{APERTURES, FLOATS};
use super::{Instruction, Operand, Part, Place, Rest};
use crate::amdgpu::exec::access::Space;
use crate::amdgpu::exec::registers::{ACCUMULATORS, EXEC, M0, SCC, VCC};
use crate::amdgpu::exec::value::Type;
use crate::amdgpu::table::{Encoding, Form};
use crate::amdgpu::target::Isa;

const FLOAT_RELATIONS: [&str; 15] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
const INTEGER_RELATIONS: [&str; 8] = ["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];

fn range(prefix: &str, first: u16, words: u16) -> String {
    match words {
        1 => format!("{prefix}{first}"),
        _ => format!("{prefix}[{first}:{}]", first + words - 1),
    }
}

fn signed_hex(value: i32) -> String {
    format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

fn sdwa_part(part: Part) -> String {
    match part {
        Part::Whole => "DWORD".into(),
        Part::Byte(index) => format!("BYTE_{index}"),
        Part::Half(index) => format!("WORD_{index}"),
    }
}

/// Writes ` name:[1,0,...]` if the bits are not the usual ones.
fn write_bits(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    bits: u32,
    count: usize,
    usual: u32,
) -> fmt::Result {
    if (bits ^ usual) & ((1 << count) - 1) == 0 {
        return Ok(());
    }
    let bits: Vec<_> = (0..count).map(|bit| (bits >> bit & 1).to_string()).collect();
    write!(f, " {name}:[{}]", bits.join(","))
}

impl Instruction {
    pub fn mnemonic(&self) -> String {
        let (name, meaning) = (self.entry.name(self.target.isa), &self.entry.meaning);
        let compare = if self.modifiers.writes_exec { "v_cmpx" } else { "v_cmp" };
        let relation = self.immediate as usize;
        match (self.family, self.modifiers.space) {
            _ if self.modifiers.dual => name.replacen("v_", "v_dual_", 1),
            (Encoding::Vopc, _) if meaning.form != Form::Compare => format!("{compare}_{name}"),
            (Encoding::Vopc, _) if meaning.sources[0].is_float() => {
                let always = self.target.pick("tru", "t");
                format!("{compare}_{}_{name}", FLOAT_RELATIONS.get(relation).unwrap_or(&always))
            }
            (Encoding::Vopc, _) => format!("{compare}_{}_{name}", INTEGER_RELATIONS[relation]),
            (Encoding::Flat, Some(space)) => format!("{space:?}_{name}").to_lowercase(),
            (Encoding::Ds, _) if meaning.form == Form::Plain && self.result.is_present() => {
                let (stem, ty) = name.rsplit_once('_').unwrap_or_default();
                format!("{}_rtn_{ty}", stem.trim_end_matches("_rtn"))
            }
            _ => name.into(),
        }
    }

    /// Whether the text has the operands as LLVM spells them. It does not for hints, whose
    /// operands the simulator ignores, nor where LLVM has names or its own base for a code.
    pub fn spells_operands(&self) -> bool {
        match self.entry.meaning.form {
            Form::Hint | Form::Named | Form::NamedLiteral => false,
            form => self.family != Encoding::Sopp || form == Form::Branch,
        }
    }

    fn scalar_register(&self, slot: u16, words: u16) -> String {
        let pair = |name: &str| match (words, slot % 2) {
            (1, 0) => format!("{name}_lo"),
            (1, _) => format!("{name}_hi"),
            _ => name.into(),
        };
        match (slot & !1, self.target.isa) {
            (102, Isa::Gfx942) => pair("flat_scratch"),
            (104, Isa::Gfx942) => pair("xnack_mask"),
            (VCC, _) => pair("vcc"),
            (108..M0, _) => range("ttmp", slot - 108, words),
            (M0, _) => "m0".into(),
            (EXEC, _) => pair("exec"),
            (SCC, _) => "src_scc".into(),
            _ => range("s", slot, words),
        }
    }

    fn operand(&self, operand: &Operand) -> String {
        let is_half = operand.ty.is_half() && self.family != Encoding::Vop3p;
        let mut text = match operand.place {
            Place::Absent | Place::LaneNumber => "off".into(),
            Place::Null => "null".into(),
            Place::Scalar(slot) => self.scalar_register(slot, operand.words),
            Place::Vector(number) if is_half && self.target.isa == Isa::Gfx1100 => {
                format!("v{number}.{}", if operand.part == Part::HIGH { 'h' } else { 'l' })
            }
            Place::Vector(number @ ..ACCUMULATORS) => range("v", number, operand.words),
            Place::Vector(number) => range("a", number - ACCUMULATORS, operand.words),
            Place::Integer(value) => value.to_string(),
            Place::Float(8) if operand.ty.is_pair() => FLOATS[8].3.to_string(),
            Place::Float(index) => FLOATS[usize::from(index)].0.into(),
            Place::Aperture(index) => APERTURES[usize::from(index)].0.into(),
            Place::Literal(bits)
                if is_half && !matches!(self.entry.meaning.form, Form::Literal(_)) =>
            {
                format!("{:#x}", bits as u16)
            }
            Place::Literal(bits) => format!("{bits:#x}"),
        };
        if operand.absolute {
            text = format!("|{text}|");
        }
        let number =
            matches!(operand.place, Place::Integer(_) | Place::Float(_) | Place::Literal(_));
        if operand.negate {
            text = if number && !operand.absolute {
                format!("neg({text})")
            } else {
                format!("-{text}")
            };
        }
        text
    }

    fn operands(&self) -> Vec<String> {
        let shown = |operand: &&Operand| operand.is_present() && !operand.implied;
        let source = |operand: &Operand| match operand.rest {
            Rest::Sign => format!("sext({})", self.operand(operand)),
            _ => self.operand(operand),
        };
        let results = [&self.result, &self.flag].into_iter().filter(shown);
        let mut all: Vec<String> = results.map(|operand| self.operand(operand)).collect();
        let [base, index, data, _] = &self.sources;
        match (self.family, self.entry.meaning.form) {
            (Encoding::Flat, _) => {
                all.push(source(index));
                all.extend(data.is_present().then(|| source(data)));
                all.extend((self.modifiers.space != Some(Space::Flat)).then(|| source(base)));
            }
            (Encoding::Smem, _) if base.is_present() => {
                let offset = signed_hex(self.immediate as i32);
                all.push(source(base));
                all.push(match (index.place, self.immediate) {
                    (Place::Absent, _) | (Place::Null, 1..) => offset,
                    (_, 0) => source(index),
                    _ => format!("{} offset:{offset}", source(index)),
                });
            }
            (Encoding::Sopp, Form::Branch | Form::Immediate) => {
                all.push(self.immediate.to_string());
            }
            (Encoding::Sopc, Form::IndexMode) => {
                let names = ["SRC0", "SRC1", "SRC2", "DST"].into_iter().enumerate();
                let names = names.filter(|(bit, _)| self.immediate >> bit & 1 != 0);
                let names: Vec<_> = names.map(|(_, name)| name).collect();
                all.extend([source(base), format!("gpr_idx({})", names.join(","))]);
            }
            (_, form) => {
                all.extend(self.sources.iter().filter(shown).map(source));
                let named = matches!(form, Form::Named | Form::NamedLiteral);
                all.extend(named.then(|| format!("{:#x}", self.immediate)));
            }
        }
        all
    }

    fn write_memory_modifiers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.immediate as i32;
        let offsets = match self.entry.meaning.form {
            _ if self.family == Encoding::Smem => vec![],
            Form::LoadTwo(..) | Form::StoreTwo(..) => {
                vec![("0", offset & 0xff), ("1", offset >> 8)]
            }
            _ => vec![("", offset)],
        };
        for (which, offset) in offsets.into_iter().filter(|&(_, offset)| offset != 0) {
            write!(f, " offset{which}:{offset}")?;
        }
        let scoped = self.target.isa == Isa::Gfx942 && self.family == Encoding::Flat;
        let names = if scoped { ["sc0", "nt", "sc1"] } else { ["glc", "slc", "dlc"] };
        let mut set = names.into_iter().zip(self.modifiers.cache).filter(|&(_, set)| set);
        set.try_for_each(|(name, _)| write!(f, " {name}"))
    }

    fn write_vector_modifiers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (modifiers, meaning) = (&self.modifiers, &self.entry.meaning);
        let [select, select_high] = modifiers.select;
        let count = meaning.source_count().min(3);
        if self.family == Encoding::Vop3p {
            let mixed = matches!(meaning.form, Form::Mixed(_));
            write_bits(f, "op_sel", select, count, 0)?;
            write_bits(f, "op_sel_hi", select_high, count, if mixed { 0 } else { 7 })?;
            if !mixed {
                write_bits(f, "neg_lo", modifiers.negate[0], count, 0)?;
                write_bits(f, "neg_hi", modifiers.negate[1], count, 0)?;
            }
        } else if meaning.form == Form::PermuteRows {
            write_bits(f, "op_sel", select, 2, 0)?;
        } else if meaning.sources[2] != Type::Flag {
            let count = if meaning.form == Form::Compare { 2 } else { count };
            let bits = select & ((1 << count) - 1) | select >> 3 << count;
            let has_result =
                self.result.is_present() || !self.flag.implied && modifiers.dpp.is_none();
            write_bits(f, "op_sel", bits, count + usize::from(has_result), 0)?;
        }
        f.write_str(if modifiers.clamp { " clamp" } else { "" })?;
        f.write_str(["", " mul:2", " mul:4", " div:2"][modifiers.output as usize])?;
        if modifiers.sdwa {
            if self.result.is_present() {
                let rest = ["PAD", "SEXT", "PRESERVE"][self.result.rest as usize];
                write!(f, " dst_sel:{} dst_unused:UNUSED_{rest}", sdwa_part(self.result.part))?;
            }
            for (index, source) in self.sources[..2].iter().enumerate() {
                if source.ty != Type::None {
                    write!(f, " src{index}_sel:{}", sdwa_part(source.part))?;
                }
            }
        }
        modifiers.dpp.map_or(Ok(()), |dpp| dpp.write(f, self.target))
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.mnemonic())?;
        for (index, operand) in self.operands().iter().enumerate() {
            write!(f, "{} {operand}", if index == 0 { "" } else { "," })?;
        }
        match self.family {
            Encoding::Smem | Encoding::Flat | Encoding::Ds => self.write_memory_modifiers(f)?,
            _ => self.write_vector_modifiers(f)?,
        }
        self.partner.iter().try_for_each(|partner| write!(f, " :: {partner}"))
    }
}
