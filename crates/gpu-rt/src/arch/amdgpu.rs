//! AMD. The lanes of a wave move in lockstep, and can only end together.

use core::arch::amdgpu;
use core::ffi::c_void;
use core::sync::atomic::{Ordering, compiler_fence, fence};

// SAFETY: these are the signatures that LLVM gives the intrinsics.
unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.is.shared"]
    safe fn is_shared(address: *const c_void) -> bool;
    #[link_name = "llvm.amdgcn.is.private"]
    safe fn is_private(address: *const c_void) -> bool;
}

/// A set of lanes of one wave.
pub type Lanes = u64;

/// The start of HSA's kernel dispatch packet.
#[repr(C)]
struct Dispatch {
    header: [u16; 2],
    block_shape: [u16; 3],
    grid_threads: [u32; 3],
}

#[inline(always)]
fn dispatch() -> &'static Dispatch {
    // SAFETY: the packet stays in place, unchanged, while its kernel runs.
    unsafe { &*core::intrinsics::gpu::amdgpu_dispatch_ptr().cast() }
}

#[inline(always)]
pub fn position_in_block() -> [u32; 3] {
    [amdgpu::workitem_id_x(), amdgpu::workitem_id_y(), amdgpu::workitem_id_z()]
}

#[inline(always)]
pub fn block_position() -> [u32; 3] {
    [amdgpu::workgroup_id_x(), amdgpu::workgroup_id_y(), amdgpu::workgroup_id_z()]
}

#[inline(always)]
pub fn block_shape() -> [u32; 3] {
    let [x, y, z] = dispatch().block_shape;
    [x as u32, y as u32, z as u32]
}

#[inline(always)]
pub fn grid_shape() -> [u32; 3] {
    let ([x, y, z], [bx, by, bz]) = (dispatch().grid_threads, block_shape());
    [x / bx.max(1), y / by.max(1), z / bz.max(1)]
}

/// The grid's extent along each axis, in threads.
#[inline(always)]
pub fn grid_threads() -> [u64; 3] {
    let [x, y, z] = dispatch().grid_threads;
    [x as u64, y as u64, z as u64]
}

#[inline(always)]
pub fn lane_index() -> u32 {
    count_below(Lanes::MAX)
}

#[inline(always)]
pub fn lane_count() -> u32 {
    amdgpu::wavefrontsize()
}

/// The lanes that are making this call together.
#[inline(always)]
pub fn active_lanes() -> Lanes {
    amdgpu::ballot(true)
}

/// How many of `lanes` come before the caller.
#[inline(always)]
pub fn count_below(lanes: Lanes) -> u32 {
    amdgpu::mbcnt_hi((lanes >> 32) as u32, amdgpu::mbcnt_lo(lanes as u32, 0))
}

/// Those of `lanes` that vote true. All of `lanes` must make this call.
#[inline(always)]
pub unsafe fn ballot(_lanes: Lanes, vote: bool) -> Lanes {
    amdgpu::ballot(vote)
}

/// The `value` of the first of `lanes`. All of `lanes` must make this call.
#[inline(always)]
pub unsafe fn read_first(_lanes: Lanes, value: u32) -> u32 {
    amdgpu::readfirstlane_u32(value)
}

/// Orders memory among `lanes`, all of which must make this call.
#[inline(always)]
pub unsafe fn sync_lanes(_lanes: Lanes) {
    // The hardware keeps a wave's accesses in order, so only the compiler needs telling.
    compiler_fence(Ordering::Release);
    amdgpu::wave_barrier();
    compiler_fence(Ordering::Acquire);
}

/// A point that the compiler may not duplicate, so that the paths before it join here.
#[inline(always)]
pub fn reconverge() {
    amdgpu::wave_barrier();
}

/// Runs all of `work` before the wave's other lanes go on, even if it ends the wave.
///
/// A path that cannot return is a way out of the loop around it, and the compiler holds such paths
/// back until every lane has left the loop. A lock's holder would then never reach its `exit` or
/// its panic. So `work` goes behind a call, with a test that makes the call look able to return.
// On this target rustc drops `inline(never)`. gpu-rt's linker reads the section, and any other the
// linkage.
#[unsafe(link_section = ".text.noinline")]
#[linkage = "weak"]
#[inline(never)]
pub fn in_place(work: impl FnOnce() -> bool) -> bool {
    active_lanes() != 0 && work()
}

/// Waits for the block, and orders memory within it. The whole block must make this call.
#[inline(always)]
pub unsafe fn barrier() {
    fenced_barrier();
}

/// AMD has one kind of barrier, and it does not wait for waves that have ended.
pub use barrier as ragged_barrier;

/// Rust's fences reach the whole system. The linker narrows these two to the block.
#[unsafe(export_name = "__gpu_rt_barrier")]
#[linkage = "weak"]
#[inline(never)]
extern "C" fn fenced_barrier() {
    fence(Ordering::Release);
    amdgpu::s_barrier();
    fence(Ordering::Acquire);
}

/// Lets others run. The instruction takes only a constant: 64 cycles a unit.
#[inline(always)]
pub fn sleep(nanoseconds: u32) {
    if nanoseconds < 2000 { amdgpu::s_sleep::<4>() } else { amdgpu::s_sleep::<127>() }
}

/// Ends the calling thread's whole wave.
#[inline(always)]
pub fn end_thread() -> ! {
    amdgpu::endpgm()
}

/// Whether an address ends with its block or its thread.
#[inline(always)]
pub fn is_shared_or_private(address: *const c_void) -> bool {
    is_shared(address) || is_private(address)
}

/// Whether [`driver_print`] does anything. HIP's `printf` needs ROCm's device libraries.
pub const DRIVER_PRINTS: bool = false;

#[inline(always)]
pub fn driver_print(_text: &[u8], _newline: bool) {}
