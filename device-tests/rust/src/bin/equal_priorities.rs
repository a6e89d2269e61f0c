//! Ties go in source order, whatever the names, and a crate comes after its dependencies.

#![no_std]
#![no_main]

use dependency as _;
use gpu_rt::{ctor, dtor, entry, println};

#[ctor]
fn zebra() {
    println!("zebra");
}

mod inline {
    #[gpu_rt::ctor]
    fn yak() {
        gpu_rt::println!("inline module");
    }

    #[gpu_rt::dtor]
    fn ant() {
        gpu_rt::println!("inline module ends");
    }
}

#[path = "parts/z_first.rs"]
mod z_first;

#[ctor(priority = 500)]
fn early() {
    println!("500");
}

#[path = "parts/a_second.rs"]
mod a_second;

#[ctor]
fn aardvark() {
    println!("aardvark");
}

#[dtor]
fn zoo() {
    println!("crate ends");
}

#[entry]
fn main() {}
