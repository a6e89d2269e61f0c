//! NVIDIA, from `sm_70`. Lanes of a warp need not move together, and each can end by itself.

use core::arch::{asm, nvptx};
use core::ffi::c_void;

// SAFETY: these are the signatures that LLVM gives the intrinsics.
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    safe fn laneid() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.lanemask.lt"]
    safe fn lanes_below() -> u32;
    #[link_name = "llvm.nvvm.activemask"]
    safe fn activemask() -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    fn vote_ballot(lanes: u32, vote: bool) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    fn shuffle(lanes: u32, value: u32, from: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    fn warp_sync(lanes: u32);
    #[link_name = "llvm.nvvm.barrier.cta.sync.all"]
    fn block_sync(barrier: u32);
    #[link_name = "llvm.nvvm.barrier.cta.sync.aligned.all"]
    fn aligned_block_sync(barrier: u32);
    #[link_name = "llvm.nvvm.nanosleep"]
    safe fn nanosleep(nanoseconds: u32);
    #[link_name = "llvm.nvvm.exit"]
    safe fn exit() -> !;
    #[link_name = "llvm.nvvm.isspacep.shared"]
    safe fn is_shared(address: *const c_void) -> bool;
    #[link_name = "llvm.nvvm.isspacep.local"]
    safe fn is_private(address: *const c_void) -> bool;
}

/// A set of lanes of one wave.
pub type Lanes = u32;

macro_rules! three_registers {
    ($($name:ident = $x:ident, $y:ident, $z:ident;)*) => {$(
        #[inline(always)]
        pub fn $name() -> [u32; 3] {
            // SAFETY: reading a special register has no precondition.
            unsafe { [nvptx::$x(), nvptx::$y(), nvptx::$z()] }
        }
    )*};
}

three_registers! {
    position_in_block = _thread_idx_x, _thread_idx_y, _thread_idx_z;
    block_position = _block_idx_x, _block_idx_y, _block_idx_z;
    block_shape = _block_dim_x, _block_dim_y, _block_dim_z;
    grid_shape = _grid_dim_x, _grid_dim_y, _grid_dim_z;
}

/// The grid's extent along each axis, in threads.
#[inline(always)]
pub fn grid_threads() -> [u64; 3] {
    let ([bx, by, bz], [x, y, z]) = (grid_shape(), block_shape());
    [bx as u64 * x as u64, by as u64 * y as u64, bz as u64 * z as u64]
}

#[inline(always)]
pub fn lane_index() -> u32 {
    laneid()
}

#[inline(always)]
pub fn lane_count() -> u32 {
    32
}

/// The lanes that are making this call together.
#[inline(always)]
pub fn active_lanes() -> Lanes {
    activemask()
}

/// How many of `lanes` come before the caller.
#[inline(always)]
pub fn count_below(lanes: Lanes) -> u32 {
    (lanes & lanes_below()).count_ones()
}

/// Those of `lanes` that vote true. All of `lanes` must make this call.
#[inline(always)]
pub unsafe fn ballot(lanes: Lanes, vote: bool) -> Lanes {
    // SAFETY: the caller's promise.
    unsafe { vote_ballot(lanes, vote) }
}

/// The `value` of the first of `lanes`. All of `lanes` must make this call.
#[inline(always)]
pub unsafe fn read_first(lanes: Lanes, value: u32) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { shuffle(lanes, value, lanes.trailing_zeros(), 31) }
}

/// Orders memory among `lanes`, all of which must make this call.
#[inline(always)]
pub unsafe fn sync_lanes(lanes: Lanes) {
    // SAFETY: the caller's promise.
    unsafe { warp_sync(lanes) }
}

/// A point that the compiler may not duplicate, so that the paths before it join here.
#[inline(always)]
pub fn reconverge() {
    // SAFETY: there is no instruction.
    unsafe { asm!("", options(nostack)) }
}

/// Runs `work`. A thread that is on its way to an `exit` makes progress by itself.
#[inline(always)]
pub fn in_place(work: impl FnOnce() -> bool) -> bool {
    work()
}

/// Waits for the block, and orders memory within it. The whole block must make this call.
#[inline(always)]
pub unsafe fn barrier() {
    // SAFETY: the caller's promise.
    unsafe { aligned_block_sync(0) }
}

/// Likewise, where the lanes of a warp may arrive apart, and some threads may have ended.
#[inline(always)]
pub unsafe fn ragged_barrier() {
    // SAFETY: the caller's promise.
    unsafe { block_sync(0) }
}

/// Lets others run, for roughly this long.
#[inline(always)]
pub fn sleep(nanoseconds: u32) {
    nanosleep(nanoseconds);
}

/// Ends the calling thread without an error, which would cost the host its whole context.
#[inline(always)]
pub fn end_thread() -> ! {
    exit()
}

/// Whether an address ends with its block or its thread.
#[inline(always)]
pub fn is_shared_or_private(address: *const c_void) -> bool {
    is_shared(address) || is_private(address)
}

/// Whether [`driver_print`] does anything.
pub const DRIVER_PRINTS: bool = true;

/// Prints through the driver's `printf` buffer, which takes C strings.
#[inline(never)]
pub fn driver_print(text: &[u8], newline: bool) {
    const PIECE: usize = 256;
    let mut bytes = text.iter().copied().chain(newline.then_some(b'\n')).filter(|&byte| byte != 0);
    loop {
        let mut piece = [0; PIECE + 1];
        piece.iter_mut().take(PIECE).zip(&mut bytes).for_each(|(to, byte)| *to = byte);
        if piece[0] == 0 {
            return;
        }
        let arguments = [piece.as_ptr()];
        // SAFETY: the format takes one C string, and the piece's last byte is still zero.
        unsafe { nvptx::vprintf(c"%s".as_ptr().cast(), arguments.as_ptr().cast::<c_void>()) };
    }
}
