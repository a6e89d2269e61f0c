//! Plays a wild kernel: writes anything to the ring between the host's reads, then has the host
//! read the same bytes as a log and as a failure.

#![no_main]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use gpu_rt_abi::output::MAX_RECORD_BYTES;
use gpu_rt_host::ring::{Reader, read_log};
use gpu_rt_host::{End, Failure, Outcome, Output, Panic, Stream};

const WORDS: usize = 256;

/// Counts what it is given, and reads all of it as panics.
struct Sink(usize);

impl Output for Sink {
    fn print(&mut self, _: Stream, text: &[u8]) {
        self.0 += text.len();
        drop(Panic::parse(text).map(|panic| panic.to_string()));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let ring = [const { AtomicU64::new(0) }; WORDS];
    let (mut reader, read, mut sink) = (Reader::default(), AtomicU64::new(0), Sink(0));
    let (mut position, mut writes) = (0_u64, 0);
    for &[action, ref word @ ..] in input.as_chunks::<9>().0 {
        let mut word = u64::from_le_bytes(*word);
        match action % 8 {
            0 => {
                let before = read.load(Relaxed);
                reader.drain(&ring, &read, &mut sink);
                let advanced = read.load(Relaxed).checked_sub(before).expect("it never goes back");
                assert!(advanced as usize <= WORDS + MAX_RECORD_BYTES / 8, "one call, one lap");
                continue;
            }
            1 => position = read.load(Relaxed),
            2 => position += u64::from(action / 8),
            // The fuzzer would seldom guess the bits that name a header's position.
            3..6 => word = word & !0xffff_e000 | 0xff00_0000 | (position & 0x7ff) << 13,
            _ => {}
        }
        ring[position as usize % WORDS].store(word, Relaxed);
        (position, writes) = (position + 1, writes + 1);
    }
    reader.salvage(&ring, &mut sink);
    assert!(sink.0 <= writes * MAX_RECORD_BYTES, "no record is passed on twice");

    read_log(input, &mut sink);
    sink.print(Stream::Panic, input);
    let failure =
        input.first_chunk().and_then(|word| Failure::from_word(u64::from_le_bytes(*word)));
    let outcome =
        Outcome { end: End::Finished, failure, several_threads: true, device_usable: true };
    assert_eq!(outcome.status() == 0, outcome.report().is_empty());
});
