//! Handlers and drops share one list, newest first. One that is registered meanwhile runs next.

#![no_std]
#![no_main]

use gpu_rt::{at_exit, ctor, dtor, entry, object, println};

struct Traced(&'static str);

impl Drop for Traced {
    fn drop(&mut self) {
        println!("drop {}", self.0);
        at_exit(|| println!("from a drop")).unwrap();
    }
}

#[object]
static FIRST: Traced = Traced("first");

#[ctor]
fn between() {
    at_exit(|| println!("from a constructor")).unwrap();
}

#[object]
static SECOND: Traced = Traced("second");

#[dtor]
fn runs_second() {
    println!("fini 2");
}

#[dtor]
fn runs_first() {
    println!("fini 1");
    at_exit(|| println!("from a destructor")).unwrap();
}

fn count_down(left: u32) {
    println!("{} deep", 100 - left);
    if left > 1 {
        at_exit(move || count_down(left - 1)).unwrap();
    }
}

#[entry]
fn main() {
    at_exit(|| println!("oldest from main")).unwrap();
    at_exit(|| count_down(100)).unwrap();
    let captured = (7u8, 0x1234_5678u32);
    at_exit(move || println!("{} {:x}", captured.0, captured.1)).unwrap();
}
