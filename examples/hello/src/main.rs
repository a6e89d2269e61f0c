//! Counts primes on a grid. A constructor builds the table of divisors, and a destructor reports.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering};
use gpu_rt::{println, thread};

const LIMIT: u32 = 10_000;

/// The primes up to the square root of `LIMIT`.
#[gpu_rt::object]
static DIVISORS: [u32; 25] = {
    let mut primes = (2..).filter(|&n| (2..n).all(|divisor| n % divisor != 0));
    core::array::from_fn(|_| primes.next().unwrap())
};

struct Tally(AtomicU32);

impl Drop for Tally {
    fn drop(&mut self) {
        println!("{} primes below {LIMIT}", self.0.get_mut());
    }
}

#[gpu_rt::object]
static FOUND: Tally = Tally(AtomicU32::new(0));

#[gpu_rt::ctor(priority = 200)]
fn banner() {
    println!("counting on {} threads", thread::count());
}

#[gpu_rt::entry]
fn main() {
    let mine = (2 + thread::index() as u32..LIMIT).step_by(thread::count() as usize);
    let primes = mine.filter(|&n| DIVISORS.get().iter().all(|&prime| n == prime || n % prime != 0));
    FOUND.with(|found| found.0.fetch_add(primes.count() as u32, Ordering::Relaxed));
}
