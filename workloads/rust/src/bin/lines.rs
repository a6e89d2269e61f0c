//! Every thread prints 16 lines of 48 bytes.

#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() {
    for _ in 0..16 {
        gpu_rt::println!("the quick brown fox jumps over the lazy dog 0123");
    }
}
