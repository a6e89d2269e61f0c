//! Suggests words for misspelt ones: `cargo gpu-rt run -- kernal treads`.
//!
//! A constructor splits the dictionary, each thread compares its share on the heap, and a
//! destructor prints the best matches.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use gpu_rt::sync::Mutex;
use gpu_rt::{env, println, thread};

const MOST_EDITS: usize = 2;

#[gpu_rt::object]
static DICTIONARY: Vec<&str> = include_str!("words.txt").split_ascii_whitespace().collect();

/// For each argument, the words near it and their distances.
#[gpu_rt::object]
static MATCHES: Report =
    Report(Mutex::new(env::args().skip(1).map(|word| (word, Vec::new())).collect()));

struct Report(Mutex<BTreeMap<&'static str, Vec<(usize, &'static str)>>>);

impl Drop for Report {
    fn drop(&mut self) {
        for (typed, near) in self.0.get_mut() {
            near.sort();
            let words = Vec::from_iter(near.iter().map(|&(_, word)| word));
            println!("{typed}: {}", words.join(", "));
        }
    }
}

/// The fewest insertions, removals and replacements that turn one word into the other.
fn distance(from: &str, to: &str) -> usize {
    let mut row = Vec::from_iter(0..=to.chars().count());
    for old in from.chars() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, new) in to.chars().enumerate() {
            let replaced = diagonal + usize::from(old != new);
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[row.len() - 1]
}

#[gpu_rt::entry]
fn main() {
    DICTIONARY.with(|words| {
        for &word in words.iter().skip(thread::index() as usize).step_by(thread::count() as usize) {
            for typed in env::args().skip(1) {
                let edits = distance(typed, word);
                if edits <= MOST_EDITS {
                    let add = |all: &mut BTreeMap<_, Vec<_>>| {
                        all.entry(typed).or_default().push((edits, word))
                    };
                    MATCHES.with(|report| report.0.lock(add));
                }
            }
        }
    });
}
