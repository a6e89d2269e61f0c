//! `malloc` and its kin, `sbrk`, and `operator new` and `delete`.

#![allow(non_snake_case)]

use crate::sys::heap::{self, Heap, UNIT, blocks};
use crate::sys::protocol::lock::Lock;
use crate::sys::wave::take_turns;
use core::alloc::{GlobalAlloc, Layout};
use core::ptr;

/// C does not tell `free` the size, so the layout stands just before the memory, in a prefix as
/// long as the alignment.
#[inline(always)]
fn with_prefix(size: usize, align: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1).checked_add(align)?, align).ok()
}

#[inline(always)]
fn allocate(layout: Option<Layout>, get: impl FnOnce(Layout) -> *mut u8) -> *mut u8 {
    let Some((layout, start)) = layout.map(|layout| (layout, get(layout))) else {
        return ptr::null_mut();
    };
    if start.is_null() {
        return start;
    }
    // SAFETY: the prefix is at least a unit, which holds a layout.
    unsafe {
        let memory = start.add(layout.align());
        memory.cast::<Layout>().sub(1).write(layout);
        memory
    }
}

/// The start and layout of what [`allocate`] gave as `memory`.
#[inline(always)]
unsafe fn allocation(memory: *mut u8) -> (*mut u8, Layout) {
    // SAFETY: the caller's promise.
    unsafe {
        let layout = memory.cast::<Layout>().sub(1).read();
        (memory.sub(layout.align()), layout)
    }
}

c_names! {
    fn malloc(size: usize) -> *mut u8 {
        // SAFETY: the prefix keeps the size above zero.
        allocate(with_prefix(size, UNIT), |layout| unsafe { Heap.alloc(layout) })
    }

    fn aligned_alloc(align: usize, size: usize) -> *mut u8 {
        let layout = with_prefix(size, align.max(UNIT)).filter(|_| align.is_power_of_two());
        // SAFETY: as for `malloc`.
        allocate(layout, |layout| unsafe { Heap.alloc(layout) })
    }

    fn calloc(count: usize, size: usize) -> *mut u8 {
        let layout = with_prefix(count.saturating_mul(size), UNIT);
        // SAFETY: as for `malloc`.
        allocate(layout, |layout| unsafe { Heap.alloc_zeroed(layout) })
    }

    /// As in glibc, a size of zero frees the memory.
    fn realloc(memory: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: C's rule that the memory is null, or live and from one of these functions.
        unsafe {
            if memory.is_null() {
                return malloc(size);
            }
            if size == 0 {
                free(memory);
                return ptr::null_mut();
            }
            let (start, old) = allocation(memory);
            allocate(with_prefix(size, old.align()), |new| Heap.realloc(start, old, new.size()))
        }
    }

    fn free(memory: *mut u8) {
        if !memory.is_null() {
            // SAFETY: as for `realloc`.
            unsafe {
                let (start, layout) = allocation(memory);
                Heap.dealloc(start, layout);
            }
        }
    }

    fn sbrk(change: isize) -> *mut u8 {
        #[unsafe(link_section = ".bss.gpu_rt")]
        static LOCK: Lock = Lock::new();
        static mut BREAK: Break = Break { start: ptr::null_mut(), used: 0 };

        blocks::heap_size();
        let mut old = None;
        take_turns(|my_turn| {
            if my_turn {
                LOCK.acquire();
                // SAFETY: the lock is held.
                old = unsafe { Break::change(&raw mut BREAK, change) };
                LOCK.release();
            }
            my_turn
        });
        old.unwrap_or(ptr::without_provenance_mut(usize::MAX))
    }
}

/// The block that ends at the program break.
#[derive(Clone, Copy)]
struct Break {
    start: *mut u8,
    used: usize,
}

impl Break {
    /// Returns the old break. If another allocation is in the way, the break first jumps past it,
    /// as it does on Linux when `malloc` has moved it. The caller holds the lock.
    #[inline(always)]
    unsafe fn change(this: *mut Self, change: isize) -> Option<*mut u8> {
        let layout = |size| Layout::from_size_align(size, UNIT).ok();
        // SAFETY: the caller's promise, and the block has the size `used`.
        unsafe {
            let Self { start, used } = *this;
            let wanted = layout(used.checked_add_signed(change)?)?.size();
            if !start.is_null() && blocks::resize(start, layout(used)?, wanted) {
                (*this).used = wanted;
                return Some(start.add(used));
            }
            let start = ptr::NonNull::new(blocks::allocate(layout(change as usize)?))?.as_ptr();
            *this = Self { start, used: change as usize };
            Some(start)
        }
    }
}

/// Whichever definitions win. Each operator is built on another, as the C++ standard describes.
mod linked {
    unsafe extern "C" {
        pub fn malloc(size: usize) -> *mut u8;
        pub fn aligned_alloc(align: usize, size: usize) -> *mut u8;
        pub fn free(memory: *mut u8);
        pub fn _Znwm(size: usize) -> *mut u8;
        pub fn _ZnwmSt11align_val_t(size: usize, align: usize) -> *mut u8;
        pub fn _ZdlPv(memory: *mut u8);
        pub fn _ZdaPv(memory: *mut u8);
        pub fn _ZdlPvSt11align_val_t(memory: *mut u8, align: usize);
        pub fn _ZdaPvSt11align_val_t(memory: *mut u8, align: usize);
    }
}

/// `std::nothrow`.
#[unsafe(export_name = "_ZSt7nothrow")]
#[linkage = "weak"]
static NOTHROW: u8 = 0;

/// There are no exceptions to throw.
#[inline(always)]
fn or_abort(memory: *mut u8, size: usize) -> *mut u8 {
    if memory.is_null() { heap::out_of_memory(size) } else { memory }
}

macro_rules! operators {
    ($($name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? = $call:expr;)*) => {
        c_names! {$(
            fn $name($($parameter: $type),*) $(-> $result)? {
                // SAFETY: the caller's promises are the same.
                unsafe { $call }
            }
        )*}
    };
}

operators! {
    // `new` and `new[]`: plain, aligned, and each of those with `std::nothrow`.
    _Znwm(size: usize) -> *mut u8 = or_abort(linked::malloc(size.max(1)), size);
    _Znam(size: usize) -> *mut u8 = linked::_Znwm(size);
    _ZnwmSt11align_val_t(size: usize, align: usize) -> *mut u8 =
        or_abort(linked::aligned_alloc(align, size.max(1)), size);
    _ZnamSt11align_val_t(size: usize, align: usize) -> *mut u8 =
        linked::_ZnwmSt11align_val_t(size, align);
    _ZnwmRKSt9nothrow_t(size: usize, _tag: *const u8) -> *mut u8 = linked::malloc(size.max(1));
    _ZnamRKSt9nothrow_t(size: usize, _tag: *const u8) -> *mut u8 = linked::malloc(size.max(1));
    _ZnwmSt11align_val_tRKSt9nothrow_t(size: usize, align: usize, _tag: *const u8) -> *mut u8 =
        linked::aligned_alloc(align, size.max(1));
    _ZnamSt11align_val_tRKSt9nothrow_t(size: usize, align: usize, _tag: *const u8) -> *mut u8 =
        linked::aligned_alloc(align, size.max(1));

    // `delete` and `delete[]`: plain, sized, and each of those aligned.
    _ZdlPv(memory: *mut u8) = linked::free(memory);
    _ZdaPv(memory: *mut u8) = linked::_ZdlPv(memory);
    _ZdlPvm(memory: *mut u8, _size: usize) = linked::_ZdlPv(memory);
    _ZdaPvm(memory: *mut u8, _size: usize) = linked::_ZdaPv(memory);
    _ZdlPvSt11align_val_t(memory: *mut u8, _align: usize) = linked::free(memory);
    _ZdaPvSt11align_val_t(memory: *mut u8, align: usize) =
        linked::_ZdlPvSt11align_val_t(memory, align);
    _ZdlPvmSt11align_val_t(memory: *mut u8, _size: usize, align: usize) =
        linked::_ZdlPvSt11align_val_t(memory, align);
    _ZdaPvmSt11align_val_t(memory: *mut u8, _size: usize, align: usize) =
        linked::_ZdaPvSt11align_val_t(memory, align);
}
