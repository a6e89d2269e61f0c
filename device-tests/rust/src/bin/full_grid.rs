//! Every lane registers a handler and prints.

#![no_std]
#![no_main]

use gpu_rt::{at_exit, println, thread};

#[gpu_rt::ctor]
fn first() {
    println!("constructor");
}

#[gpu_rt::dtor]
fn last() {
    println!("destructor");
}

#[gpu_rt::entry]
fn main() {
    let me = thread::index();
    at_exit(move || println!("handler of {me}")).unwrap();
    println!("thread {me}");
}
