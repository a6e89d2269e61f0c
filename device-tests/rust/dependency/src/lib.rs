//! A crate that brings only constructors and destructors.

#![no_std]

use gpu_rt::{ctor, dtor, println};

#[ctor]
fn plain() {
    println!("dependency");
}

#[ctor(priority = 500)]
fn early() {
    println!("dependency 500");
}

#[dtor]
fn last() {
    println!("dependency ends");
}
