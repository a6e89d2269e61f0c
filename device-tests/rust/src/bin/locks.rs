//! Lanes of one wave contend for locks, from different branches and inside one another.
// run: --blocks 3 --threads 100

#![no_std]
#![no_main]

use gpu_rt::sync::{Mutex, Once};
use gpu_rt::{println, thread};

static OUTER: Mutex<u64> = Mutex::new(0);
static INNER: Mutex<[u64; 2]> = Mutex::new([0; 2]);
static ONCES: [Once; 3] = [const { Once::new() }; 3];

#[gpu_rt::dtor]
fn report() {
    println!("{} {:?}", OUTER.lock(|sum| *sum), INNER.lock(|counts| *counts));
}

#[gpu_rt::entry]
fn main() {
    let me = thread::index();
    let once = &ONCES[me as usize % 3];
    once.call_once(|| INNER.lock(|_| println!("once")));
    assert!(once.is_completed());
    if me.is_multiple_of(2) {
        OUTER.lock(|sum| {
            *sum += me;
            INNER.lock(|counts| counts[0] += 1);
        });
    } else {
        for _ in 0..me % 4 {
            INNER.lock(|counts| counts[1] += 1);
        }
    }
}
