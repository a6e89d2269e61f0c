//! One entry in the init array, and none in the fini array.

#![no_std]
#![no_main]

#[gpu_rt::ctor]
fn only() {
    gpu_rt::println!("constructor");
}

#[gpu_rt::entry]
fn main() {
    gpu_rt::println!("main");
}
