//! A loop that starts at an empty constant slice crashes LLVM's inference of address spaces.

#![no_std]
#![no_main]

use gpu_rt::println;

type Step = (&'static str, fn(&mut u64));

#[inline]
fn run(seed: u64, show: impl Fn(&str, u64)) {
    let none: &[Step] = &[];
    let steps: &[Step] = &[("twice", |value| *value *= 2)];
    for (name, step) in none.iter().chain(steps) {
        let mut value = seed;
        step(&mut value);
        show(name, value);
    }
}

#[gpu_rt::entry]
fn main() {
    run(gpu_rt::thread::count() + 20, |name, value| println!("{name} {value}"));
}
