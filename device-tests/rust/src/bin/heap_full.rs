//! A full heap refuses, loses nothing, and serves any size again once it is emptied.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::alloc::{Layout, alloc, dealloc};
use alloc::vec::Vec;
use core::hint::black_box;
use core::ptr::null_mut;
use gpu_rt::sync::Mutex;
use gpu_rt::{env, println};

const HEAP: usize = 512 << 10;

/// Blocks of one size, each holding the address of the one before.
struct Chain(*mut *mut u8, Layout);

// SAFETY: it owns its blocks.
unsafe impl Send for Chain {}

impl Chain {
    const fn of<T>() -> Self {
        Self(null_mut(), Layout::new::<T>())
    }

    fn push(&mut self) -> bool {
        // SAFETY: a block has room for an address.
        unsafe {
            let block = alloc(self.1).cast::<*mut u8>();
            if !block.is_null() {
                block.write(core::mem::replace(&mut self.0, block).cast());
            }
            !block.is_null()
        }
    }

    fn pop(&mut self) -> bool {
        let block = self.0;
        if !block.is_null() {
            // SAFETY: `push` made and wrote the block.
            unsafe {
                self.0 = block.read().cast();
                dealloc(block.cast(), self.1);
            }
        }
        !block.is_null()
    }

    /// The share of the heap that it gets, in hundredths.
    fn fill(&mut self) -> usize {
        (0..).take_while(|_| self.push()).count() * self.1.size() * 100 / HEAP
    }
}

fn refill() {
    let (mut large, mut small) = (Chain::of::<[u64; 500]>(), Chain::of::<[u64; 2]>());
    println!("large blocks take over 95%: {}", large.fill() > 95);
    large.pop();
    small.fill();
    while small.pop() {}
    println!("small ones give their room back: {}", large.push());
    while large.pop() {}
    let mut all = Vec::<u8>::new();
    println!("too much: {}", all.try_reserve_exact(HEAP).is_err());
    println!("far too much: {}", all.try_reserve_exact(isize::MAX as usize).is_err());
    println!("nearly all: {}", all.try_reserve_exact(HEAP - 2048).is_ok());
    black_box(all);
}

/// The last slot of the heap serves a thread of any block.
fn share_the_last_slot() {
    static SMALL: Mutex<Chain> = Mutex::new(Chain::of::<[u64; 2]>());
    SMALL.lock(|small| {
        if small.0.is_null() {
            small.push();
            Chain::of::<[u64; 500]>().fill();
            Chain::of::<[u64; 2]>().fill();
        }
        small.pop();
        assert!(small.push());
    });
}

#[gpu_rt::entry]
fn main() {
    match env::args().nth(1) {
        Some("refill") => refill(),
        Some("share") => share_the_last_slot(),
        _ => drop(black_box(Vec::<u8>::with_capacity(HEAP))),
    }
}
