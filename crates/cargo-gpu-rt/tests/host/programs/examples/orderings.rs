//! A kernel for each atomic operation and ordering, to be read and not run.

#![no_std]
#![expect(clippy::unit_arg)]

use core::sync::atomic::Ordering::*;
use core::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, compiler_fence, fence};
use gpu_rt::sync::{Mutex, Once};

macro_rules! kernels {
    ($word:ident: $type:ty; $($name:ident => $body:expr,)*) => {$(
        #[gpu_rt::kernel]
        unsafe fn $name(word: *const $type, result: *mut u64) {
            // SAFETY: the host's promise.
            unsafe {
                let $word = &*word;
                result.write(u64::from($body));
            }
        }
    )*};
}

/// For what gives no number.
fn done((): ()) -> u32 {
    0
}

kernels! {
    word: AtomicU32;
    load_relaxed => word.load(Relaxed),
    load_acquire => word.load(Acquire),
    load_seq_cst => word.load(SeqCst),
    store_relaxed => done(word.store(1, Relaxed)),
    store_release => done(word.store(1, Release)),
    store_seq_cst => done(word.store(1, SeqCst)),
    add_relaxed => word.fetch_add(1, Relaxed),
    add_acquire => word.fetch_add(1, Acquire),
    add_release => word.fetch_add(1, Release),
    add_acq_rel => word.fetch_add(1, AcqRel),
    add_seq_cst => word.fetch_add(1, SeqCst),
    swap_relaxed => word.swap(1, Relaxed),
    swap_acquire => word.swap(1, Acquire),
    swap_release => word.swap(1, Release),
    swap_acq_rel => word.swap(1, AcqRel),
    swap_seq_cst => word.swap(1, SeqCst),
    exchange_relaxed => word.compare_exchange(0, 1, Relaxed, Relaxed).is_ok(),
    exchange_acquire => word.compare_exchange(0, 1, Acquire, Relaxed).is_ok(),
    exchange_acquire_on_failure => word.compare_exchange(0, 1, Relaxed, Acquire).is_ok(),
    exchange_release => word.compare_exchange(0, 1, Release, Relaxed).is_ok(),
    exchange_acq_rel => word.compare_exchange(0, 1, AcqRel, Acquire).is_ok(),
    exchange_seq_cst => word.compare_exchange(0, 1, SeqCst, SeqCst).is_ok(),
    sub_acq_rel => word.fetch_sub(3, AcqRel),
    and_acq_rel => word.fetch_and(3, AcqRel),
    or_acq_rel => word.fetch_or(3, AcqRel),
    xor_acq_rel => word.fetch_xor(3, AcqRel),
    nand_acq_rel => word.fetch_nand(3, AcqRel),
    max_acq_rel => word.fetch_max(3, AcqRel),
    min_acq_rel => word.fetch_min(3, AcqRel),
}

kernels! {
    word: AtomicU64;
    wide_add_acq_rel => word.fetch_add(1, AcqRel),
}

kernels! {
    word: AtomicU8;
    byte_swap_acq_rel => word.swap(1, AcqRel),
    byte_or_acq_rel => word.fetch_or(1, AcqRel),
}

static LOCK: Mutex<u32> = Mutex::new(0);
static ONCE: Once = Once::new();

kernels! {
    _word: AtomicU32;
    fence_acquire => done(fence(Acquire)),
    fence_release => done(fence(Release)),
    fence_acq_rel => done(fence(AcqRel)),
    fence_seq_cst => done(fence(SeqCst)),
    fence_compiler => done(compiler_fence(SeqCst)),
    sync_barrier => done(gpu_rt::sync::barrier()),
    sync_mutex => LOCK.lock(|value| core::mem::replace(value, 1)),
    sync_once => done(ONCE.call_once(|| ())),
}
