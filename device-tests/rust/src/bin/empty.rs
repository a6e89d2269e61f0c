//! Empty arrays and no handlers: nothing but `main`.

#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() {}
