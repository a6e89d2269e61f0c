//! Atomics of each width, on the stack too, where PTX has none.
// host: yes

#![no_std]
#![no_main]

use core::hint::black_box;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::*;
use gpu_rt::println;

macro_rules! exercise {
    ($($atomic:ident),*) => {$({
        static GLOBAL: $atomic = $atomic::new(5);
        for atomic in [&GLOBAL, &$atomic::new(5)] {
            let atomic = black_box(atomic);
            let seen = [
                atomic.fetch_add(10, SeqCst),
                atomic.fetch_sub(3, Release),
                atomic.fetch_or(0x21, Acquire),
                atomic.fetch_and(0x3c, AcqRel),
                atomic.fetch_xor(0x0f, Relaxed),
                atomic.fetch_max(100, SeqCst),
                atomic.fetch_min(50, SeqCst),
                atomic.compare_exchange(50, 6, SeqCst, Acquire).unwrap(),
                atomic.compare_exchange(50, 7, Release, Relaxed).unwrap_err(),
                atomic.fetch_nand(3, SeqCst),
                !atomic.swap(8, SeqCst),
                atomic.load(Acquire),
            ];
            compiler_fence(SeqCst);
            atomic.store(9, Release);
            fence(SeqCst);
            println!("{seen:?} {}", atomic.load(SeqCst));
        }
    })*};
}

#[gpu_rt::entry]
fn main() {
    exercise!(AtomicU8, AtomicI16, AtomicU32, AtomicI64);
}
