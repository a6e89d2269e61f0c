//! A wave's registers, as one array of words that 16-bit slots index.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::op::Source;
use super::value::Type;
use crate::memory::POISON;
use crate::spin::State;

/// The most lanes that a wave has, and the distance between two vector registers.
pub const LANES: usize = 64;
pub type Row = [u32; LANES];
pub const POISON_WORD: u32 = u32::from_ne_bytes([POISON; 4]);

// Slots below 128 are the scalar registers, numbered as gfx942 does.
pub const STACK_POINTER: u16 = 32;
pub const VCC: u16 = 106;
pub const M0: u16 = 124;
pub const EXEC: u16 = 126;
pub const SCC: u16 = 128;
pub const MODE: u16 = 130;
/// A pair that stays zero.
pub const ZERO: u16 = 132;
/// A pair that holds `EXEC` while a DPP instruction narrows it.
pub const SAVED_EXEC: u16 = 134;
/// Takes results that nobody reads, up to 16 words.
pub const SINK: u16 = 136;

const fn row(index: u16) -> u16 {
    index * LANES as u16
}

/// A row that holds each lane's number.
pub const LANE_NUMBERS: u16 = row(3);
const TEMPORARIES: u16 = 5;
/// Where the accumulation registers start, in the numbering of [`vector`].
pub const ACCUMULATORS: u16 = 256;

/// Two rows into which a uniform source is spread for a whole wave.
pub const fn staging(source: usize) -> u16 {
    row(4 + 2 * source as u16)
}

/// Two rows that carry a value between the ops of one instruction.
pub const fn temporary(index: u16) -> u16 {
    row(12 + 2 * index)
}

pub const fn vector(number: u16) -> u16 {
    temporary(TEMPORARIES) + row(number)
}

/// Long enough that no slot needs a bounds check. Pages that no register lies in stay untouched.
pub const WORDS: usize = (1 << 16) + 8 * LANES;

/// How many vector and accumulation registers a kernel asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocation {
    pub vectors: u16,
    pub accumulators: u16,
}

/// Zeroed words that start on a cache line. Asking the allocator for that would touch every page.
struct Words {
    start: NonNull<[u32; WORDS]>,
    _storage: Vec<u32>,
}

// SAFETY: `start` points into storage that moves with it.
unsafe impl Send for Words {}

impl Words {
    fn new() -> Self {
        const LINE: usize = 64;
        let mut storage = vec![0u32; WORDS + LINE / 4];
        let start = storage.as_mut_ptr().map_addr(|address| address.next_multiple_of(LINE));
        Self { start: NonNull::new(start.cast()).expect("it lies in a vector"), _storage: storage }
    }
}

impl Deref for Words {
    type Target = [u32; WORDS];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: the storage has this many words from `start`, and is reached in no other way.
        unsafe { self.start.as_ref() }
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: as for `deref`, and `self` is borrowed exclusively.
        unsafe { self.start.as_mut() }
    }
}

pub struct Registers {
    words: Words,
    /// What [`Self::refresh`] last found in `EXEC`.
    exec: u64,
    /// The lane, if that is a single one, else [`LANES`].
    only_lane: usize,
    /// A bit for each lane of the wave.
    pub all_lanes: u64,
    pub allocation: Allocation,
}

impl Registers {
    pub fn new(wave_size: u32, allocation: Allocation) -> Self {
        let (words, all_lanes) = (Words::new(), u64::MAX >> (64 - wave_size));
        let mut registers = Self { words, exec: 0, only_lane: LANES, all_lanes, allocation };
        *registers.row_mut(LANE_NUMBERS) = std::array::from_fn(|lane| lane as u32);
        registers
    }

    /// The ranges of words that a program can name, with the temporaries.
    fn ranges(&self) -> [std::ops::Range<usize>; 3] {
        let Allocation { vectors, accumulators } = self.allocation;
        [
            0..ZERO,
            temporary(0)..vector(vectors),
            vector(ACCUMULATORS)..vector(ACCUMULATORS + accumulators),
        ]
        .map(|range| range.start.into()..range.end.into())
    }

    pub fn poison(&mut self) {
        self.ranges().into_iter().for_each(|range| self.words[range].fill(POISON_WORD));
        self.set_pair(SCC, 1);
    }

    pub fn add_to(&self, state: &mut State) {
        self.ranges().into_iter().for_each(|range| state.add(&self.words[range]));
    }

    #[inline(always)]
    pub fn all_words(&self) -> &[u32; WORDS] {
        &self.words
    }

    #[inline(always)]
    pub fn word(&self, slot: u16) -> u32 {
        self.words[usize::from(slot)]
    }

    #[inline(always)]
    pub fn set_word(&mut self, slot: u16, value: u32) {
        self.words[usize::from(slot)] = value;
    }

    #[inline(always)]
    pub fn pair(&self, slot: u16) -> u64 {
        let slot = usize::from(slot);
        u64::from(self.words[slot]) | u64::from(self.words[slot + 1]) << 32
    }

    #[inline(always)]
    pub fn set_pair(&mut self, slot: u16, value: u64) {
        self.words_mut::<2>(slot).copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }

    #[inline(always)]
    pub fn words_mut<const N: usize>(&mut self, slot: u16) -> &mut [u32; N] {
        self.words[usize::from(slot)..].first_chunk_mut().expect("the array has room to spare")
    }

    /// The active lanes.
    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.exec
    }

    /// The active lane, if there is exactly one.
    #[inline(always)]
    pub fn only_lane(&self) -> Option<usize> {
        (self.only_lane < LANES).then_some(self.only_lane)
    }

    /// Makes a write to `EXEC` take effect.
    #[inline(always)]
    pub fn refresh(&mut self) {
        self.activate(self.flags(EXEC));
    }

    /// Makes these the active lanes until the next [`Self::refresh`].
    #[inline(always)]
    pub fn activate(&mut self, lanes: u64) {
        self.exec = lanes;
        let several = lanes & lanes.wrapping_sub(1) != 0;
        self.only_lane = if several { LANES } else { lanes.trailing_zeros() as usize };
    }

    #[inline(always)]
    pub fn flags(&self, slot: u16) -> u64 {
        if self.is_wave64() { self.pair(slot) } else { self.word(slot).into() }
    }

    #[inline(always)]
    pub fn is_wave64(&self) -> bool {
        self.all_lanes == u64::MAX
    }

    /// Writes a bit for each lane, to one register or two.
    #[inline(always)]
    pub fn set_flags(&mut self, slot: u16, flags: u64) {
        if self.is_wave64() {
            self.set_pair(slot, flags)
        } else {
            self.set_word(slot, flags as u32)
        }
    }

    #[inline(always)]
    pub fn set_scalar(&mut self, slot: u16, ty: Type, value: u64) {
        match ty {
            Type::None => {}
            _ if ty.is_pair() => self.set_pair(slot, value),
            _ => self.set_word(slot, value as u32),
        }
    }

    #[inline(always)]
    pub fn read_scalar(&self, source: &Source, ty: Type) -> u64 {
        // One wide read of two words that were written apart would stall the processor.
        self.read(source, ty, 0)
    }

    #[inline(always)]
    pub fn read(&self, source: &Source, ty: Type, lane: usize) -> u64 {
        let lanes = usize::from(source.lanes);
        let index = usize::from(source.slot) + (lane & lanes);
        let low = || u64::from(self.words[index] | source.constant[0]);
        match ty {
            Type::None => 0,
            Type::Flag => {
                let half = lane / 32 % 2;
                let word = self.words[usize::from(source.slot) + half] | source.constant[half];
                (word >> (lane % 32) & 1).into()
            }
            _ if ty.is_pair() => {
                low() | u64::from(self.words[index + lanes + 1] | source.constant[1]) << 32
            }
            _ => low(),
        }
    }

    /// One lane of the `word`th vector register from `slot`.
    #[inline(always)]
    pub fn lane(&self, slot: u16, word: usize, lane: usize) -> u32 {
        self.words[usize::from(slot) + word * LANES + lane % LANES]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, slot: u16, word: usize, lane: usize, value: u32) {
        self.words[usize::from(slot) + word * LANES + lane % LANES] = value;
    }

    #[inline(always)]
    pub fn row(&self, slot: u16) -> &Row {
        self.words[usize::from(slot)..].first_chunk().expect("the array has room to spare")
    }

    #[inline(always)]
    pub fn row_mut(&mut self, slot: u16) -> &mut Row {
        self.words_mut(slot)
    }
}
