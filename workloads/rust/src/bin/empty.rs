//! The floor: what a program pays for the runtime when it uses none of it.

#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() {}
