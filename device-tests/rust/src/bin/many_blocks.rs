//! More blocks than any GPU keeps resident all see the constructor, and the destructor sees them.
// run: --blocks 20000 --threads 33

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU64, Ordering};
use gpu_rt::{println, thread};

#[gpu_rt::object]
static STEP: u64 = gpu_rt::env::args().len() as u64 + 2;

static SUM: AtomicU64 = AtomicU64::new(0);

#[gpu_rt::dtor]
fn report() {
    println!("{}", SUM.load(Ordering::Relaxed));
}

#[gpu_rt::entry]
fn main() {
    SUM.fetch_add(thread::index() * STEP.get(), Ordering::Relaxed);
}
