//! The output ring, between the device's writers and the host's reader.

use crate::atomic::{AtomicU32, AtomicU64, Ordering, wait_for_change};
use crate::machine::{explore, launch};
use crate::reader::Reader;
use crate::sys::protocol::ring::Ring;
use gpu_rt_abi::output::{Header, Stream};
use std::rc::Rc;

/// Room for two short records, so that a third waits and wraps.
#[derive(Default)]
struct Channel {
    reserved: AtomicU64,
    words: [AtomicU64; 4],
    read: AtomicU64,
    /// The program's own.
    flag: AtomicU32,
}

impl Channel {
    /// One print call, with a record for each part.
    fn print(&self, parts: &[&str]) {
        let ring = Ring { reserved: &self.reserved, words: &self.words, read: Some(&self.read) };
        parts.iter().enumerate().fold(None, |previous, (index, part)| {
            let (bytes, continues) = (part.len() as u32, index + 1 < parts.len());
            let header = Header { bytes, stream: Stream::Out, continues, follows: 0 };
            Some(ring.write(header, part.as_bytes(), previous))
        });
    }
}

impl crate::Output for Vec<String> {
    fn print(&mut self, _: Stream, text: &[u8]) {
        self.push(String::from_utf8_lossy(text).into());
    }
}

/// The first `calls` print calls, read while the kernel runs.
fn stream(waves: &[u32], calls: usize, kernel: fn(&Channel, usize)) -> Vec<String> {
    let channel = Rc::default();
    let grid = launch(waves, &channel, kernel);
    let (mut reader, mut output) = (Reader::default(), Vec::new());
    while output.len() < calls {
        if !reader.drain(&channel.words, &channel.read, &mut output) {
            wait_for_change();
        }
    }
    grid.wait();
    output
}

#[test]
fn a_full_ring_makes_the_writer_wait_and_loses_nothing() {
    explore(3, || {
        let output = stream(&[1], 3, |channel, _| {
            ["one", "two", "three"].iter().for_each(|text| channel.print(&[text]));
        });
        assert_eq!(output, ["one", "two", "three"]);
    });
}

#[test]
fn a_call_arrives_whole_around_another() {
    explore(2, || {
        let mut output = stream(&[1, 1], 2, |channel, thread| {
            channel.print([&["two ", "parts"][..], &["other"]][thread]);
        });
        output.sort();
        assert_eq!(output, ["other", "two parts"]);
    });
}

#[test]
fn one_lane_waits_for_the_room_of_its_wave() {
    explore(1, || {
        let output = stream(&[2], 4, |channel, thread| {
            [["a", "c"], ["b", "d"]][thread].iter().for_each(|text| channel.print(&[text]));
        });
        assert_eq!(output, ["a", "b", "c", "d"]);
    });
}

#[test]
fn output_respects_happens_before() {
    explore(2, || {
        let output = stream(&[1, 1], 2, |channel, thread| {
            if thread == 0 {
                channel.print(&["cause"]);
                channel.flag.store(1, Ordering::Release);
            } else {
                while channel.flag.load(Ordering::Acquire) == 0 {
                    wait_for_change();
                }
                channel.print(&["effect"]);
            }
        });
        assert_eq!(output, ["cause", "effect"]);
    });
}
