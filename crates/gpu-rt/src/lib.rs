//! The startup runtime (crt0) for programs that run on a GPU.
//!
//! # Features
//!
//! - [`entry`] makes a function `main`, which runs on every thread of the grid.
//! - [`ctor`], [`dtor`] and [`object`] run code once before and after it, in glibc's order.
//! - [`println!`] streams to the host while the program runs. A panic gives its message and place.
//! - [`at_exit`], [`exit`] and [`abort`] work from any thread.
//! - [`sync::Once`] and [`sync::Mutex`] cannot deadlock a wave.
//! - `Vec`, `Box` and the rest of `alloc` work on any thread, after `extern crate alloc`.
//! - [`kernel`] gives the same to kernels that a host program launches.
//! - `#[test]` functions run on the device, and [`tests`] gives each a grid and a timeout.
//!
//! An image contains only the parts that its program uses.
//!
//! # Requirements
//!
//! Build with `cargo gpu-rt`, for an NVIDIA GPU from `sm_70` or an AMD one. The crate also compiles
//! for a Linux host, where a program is one thread and prints through `std`.
//!
//! # Example
//!
//! ```
//! #![no_std]
//! #![no_main]
//!
//! use gpu_rt::println;
//!
//! #[gpu_rt::object]
//! static SQUARES: [u64; 64] = core::array::from_fn(|i| (i * i) as u64);
//!
//! #[gpu_rt::dtor]
//! fn farewell() {
//!     println!("done");
//! }
//!
//! #[gpu_rt::entry]
//! fn main() {
//!     let me = gpu_rt::thread::index();
//!     println!("{me}: {}", SQUARES.get()[me as usize % 64]);
//! }
//! ```
//!
//! # Optional features
//!
//! | Feature | Default | Gives |
//! |---|---|---|
//! | `alloc` | on | the `#[global_allocator]`, and `malloc` and its kin |
//! | `panic-handler` | on | the `#[panic_handler]` |
//!
//! Neither costs anything while unused. To bring your own, turn off the default features.
//!
//! ```
//! extern crate alloc;
//!
//! let mut squares: alloc::vec::Vec<u64> = (0..gpu_rt::thread::count()).map(|n| n * n).collect();
//! // Where this fails, `reserve` would abort the program and name `--heap`.
//! if squares.try_reserve(1 << 20).is_err() {
//!     gpu_rt::eprintln!("the heap is full");
//! }
//! ```
//!
//! # Inspection
//!
//! `cargo gpu-rt inspect IMAGE` lists an image's kernels, and its constructors and destructors in
//! running order.
//!
//! # Advanced usage
//!
//! A function pointer in a section named `.preinit_array`, `.init_array[.PRIORITY]` or
//! `.fini_array[.PRIORITY]` runs as it would on Linux. Those of the first two may take `argc`,
//! `argv` and `envp`.

#![no_std]
#![cfg_attr(device, allow(internal_features))]
#![cfg_attr(device, feature(abi_gpu_kernel, abi_unadjusted, allow_internal_unstable))]
#![cfg_attr(device, feature(core_intrinsics, freeze, link_llvm_intrinsics, linkage))]
#![cfg_attr(device, feature(formatting_options, optimize_attribute))]
#![cfg_attr(all(device, feature = "alloc"), feature(alloc_error_handler))]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch, stdarch_nvptx))]
#![cfg_attr(target_arch = "amdgpu", feature(gpu_intrinsics, stdarch_amdgpu))]

cfg_if::cfg_if! {
    if #[cfg(target_arch = "nvptx64")] {
        #[path = "arch/nvptx.rs"]
        mod arch;
        #[path = "device/mod.rs"]
        mod sys;
    } else if #[cfg(target_arch = "amdgpu")] {
        #[path = "arch/amdgpu.rs"]
        mod arch;
        #[path = "device/mod.rs"]
        mod sys;
    } else {
        extern crate std;
        #[path = "arch/hosted.rs"]
        mod arch;
        #[path = "hosted.rs"]
        mod sys;
    }
}

pub mod env;
mod kernel;
mod object;
mod print;
mod process;
pub mod sync;
mod testing;
pub mod thread;

// The protocols name their atomics by this path, so that a model checker can supply its own.
use core::sync::atomic;

#[cfg(not(gpu_rt_without_macros))]
pub use gpu_rt_macros::{ctor, dtor, entry, kernel, object, tests};
pub use object::{Constant, Object, Shared};
pub use process::{AtExitError, Termination, abort, at_exit, exit};

/// What the macros expand to. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::kernel::is_kernel_parameter;
    pub use crate::object::{Init, IsSend, NotSend, SharedStep, Slot, Stage};
    pub use crate::print::{Target, print};
    pub use crate::sys::{is_last_in_test, register_static, run_kernel, uses_shared_drop};
    pub use crate::testing::{TestResult, grid_side};
    #[cfg(not(gpu_rt_without_macros))]
    pub use gpu_rt_macros::__test_function as test;
}
