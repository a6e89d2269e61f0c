//! Loads and stores.
//!
//! An address is the sum of the first two sources and the immediate. A store's data is the third.

use super::lanewise::{blend, is_sparse};
use super::op::{Flow, Handler, Op};
use super::registers::{LANES, Registers, STACK_POINTER, lanes_of};
use super::value::Type;
use super::wave::Wave;
use crate::isa::Turn;
use crate::memory::{Memory, POISON, SHARED_APERTURE, STACK_APERTURE};
use crate::{Access, FaultKind};

/// The memory that an instruction's addresses refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Any of the others, by the high half of the address.
    Flat,
    Scratch,
    Global,
    Shared,
}

const SPACES: [Space; 4] = [Space::Flat, Space::Scratch, Space::Global, Space::Shared];

impl Space {
    /// A lane's address, as a flat one.
    #[inline(always)]
    pub fn address(self, registers: &Registers, op: &Op, lane: usize) -> u64 {
        let base = |ty| registers.read(&op.sources[0], ty, lane);
        let index = || registers.read(&op.sources[1], Type::Int32, lane);
        let offset = op.immediate as i32 as u64;
        let within = |aperture| aperture | (base(Type::Int32) + index()).wrapping_add(offset) & LOW;
        match self {
            Self::Flat => base(Type::U64).wrapping_add(offset),
            Self::Global => base(Type::U64).wrapping_add(index()).wrapping_add(offset),
            Self::Scratch => within(STACK_APERTURE),
            Self::Shared => within(SHARED_APERTURE),
        }
    }

    /// The memory that an address of this space lies in.
    #[inline(always)]
    pub fn resolve(self, address: u64) -> Self {
        match (self, address & !LOW) {
            (Self::Flat, STACK_APERTURE) => Self::Scratch,
            (Self::Flat, SHARED_APERTURE) => Self::Shared,
            (Self::Flat, _) => Self::Global,
            _ => self,
        }
    }
}

const LOW: u64 = u32::MAX as u64;

/// What one lane moves, in the first words.
type Data = [u32; 4];

macro_rules! handler {
    ($function:ident, $space:expr, $bytes:expr) => {{
        fn sized<const SPACE: usize>(bytes: u8) -> Handler {
            match bytes {
                1 => $function::<SPACE, 1>,
                2 => $function::<SPACE, 2>,
                4 => $function::<SPACE, 4>,
                8 => $function::<SPACE, 8>,
                12 => $function::<SPACE, 12>,
                _ => $function::<SPACE, 16>,
            }
        }
        [sized::<0>, sized::<1>, sized::<2>, sized::<3>][$space as usize]($bytes)
    }};
}

pub fn loader(space: Space, bytes: u8) -> Handler {
    handler!(load, space, bytes)
}

pub fn storer(space: Space, bytes: u8) -> Handler {
    handler!(store, space, bytes)
}

/// Reads at a flat address that lies in `space`.
#[inline(always)]
pub fn read<const BYTES: usize>(
    wave: &mut Wave,
    turn: &Turn,
    space: Space,
    address: u64,
    lane: usize,
) -> Option<Data> {
    let mut data = [0; 4];
    let offset = address as u32;
    let bytes = match space {
        Space::Scratch => {
            wave.stack.reach(offset, BYTES).then_some(())?;
            for (word, value) in (0..).zip(&mut data[..BYTES.div_ceil(4)]) {
                *value = wave.stack.read(offset + 4 * word, BYTES.min(4), lane);
            }
            return Some(data);
        }
        Space::Shared => turn.shared.get(offset as usize..offset as usize + BYTES)?,
        _ => turn.memory.get(address, BYTES)?,
    };
    bytemuck::bytes_of_mut(&mut data)[..BYTES].copy_from_slice(bytes);
    Some(data)
}

/// Writes at a flat address that lies in `space`.
#[inline(always)]
pub fn write<const BYTES: usize>(
    wave: &mut Wave,
    turn: &mut Turn,
    space: Space,
    address: u64,
    lane: usize,
    data: Data,
) -> Option<()> {
    let offset = address as u32;
    let bytes = match space {
        Space::Scratch => {
            wave.stack.reach(offset, BYTES).then_some(())?;
            for (word, &value) in (0..).zip(&data[..BYTES.div_ceil(4)]) {
                wave.stack.write(offset + 4 * word, BYTES.min(4), lane, value);
            }
            return Some(());
        }
        Space::Shared => turn.shared.get_mut(offset as usize..offset as usize + BYTES)?,
        _ => turn.memory.get_mut(address, BYTES)?,
    };
    let new = &bytemuck::bytes_of(&data)[..BYTES];
    let changed = bytes != new;
    bytes.copy_from_slice(new);
    turn.memory.changes += u64::from(changed);
    Some(())
}

/// The address that all of many active lanes use, if they use the same.
#[inline(always)]
fn common_address(space: Space, registers: &Registers, op: &Op, exec: u64) -> Option<u64> {
    if is_sparse(exec) {
        return None;
    }
    let first = exec.trailing_zeros() as usize;
    let address = space.address(registers, op, first);
    let last = exec.ilog2() as usize;
    let same = |slot: u16| {
        let row = registers.row(slot);
        let differs = |lane: usize| row[lane] != row[first];
        !(first..last).fold(false, |any, lane| any | differs(lane)) || !lanes_of(exec).any(differs)
    };
    let [base, index, ..] = &op.sources;
    let common = address == space.address(registers, op, last)
        && (!base.is_vector() || same(base.slot) && same(base.high().slot))
        && (!index.is_vector() || same(index.slot));
    common.then_some(address)
}

/// Whether an access at a common address moves whole rows of the stack.
#[inline(always)]
fn moves_rows(wave: &mut Wave, space: Space, address: u64, bytes: usize) -> bool {
    space.resolve(address) == Space::Scratch
        && bytes >= 4
        && address.is_multiple_of(4)
        && wave.stack.reach(address as u32, bytes)
}

fn load<const SPACE: usize, const BYTES: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let (space, exec) = (SPACES[SPACE], wave.registers.exec());
    let words = || (0..BYTES.div_ceil(4)).map(|word| (word, op.result + (word * LANES) as u16));
    let mut outside_stack = false;
    'lanes: {
        if let Some(address) = common_address(space, &wave.registers, op, exec) {
            if moves_rows(wave, space, address, BYTES) {
                for (word, slot) in words() {
                    let row = wave.stack.row(address as u32 + 4 * word as u32);
                    blend(wave.registers.row_mut(slot), row, exec);
                }
                return Flow::Next;
            }
            let space = space.resolve(address);
            if space != Space::Scratch
                && let Some(data) = read::<BYTES>(wave, turn, space, address, 0)
            {
                for (word, slot) in words() {
                    blend(wave.registers.row_mut(slot), &[data[word]; LANES], exec);
                }
                outside_stack = true;
                break 'lanes;
            }
        }
        for lane in lanes_of(exec) {
            let address = space.address(&wave.registers, op, lane);
            let space = space.resolve(address);
            let Some(data) = read::<BYTES>(wave, turn, space, address, lane) else {
                return refuse(wave, turn, space, Access::Read, address, BYTES, lane);
            };
            outside_stack |= space != Space::Scratch;
            words()
                .for_each(|(word, _)| wave.registers.set_lane(op.result, word, lane, data[word]));
        }
    }
    if outside_stack { wave.after_access(op, turn) } else { Flow::Next }
}

fn store<const SPACE: usize, const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    turn: &mut Turn,
) -> Flow {
    let (space, exec) = (SPACES[SPACE], wave.registers.exec());
    let from = op.sources[2].slot;
    if matches!(space, Space::Flat | Space::Scratch)
        && let Some(address) = common_address(space, &wave.registers, op, exec)
        && moves_rows(wave, space, address, BYTES)
    {
        for word in 0..BYTES / 4 {
            let row = wave.registers.row(from + (word * LANES) as u16);
            blend(wave.stack.row(address as u32 + 4 * word as u32), row, exec);
        }
        return Flow::Next;
    }
    let mut outside_stack = false;
    for lane in lanes_of(exec) {
        let address = space.address(&wave.registers, op, lane);
        let space = space.resolve(address);
        let data = std::array::from_fn(|word| wave.registers.lane(from, word, lane));
        if write::<BYTES>(wave, turn, space, address, lane, data).is_none() {
            return refuse(wave, turn, space, Access::Write, address, BYTES, lane);
        }
        outside_stack |= space != Space::Scratch;
    }
    if outside_stack { wave.after_access(op, turn) } else { Flow::Next }
}

pub fn scalar_load<const WORDS: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let address = Space::Global.address(&wave.registers, op, 0);
    let into: &mut [u8] = bytemuck::cast_slice_mut(wave.registers.words_mut::<WORDS>(op.result));
    // Hardware drops the low bits, and so reads something else than the program meant.
    if !address.is_multiple_of(4) {
        return wave.fail_wave(FaultKind::Misaligned { access: Access::Read, address, size: 4 });
    }
    if let Some(bytes) = turn.memory.get(address, 4 * WORDS) {
        into.copy_from_slice(bytes);
    } else if !read_widened(turn.memory, address, into) {
        let lane = wave.first_lane();
        return refuse(wave, turn, Space::Global, Access::Read, address, 4 * WORDS, lane);
    }
    if op.polls && turn.poll() { Flow::Poll } else { Flow::Next }
}

/// LLVM widens an aligned scalar load to the next size that exists, past the end of the object.
#[cold]
fn read_widened(memory: &Memory, address: u64, into: &mut [u8]) -> bool {
    let shortest = if into.len() == 4 { 1 } else { into.len() / 2 + 1 };
    let bytes = (shortest..into.len()).rev().find_map(|size| memory.get(address, size));
    let Some(bytes) = bytes.filter(|_| address.is_multiple_of(into.len() as u64)) else {
        return false;
    };
    into.fill(POISON);
    into[..bytes.len()].copy_from_slice(bytes);
    true
}

/// Ends the wave's run with the reason why an access failed.
#[cold]
pub fn refuse(
    wave: &mut Wave,
    turn: &Turn,
    space: Space,
    access: Access,
    address: u64,
    bytes: usize,
    lane: usize,
) -> Flow {
    /// A leaf function's frame lies above the stack pointer, and LLVM allows none larger.
    const LARGEST_FRAME: u64 = 256 << 10;
    let (offset, size) = (address as u32, wave.stack.size);
    let frame_end = u64::from(wave.registers.word(STACK_POINTER)) + LARGEST_FRAME;
    let kind = match space {
        Space::Shared => turn.outside_shared(access, offset, bytes),
        Space::Scratch if wave.dispatch.dynamic_stack && u64::from(offset) < frame_end => {
            FaultKind::StackOverflow { size }
        }
        Space::Scratch => {
            let region = format!("offset {} of the stack ({size} bytes)", offset as i32);
            FaultKind::OutOfBounds { access, address, size: bytes as u64, region }
        }
        _ => wave.dispatch.code.name_variable(turn.memory.diagnose(access, address, bytes)),
    };
    wave.fail(lane, kind)
}
