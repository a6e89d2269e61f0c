//! Loads and stores.
//!
//! An address is the sum of the first two sources and the immediate. A store's data is the third.

use super::op::{Flow, Handler, Op};
use super::registers::{Registers, STACK_POINTER};
use super::rows;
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
pub type Data = [u32; 4];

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

/// What a lane stores.
#[inline(always)]
pub fn data_of(registers: &Registers, op: &Op, lane: usize) -> Data {
    std::array::from_fn(|word| registers.lane(op.sources[2].slot, word, lane))
}

/// Keeps what a lane has loaded.
#[inline(always)]
pub fn set_data<const BYTES: usize>(registers: &mut Registers, op: &Op, lane: usize, data: Data) {
    (0..BYTES.div_ceil(4)).for_each(|word| registers.set_lane(op.result, word, lane, data[word]));
}

#[inline(always)]
pub fn widen<const BYTES: usize>(bytes: &[u8]) -> Data {
    let mut data = [0; 4];
    bytemuck::bytes_of_mut(&mut data)[..BYTES].copy_from_slice(&bytes[..BYTES]);
    data
}

/// Overwrites the first bytes, and says whether that changed them.
#[inline(always)]
pub fn replace<const BYTES: usize>(bytes: &mut [u8], data: Data) -> bool {
    let (old, new) = (&mut bytes[..BYTES], &bytemuck::bytes_of(&data)[..BYTES]);
    let changed = old != new;
    old.copy_from_slice(new);
    changed
}

/// Bytes of shared or global memory, at a flat address.
#[inline(always)]
pub fn readable<'a>(turn: &'a Turn, space: Space, address: u64, size: usize) -> Option<&'a [u8]> {
    let offset = (address & LOW) as usize;
    match space {
        Space::Shared => turn.shared.get(offset..offset + size),
        _ => turn.memory.get(address, size),
    }
}

#[inline(always)]
pub fn writable<'a>(
    turn: &'a mut Turn,
    space: Space,
    address: u64,
    size: usize,
) -> Option<&'a mut [u8]> {
    let offset = (address & LOW) as usize;
    match space {
        Space::Shared => turn.shared.get_mut(offset..offset + size),
        _ => turn.memory.get_mut(address, size),
    }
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
    if space == Space::Scratch {
        wave.stack.reach(address as u32, BYTES).then_some(())?;
        return Some(wave.stack.read::<BYTES>(address as u32, lane));
    }
    readable(turn, space, address, BYTES).map(widen::<BYTES>)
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
    if space == Space::Scratch {
        wave.stack.reach(address as u32, BYTES).then_some(())?;
        wave.stack.write::<BYTES>(address as u32, lane, data);
    } else {
        let changed = replace::<BYTES>(writable(turn, space, address, BYTES)?, data);
        turn.memory.changes += u64::from(changed);
    }
    Some(())
}

fn load<const SPACE: usize, const BYTES: usize>(wave: &mut Wave, op: &Op, turn: &mut Turn) -> Flow {
    let Some(lane) = wave.registers.only_lane() else { return rows::load::<BYTES>(wave, op, turn) };
    let address = SPACES[SPACE].address(&wave.registers, op, lane);
    let space = SPACES[SPACE].resolve(address);
    let Some(data) = read::<BYTES>(wave, turn, space, address, lane) else {
        return refuse(wave, turn, space, Access::Read, address, BYTES, lane);
    };
    set_data::<BYTES>(&mut wave.registers, op, lane, data);
    if space == Space::Scratch { Flow::Next } else { wave.after_access(op, turn) }
}

fn store<const SPACE: usize, const BYTES: usize>(
    wave: &mut Wave,
    op: &Op,
    turn: &mut Turn,
) -> Flow {
    let Some(lane) = wave.registers.only_lane() else {
        return rows::store::<BYTES>(wave, op, turn);
    };
    let address = SPACES[SPACE].address(&wave.registers, op, lane);
    let space = SPACES[SPACE].resolve(address);
    let data = data_of(&wave.registers, op, lane);
    if write::<BYTES>(wave, turn, space, address, lane, data).is_none() {
        return refuse(wave, turn, space, Access::Write, address, BYTES, lane);
    }
    if space == Space::Scratch { Flow::Next } else { wave.after_access(op, turn) }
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
