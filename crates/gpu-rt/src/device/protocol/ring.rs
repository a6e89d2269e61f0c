//! The writers' side of the output ring that [`gpu_rt_abi::output`] describes.

use crate::atomic::{AtomicU64, Ordering};
use crate::sys::wave::Group;
use gpu_rt_abi::output::Header;

pub struct Ring<'a> {
    /// The next free position.
    pub reserved: &'a AtomicU64,
    /// A power of two of them, with room for a record from each lane of a wave.
    pub words: &'a [AtomicU64],
    /// The reader's position. Without a reader, what does not fit is left out.
    pub read: Option<&'a AtomicU64>,
}

impl Ring<'_> {
    /// Publishes `header.bytes` bytes: `text`, then newlines. `previous` is the position of the
    /// same call's last record. Returns this one's.
    #[inline(always)]
    pub fn write(&self, mut header: Header, text: &[u8], previous: Option<u64>) -> u64 {
        let size = Header::record_words(header.bytes);
        let group = Group::here();
        let (before, total) = group.sums(size);
        let capacity = self.words.len() as u64;
        let first = group.once(|| {
            let first = self.reserved.fetch_add(total.into(), Ordering::Relaxed);
            // One lane waits for all, so none waits for a record that its own wave holds up.
            if let Some(read) = self.read {
                wait_until_read(read, (first + u64::from(total)).saturating_sub(capacity));
            }
            first
        });
        group.sync();

        let position = first + u64::from(before);
        if self.read.is_none() && position + u64::from(size) > capacity {
            return position;
        }
        let word_at = |offset: u32| {
            let index = (position as u32).wrapping_add(offset) & (capacity as u32 - 1);
            // SAFETY: the mask is less than the length.
            unsafe { self.words.get_unchecked(index as usize) }
        };
        let mut word = 0;
        for index in (0..header.bytes).rev() {
            word = word << 8 | u64::from(text.get(index as usize).copied().unwrap_or(b'\n'));
            if index % 8 == 0 {
                word_at(1 + index / 8).store(word, Ordering::Relaxed);
            }
        }
        header.follows = previous.map_or(0, |previous| (position - previous) as u32);
        word_at(0).store(header.to_word(position), Ordering::Release);
        position
    }
}

#[inline(always)]
fn wait_until_read(read: &AtomicU64, position: u64) {
    if position == 0 {
        return;
    }
    // Each look crosses the bus, so a writer far back in the queue looks less often.
    loop {
        let behind = position.saturating_sub(read.load(Ordering::Acquire));
        if behind == 0 {
            return;
        }
        crate::arch::sleep(behind.min(1_000_000) as u32);
    }
}
