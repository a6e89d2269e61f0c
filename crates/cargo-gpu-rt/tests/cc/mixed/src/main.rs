//! Rust, C and C++ share one order of constructors and one list of handlers.

#![no_std]
#![no_main]

use gpu_rt::{at_exit, println};

unsafe extern "C" {
    safe fn object_value() -> i32;
}

#[unsafe(no_mangle)]
extern "C" fn from_rust() -> i32 {
    7
}

#[gpu_rt::ctor]
fn plain() {
    println!("Rust constructor");
}

#[gpu_rt::ctor(priority = 300)]
fn late() {
    println!("Rust 300");
}

#[gpu_rt::ctor(priority = 150)]
fn early() {
    println!("Rust 150");
}

#[gpu_rt::entry]
fn main() -> i32 {
    at_exit(|| println!("older Rust handler")).unwrap();
    mixed_sys::register_from_c();
    at_exit(|| println!("newer Rust handler")).unwrap();
    object_value()
}
