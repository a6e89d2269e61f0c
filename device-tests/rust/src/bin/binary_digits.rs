//! Binary digits are found by a negative offset from a buffer on the stack, which needs a carry.
// host: yes

#![no_std]
#![no_main]

use core::hint::black_box;
use gpu_rt::{entry, println};

#[entry]
fn main() {
    println!("{:b} {:b} {:o}", black_box(5u8), black_box(300u16), black_box(64u32));
}
