//! Ending a program early, and noticing that another thread has.

use super::{finish, host, linked, status};
use crate::atomic::{AtomicU32, AtomicU64, Ordering};
use crate::{arch, thread};
use gpu_rt_abi::{Host, State, Stop};

#[unsafe(export_name = "__gpu_rt_state")]
#[unsafe(link_section = ".bss.gpu_rt")]
pub static STATE: State =
    State { failure: AtomicU64::new(0), stop: AtomicU32::new(0), epoch: AtomicU32::new(0) };

#[inline]
pub fn epoch() -> u32 {
    if linked::is_library() { super::read_settled(&STATE.epoch) } else { 0 }
}

#[inline]
pub fn flags() -> Stop {
    Stop::from_bits_retain(if linked::has_stop() { STATE.stop.load(Ordering::Relaxed) } else { 0 })
}

/// Adds to the flags, and returns the earlier ones.
#[inline]
pub fn mark(flags: Stop) -> Stop {
    if !linked::has_stop() {
        return Stop::empty();
    }
    Stop::from_bits_retain(STATE.stop.fetch_or(flags.bits(), Ordering::Relaxed))
}

/// Like [`mark`], when no other thread of the program is running.
#[inline]
pub fn mark_alone(added: Stop) -> Stop {
    // A library's other kernels may be running on other streams.
    if !linked::has_stop() || linked::is_library() {
        return mark(added);
    }
    let earlier = flags();
    STATE.stop.store((earlier | added).bits(), Ordering::Relaxed);
    earlier
}

#[inline]
pub fn end_if_stopping() {
    if !flags().is_empty() {
        arch::end_thread();
    }
}

/// Keeps a thread out of a kernel's body. One that is launched after the destructors still enters,
/// so that it fails on a dropped object and is not skipped in silence.
#[inline]
pub fn skip_if_stopping() {
    let flags = flags();
    if !flags.is_empty() && !flags.contains(Stop::FINISHING) {
        arch::end_thread();
    }
}

/// One round of waiting for another thread.
#[inline]
pub fn pause(nanoseconds: u32) {
    end_if_stopping();
    arch::sleep(nanoseconds);
}

/// One round of waiting for a lock or a `Once`.
#[optimize(size)]
pub fn wait_for_holder(in_earlier_epoch: bool) {
    if in_earlier_epoch || flags().contains(Stop::FINISHING) {
        crate::sync::abandoned();
    }
    pause(50);
}

/// Records the status and the reason. Returns whether the caller is the only thread running.
#[optimize(size)]
pub fn begin(reason: Stop, status: i32) -> bool {
    linked::uses_stop();
    let finishing = flags().contains(Stop::FINISHING);
    if finishing && status != 0 {
        status::reopen();
    }
    status::record(status);
    if finishing && linked::has_handles() {
        // As in glibc, an `exit` in a handler of `quick_exit` changes to the usual list.
        STATE.stop.fetch_and(!Stop::QUICK.bits(), Ordering::Relaxed);
    }
    mark(reason);
    // A library's other kernels may be running on other streams.
    let alone = finishing | (!linked::is_library() && thread::count() == 1);
    if let (true, Some(host)) = (!alone || linked::is_library(), host::get()) {
        host.stopping.store(1, Ordering::Release);
    }
    alone
}

/// Tells the host to stop its clock, since handlers may take as long as they like.
#[inline]
pub fn grid_has_stopped() {
    if let (false, Some(host)) = (flags().is_empty(), host::get()) {
        host.stopping.store(0, Ordering::Relaxed);
    }
}

/// `exit` or `quick_exit`.
#[optimize(size)]
pub fn exit_by(reason: Stop, status: i32) -> ! {
    let alone = begin(reason, status);
    // The grid kernels of the other kinds of image must not carry the finish's registers.
    let may_nest = alone && !linked::is_split() && !linked::is_library();
    if finish::is_needed()
        && !(may_nest && finish::run_nested())
        && let Some(host) = host::get()
    {
        host.finish_wanted.store(1, Ordering::Release);
    }
    end(linked::is_library() && status != 0)
}

#[inline]
pub fn exit(status: i32) -> ! {
    exit_by(Stop::EXIT, status)
}

#[optimize(size)]
pub fn abort() -> ! {
    begin(Stop::HALT, gpu_rt_abi::status::ABORT.into());
    end(true)
}

/// Ends the caller. Someone else's host reads no status, so there only a trap shows a failure.
#[inline]
pub fn end(failed: bool) -> ! {
    let asks_for_trap = |host: &Host| host.trap_on_failure.load(Ordering::Relaxed) != 0;
    if failed && host::get().is_none_or(|host| linked::is_library() && asks_for_trap(host)) {
        core::intrinsics::abort();
    }
    arch::end_thread()
}
