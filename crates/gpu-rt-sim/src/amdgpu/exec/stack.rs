//! The stacks of a wave's lanes, interleaved word by word as on hardware.
//!
//! That makes the spill of a whole register, which most prologues have even when one lane is
//! active, a single copy.

use super::access::Data;
use super::registers::POISON_WORD;
use crate::spin::State;

pub struct Stack {
    /// Grows, poisoned, as far as the wave reaches.
    words: Vec<u32>,
    /// Bytes of each lane that `words` holds, up to `size`.
    reached: usize,
    /// Bytes that each lane may use.
    pub size: u32,
    wave_size: usize,
}

impl Stack {
    pub fn new(size: u32, wave_size: u32) -> Self {
        Self { words: Vec::new(), reached: 0, size, wave_size: wave_size as usize }
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.reached = 0;
    }

    pub fn add_to(&self, state: &mut State) {
        state.add(&self.words);
    }

    /// Whether these bytes lie in the stack. The other methods need that.
    #[inline(always)]
    pub fn reach(&mut self, offset: u32, bytes: usize) -> bool {
        let end = offset as usize + bytes;
        end <= self.reached || self.grow(end)
    }

    #[cold]
    fn grow(&mut self, end: usize) -> bool {
        self.reached = end.next_multiple_of(16).min(self.size as usize);
        self.words.resize(self.reached.div_ceil(4) * self.wave_size, POISON_WORD);
        end <= self.reached
    }

    /// Every lane's word at an aligned offset.
    #[inline(always)]
    pub fn row(&mut self, offset: u32) -> &mut [u32] {
        &mut self.words[offset as usize / 4 * self.wave_size..][..self.wave_size]
    }

    #[inline(always)]
    fn index(&self, offset: u32, lane: usize) -> usize {
        offset as usize / 4 * self.wave_size + lane
    }

    #[inline(always)]
    pub fn read<const BYTES: usize>(&self, offset: u32, lane: usize) -> Data {
        let mut data = [0; 4];
        for (word, value) in (0..).zip(&mut data[..BYTES.div_ceil(4)]) {
            *value = self.read_word(offset + 4 * word, BYTES.min(4), lane);
        }
        data
    }

    #[inline(always)]
    pub fn write<const BYTES: usize>(&mut self, offset: u32, lane: usize, data: Data) {
        for (word, &value) in (0..).zip(&data[..BYTES.div_ceil(4)]) {
            self.write_word(offset + 4 * word, BYTES.min(4), lane, value);
        }
    }

    /// Reads 1, 2 or 4 bytes.
    #[inline(always)]
    fn read_word(&self, offset: u32, bytes: usize, lane: usize) -> u32 {
        let (index, skip) = (self.index(offset, lane), offset as usize % 4);
        if bytes == 4 && skip == 0 {
            return self.words[index];
        }
        let mut window = u64::from(self.words[index]);
        if skip + bytes > 4 {
            window |= u64::from(self.words[index + self.wave_size]) << 32;
        }
        (window >> (8 * skip)) as u32 & u32::MAX >> (32 - 8 * bytes)
    }

    /// Writes 1, 2 or 4 bytes.
    #[inline(always)]
    fn write_word(&mut self, offset: u32, bytes: usize, lane: usize, value: u32) {
        let (index, skip) = (self.index(offset, lane), offset as usize % 4);
        if bytes == 4 && skip == 0 {
            self.words[index] = value;
            return;
        }
        let mask = (u64::MAX >> (64 - 8 * bytes)) << (8 * skip);
        let value = u64::from(value) << (8 * skip) & mask;
        self.words[index] = self.words[index] & !mask as u32 | value as u32;
        if skip + bytes > 4 {
            let next = &mut self.words[index + self.wave_size];
            *next = *next & !(mask >> 32) as u32 | (value >> 32) as u32;
        }
    }
}
