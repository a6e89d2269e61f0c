//! Loads and stores of many lanes, with one bounds check for all of them.
//!
//! Lanes whose addresses do not all lie in one piece of memory are served one by one, which also
//! finds the one at fault.

use super::access::{Space, data_of, readable, replace, set_data, widen, writable};
use super::lanewise::{lane_by_lane, wants_rows};
use super::masks::{blend, extremes, lanes_of, lanes_to_cover};
use super::op::{Flow, Op};
use super::registers::{LANES, Registers};
use super::wave::Wave;
use crate::isa::Turn;

/// Where the active lanes' addresses lie.
struct Span {
    space: Space,
    /// The lowest of them.
    start: u64,
    /// How far the highest is from it.
    extent: usize,
    /// The register in which they differ, and its value at the start.
    slot: u16,
    least: u32,
}

impl Span {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
    #[inline(never)]
    fn of(registers: &Registers, op: &Op) -> Option<Self> {
        let ([base, index, ..], exec) = (&op.sources, registers.exec());
        let slot = if base.is_vector() { base.slot } else { index.slot };
        let first = exec.trailing_zeros() as usize;
        let value = registers.lane(slot, 0, first);
        let (least, most) = extremes(registers.row(slot), exec);
        if base.is_vector() {
            let (least, most) = extremes(registers.row(base.high().slot), exec);
            (least == most).then_some(())?;
        }
        let start = op.space.address(registers, op, first).wrapping_sub((value - least).into());
        let (space, extent) = (op.space.resolve(start), (most - least) as usize);
        Some(Self { space, start, extent, slot, least })
    }

    /// For an instruction without a vector address.
    #[inline(always)]
    fn uniform(registers: &Registers, op: &Op) -> Option<Self> {
        let [base, index, ..] = &op.sources;
        (!base.is_vector() && !index.is_vector()).then(|| {
            let start = Space::Scratch.address(registers, op, 0);
            Self { space: Space::Scratch, start, extent: 0, slot: 0, least: 0 }
        })
    }

    /// How far a lane's address is from the start.
    #[inline(always)]
    fn distance(&self, registers: &Registers, lane: usize) -> u32 {
        if self.extent == 0 { 0 } else { registers.lane(self.slot, 0, lane) - self.least }
    }

    /// Whether all lanes are active, and take one word after another.
    #[inline(always)]
    fn is_consecutive(&self, registers: &Registers) -> bool {
        let lanes = lanes_to_cover(registers.exec());
        let steps = (0..).zip(&registers.row(self.slot)[..lanes]);
        let stray =
            |all, (lane, value): (u32, &u32)| all | value ^ self.least.wrapping_add(4 * lane);
        registers.exec() == registers.all_lanes
            && self.extent == 4 * (lanes - 1)
            && steps.fold(0, stray) == 0
    }

    /// Whether an access to the stack moves whole rows of it.
    #[inline(always)]
    fn is_rows(&self, bytes: usize) -> bool {
        self.extent == 0 && bytes >= 4 && self.start.is_multiple_of(4)
    }
}

/// The slots of the registers from `first` on that hold some bytes, and their offsets in those.
#[inline(always)]
fn words(first: u16, bytes: usize) -> impl Iterator<Item = (u16, u32)> {
    (0..bytes.div_ceil(4)).map(move |word| (first + (word * LANES) as u16, 4 * word as u32))
}

#[inline(never)]
pub fn load<const BYTES: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    // SAFETY: `wants_rows` vouches for the processor.
    let flow = wants_rows(wave).then(|| unsafe { load_span::<BYTES>(wave, op, turn) });
    flow.flatten().unwrap_or_else(|| lane_by_lane(wave, op, turn))
}

#[inline(never)]
pub fn store<const BYTES: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    // SAFETY: `wants_rows` vouches for the processor.
    let flow = wants_rows(wave).then(|| unsafe { store_span::<BYTES>(wave, op, turn) });
    flow.flatten().unwrap_or_else(|| lane_by_lane(wave, op, turn))
}

/// # Safety
/// On x86-64, the processor must have AVX2, FMA and BMI1.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
unsafe fn load_span<const BYTES: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Option<Flow> {
    let Wave { registers, stack, .. } = wave;
    let span = Span::uniform(registers, op).or_else(|| Span::of(registers, op))?;
    let (exec, offset) = (registers.exec(), span.start as u32);
    if span.space == Space::Scratch {
        stack.reach(offset, span.extent + BYTES).then_some(())?;
        if span.is_rows(BYTES) {
            for (slot, at) in words(op.result, BYTES) {
                blend(registers.row_mut(slot), stack.row(offset + at), exec);
            }
        } else {
            for lane in lanes_of(exec) {
                let data = stack.read::<BYTES>(offset + span.distance(registers, lane), lane);
                set_data::<BYTES>(registers, op, lane, data);
            }
        }
        return Some(Flow::Next);
    }
    let bytes = readable(turn, span.space, span.start, span.extent + BYTES)?;
    if span.extent == 0 {
        for ((slot, _), value) in words(op.result, BYTES).zip(widen::<BYTES>(bytes)) {
            blend(registers.row_mut(slot), &[value; LANES], exec);
        }
    } else if BYTES == 4 && span.is_consecutive(registers) {
        bytemuck::bytes_of_mut(registers.row_mut(op.result))[..bytes.len()].copy_from_slice(bytes);
    } else {
        for lane in lanes_of(exec) {
            let at = span.distance(registers, lane) as usize;
            set_data::<BYTES>(registers, op, lane, widen::<BYTES>(&bytes[at..at + BYTES]));
        }
    }
    Some(wave.after_access(op, turn))
}

/// # Safety
/// As for [`load_span`].
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
unsafe fn store_span<const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    turn: &mut Turn,
) -> Option<Flow> {
    let Wave { registers, stack, .. } = wave;
    let span = Span::uniform(registers, op).or_else(|| Span::of(registers, op))?;
    let (exec, offset) = (registers.exec(), span.start as u32);
    if span.space == Space::Scratch {
        stack.reach(offset, span.extent + BYTES).then_some(())?;
        if span.is_rows(BYTES) {
            for (slot, at) in words(op.sources[2].slot, BYTES) {
                blend(stack.row(offset + at), registers.row(slot), exec);
            }
        } else {
            for lane in lanes_of(exec) {
                let data = data_of(registers, op, lane);
                stack.write::<BYTES>(offset + span.distance(registers, lane), lane, data);
            }
        }
        return Some(Flow::Next);
    }
    let bytes = writable(turn, span.space, span.start, span.extent + BYTES)?;
    let mut changed = false;
    for lane in lanes_of(exec) {
        let at = span.distance(registers, lane) as usize;
        changed |= replace::<BYTES>(&mut bytes[at..at + BYTES], data_of(registers, op, lane));
    }
    turn.memory.changes += u64::from(changed);
    Some(wave.after_access(op, turn))
}
