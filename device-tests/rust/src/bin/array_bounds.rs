//! The arrays are real: a program can count their entries and call one.

#![no_std]
#![no_main]

use gpu_rt::{ctor, dtor, entry, println};

unsafe extern "C" {
    static __init_array_start: [usize; 0];
    static __init_array_end: [usize; 0];
    static __fini_array_start: [extern "C" fn(); 0];
    static __fini_array_end: [extern "C" fn(); 0];
}

#[ctor]
fn one() {
    println!("one");
}

#[ctor]
fn two() {
    println!("two");
}

#[dtor]
fn last() {
    println!("last");
}

#[entry]
fn main() {
    let init = (&raw const __init_array_end).addr() - (&raw const __init_array_start).addr();
    let fini = (&raw const __fini_array_end).addr() - (&raw const __fini_array_start).addr();
    println!("{} and {}", init / 8, fini / 8);
    // SAFETY: the array has an entry, which takes no parameters.
    unsafe { (*core::hint::black_box(&raw const __fini_array_start).cast::<extern "C" fn()>())() };
}
