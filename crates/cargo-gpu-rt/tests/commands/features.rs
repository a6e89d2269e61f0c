//! The runtime's Cargo features.

use crate::project::*;
use crate::support::*;

const OWN_ALLOCATOR: &str = r#"#![no_std]
#![no_main]
extern crate alloc;
use core::alloc::{GlobalAlloc, Layout};
struct OneBlock;
static mut BLOCK: u128 = 0;
unsafe impl GlobalAlloc for OneBlock {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 { (&raw mut BLOCK).cast() }
    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
#[global_allocator] static ALLOCATOR: OneBlock = OneBlock;
#[gpu_rt::entry] fn main() -> i32 {
    let _kept = core::hint::black_box(alloc::boxed::Box::new(42u128));
    unsafe { (&raw const BLOCK).read_volatile() as i32 }
}
"#;

#[test]
fn a_program_brings_its_own_allocator() {
    let manifest = manifest("own", "default-features = false\nfeatures = ['panic-handler']");
    let folder = folder_with(&[("Cargo.toml", &manifest), ("src/main.rs", OWN_ALLOCATOR)]);
    for gpu in GPUS {
        run(&mut tool(&folder, &format!("run --release --device sim --gpu {gpu}"))).expect(42, &[]);
    }
}

#[test]
fn an_unused_heap_costs_nothing() {
    for (gpu, name) in GPUS.into_iter().flat_map(|gpu| [(gpu, "empty"), (gpu, "bare")]) {
        let image = image(name, gpu);
        assert!(!image.manifest().unwrap().features.contains(gpu_rt_abi::Features::HEAP));
        assert!(!text(image.bytes()).contains("heap"), "{name} for {gpu}");
    }
}
