//! Applies an instruction's function once for the wave, or once for each active lane.
//!
//! One lane is served at once, and two in turn. More are served a row at a time, in loops that the compiler
//! vectorises; only the loop itself is compiled for each instruction.

use super::masks::{blend, expand, lanes_of, lanes_to_cover};
use super::op::{Flow, Op, Shape};
use super::registers::{EXEC, LANES, Registers, Row, SCC, SINK, WORDS, staging};
use super::value::{Function, Outcome, Type};
use super::wave::Wave;
use crate::isa::Turn;

const NEXT_ROW: u16 = LANES as u16;

/// What a function gave for each lane, active or not.
#[repr(align(64))]
pub struct Results {
    low: Row,
    high: Row,
    /// Each at its place in a word of the mask.
    flags: Row,
    /// Whether this processor can run [`by_rows`].
    supported: bool,
}

impl Results {
    pub fn new() -> Self {
        #[cfg(target_arch = "x86_64")]
        let supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1");
        #[cfg(not(target_arch = "x86_64"))]
        let supported = true;
        Self { low: [0; LANES], high: [0; LANES], flags: [0; LANES], supported }
    }
}

#[inline(always)]
pub fn scalar<A, F: Function<A>>(wave: &mut Wave, op: &Op, function: F) -> Flow {
    let registers = &mut wave.registers;
    let read = |index: usize| registers.read_scalar(&op.sources[index], F::SOURCES[index]);
    let (result, flag) = function.apply([read(0), read(1), read(2), read(3)]);
    registers.set_scalar(op.result, F::Outcome::RESULT, result);
    if F::Outcome::FLAG {
        registers.set_word(SCC, flag.into());
    }
    Flow::Next
}

/// Sets `EXEC` to a function of the source and `EXEC`. The result is the old mask if `SAVE`,
/// else the new one.
#[inline(always)]
pub fn update_exec<const SAVE: bool>(
    wave: &mut Wave,
    op: &Op,
    ty: Type,
    function: impl Fn(u64, u64) -> u64,
) -> Flow {
    let registers = &mut wave.registers;
    let old = if ty.is_pair() { registers.pair(EXEC) } else { registers.word(EXEC).into() };
    let new = function(registers.read_scalar(&op.sources[0], ty), old);
    registers.set_scalar(op.result, ty, if SAVE { old } else { new });
    registers.set_scalar(EXEC, ty, new);
    registers.set_word(SCC, u32::from(if ty.is_pair() { new != 0 } else { new as u32 != 0 }));
    Flow::Next
}

/// Whether to serve the active lanes a row at a time. If so, the processor has the features.
#[inline(always)]
pub fn wants_rows(wave: &Wave) -> bool {
    let exec = wave.registers.exec();
    let rest = exec & exec.wrapping_sub(1);
    rest & rest.wrapping_sub(1) != 0 && wave.results.supported
}

#[inline(always)]
pub fn vector<A, F: Function<A>>(wave: &mut Wave, op: &Op, turn: &mut Turn, function: F) -> Flow {
    let Some(lane) = wave.registers.only_lane() else {
        if !wants_rows(wave) {
            return lane_by_lane(wave, op, turn);
        }
        // SAFETY: `wants_rows` vouches for the processor.
        return unsafe { by_rows(wave, op, function) };
    };
    let registers = &mut wave.registers;
    let read = |index: usize| registers.read(&op.sources[index], F::SOURCES[index], lane);
    let (result, flag) = function.apply([read(0), read(1), read(2), read(3)]);
    if F::Outcome::RESULT != Type::None {
        registers.set_lane(op.result, 0, lane, result as u32);
    }
    if F::Outcome::RESULT.is_pair() {
        registers.set_lane(op.result, 1, lane, (result >> 32) as u32);
    }
    if F::Outcome::FLAG {
        registers.set_flags(op.flag, u64::from(flag) << lane);
    }
    Flow::Next
}

/// Runs an op for each active lane as if it were the only one, up to the first fault.
#[inline(never)]
pub fn lane_by_lane(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let (exec, alone) = (wave.registers.exec(), Op { flag: SINK, polls: false, ..*op });
    let (mut flags, mut flow) = (0, Flow::Next);
    for lane in lanes_of(exec) {
        wave.registers.activate(1 << lane);
        flow = (op.run)(wave, &alone, turn);
        flags |= wave.registers.flags(SINK);
        if flow != Flow::Next {
            break;
        }
    }
    wave.registers.activate(exec);
    wave.registers.set_flags(op.flag, flags);
    if flow == Flow::Next && op.polls && turn.poll() { Flow::Poll } else { flow }
}

/// # Safety
/// On x86-64, the processor must have AVX2, FMA and BMI1.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
#[inline(never)]
unsafe fn by_rows<A, F: Function<A>>(wave: &mut Wave, op: &Op, function: F) -> Flow {
    let Wave { registers, results, .. } = wave;
    let mut slots = [0; 4];
    gather(registers, op, &mut slots);
    compute(registers.all_words(), &slots, results, lanes_to_cover(registers.exec()), function);
    commit(registers, results, op, F::Outcome::RESULT, F::Outcome::FLAG)
}

/// This is a function of its own so that the compiler knows that its arguments do not overlap.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
#[inline(never)]
fn compute<A, F: Function<A>>(
    words: &[u32; WORDS],
    slots: &[u16; 4],
    results: &mut Results,
    lanes: usize,
    function: F,
) {
    for lane in 0..(lanes & !31).min(LANES) {
        let word = |index: usize, row| u64::from(words[usize::from(slots[index]) + row + lane]);
        let read = |index: usize| word(index, 0) | word(index, LANES) << 32;
        let (result, flag) = function.apply([read(0), read(1), read(2), read(3)]);
        if F::Outcome::RESULT != Type::None {
            results.low[lane] = result as u32;
        }
        if F::Outcome::RESULT.is_pair() {
            results.high[lane] = (result >> 32) as u32;
        }
        if F::Outcome::FLAG {
            results.flags[lane] = u32::from(flag) << (lane % 32);
        }
    }
}

/// Finds the row of each source, after spreading those that are the same for all lanes.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
#[inline(never)]
fn gather(registers: &mut Registers, op: &Op, slots: &mut [u16; 4]) {
    for (index, source) in op.sources.iter().enumerate() {
        if source.shape == Shape::Unused {
            break;
        }
        if source.is_vector() {
            slots[index] = source.slot;
            continue;
        }
        slots[index] = staging(index);
        let bits = registers.read_scalar(source, Type::U64);
        let row = registers.row_mut(staging(index));
        if source.shape == Shape::Flag {
            row.as_chunks_mut().0.iter_mut().zip(expand(bits)).for_each(|(to, from)| *to = from);
        } else {
            row.fill(bits as u32);
        }
        if source.shape == Shape::Pair {
            registers.row_mut(staging(index) + NEXT_ROW).fill((bits >> 32) as u32);
        }
    }
}

/// Keeps the results of the active lanes.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1"))]
#[inline(never)]
fn commit(registers: &mut Registers, results: &Results, op: &Op, ty: Type, flag: bool) -> Flow {
    let exec = registers.exec();
    if ty != Type::None {
        blend(registers.row_mut(op.result), &results.low, exec);
    }
    if ty.is_pair() {
        blend(registers.row_mut(op.result + NEXT_ROW), &results.high, exec);
    }
    if flag {
        let pack = |half: &[u32]| u64::from(half.iter().fold(0, |bits, bit| bits | bit));
        let flags = pack(&results.flags[..32]) | pack(&results.flags[32..]) << 32;
        registers.set_flags(op.flag, flags & exec);
    }
    Flow::Next
}
