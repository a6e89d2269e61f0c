//! The runtime on a GPU. Read `start`, `arrays`, `finish` and `protocol::registry`, in that order.

mod arrays;
mod block;
mod c;
mod finish;
#[cfg(gpu_rt_test)]
mod for_tests;
mod handlers;
#[cfg(any(feature = "alloc", gpu_rt_test))]
mod heap;
mod host;
mod linked;
mod macros;
mod output;
#[cfg(any(feature = "panic-handler", gpu_rt_test))]
mod panic;
mod protocol;
mod start;
mod status;
mod stop;
pub mod wave;

pub use block::run_kernel;
pub use handlers::{register, register_static};
pub use host::arguments;
pub use linked::uses_shared_drop;
pub use output::{write_formatted, write_str};
pub use stop::{abort, epoch, exit, wait_for_holder};
pub use wave::take_turns;

use crate::atomic::AtomicU32;
use protocol::arrivals::Arrivals;

/// True on the last thread of the grid to call it, which sees the writes of them all.
#[inline]
pub fn is_last_in_test() -> bool {
    static RETURNED: Arrivals = Arrivals::new();
    RETURNED.arrive(crate::thread::count())
}

/// A type that the constant address space can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can change, so it cannot live in constant memory; write `#[gpu_rt::object]`"
)]
pub trait ReadOnly {}

#[diagnostic::do_not_recommend]
impl<T: core::marker::Freeze> ReadOnly for T {}

/// Reads a word that changes only while one thread can reach it. An atomic load would bypass the
/// caches, and could not leave a loop.
#[inline(always)]
pub fn read_settled(word: &AtomicU32) -> u32 {
    // SAFETY: the gate, a barrier or the finish counter orders each write before the next read.
    unsafe { word.as_ptr().read() }
}

/// The write for [`read_settled`].
#[inline(always)]
pub fn write_settled(word: &AtomicU32, value: u32) {
    // SAFETY: as for the read.
    unsafe { word.as_ptr().write(value) }
}
