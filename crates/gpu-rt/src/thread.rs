//! Where the calling thread is in its grid.
//!
//! A grid is a box of blocks, and a block is a box of threads. An index is linear: x varies
//! fastest, and the threads of one block are consecutive.
//!
//! ```
//! use gpu_rt::thread;
//!
//! let block_start = thread::block_index() * u64::from(thread::block_size());
//! assert_eq!(thread::index(), block_start + u64::from(thread::index_in_block()));
//! ```

use crate::arch;

/// This thread's index in the grid, below [`count`].
///
/// ```
/// use gpu_rt::thread;
///
/// // Whatever the grid, each number falls to one thread.
/// for number in (thread::index()..10).step_by(thread::count() as usize) {
///     gpu_rt::println!("{number}");
/// }
/// ```
#[inline]
pub fn index() -> u64 {
    let ([x, y, z], [width, height, depth]) = (block_position(), block_shape());
    // AMD gives the grid's extent in threads, and this form needs no division.
    let [row, column, _] = arch::grid_threads();
    let in_plane = (x as u64 * width as u64 + y as u64 * row) * height as u64;
    (in_plane + z as u64 * row * column) * depth as u64 + index_in_block() as u64
}

/// The number of threads in the grid.
///
/// ```
/// use gpu_rt::thread;
///
/// assert_eq!(thread::count(), thread::block_count() * u64::from(thread::block_size()));
/// ```
#[inline]
pub fn count() -> u64 {
    let [x, y, z] = arch::grid_threads();
    x * y * z
}

/// This thread's index in its block, below [`block_size`].
///
/// ```
/// if gpu_rt::thread::index_in_block() == 0 {
///     gpu_rt::println!("block {} has started", gpu_rt::thread::block_index());
/// }
/// ```
#[inline]
pub fn index_in_block() -> u32 {
    let ([x, y, z], [width, height, _]) = (position_in_block(), block_shape());
    (z * height + y) * width + x
}

/// The number of threads in a block.
#[inline]
pub fn block_size() -> u32 {
    let [x, y, z] = block_shape();
    x * y * z
}

/// The index of this thread's block, below [`block_count`].
#[inline]
pub fn block_index() -> u64 {
    let ([x, y, z], [width, height, _]) = (block_position(), grid_shape());
    (z as u64 * height as u64 + y as u64) * width as u64 + x as u64
}

/// The number of blocks in the grid.
#[inline]
pub fn block_count() -> u64 {
    let [x, y, z] = grid_shape();
    x as u64 * y as u64 * z as u64
}

/// This thread's index in its wave (NVIDIA's warp), below [`lane_count`].
///
/// ```
/// assert!(gpu_rt::thread::lane_index() < gpu_rt::thread::lane_count());
/// ```
#[inline]
pub fn lane_index() -> u32 {
    arch::lane_index()
}

/// The number of lanes in a full wave: 32 or 64 on a GPU.
#[inline]
pub fn lane_count() -> u32 {
    arch::lane_count()
}

/// This thread's x, y and z in its block: CUDA's `threadIdx`.
///
/// ```
/// use gpu_rt::thread::{block_position, block_shape, position_in_block};
///
/// let [x, y] = [0, 1].map(|axis| {
///     block_position()[axis] * block_shape()[axis] + position_in_block()[axis]
/// });
/// gpu_rt::println!("pixel {x}, {y}");
/// ```
#[inline]
pub fn position_in_block() -> [u32; 3] {
    arch::position_in_block()
}

/// The x, y and z of this thread's block: CUDA's `blockIdx`.
#[inline]
pub fn block_position() -> [u32; 3] {
    arch::block_position()
}

/// The threads of a block along each axis: CUDA's `blockDim`.
#[inline]
pub fn block_shape() -> [u32; 3] {
    arch::block_shape()
}

/// The blocks of the grid along each axis: CUDA's `gridDim`.
#[inline]
pub fn grid_shape() -> [u32; 3] {
    arch::grid_shape()
}
