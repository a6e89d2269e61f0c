//! What `gpu_rt.h` adds for ports.

use crate::sync::Mutex;
use crate::thread;
use core::ffi::c_void;

/// `__gpu_rt_lock`.
type Lock = Mutex<()>;

const _: () = assert!(size_of::<Lock>() <= 8 && align_of::<Lock>() <= 4);

#[unsafe(no_mangle)]
extern "C" fn __gpu_rt_thread_index() -> u64 {
    thread::index()
}

#[unsafe(no_mangle)]
extern "C" fn __gpu_rt_thread_count() -> u64 {
    thread::count()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __gpu_rt_with_lock(
    lock: &Lock,
    work: unsafe extern "C" fn(*mut c_void),
    argument: *mut c_void,
) {
    // SAFETY: the caller gave the function and its argument.
    lock.lock(|()| unsafe { work(argument) });
}
