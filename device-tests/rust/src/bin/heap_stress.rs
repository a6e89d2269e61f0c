//! Every lane allocates, resizes and frees at random, and swaps blocks with other threads. Nothing
//! may overlap or lose its alignment, and in the end the heap must be in one piece again.

#![no_std]
#![no_main]

extern crate alloc;

use alloc::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering};
use gpu_rt::{env, println, thread};

static MAILBOXES: [AtomicPtr<Block>; 61] = [const { AtomicPtr::new(null_mut()) }; _];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    /// Mostly small, so that slabs fill and empty.
    fn size(&mut self) -> usize {
        let limit = [24, 64, 64, 300][self.below(4)];
        1 + self.below(limit)
    }
}

fn layout(size: usize, align: usize) -> Layout {
    let Ok(layout) = Layout::from_size_align(size, align) else { unreachable!() };
    layout
}

struct Block {
    memory: *mut u8,
    layout: Layout,
    mark: u8,
}

impl Block {
    fn new(random: &mut Random) -> Self {
        let align = if random.below(8) == 0 { 1 << random.below(10) } else { 1 };
        let layout = layout(random.size(), align);
        let zeroed = random.below(4) == 0;
        // SAFETY: the size is not zero.
        let memory = unsafe { if zeroed { alloc_zeroed(layout) } else { alloc(layout) } };
        let mut block = Self { memory, layout, mark: 0 };
        block.check(if zeroed { layout.size() } else { 0 });
        block.fill(random);
        block
    }

    fn resize(&mut self, random: &mut Random) {
        let (old, size) = (self.layout, random.size());
        // SAFETY: the block has this layout, and the size is not zero.
        self.memory = unsafe { realloc(self.memory, old, size) };
        self.layout = layout(size, old.align());
        self.check(old.size().min(size));
        self.fill(random);
    }

    fn fill(&mut self, random: &mut Random) {
        self.mark = random.below(256) as u8;
        // SAFETY: the block is this large.
        unsafe { self.memory.write_bytes(self.mark, self.layout.size()) };
    }

    fn check(&self, bytes: usize) {
        assert!(!self.memory.is_null() && self.memory.addr().is_multiple_of(self.layout.align()));
        // SAFETY: this many bytes have been written.
        let bytes = unsafe { core::slice::from_raw_parts(self.memory, bytes) };
        assert!(bytes.iter().all(|&byte| byte == self.mark));
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.check(self.layout.size());
        // SAFETY: the block has this layout.
        unsafe { dealloc(self.memory, self.layout) };
    }
}

fn exchange(mailbox: &AtomicPtr<Block>, block: Option<Box<Block>>) -> Option<Box<Block>> {
    let found = mailbox.swap(block.map_or(null_mut(), Box::into_raw), Ordering::AcqRel);
    // SAFETY: a mailbox owns the box in it.
    (!found.is_null()).then(|| unsafe { Box::from_raw(found) })
}

/// The heap's size in KiB, then the seed.
fn argument(index: usize) -> usize {
    env::args().nth(index).and_then(|number| number.parse().ok()).expect("a number")
}

#[gpu_rt::entry]
fn main() {
    let mut random = Random((argument(2) as u64) << 32 | thread::index());
    let mut held: [Option<Box<Block>>; 3] = Default::default();
    for _ in 0..12 {
        let place = &mut held[random.below(3)];
        match (random.below(4), place.as_mut()) {
            (0, Some(block)) => block.resize(&mut random),
            (1, Some(_)) => *place = exchange(&MAILBOXES[random.below(61)], place.take()),
            _ => *place = Some(Box::new(Block::new(&mut random))),
        }
    }
}

#[gpu_rt::dtor]
fn heap_is_whole() {
    MAILBOXES.iter().for_each(|mailbox| drop(exchange(mailbox, None)));
    let mut all = Vec::<u8>::new();
    assert!(all.try_reserve_exact((argument(1) - 2) << 10).is_ok());
    println!("whole");
    core::hint::black_box(all);
}
