//! A library that allocates in its constructor and its kernels.

#![no_std]

extern crate alloc;

use alloc::{boxed::Box, vec, vec::Vec};
use core::hint::black_box;

#[gpu_rt::object]
static KEPT: Box<u64> = Box::new(42);

#[gpu_rt::kernel]
fn reserve(bytes: usize) {
    black_box((Vec::<u8>::with_capacity(bytes), vec![gpu_rt::thread::index()]));
    assert!(KEPT.with(|kept| **kept == 42));
}
