#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() {}
