//! A call through a pointer reaches its own target, however few functions have that signature.
// host: yes

#![no_std]
#![no_main]

use core::hint::black_box;
use gpu_rt::println;

fn alone(number: u16) -> u16 {
    number + 1
}

fn double(number: u64) -> u64 {
    number * 2
}

fn square(number: u64) -> u64 {
    number * number
}

fn only_compared(number: f32) -> f32 {
    number + 1.0
}

fn also_compared(number: f32) -> f32 {
    number + 2.0
}

#[gpu_rt::entry]
fn main() {
    println!("{}", black_box(alone as fn(u16) -> u16)(41));
    for function in black_box([double as fn(u64) -> u64, square]) {
        println!("{}", function(5));
    }
    let [first, second, again] =
        black_box([only_compared as fn(f32) -> f32, also_compared, only_compared]);
    println!("{} {}", first as usize == second as usize, first as usize == again as usize);
    println!("{}", only_compared(black_box(2.0)) as u32);
}
