//! Prints a string and an integer, and can panic.

#![no_std]
#![no_main]

use gpu_rt::{println, thread};

const NAMES: [&str; 3] = ["first", "second", "third"];

#[gpu_rt::entry]
fn main() {
    let me = thread::index() as usize;
    println!("the {} thread has index {me}", NAMES[me]);
}
