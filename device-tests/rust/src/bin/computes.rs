//! Ordinary Rust prints what it prints on the host.
// host: yes

#![no_std]
#![no_main]

use core::fmt::{self, Debug, Display};
use core::hash::{Hash, Hasher};
use core::hint::black_box;
use gpu_rt::println;

struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

trait Shape: Debug {
    fn area(&self) -> f64;
}

#[derive(Debug)]
struct Circle(f64);

#[derive(Debug)]
struct Rectangle {
    width: f32,
    height: u8,
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        core::f64::consts::PI * self.0 * self.0
    }
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        f64::from(self.width * f32::from(self.height))
    }
}

struct Tree(u32);

impl Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 | 1 => f.write_str("."),
            n => write!(f, "({}{})", Tree(n - 1), Tree(n - 2)),
        }
    }
}

fn floats() {
    for x in black_box([0.1, -1.0 / 3.0, 6.02214076e23, f64::MIN_POSITIVE / 8.0, f64::NAN]) {
        println!("{x:e} {x:10.3?} {:?} {} {:e}", x as f32, x as i32, x % 0.07);
    }
    let (large, divisor) = black_box((1e30f32, 7.0f32));
    println!("{} {:?}", large % divisor, black_box("2.718281828459045e-3").parse::<f64>());
}

fn wide_integers() {
    let (big, small) = black_box((u128::MAX / 7, -0x1234_5678_9abc_def0_1234_i128));
    println!("{big} {:#x} {} {}", big / 1_000_003, big % 0xffff_ffff_ffff_ffc5, big.isqrt());
    println!("{:?} {} {}", small.checked_mul(small), small / 97, small.swap_bytes() >> 70);
    println!("{:e} {:e} {:e}", big as f64, big as f32, small as f64);
    for x in black_box([1e30, -1e30, 1e60, f64::NAN]) {
        println!("{} {} {}", x as u128, x as i128, x as f32 as i128);
    }
}

#[gpu_rt::entry]
fn main() {
    floats();
    wide_integers();

    let mut state = black_box(0x9e37_79b9_7f4a_7c15u64);
    let mut numbers: [u32; 300] = core::array::from_fn(|_| {
        state = state.rotate_left(23).wrapping_mul(0x2545_f491_4f6c_dd1d) ^ 1;
        (state >> 40) as u32
    });
    numbers.sort_unstable();
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    (numbers, "grüße").hash(&mut hasher);
    println!("{:?} {:016x}", &numbers[..4], hasher.finish());

    let shapes: [&dyn Shape; 2] = [&Circle(1.5), &Rectangle { width: 0.3, height: 200 }];
    for shape in black_box(shapes) {
        println!("{shape:?}: {}", shape.area());
    }
    println!(
        "{} {:*^12?}",
        Tree(black_box(5)),
        black_box("ß\n").chars().flat_map(char::to_uppercase).last()
    );
}
