//! The program's status: that of the lowest-numbered thread that failed.

use super::stop::STATE;
use super::{host, linked};
use crate::atomic::{AtomicPtr, AtomicU32, Ordering, fence};
use crate::thread;
use gpu_rt_abi::Failure;

/// Where a split program's status goes under someone else's host.
#[unsafe(link_section = ".bss.gpu_rt")]
static REPORT_TO: AtomicPtr<AtomicU32> = AtomicPtr::new(core::ptr::null_mut());

#[inline]
pub fn report_to(status: *mut i32) {
    if host::get().is_none() {
        REPORT_TO.store(status.cast(), Ordering::Relaxed);
        // `_begin` had nowhere to put a constructor's failure.
        if linked::has_stop() && STATE.failure.load(Ordering::Relaxed) != 0 {
            publish();
        }
    }
}

#[inline]
pub fn record(status: i32) {
    if status != 0 {
        record_failure(status);
    }
}

#[optimize(size)]
fn record_failure(status: i32) {
    if let Some(failure) = Failure::new(thread::index(), status)
        && STATE.failure.fetch_max(failure.to_word(), Ordering::Relaxed) < failure.to_word()
    {
        publish();
    }
}

/// Lets the next failure replace any before it. No other thread may be running.
#[inline]
pub fn reopen() {
    STATE.failure.store(0, Ordering::Relaxed);
}

/// Host memory takes only plain stores, so a thread could overwrite a better failure with a stale
/// one. Each therefore stores until it finds that what it stored is still the best.
#[inline]
fn publish() {
    let mut stored = 0;
    loop {
        fence(Ordering::SeqCst);
        let word = STATE.failure.load(Ordering::Relaxed);
        if word == stored {
            return;
        }
        stored = word;
        if let Some(host) = host::get() {
            host.failure.store(word, Ordering::Relaxed);
        } else if linked::is_split()
            // SAFETY: the pointer is null, or the host gave it to `_start` for this.
            && let Some(status) = unsafe { REPORT_TO.load(Ordering::Relaxed).as_ref() }
        {
            status.store(word as u8 as u32, Ordering::Relaxed);
        }
    }
}
