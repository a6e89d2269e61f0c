//! Every lane of a large grid holds memory of its own, and the last thread frees it.
// run: --blocks 20 --threads 128

#![no_std]
#![no_main]

extern crate alloc;

use alloc::boxed::Box;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};
use gpu_rt::{println, thread};

static KEPT: [AtomicPtr<[u64; 3]>; 20 * 128] = [const { AtomicPtr::new(null_mut()) }; _];

#[gpu_rt::entry]
fn main() {
    let me = thread::index();
    let first = core::hint::black_box(Box::new([!me; 3]));
    KEPT[me as usize].store(Box::into_raw(Box::new([me; 3])), Ordering::Relaxed);
    assert!(*first == [!me; 3]);
}

#[gpu_rt::dtor]
fn count() {
    // SAFETY: each thread left a box.
    let boxes = KEPT.iter().map(|kept| unsafe { Box::from_raw(kept.load(Ordering::Relaxed)) });
    println!("{} intact", boxes.zip(0..).filter(|(kept, me)| **kept == [*me; 3]).count());
}
