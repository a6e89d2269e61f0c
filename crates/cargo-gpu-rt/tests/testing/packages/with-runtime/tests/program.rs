//! A test that is a whole program.

#![no_std]
#![no_main]

#[gpu_rt::entry]
fn main() -> i32 {
    gpu_rt::println!("a whole program");
    gpu_rt::env::var("FAIL_PROGRAM").is_ok().into()
}
