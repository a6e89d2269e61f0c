#![no_std]

#[gpu_rt::ctor]
fn construct() {
    gpu_rt::println!("constructing");
    panic!("cannot construct");
}

#[gpu_rt::kernel]
fn idle() {}
