//! Scalar instructions that do more than compute a value.

use super::op::{Flow, Op};
use super::registers::{M0, MODE, POISON_WORD};
use super::value::Type;
use super::wave::Wave;
use crate::FaultKind;
use crate::amdgpu::target::FloatMode;
use crate::isa::Turn;

#[inline(always)]
pub fn branch_if(taken: bool) -> Flow {
    if taken { Flow::Branch } else { Flow::Next }
}

pub fn get_pc(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    wave.registers.set_pair(op.result, wave.address_after(op));
    Flow::Next
}

pub fn trap(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    /// `llvm.debugtrap`, which does nothing without a debugger.
    const BREAKPOINT: u32 = 3;
    if op.immediate == BREAKPOINT { Flow::Next } else { wave.fail_wave(FaultKind::Trap) }
}

pub fn read_clock(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    wave.registers.set_pair(op.result, turn.clock());
    Flow::Next
}

pub fn send_message(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    /// Frees the vector registers just before the wave ends.
    const DEALLOCATE: u32 = 3;
    if op.immediate == DEALLOCATE { Flow::Next } else { no_receiver(wave, op) }
}

pub fn ask_message<const PAIR: bool>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    const REAL_TIME: u32 = 131;
    if op.immediate != REAL_TIME {
        return no_receiver(wave, op);
    }
    wave.registers.set_scalar(op.result, if PAIR { Type::U64 } else { Type::Int32 }, turn.clock());
    Flow::Next
}

fn no_receiver(wave: &mut Wave, op: &Op) -> Flow {
    let message = op.immediate;
    wave.fail_wave(FaultKind::Illegal(format!(
        "the simulator has no receiver for message {message}"
    )))
}

/// The bits of a hardware register that an instruction names.
struct Field {
    register: u32,
    shift: u32,
    mask: u32,
}

impl Field {
    const MODE: u32 = 1;
    const SHADER_CYCLES: u32 = 29;

    fn of(op: &Op) -> Self {
        let (shift, width) = (op.immediate >> 6 & 31, (op.immediate >> 11 & 31) + 1);
        Self { register: op.immediate & 63, shift, mask: u32::MAX >> (32 - width) << shift }
    }

    fn unsupported(&self, wave: &mut Wave) -> Flow {
        let text = format!("the simulator has no hardware register {}", self.register);
        wave.fail_wave(FaultKind::Illegal(text))
    }
}

pub fn get_hardware_register(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let field = Field::of(op);
    let value = match field.register {
        Field::MODE => wave.registers.word(MODE),
        Field::SHADER_CYCLES => turn.clock() as u32 & 0xf_ffff,
        _ => return field.unsupported(wave),
    };
    wave.registers.set_word(op.result, (value & field.mask) >> field.shift);
    Flow::Next
}

pub fn set_hardware_register(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let field = Field::of(op);
    if field.register != Field::MODE {
        return field.unsupported(wave);
    }
    let value = wave.registers.read_scalar(&op.sources[0], Type::Int32) as u32;
    set_mode(wave, value << field.shift, field.mask)
}

pub fn set_mode(wave: &mut Wave, bits: u32, mask: u32) -> Flow {
    let mode = FloatMode(wave.registers.word(MODE) & !mask | bits & mask);
    let late_flush = (mode.flushes() && !wave.dispatch.code.target.flushes)
        .then_some("the simulator flushes denormals only in images whose kernels start that way");
    if let Some(reason) = mode.unsupported().or(late_flush) {
        return wave.fail_wave(FaultKind::Illegal(reason.into()));
    }
    wave.registers.set_word(MODE, mode.0);
    Flow::Next
}

/// The scalar register `M0` places after `slot`, if `WORDS` from there are ordinary ones.
fn indexed<const WORDS: u32>(wave: &Wave, slot: u16) -> Option<u16> {
    const ORDINARY: u32 = 106;
    let slot = wave.registers.word(M0).checked_add(slot.into())?;
    (slot <= ORDINARY - WORDS).then_some(slot as u16)
}

pub fn read_indexed<const WORDS: u32>(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let from = indexed::<WORDS>(wave, op.sources[0].slot);
    for word in 0..WORDS as u16 {
        let value = from.map_or(POISON_WORD, |slot| wave.registers.word(slot + word));
        wave.registers.set_word(op.result + word, value);
    }
    Flow::Next
}

pub fn write_indexed<const WORDS: u32>(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let ty = if WORDS == 2 { Type::U64 } else { Type::Int32 };
    if let Some(slot) = indexed::<WORDS>(wave, op.result) {
        let value = wave.registers.read_scalar(&op.sources[0], ty);
        wave.registers.set_scalar(slot, ty, value);
    }
    Flow::Next
}
