//! The collections work in every phase, and give what they give on the host.
// host: yes

#![no_std]
#![no_main]

extern crate alloc;

use alloc::collections::{BTreeMap, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{boxed::Box, format, rc::Rc, vec};
use gpu_rt::println;

#[gpu_rt::object]
static WORDS: Vec<String> = (0..40).map(|n| format!("w{}", n * n % 7)).collect();

#[repr(align(4096))]
struct Page(u8);

#[gpu_rt::entry]
fn main() {
    let mut counts = BTreeMap::new();
    WORDS.with(|words| words.iter().for_each(|word| *counts.entry(word.clone()).or_insert(0) += 1));
    println!("{counts:?}");

    let mut numbers = Vec::from_iter((0..3000u32).filter(|n| n % 3 != 0).map(|n| n * 7919 % 1009));
    numbers.truncate(100);
    numbers.shrink_to_fit();
    // With straight-line strength reduction, LLVM miscompiles this.
    numbers.sort();
    let mut queue = VecDeque::from(numbers);
    queue.rotate_left(50);
    println!("{} {}", queue[0], queue.iter().sum::<u32>());

    let page = Box::new(Page(7));
    println!("{} {}", page.0, core::hint::black_box(&raw const *page).addr() % 4096);
    println!("{}", core::hint::black_box(vec![0u8; 5000]).iter().any(|&byte| byte != 0));
    let shared: Rc<dyn Fn() -> usize> = Rc::new(move || queue.len());
    println!("{}", shared.clone()());
}

#[gpu_rt::dtor]
fn farewell() {
    println!("{}", ["still", "there"].join(" "));
}
