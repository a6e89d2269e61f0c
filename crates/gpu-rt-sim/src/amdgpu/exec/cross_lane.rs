//! Vector instructions that move values between lanes, or choose a register at run time.

use super::masks::{blend, lanes_of};
use super::op::{Flow, Op};
use super::registers::{EXEC, LANES, M0, POISON_WORD, SAVED_EXEC, vector};
use super::value::Type;
use super::wave::Wave;
use crate::amdgpu::decode::Dpp;
use crate::amdgpu::table::modifiers::MOVE;
use crate::isa::Turn;

fn source(wave: &Wave, op: &Op, index: usize, lane: usize) -> u32 {
    wave.registers.read(&op.sources[index], Type::Int32, lane) as u32
}

fn last_lane(wave: &Wave) -> usize {
    if wave.registers.is_wave64() { 63 } else { 31 }
}

fn is_active(wave: &Wave, lane: usize) -> bool {
    wave.registers.exec() >> lane & 1 != 0
}

pub fn read_first_lane(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let value = source(wave, op, 0, wave.registers.exec().trailing_zeros() as usize % LANES);
    wave.registers.set_word(op.result, value);
    Flow::Next
}

pub fn read_lane(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let value = source(wave, op, 0, source(wave, op, 1, 0) as usize & last_lane(wave));
    wave.registers.set_word(op.result, value);
    Flow::Next
}

pub fn write_lane(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let (value, lane) = (source(wave, op, 0, 0), source(wave, op, 1, 0) as usize & last_lane(wave));
    wave.registers.set_lane(op.result, 0, lane, value);
    Flow::Next
}

/// Gives each active lane what `value` finds for it, before any of them is written.
fn permute(wave: &mut Wave, op: &Op, value: impl Fn(&Wave, usize) -> u32) -> Flow {
    let exec = wave.registers.exec();
    let mut row = [0; LANES];
    lanes_of(exec).for_each(|lane| row[lane] = value(wave, lane));
    blend(wave.registers.row_mut(op.result), &row, exec);
    Flow::Next
}

/// A lane's source, or zero if that lane is inactive.
fn active_source(wave: &Wave, op: &Op, index: usize, lane: usize) -> u32 {
    if is_active(wave, lane) { source(wave, op, index, lane) } else { 0 }
}

/// The lane that a byte address picks. On gfx1100 it lies in the same half of a wave64.
fn addressed_lane(wave: &Wave, op: &Op, lane: usize) -> usize {
    let reach = wave.dispatch.code.target.pick(63, 31);
    lane & !reach | (source(wave, op, 1, lane).wrapping_add(op.immediate) / 4) as usize & reach
}

pub fn backward_permute(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    permute(wave, op, |wave, lane| active_source(wave, op, 2, addressed_lane(wave, op, lane)))
}

pub fn forward_permute(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let mut received = [0; LANES];
    for lane in lanes_of(wave.registers.exec()) {
        received[addressed_lane(wave, op, lane)] = source(wave, op, 2, lane);
    }
    permute(wave, op, |_, lane| received[lane])
}

pub fn swizzle(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let pattern = op.immediate as usize;
    permute(wave, op, |wave, lane| {
        let from = if pattern & 0x8000 != 0 {
            lane & !3 | pattern >> (lane % 4 * 2) & 3
        } else {
            lane & 32 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31
        };
        active_source(wave, op, 1, from)
    })
}

/// Picks within each row of 16 lanes, or from the row beside it if `CROSS` is 16.
pub fn permute_rows<const CROSS: usize>(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let (fetch_inactive, zero_inactive) = (op.immediate & 1 != 0, op.immediate & 2 != 0);
    permute(wave, op, |wave, lane| {
        let choice = source(wave, op, 1 + lane / 8 % 2, 0) >> (lane % 8 * 4) & 15;
        let from = (lane & !15 ^ CROSS) + choice as usize;
        match fetch_inactive || is_active(wave, from) {
            true => source(wave, op, 0, from),
            false if zero_inactive => 0,
            false => wave.registers.lane(op.result, 0, lane),
        }
    })
}

pub fn swap_halves(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    if !wave.registers.is_wave64() {
        return Flow::Next;
    }
    permute(wave, op, |wave, lane| source(wave, op, 0, lane ^ 32))
}

/// Fetches a DPP instruction's first source, and narrows `EXEC` to the lanes that it writes.
pub fn data_parallel(wave: &mut Wave, op: &Op, _: &mut Turn) -> Flow {
    let dpp = Dpp::from_bits(op.immediate);
    let mut enabled = 0;
    for lane in lanes_of(wave.registers.exec()) {
        let from =
            dpp.source_lane(lane).filter(|&from| dpp.fetches_inactive() || is_active(wave, from));
        let value = from.map_or(0, |from| wave.registers.read(&op.sources[0], Type::U64, from));
        wave.registers.set_lane(op.result, 0, lane, value as u32);
        wave.registers.set_lane(op.result, 1, lane, (value >> 32) as u32);
        enabled |= u64::from(dpp.writes(lane, from.is_some())) << lane;
    }
    wave.registers.set_pair(SAVED_EXEC, wave.registers.pair(EXEC));
    wave.registers.set_flags(EXEC, enabled);
    Flow::Next
}

/// A move whose source (bit 0 of the immediate) or result (bit 3) lies `M0` registers further.
/// Past the wave's registers, a read is undefined and a write is dropped.
pub fn indexed_move(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let index = wave.registers.word(M0) & wave.dispatch.code.target.pick(0xff, u32::MAX);
    let end = vector(wave.registers.allocation.vectors);
    let shift = |slot: u16, indexed: bool| {
        let slot = u64::from(slot) + if indexed { u64::from(index) * LANES as u64 } else { 0 };
        u16::try_from(slot).ok().filter(|&slot| !indexed || slot < end)
    };
    let mut from = op.sources[0];
    match shift(from.slot, op.immediate & 1 != 0 && from.is_vector()) {
        Some(slot) => from.slot = slot,
        None => from = super::op::Source::constant(POISON_WORD.into()),
    }
    let Some(result) = shift(op.result, op.immediate & 8 != 0) else { return Flow::Next };
    let mut moved = Op { run: MOVE.run.expect("a move has a handler"), result, ..*op };
    moved.sources[0] = from;
    (moved.run)(wave, &moved, turn)
}
