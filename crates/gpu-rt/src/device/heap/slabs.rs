//! Small allocations, from slabs of equal slots.
//!
//! The lanes of a wave that want one size take one lock together, and each then finds its slot by
//! its rank. Waves are spread over [`SHARDS`] locks for each size. A slab is a block, and goes back
//! to `blocks` as soon as it is empty.
//!
//! A slab is about a thousandth of the heap, and aligned to its size:
//! `| slots | ← offsets of freed slots | Header | talc's tag |`

use super::{UNIT, blocks};
use crate::arch;
use crate::atomic::{AtomicU32, Ordering};
use crate::sys::protocol::lock::Lock;
use crate::sys::wave::Group;
use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::ptr;

const SHARDS: usize = 16;
/// 16, 32, 48, 64, 96, 128, 192 and so on, up to [`LARGEST_SLOT`].
const SIZES: usize = 14;
const LARGEST_SLOT: usize = 2048;

#[unsafe(link_section = ".bss.gpu_rt")]
static LISTS: [List; SHARDS * SIZES] =
    [const { List { lock: Lock::new(), first: UnsafeCell::new(ptr::null_mut()) } }; _];

/// A bit for each place where a slab can stand, set while one does. A heap has at most 2,049.
#[unsafe(link_section = ".bss.gpu_rt")]
static IS_SLAB: [AtomicU32; 4096 / 32] = [const { AtomicU32::new(0) }; _];

/// The slabs of one shard and size that have a free slot.
struct List {
    /// Guards `first`, and the headers and freed offsets of the list's slabs, full ones included.
    lock: Lock,
    first: UnsafeCell<*mut Header>,
}

// SAFETY: the lock guards the cell.
unsafe impl Sync for List {}

struct Header {
    next: *mut Header,
    /// What points to this slab while it is in its list.
    link: *mut *mut Header,
    /// Its place in [`LISTS`]. The linker would not narrow the scope of a lock behind a pointer.
    list: usize,
    slot_size: u32,
    capacity: u32,
    /// How many slots have ever been used. The others follow them.
    touched: u32,
    /// How many of those are free again.
    freed: u32,
}

/// The size of every slab, as a power of two.
#[derive(Clone, Copy)]
struct Scale(u32);

impl Scale {
    #[inline(always)]
    fn of_heap() -> Self {
        Self((blocks::heap_size() >> 10 | 1).ilog2())
    }

    #[inline(always)]
    fn bytes(self) -> usize {
        1 << self.0
    }

    /// It leaves room for talc's tag, so that slabs can stand side by side.
    #[inline(always)]
    fn layout(self) -> Layout {
        // SAFETY: the alignment is a power of two, and far below `isize::MAX`.
        unsafe {
            Layout::from_size_align_unchecked(self.bytes() - talc::base::CHUNK_UNIT, self.bytes())
        }
    }

    #[inline(always)]
    fn header_offset(self) -> usize {
        self.layout().size() - size_of::<Header>()
    }
}

/// The place of a slab.
#[derive(Clone, Copy)]
pub struct Slab {
    start: *mut u8,
    scale: Scale,
}

/// The slab that a live allocation is in, if any.
#[inline(always)]
pub fn holding(memory: *mut u8) -> Option<Slab> {
    let slab = Slab::around(memory, Scale::of_heap());
    let (word, bit) = slab.mark();
    (word.load(Ordering::Relaxed) & bit != 0).then_some(slab)
}

/// The index and size of the smallest slot for `size` bytes. Any power of two that divides `size`
/// divides the slot's size too, and so aligns the slot.
#[inline(always)]
fn size_class(size: usize) -> (usize, u32) {
    let last = ((size - 1) / UNIT) as u32;
    let step = (last | 2).ilog2() - 1;
    ((2 * step + (last >> step)) as usize, ((last >> step) + 1) * ((UNIT as u32) << step))
}

/// Null if the request is not small, or no slot can be had.
#[inline(always)]
pub fn allocate(layout: Layout) -> *mut u8 {
    let (scale, size) = (Scale::of_heap(), layout.pad_to_align().size().max(UNIT));
    if size > LARGEST_SLOT.min(scale.bytes() / 32) {
        return ptr::null_mut();
    }
    let (class, slot_size) = size_class(size);
    let ([x, y, _], [thread, ..]) = (arch::block_position(), arch::position_in_block());
    let home = x as usize + y as usize + thread as usize / 64;
    let (mut slot, mut empty_shards) = (ptr::null_mut::<u8>(), 0);
    // Once the heap has no room for another slab, other shards may still have slots.
    while slot.is_null() && empty_shards < SHARDS {
        let index = (home + empty_shards) % SHARDS * SIZES + class.min(SIZES - 1);
        if let Some(group) = Group::here().like_first(index as u32) {
            match take(group, index, scale, slot_size, empty_shards == 0) {
                Some(taken) => slot = taken,
                None => empty_shards += 1,
            }
        }
        arch::reconverge();
    }
    slot
}

/// Gives the group slots from one slab, if there is one. Lanes that it has none for get null.
#[inline(always)]
fn take(group: Group, index: usize, scale: Scale, size: u32, grow: bool) -> Option<*mut u8> {
    let list = &LISTS[index];
    let first = group.once(|| {
        list.lock.acquire();
        // SAFETY: the lock is held.
        unsafe {
            if grow && list.first.get().read().is_null() {
                add_slab(index, scale, size);
            }
            list.first.get().read() as u64
        }
    });
    group.sync();
    let slab = (first != 0).then(|| Slab::around(first as *mut u8, scale));
    // SAFETY: the group holds the lock, and its first lane writes only after the others read.
    unsafe {
        let slot = slab.map(|slab| slab.free_slot(group.rank()));
        list.unlock_after(group, || slab.into_iter().for_each(|slab| slab.take(group.size())));
        slot
    }
}

/// The caller holds the list's lock.
#[inline(always)]
unsafe fn add_slab(list: usize, scale: Scale, slot_size: u32) {
    let slab = Slab { start: blocks::allocate(scale.layout()), scale };
    if slab.start.is_null() {
        return;
    }
    let capacity = scale.header_offset() as u32 / (slot_size + size_of::<u32>() as u32);
    let (next, link) = (ptr::null_mut(), ptr::null_mut());
    let header = Header { next, link, list, slot_size, capacity, touched: 0, freed: 0 };
    let (word, bit) = slab.mark();
    word.fetch_or(bit, Ordering::Relaxed);
    // SAFETY: the block is new, and the caller holds the lock.
    unsafe {
        slab.header().write(header);
        slab.join_list();
    }
}

impl List {
    /// Has the lane that took the lock run `work` and release it, once the others are done.
    #[inline(always)]
    fn unlock_after(&self, group: Group, work: impl FnOnce()) {
        group.sync();
        if group.rank() == 0 {
            work();
            self.lock.release();
        }
        // The release must not sink past another lane's next attempt at this lock.
        group.sync();
    }
}

/// The unsafe methods need a slab to stand here, and the private ones its list's lock.
impl Slab {
    #[inline(always)]
    pub unsafe fn slot_size(self) -> usize {
        // SAFETY: it does not change while the slab stands.
        unsafe { (*self.header()).slot_size as usize }
    }

    /// Frees one of this slab's slots, which must be out of use.
    #[inline(always)]
    pub unsafe fn free(self, slot: *mut u8) {
        loop {
            let group = Group::here().like_first((self.start.addr() >> self.scale.0) as u32);
            if let Some(group) = group {
                // SAFETY: the slab stands until the group's slots are free. The group holds the
                // lock, and its first lane writes the header only after the others read it.
                unsafe {
                    let list = self.list();
                    if group.rank() == 0 {
                        list.lock.acquire();
                    }
                    group.sync();
                    let offset = slot.offset_from_unsigned(self.start) as u32;
                    self.freed_offset((*self.header()).freed + group.rank()).write(offset);
                    list.unlock_after(group, || self.give_back(group.size()));
                }
            }
            arch::reconverge();
            if group.is_some() {
                return;
            }
        }
    }

    #[inline(always)]
    fn around(address: *mut u8, scale: Scale) -> Self {
        Self { start: address.map_addr(|address| address >> scale.0 << scale.0), scale }
    }

    /// Its word and bit in [`IS_SLAB`].
    #[inline(always)]
    fn mark(self) -> (&'static AtomicU32, u32) {
        let place = self.start.addr() >> self.scale.0;
        (&IS_SLAB[place / 32 % IS_SLAB.len()], 1 << (place % 32))
    }

    #[inline(always)]
    fn header(self) -> *mut Header {
        self.start.wrapping_add(self.scale.header_offset()).cast()
    }

    #[inline(always)]
    unsafe fn list(self) -> &'static List {
        // SAFETY: the index is in range, and does not change while the slab stands.
        unsafe { LISTS.get_unchecked((*self.header()).list) }
    }

    #[inline(always)]
    fn freed_offset(self, index: u32) -> *mut u32 {
        self.header().cast::<u32>().wrapping_sub(1 + index as usize)
    }

    /// The free slot that is `rank`th in line, or null. Freed ones come first.
    #[inline(always)]
    unsafe fn free_slot(self, rank: u32) -> *mut u8 {
        // SAFETY: the caller's promises.
        unsafe {
            let Header { slot_size, capacity, touched, freed, .. } = *self.header();
            let offset = match rank.checked_sub(freed) {
                None => self.freed_offset(freed - 1 - rank).read(),
                Some(fresh) if touched + fresh < capacity => (touched + fresh) * slot_size,
                Some(_) => return ptr::null_mut(),
            };
            self.start.add(offset as usize)
        }
    }

    /// Counts the first `wanted` free slots as taken, or all if there are fewer.
    #[inline(always)]
    unsafe fn take(self, wanted: u32) {
        // SAFETY: the caller's promises.
        unsafe {
            let header = self.header();
            let Header { capacity, touched, freed, .. } = *header;
            (*header).freed = freed.saturating_sub(wanted);
            (*header).touched = capacity.min(touched + wanted.saturating_sub(freed));
            if touched - freed + wanted >= capacity {
                self.leave_list();
            }
        }
    }

    /// Counts `count` more offsets as freed.
    #[inline(always)]
    unsafe fn give_back(self, count: u32) {
        // SAFETY: the caller's promises. A slab with no slot in use is known only to its list.
        unsafe {
            let Header { capacity, touched, freed, .. } = *self.header();
            (*self.header()).freed = freed + count;
            if touched - freed == capacity {
                self.join_list();
            }
            if touched - freed == count {
                self.leave_list();
                let (word, bit) = self.mark();
                word.fetch_and(!bit, Ordering::Relaxed);
                blocks::free(self.start, self.scale.layout());
            }
        }
    }

    #[inline(always)]
    unsafe fn join_list(self) {
        // SAFETY: the caller's promises.
        unsafe {
            let header = self.header();
            let link = self.list().first.get();
            let next = link.replace(header);
            ((*header).next, (*header).link) = (next, link);
            if !next.is_null() {
                (*next).link = &raw mut (*header).next;
            }
        }
    }

    #[inline(always)]
    unsafe fn leave_list(self) {
        // SAFETY: the caller's promises.
        unsafe {
            let Header { next, link, .. } = *self.header();
            link.write(next);
            if !next.is_null() {
                (*next).link = link;
            }
        }
    }
}
