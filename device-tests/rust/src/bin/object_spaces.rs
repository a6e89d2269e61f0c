//! An object in each address space is dropped once, with its value: a shared one once a block.
// run: --blocks 20 --threads 70

#![no_std]
#![no_main]

use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use gpu_rt::{object, println, thread};

/// Remembers where it was used, for its drop to compare.
struct Counter {
    name: &'static str,
    block: u64,
    count: AtomicU32,
    address: AtomicUsize,
}

impl Counter {
    fn new(name: &'static str, block: u64) -> Self {
        Self { name, block, count: AtomicU32::new(0), address: AtomicUsize::new(0) }
    }

    fn add(&self, amount: u32) {
        self.count.fetch_add(amount, Relaxed);
        self.address.store(core::ptr::from_ref(self).addr(), Relaxed);
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        let in_place = core::ptr::from_mut(self).addr() == *self.address.get_mut();
        println!("{} {}: {}, in place: {in_place}", self.name, self.block, self.count.get_mut());
    }
}

struct Weights([u32; 5]);

impl Drop for Weights {
    fn drop(&mut self) {
        println!("constant: {:?}", self.0);
    }
}

#[object]
static IN_GLOBAL: Counter = Counter::new("global", 0);

#[object(constant)]
static IN_CONSTANT: Weights = Weights([1, 2, 3, 4, 5]);

#[object(shared)]
static IN_SHARED: Counter = Counter::new("shared", thread::block_index());

#[object(shared, init = fill)]
static SQUARES: [u32; 1000];

fn fill(place: &mut MaybeUninit<[u32; 1000]>) -> &mut [u32; 1000] {
    // SAFETY: the loop writes every element.
    unsafe {
        (0..1000).for_each(|index| {
            place.as_mut_ptr().cast::<u32>().add(index).write((index * index) as u32)
        });
        place.assume_init_mut()
    }
}

#[gpu_rt::entry]
fn main() {
    let me = thread::index_in_block() as usize;
    IN_GLOBAL.with(|counter| counter.add(IN_CONSTANT.with(|weights| weights.0[me % 5])));
    IN_SHARED.with(|counter| counter.add(SQUARES.with(|squares| squares[me])));
}
