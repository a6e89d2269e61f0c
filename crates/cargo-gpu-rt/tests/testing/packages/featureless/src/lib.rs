//! A library that leaves the panic handler and the allocator to its users.

#![no_std]

#[cfg(test)]
#[macro_use]
extern crate std;

#[test]
#[should_panic(expected = "[0]")]
fn allocates_and_panics() {
    panic!("{:?}", vec![gpu_rt::thread::index()]);
}
