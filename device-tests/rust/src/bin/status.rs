//! The lowest-numbered thread that fails gives the status, and stops no other thread.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering};
use gpu_rt::{env, println, thread};

static FINISHED: AtomicU32 = AtomicU32::new(0);

#[gpu_rt::dtor]
fn report() {
    println!("{} threads finished", FINISHED.load(Ordering::Relaxed));
}

/// The arguments are the first thread that fails, and its status.
#[gpu_rt::entry]
fn main() -> Result<i32, core::num::ParseIntError> {
    FINISHED.fetch_add(1, Ordering::Relaxed);
    let first: u64 = env::args().nth(1).unwrap().parse()?;
    let status: i32 = env::args().nth(2).unwrap().parse()?;
    Ok(thread::index().checked_sub(first).map_or(0, |later| status + later as i32))
}
