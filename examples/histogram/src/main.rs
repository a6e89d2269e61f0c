//! Charts how many steps the numbers below 5,000 take to reach 1 under the Collatz rule.
//!
//! Each block counts in its own shared memory. When the block ends, the drop of its counters adds
//! them to the global ones, so that global memory sees one atomic a bin from each block.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use gpu_rt::{println, thread};

const BINS: usize = 6;

/// The fewest steps in each bin.
#[gpu_rt::object(constant)]
static EDGES: [u32; BINS] = [0, 25, 50, 100, 150, 200];

static TOTALS: [AtomicU32; BINS] = [const { AtomicU32::new(0) }; BINS];

#[gpu_rt::object(shared)]
static COUNTS: Counts = Counts::default();

#[derive(Default)]
struct Counts([AtomicU32; BINS]);

impl Drop for Counts {
    fn drop(&mut self) {
        for (total, count) in TOTALS.iter().zip(&mut self.0) {
            total.fetch_add(*count.get_mut(), Relaxed);
        }
    }
}

fn steps(start: u64) -> u32 {
    let next = |&n: &u64| (n != 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    core::iter::successors(Some(start), next).count() as u32 - 1
}

#[gpu_rt::entry]
fn main() {
    for steps in (1 + thread::index()..5000).step_by(thread::count() as usize).map(steps) {
        let bin = EDGES.with(|edges| edges.partition_point(|&edge| edge <= steps)) - 1;
        COUNTS.with(|counts| counts.0[bin].fetch_add(1, Relaxed));
    }
}

#[gpu_rt::dtor]
fn chart() {
    for (edge, total) in EDGES.with(|edges| *edges).iter().zip(&TOTALS) {
        let total = total.load(Relaxed) as usize;
        println!("from {edge:3} steps {total:5} {:#<1$}", "", total.div_ceil(50));
    }
}
