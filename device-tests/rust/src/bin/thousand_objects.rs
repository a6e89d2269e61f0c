//! 1,000 objects are built in source order and dropped in reverse.

#![no_std]
#![no_main]
#![allow(clippy::erasing_op, clippy::identity_op)]

use gpu_rt::println;

struct Traced(u32);

impl Traced {
    #[inline(never)]
    fn new(number: u32) -> Self {
        println!("build {number}");
        Self(number)
    }
}

impl Drop for Traced {
    #[inline(never)]
    fn drop(&mut self) {
        println!("drop {} from the end", 999 - self.0);
    }
}

macro_rules! one_object {
    ($number:expr) => {
        const _: () = {
            #[gpu_rt::object]
            static OBJECT: Traced = Traced::new($number);
        };
    };
}

macro_rules! ten {
    ($inner:ident, $first:expr) => {
        $inner!($first * 10);
        $inner!($first * 10 + 1);
        $inner!($first * 10 + 2);
        $inner!($first * 10 + 3);
        $inner!($first * 10 + 4);
        $inner!($first * 10 + 5);
        $inner!($first * 10 + 6);
        $inner!($first * 10 + 7);
        $inner!($first * 10 + 8);
        $inner!($first * 10 + 9);
    };
}

macro_rules! ten_objects {
    ($first:expr) => {
        ten!(one_object, $first);
    };
}

macro_rules! hundred_objects {
    ($first:expr) => {
        ten!(ten_objects, $first);
    };
}

ten!(hundred_objects, 0);

#[gpu_rt::entry]
fn main() {
    println!("main");
}
