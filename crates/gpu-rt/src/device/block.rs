//! The life of a block's shared objects.

use super::protocol::arrivals::Arrivals;
use super::{linked, stop};
use crate::object::SharedStep;
use crate::{arch, thread};

/// The linker fills this with a call to each shared object's entry, first to last.
#[unsafe(export_name = "__gpu_rt_walk_shared")]
#[linkage = "weak"]
#[inline(never)]
extern "C" fn walk(_step: SharedStep) {}

/// Likewise, last to first.
#[unsafe(export_name = "__gpu_rt_walk_shared_backward")]
#[linkage = "weak"]
#[inline(never)]
extern "C" fn walk_backward(_step: SharedStep) {}

/// The linker gives a function of this section a shared variable in place of the static it names.
#[unsafe(link_section = ".gpu_rt.shared")]
#[inline(never)]
extern "C" fn returned() -> *mut Arrivals {
    static mut RETURNED: Arrivals = Arrivals::new();
    &raw mut RETURNED
}

/// Marks the shared objects as unbuilt. Each kernel does this first.
#[inline(always)]
pub fn clear() {
    if linked::has_shared() && thread::index_in_block() == 0 {
        walk(SharedStep::Clear);
        // SAFETY: no other thread of the block uses it before the next barrier.
        unsafe { returned().write(Arrivals::new()) };
    }
}

/// Lets any thread of the block see what [`clear`] did. The whole block calls this, next.
#[inline(always)]
pub fn sync_cleared() {
    if linked::has_shared() {
        // SAFETY: no thread can have branched or ended yet.
        unsafe { arch::ragged_barrier() };
    }
}

/// Runs `body` on every thread, while the shared objects are alive.
#[inline(always)]
pub fn run(body: impl FnOnce()) {
    if linked::has_shared() {
        if thread::index_in_block() == 0 {
            walk(SharedStep::Build);
        }
        // SAFETY: a thread that is not here has ended, and barriers do not wait for those.
        unsafe { arch::ragged_barrier() };
        stop::skip_if_stopping();
    }
    body();
    if linked::has_shared_drop()
        // SAFETY: it was cleared before the barrier, and lives as long as the block.
        && unsafe { &*returned() }.arrive(thread::block_size().into())
        && stop::flags().is_empty()
    {
        walk_backward(SharedStep::Destroy);
    }
}

/// The body of a `#[kernel]`.
#[inline(always)]
pub fn run_kernel(body: impl FnOnce()) {
    clear();
    stop::skip_if_stopping();
    run(body);
}
