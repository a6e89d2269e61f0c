//! Ordinary Rust: arguments, parsing, collections, sorting, `unwrap`, `Debug` and floats.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use gpu_rt::{env, println};

const TEXT: &str = "one fish two fish red fish blue fish one two";

#[derive(Debug)]
struct Tally<'a> {
    word: &'a str,
    count: u32,
}

#[gpu_rt::entry]
fn main() {
    let shown: usize = env::args().nth(1).map_or(3, |text| text.parse().unwrap());
    let mut counts = BTreeMap::new();
    for word in TEXT.split_whitespace() {
        *counts.entry(word).or_insert(0) += 1;
    }
    let mut tallies = Vec::from_iter(counts.into_iter().map(|(word, count)| Tally { word, count }));
    tallies.sort_by_key(|tally| u32::MAX - tally.count);
    assert_eq!(tallies.first().unwrap().word, "fish");
    let total: u32 = tallies.iter().map(|tally| tally.count).sum();
    for tally in &tallies[..shown] {
        println!("{tally:?}: {:5.1}%", 100.0 * f64::from(tally.count) / f64::from(total));
    }
}
