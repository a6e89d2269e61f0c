//! The output ring: [`RING_WORDS`] 64-bit words that directly follow the [`Host`](crate::Host).
//!
//! A position counts words since the image was loaded, and lives at `position % RING_WORDS`. A
//! record is a [`Header`] word and then its text, padded with zeros to whole words; it may wrap.
//! The device reserves positions with a counter of its own, waits until
//! [`output_read`](crate::Host::output_read) leaves room, writes the text, and stores the header
//! last, with release ordering. The host reads records in order, clears their words, and then
//! advances `output_read`.
//!
//! A fault can leave a reserved record without its header. To find the records behind such a hole,
//! the host tries each later position: a header names its own.

use core::sync::atomic::AtomicU64;

/// The ring's size in words. It holds the largest reservation, a full record from each of 64 lanes.
pub const RING_WORDS: u64 = 1 << 16;

/// The most text in one record. A longer print call is a chain of records.
pub const MAX_RECORD_BYTES: usize = 512;

/// The longest chain that the host holds back so that it arrives whole. A longer call still
/// arrives complete and in order, but other threads' output may come between its parts.
pub const MAX_WHOLE_PRINT_BYTES: usize = 1 << 20;

/// The [`Log`]'s size in words.
pub const LOG_WORDS: usize = 1 << 11;

/// Where records go while there is no host. Nothing reads it while the kernel runs, so it does not
/// wrap: a record that does not fit is left out, and `reserved` then exceeds [`LOG_WORDS`].
#[derive(Debug)]
#[repr(C)]
pub struct Log {
    /// The number of words that threads have asked for.
    pub reserved: AtomicU64,
    /// Records, from position 0.
    pub words: [AtomicU64; LOG_WORDS],
}

/// Where a record's text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Stream {
    /// Standard output.
    Out = 1,
    /// Standard error.
    Err = 2,
    /// Standard error, where the whole chain is one panic:
    /// `thread INDEX panicked at FILE:LINE:COLUMN:\nMESSAGE\n`.
    Panic = 3,
}

/// The first word of a record.
///
/// | Bits | Content |
/// |---|---|
/// | 0..10 | `bytes` |
/// | 10..12 | `stream` |
/// | 12 | `continues` |
/// | 13..24 | the low bits of the record's position |
/// | 24..32 | `0xff`, which no UTF-8 text contains |
/// | 32..64 | `follows` |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The length of the text, at most [`MAX_RECORD_BYTES`].
    pub bytes: u32,
    /// Where the text goes.
    pub stream: Stream,
    /// Whether another record of the same print call is to come.
    pub continues: bool,
    /// How many words earlier the same call's previous record starts, or 0 if this is the first.
    pub follows: u32,
}

impl Header {
    /// The words that a record with `bytes` of text takes, its header included.
    #[inline]
    pub const fn record_words(bytes: u32) -> u32 {
        1 + bytes.div_ceil(8)
    }

    /// This header's word, for a record at `position`.
    #[inline]
    pub const fn to_word(self, position: u64) -> u64 {
        let fields = self.bytes | (self.stream as u32) << 10 | (self.continues as u32) << 12;
        (self.follows as u64) << 32 | (Self::tag(position) | fields) as u64
    }

    /// The header in `word`, if it is that of a record at `position`.
    pub const fn from_word(word: u64, position: u64) -> Option<Self> {
        let low = word as u32;
        let bytes = low & 0x3ff;
        if low & !0x1fff != Self::tag(position) || bytes as usize > MAX_RECORD_BYTES {
            return None;
        }
        let stream = match low >> 10 & 3 {
            1 => Stream::Out,
            2 => Stream::Err,
            3 => Stream::Panic,
            _ => return None,
        };
        Some(Self { bytes, stream, continues: low & 1 << 12 != 0, follows: (word >> 32) as u32 })
    }

    #[inline]
    const fn tag(position: u64) -> u32 {
        0xff00_0000 | (position as u32) << 13
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_valid_only_at_its_own_position() {
        let header = Header { bytes: 512, stream: Stream::Panic, continues: true, follows: 65 };
        let word = header.to_word(70_001);
        assert_eq!(word, 0x41_ff2e_3e00);
        assert_eq!(Header::from_word(word, 70_001), Some(header));
        assert_eq!(Header::from_word(word, 70_002), None);
        assert_eq!(Header::from_word(0, 0), None);
    }
}
