//! Prints one constant line.

#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() {
    gpu_rt::println!("hello from the device");
}
