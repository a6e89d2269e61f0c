//! Allocates 2 MiB.

#![no_std]
#![no_main]

extern crate alloc;

#[gpu_rt::entry]
fn main() {
    core::hint::black_box(alloc::vec::Vec::<u8>::with_capacity(2 << 20));
}
