//! The threads of a block exchange values across barriers, in a loop and behind a call.
// run: --blocks 5 --threads 200

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use gpu_rt::{println, sync, thread};

#[gpu_rt::object(shared)]
static PARTIAL: [AtomicU32; 256] = [const { AtomicU32::new(0) }; 256];

#[inline(never)]
fn meet() {
    // SAFETY: every thread makes the same calls.
    unsafe { sync::barrier() };
}

#[gpu_rt::entry]
fn main() {
    let me = thread::index_in_block() as usize;
    PARTIAL.with(|partial| {
        partial[me].store(me as u32, Relaxed);
        for width in (0..8).rev().map(|power| 1 << power) {
            // The same test on both sides of the call invites the optimiser to duplicate it.
            let target = if me < width { Some(&partial[me]) } else { None };
            meet();
            if let Some(target) = target {
                target.fetch_add(partial[me + width].load(Relaxed), Relaxed);
            }
        }
        if me == 0 {
            println!("block {}: {}", thread::block_index(), partial[0].load(Relaxed));
        }
    });
}
