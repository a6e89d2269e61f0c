//! One entry in the fini array, and none in the init array.

#![no_std]
#![no_main]

#[gpu_rt::dtor]
fn only() {
    gpu_rt::println!("destructor");
}

#[gpu_rt::entry]
fn main() {
    gpu_rt::println!("main");
}
