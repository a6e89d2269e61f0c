//! Runs PTX and AMDGPU code objects on the CPU, more strictly than a GPU.
//!
//! A [`Device`] starts no thread. The caller launches a kernel and then calls [`Device::run`]
//! until it is done, and may read and write memory in between. The same calls with the same
//! [`Config::seed`] give the same run.

mod amdgpu;
mod barrier;
mod device;
mod error;
mod fault;
mod isa;
mod launch;
mod memory;
mod ptx;
mod scheduler;
mod spin;

pub use amdgpu::check_amdgpu_listing;
pub use device::{Config, Counters, Device, Global, Kernel, Lanes, Module, Status};
pub use error::{Error, Result};
pub use fault::{Access, Deadlock, Fault, FaultKind, Frame, SourceLine, Thread, Waiter, Waiting};
pub use launch::{KernelInfo, KernelKind, Launch, Parameter};
pub use ptx::check_ptx;

/// The most that the simulator accepts. More is refused with an error that names the limit.
pub mod limits {
    /// Bytes in an image.
    pub const IMAGE_SIZE: usize = 1 << 30;
    /// Bytes in one allocation.
    pub const ALLOCATION_SIZE: u64 = 64 << 30;
    /// Threads in a block.
    pub const BLOCK_THREADS: u32 = 1024;
    /// Blocks in a grid, along each axis.
    pub const GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
    /// Bytes of stack for each thread.
    pub const STACK_SIZE: u32 = 16 << 20;
    /// Bytes of shared memory for each block, static and dynamic together.
    pub const SHARED_SIZE: u32 = 228 << 10;
    /// Scopes inside one another in a PTX function.
    pub const PTX_NESTING: u32 = 256;
    /// Registers that one PTX function declares.
    pub const PTX_REGISTERS: u32 = 1 << 22;
    /// Bytes in the parameters of one PTX function.
    pub const PTX_PARAMETER_SIZE: u32 = 1 << 20;
    /// Shared variables in a PTX module.
    pub const PTX_SHARED_VARIABLES: usize = 8000;
    /// Bytes that a PTX module can have from the driver's `malloc`, as by default in CUDA.
    pub const PTX_HEAP_SIZE: u64 = 8 << 20;
    /// Bytes of the newest `vprintf` output that are sure to be kept until they are taken.
    pub const PTX_PRINTF_SIZE: usize = 8 << 20;
}
