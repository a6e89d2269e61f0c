//! The memory through which host and device talk.

use core::sync::atomic::{AtomicU32, AtomicU64};

/// The start of the host's pinned, mapped memory. All of it is zero at first.
///
/// Read-modify-write is not atomic across PCIe, so each word is written by one side only, with
/// plain stores.
#[derive(Debug, Default)]
#[repr(C, align(128))]
pub struct Host {
    /// The program's arguments and environment, set before the first launch.
    pub arguments: Arguments,
    /// Device memory for the heap, aligned to 256 bytes and not cleared.
    pub heap: Region,
    /// Device memory for [`HOST_HANDLER_SLOTS`](crate::HOST_HANDLER_SLOTS) entries, not cleared.
    pub handlers: Region,
    /// Host to device: how many words of the [ring](crate::output) have been read and cleared.
    pub output_read: AtomicU64,
    /// Device to host: the [`Failure`](crate::Failure) that gives the status, or 0.
    pub failure: AtomicU64,
    /// Device to host: non-zero once a thread has asked the rest of its grid to stop.
    pub stopping: AtomicU32,
    /// Device to host: non-zero if handlers are left to run when the kernel ends. The host clears
    /// it and launches [`Launch::Finish`] (in split mode, `_end`) on one thread, until it stays 0.
    pub finish_wanted: AtomicU32,
    /// Host to device: non-zero if a kernel library's failure must trap, as it does with no host,
    /// because the application looks only at the driver's errors.
    pub trap_on_failure: AtomicU32,
}

/// `main`'s parameters, as in C.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Arguments {
    /// `argc`.
    pub count: u64,
    /// `argv`: a null-terminated array of C strings, or 0 for none.
    pub values: u64,
    /// `envp`: a null-terminated array of `NAME=value` C strings, or 0 for none.
    pub environment: u64,
}

/// A range of device memory. It is empty if the image does not need it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Region {
    /// The first byte's address.
    pub start: u64,
    /// The size in bytes.
    pub bytes: u64,
}

/// The parameter of a single-mode `_start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Launch {
    /// Run the whole program on the grid.
    Run = 0,
    /// Run what is left of the handlers and destructors, on one thread.
    Finish = 1,
}

/// The runtime's state in device memory.
///
/// To use a kernel library again after a failure, the host waits until none of its kernels is
/// running, writes a state that is zero but for a greater `epoch`, and clears its own
/// [`failure`](Host::failure), [`stopping`](Host::stopping) and
/// [`finish_wanted`](Host::finish_wanted).
#[derive(Debug, Default)]
#[repr(C)]
pub struct State {
    /// The greatest [`Failure`](crate::Failure) word so far.
    pub failure: AtomicU64,
    /// The [`Stop`] flags.
    pub stop: AtomicU32,
    /// How often the host has reset this state. A lock taken in an earlier epoch is abandoned.
    pub epoch: AtomicU32,
}

bitflags::bitflags! {
    /// Why the program is stopping. Empty while it runs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stop: u32 {
        /// `exit` was called: handlers and destructors run.
        const EXIT = 1;
        /// `quick_exit` was called: only its own handlers run.
        const QUICK = 1 << 1;
        /// A panic, `abort` or `_Exit`, or the finish is over: nothing more runs.
        const HALT = 1 << 2;
        /// Every thread has left `main`, and one is running the handlers.
        const FINISHING = 1 << 3;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::mem::offset_of;

    #[test]
    fn version_1_keeps_its_offsets() {
        let host = [
            offset_of!(Host, arguments),
            offset_of!(Host, heap),
            offset_of!(Host, handlers),
            offset_of!(Host, output_read),
            offset_of!(Host, failure),
            offset_of!(Host, stopping),
            offset_of!(Host, finish_wanted),
            offset_of!(Host, trap_on_failure),
            size_of::<Host>(),
        ];
        assert_eq!(host, [0, 24, 40, 56, 64, 72, 76, 80, 128]);
        let state = [offset_of!(State, stop), offset_of!(State, epoch), size_of::<State>()];
        assert_eq!(state, [8, 12, 16]);
    }
}
