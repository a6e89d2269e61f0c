//! Blocks of any size, from `talc` under one lock.

use super::UNIT;
use crate::atomic::{AtomicUsize, Ordering};
use crate::sys::protocol::lock::Lock;
use crate::sys::wave::{Group, take_turns};
use crate::sys::{host, linked};
use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};

type Talc = talc::base::Talc<talc::source::Manual, talc::DefaultBinning>;

/// The heap under someone else's host, which provides none.
static mut OWN_HEAP: MaybeUninit<[u8; 1 << 20]> = MaybeUninit::uninit();

#[unsafe(link_section = ".bss.gpu_rt")]
static LOCK: Lock = Lock::new();
static mut TALC: Talc = Talc::new(talc::source::Manual);

/// The heap's size with one of the two bits below, or 0 before its first use.
#[unsafe(link_section = ".bss.gpu_rt")]
static CLAIMED: AtomicUsize = AtomicUsize::new(0);
const FROM_HOST: usize = 1;
const OWN: usize = 2;

/// The heap's size. The first call takes the memory, which then stays the heap.
#[inline(always)]
pub fn heap_size() -> usize {
    let claimed = match CLAIMED.load(Ordering::Relaxed) {
        0 => Group::here().once(|| claim() as u64) as usize,
        claimed => claimed,
    };
    claimed & !(FROM_HOST | OWN)
}

#[optimize(size)]
fn claim() -> usize {
    linked::uses_heap();
    LOCK.acquire();
    let mut claimed = CLAIMED.load(Ordering::Relaxed);
    if claimed == 0 {
        let memory = match host::get() {
            Some(host) => ptr::slice_from_raw_parts_mut(host.heap.start as _, host.heap.bytes as _),
            None => (&raw mut OWN_HEAP).cast::<[u8; 1 << 20]>() as *mut [u8],
        };
        // SAFETY: the lock is held, and nothing else uses the memory. If it is too small to claim,
        // every allocation fails.
        unsafe { talc().claim(memory.cast(), memory.len()) };
        claimed = memory.len() & !(UNIT - 1) | if host::get().is_some() { FROM_HOST } else { OWN };
        CLAIMED.store(claimed, Ordering::Relaxed);
    }
    LOCK.release();
    claimed
}

/// How the message about running out ends.
#[inline(always)]
pub fn remedy() -> &'static str {
    match (CLAIMED.load(Ordering::Relaxed) & FROM_HOST != 0, linked::is_library()) {
        (true, true) => "; raise the host's `Memory::heap`",
        (true, false) => "; raise `--heap`",
        (false, true) => "; for more, load or attach with gpu-rt-host before anything allocates",
        (false, false) => "; for more, run it with `cargo gpu-rt exec --heap`",
    }
}

/// # Safety
///
/// The caller must hold the lock while it uses the result.
#[inline(always)]
#[expect(static_mut_refs)]
unsafe fn talc() -> &'static mut Talc {
    // SAFETY: the caller's promise.
    unsafe { &mut TALC }
}

/// Runs `work` under the lock, for one lane at a time.
#[inline(always)]
fn locked<T: Default>(mut work: impl FnMut(&mut Talc) -> T) -> T {
    let mut result = T::default();
    take_turns(|my_turn| {
        if my_turn {
            LOCK.acquire();
            // SAFETY: the lock is held.
            result = work(unsafe { talc() });
            LOCK.release();
        }
        my_turn
    });
    result
}

#[inline(always)]
fn in_units(size: usize, align: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1).checked_next_multiple_of(UNIT)?, align).ok()
}

/// Null if there is no room, or if nothing has called [`heap_size`] yet.
#[optimize(size)]
pub fn allocate(layout: Layout) -> *mut u8 {
    let Some(layout) = in_units(layout.size(), layout.align()) else { return ptr::null_mut() };
    // SAFETY: the size is not zero.
    locked(|talc| unsafe { talc.try_allocate(layout) }).map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// # Safety
///
/// The block must be one from [`allocate`], with this layout, and out of use.
#[optimize(size)]
pub unsafe fn free(block: *mut u8, layout: Layout) {
    if let Some(layout) = in_units(layout.size(), layout.align()) {
        // SAFETY: the caller's promise.
        locked(|talc| unsafe { talc.deallocate(block, layout) });
    }
}

/// Changes a block's size where it stands, if there is room.
///
/// # Safety
///
/// The block must be one from [`allocate`], with this layout.
#[optimize(size)]
pub unsafe fn resize(block: *mut u8, layout: Layout, size: usize) -> bool {
    let [Some(old), Some(new)] = [layout.size(), size].map(|size| in_units(size, layout.align()))
    else {
        return false;
    };
    // SAFETY: the caller's promise, and the size is not zero.
    old == new || locked(|talc| unsafe { talc.try_realloc_in_place(block, old, new.size()) })
}
