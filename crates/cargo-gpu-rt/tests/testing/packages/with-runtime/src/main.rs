//! A program with unit tests.

#![no_std]
#![no_main]

use gpu_rt::println;

#[gpu_rt::ctor]
fn first() {
    assert!(gpu_rt::env::var("FAIL_FIRST").is_err());
    println!("constructor");
}

#[gpu_rt::dtor]
fn last() {
    assert!(gpu_rt::env::var("FAIL_LAST").is_err());
    println!("destructor");
}

#[gpu_rt::entry]
fn main() {
    println!("main");
}

#[test]
fn one() {
    gpu_rt::at_exit(|| println!("handler")).unwrap();
}

#[test]
#[should_panic]
fn two() {
    assert!(gpu_rt::env::var("FAIL_LAST").is_ok());
}

#[test]
fn zero() {
    println!("test");
}
