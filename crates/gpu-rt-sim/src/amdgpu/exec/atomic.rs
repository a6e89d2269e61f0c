//! Atomic read-modify-write instructions, which serve their lanes lowest first.

use super::access::{Space, read, refuse, set_data, write};
use super::masks::lanes_of;
use super::op::{Flow, Op};
use super::registers::SINK;
use super::value::{Type, Value};
use super::wave::Wave;
use crate::isa::Turn;
use crate::{Access, FaultKind};

/// Replaces the value at each lane's address with `update(old, third source, fourth source)`.
#[inline(always)]
pub fn atomic<T: Value>(
    wave: &mut Wave,
    op: &Op,
    turn: &mut Turn,
    update: impl Fn(T, T, T) -> T,
) -> Flow {
    let update = |old, a, b| update(T::from_bits(old), T::from_bits(a), T::from_bits(b)).bits();
    if T::TYPE.is_pair() {
        update_lanes::<8>(wave, op, turn, &update)
    } else {
        update_lanes::<4>(wave, op, turn, &update)
    }
}

#[inline(never)]
fn update_lanes<const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    turn: &mut Turn,
    update: &dyn Fn(u64, u64, u64) -> u64,
) -> Flow {
    let ty = if BYTES == 8 { Type::U64 } else { Type::Int32 };
    let exec = wave.registers.exec();
    turn.counters.wave_atomics += u64::from(exec != 0);
    turn.counters.lane_atomics += u64::from(exec.count_ones());
    for lane in lanes_of(exec) {
        let address = op.space.address(&wave.registers, op, lane);
        let space = op.space.resolve(address);
        if !address.is_multiple_of(BYTES as u64) {
            let size = BYTES as u64;
            return wave.fail(lane, FaultKind::Misaligned { access: Access::Write, address, size });
        }
        // Hardware silently drops these. The 32-bit ones work, and LLVM relies on that.
        if space == Space::Scratch && BYTES == 8 {
            return wave.fail(lane, FaultKind::AtomicOnStack { address });
        }
        if let Err(kind) = turn.memory.check_atomic(address) {
            return wave.fail(lane, kind);
        }
        let [a, b] = [2, 3].map(|index| wave.registers.read(&op.sources[index], ty, lane));
        let old = read::<BYTES>(wave, turn, space, address, lane).filter(|old| {
            let new = update(u64::from(old[0]) | u64::from(old[1]) << 32, a, b);
            let new = [new as u32, (new >> 32) as u32, 0, 0];
            write::<BYTES>(wave, turn, space, address, lane, new).is_some()
        });
        let Some(old) = old else {
            return refuse(wave, turn, space, Access::Write, address, BYTES, lane);
        };
        if op.result != SINK {
            set_data::<BYTES>(&mut wave.registers, op, lane, old);
        }
    }
    wave.after_access(op, turn)
}
