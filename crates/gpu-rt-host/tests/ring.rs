//! The host's reader, against a model of many threads that print at once.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use gpu_rt_abi::output::{Header, LOG_WORDS, MAX_RECORD_BYTES, MAX_WHOLE_PRINT_BYTES};
use gpu_rt_host::ring::{Reader, read_log};
use gpu_rt_host::{Captured, Output, Panic, Stream};

#[derive(Default)]
struct Calls(Vec<Vec<u8>>);

impl Output for Calls {
    fn print(&mut self, _: Stream, text: &[u8]) {
        self.0.push(text.to_vec());
    }
}

struct Model {
    ring: Vec<AtomicU64>,
    reserved: u64,
    read: AtomicU64,
    reader: Reader,
    calls: Calls,
}

impl Model {
    fn new(words: usize) -> Self {
        let ring = (0..words).map(|_| AtomicU64::new(0)).collect();
        Self {
            ring,
            reserved: 0,
            read: 0.into(),
            reader: Reader::default(),
            calls: Calls::default(),
        }
    }

    fn drain(&mut self) -> bool {
        self.reader.drain(&self.ring, &self.read, &mut self.calls)
    }

    /// Publishes a record once there is room, and returns its position.
    fn write(&mut self, text: &[u8], continues: bool, previous: Option<u64>) -> u64 {
        let (position, bytes, size) = (self.reserved, text.len() as u32, self.ring.len());
        self.reserved += u64::from(Header::record_words(bytes));
        while self.reserved > self.read.load(Relaxed) + size as u64 {
            assert!(self.drain(), "the writer would wait for ever");
        }
        let follows = previous.map_or(0, |previous| (position - previous) as u32);
        let header = Header { bytes, stream: Stream::Out, continues, follows }.to_word(position);
        let packed = text.chunks(8).map(|c| c.iter().rfold(0, |w, &byte| w << 8 | u64::from(byte)));
        for (offset, word) in [header].into_iter().chain(packed).enumerate() {
            self.ring[(position as usize + offset) % size].store(word, Relaxed);
        }
        position
    }
}

#[test]
fn interleaved_calls_arrive_whole_in_the_order_that_they_end() {
    for seed in 0..50 {
        let (mut rng, mut model, mut ended) = (Rng::with_seed(seed), Model::new(256), Vec::new());
        // Each thread's text so far, and the position of its last record.
        let mut threads: VecDeque<_> = vec![(Vec::new(), None); rng.usize(1..20)].into();
        for _ in 0..300 {
            threads.rotate_left(rng.usize(..threads.len()));
            let (whole, previous) = &mut threads[0];
            let text: Vec<_> = (0..rng.usize(..=MAX_RECORD_BYTES)).map(|_| rng.u8(..)).collect();
            let continues = rng.bool();
            *previous = Some(model.write(&text, continues, *previous)).filter(|_| continues);
            whole.extend(text);
            if !continues {
                ended.push(std::mem::take(whole));
            }
            if rng.u8(..8) == 0 {
                model.drain();
            }
        }
        model.drain();
        assert!(model.calls.0 == ended, "seed {seed}");
        assert!(model.ring.iter().all(|word| word.load(Relaxed) == 0), "seed {seed}");
    }
}

#[test]
fn a_call_past_the_whole_size_arrives_complete_in_parts() {
    let (mut model, mut previous) = (Model::new(1024), None);
    let text: Vec<_> = (0..3 * MAX_WHOLE_PRINT_BYTES).map(|index| (index % 251) as u8).collect();
    for part in text.chunks(MAX_RECORD_BYTES) {
        previous = Some(model.write(part, true, previous));
    }
    model.write(b"", false, previous);
    model.drain();
    assert_eq!(model.calls.0.len(), 3);
    assert!(model.calls.0.concat() == text);
}

#[test]
fn records_behind_a_hole_and_unfinished_calls_are_salvaged() {
    let mut model = Model::new(64);
    model.write(b"first", false, None);
    model.reserved += 5;
    model.write(b"unfinished", true, None);
    model.write(b"last", false, None);
    model.drain();
    assert_eq!(model.calls.0, [b"first"]);
    model.reader.salvage(&model.ring, &mut model.calls);
    assert_eq!(model.calls.0[1..], [&b"last"[..], b"unfinished"]);
}

#[test]
fn a_log_that_overflowed_says_so() {
    let mut model = Model::new(LOG_WORDS);
    model.write(b"kept\n", false, None);
    let words = model.ring.into_iter().map(AtomicU64::into_inner);
    let log: Vec<_> = [LOG_WORDS as u64 + 10].into_iter().chain(words).collect();
    let mut output = Captured::default();
    read_log(bytemuck::cast_slice(&log), &mut output);
    assert_eq!(output.stdout, b"kept\n");
    assert_eq!(
        output.stderr,
        b"gpu-rt: the log was full, and about 80 bytes of output were lost\n"
    );
}

#[test]
fn a_panic_keeps_colons_and_lines_in_its_path_and_message() {
    let text = "thread 7 panicked at C:\\é a.rs:3:14:\nleft:\n 1 panicked at x\n";
    let (file, message) = ("C:\\é a.rs".into(), "left:\n 1 panicked at x".into());
    let panic = Panic { thread: 7, file, line: 3, column: 14, message };
    assert_eq!(Panic::parse(text.as_bytes()), Some(panic));
}
