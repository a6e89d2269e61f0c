//! The heap: `slabs` serves small requests a wave at a time, and `blocks` serves the rest.
//!
//! All of its state is in globals that start as zero, so clearing them gives a fresh heap.

pub mod blocks;
mod slabs;

extern crate alloc;

use super::output::{Printer, Then};
use super::{linked, stop};
use crate::atomic::{AtomicU32, Ordering};
use core::alloc::{GlobalAlloc, Layout};
use core::ptr;
use gpu_rt_abi::output::Stream;

/// Every allocation is made of whole, aligned ones, so that it is copied and cleared by the widest
/// access that a GPU has.
type Unit = u128;
pub const UNIT: usize = size_of::<Unit>();

pub struct Heap;

#[cfg(feature = "alloc")]
#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: `slabs` and `blocks` each hand out memory that fits the layout and is in no other use.
unsafe impl GlobalAlloc for Heap {
    #[optimize(size)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        linked::uses_heap();
        let slot = slabs::allocate(layout);
        if slot.is_null() { blocks::allocate(layout) } else { slot }
    }

    #[optimize(size)]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise that `alloc` gave this memory.
        unsafe {
            match slabs::holding(memory) {
                Some(slab) => slab.free(memory),
                None => blocks::free(memory, layout),
            }
        }
    }

    #[optimize(size)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and an allocation is whole units.
        unsafe {
            let memory = self.alloc(layout);
            if !memory.is_null() {
                memory.cast::<Unit>().write_bytes(0, layout.size().div_ceil(UNIT));
            }
            memory
        }
    }

    #[optimize(size)]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises, and an allocation is whole units.
        unsafe {
            let stays = match slabs::holding(old) {
                Some(slab) => size <= slab.slot_size(),
                None => blocks::resize(old, layout, size),
            };
            if stays {
                return old;
            }
            // Shrinking always stays, so all of the old contents move.
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                ptr::copy_nonoverlapping::<Unit>(
                    old.cast(),
                    new.cast(),
                    layout.size().div_ceil(UNIT),
                );
                self.dealloc(old, layout);
            }
            new
        }
    }
}

#[cfg(not(gpu_rt_test))]
#[alloc_error_handler]
fn allocation_failed(layout: Layout) -> ! {
    out_of_memory(layout.size())
}

/// Aborts as `std` does. A whole grid runs out together, so only the first thread says why.
#[cold]
#[optimize(size)]
pub fn out_of_memory(wanted: usize) -> ! {
    #[unsafe(link_section = ".bss.gpu_rt")]
    static REPORTED_IN: AtomicU32 = AtomicU32::new(0);

    let epoch = stop::epoch().wrapping_add(1);
    if REPORTED_IN.swap(epoch, Ordering::Relaxed) != epoch {
        let mut printer = Printer::new(Stream::Panic);
        printer.push(b"out of memory: no room for ");
        printer.push_number(wanted as u64, b" bytes in a heap of ");
        printer.push_number(blocks::heap_size() as u64, blocks::remedy().as_bytes());
        printer.flush(Then::Newline);
    }
    // On AMDGPU, the lanes that say nothing would end the one that does.
    crate::arch::reconverge();
    stop::abort()
}
