//! The panic handler.

use super::output::{Printer, Then};
use super::stop;
use crate::atomic::{AtomicU64, Ordering};
use crate::thread;
use core::fmt::{Display, FormattingOptions};
use core::panic::PanicInfo;
use gpu_rt_abi::output::Stream;
use gpu_rt_abi::{MAX_THREADS, Stop};

/// A GPU has no thread-local storage, so threads that format a panic sign in here.
#[unsafe(link_section = ".bss.gpu_rt")]
static FORMATTING: [AtomicU64; 4096] = [const { AtomicU64::new(0) }; _];

/// False if this thread is already formatting a panic, or cannot tell because a lower-numbered
/// one has its place. The thread that gives the status therefore always has its message.
fn may_format(thread: u64) -> bool {
    let key = u64::from(stop::epoch()) << (MAX_THREADS.ilog2() + 1) | (MAX_THREADS - thread);
    FORMATTING[thread as usize % FORMATTING.len()].fetch_max(key, Ordering::Relaxed) < key
}

/// In a test build, `std` has the handler.
#[cfg(not(gpu_rt_test))]
#[panic_handler]
#[optimize(size)]
fn panic(info: &PanicInfo<'_>) -> ! {
    report(info, gpu_rt_abi::status::PANIC)
}

#[inline(always)]
pub fn report(info: &PanicInfo<'_>, status: u8) -> ! {
    stop::begin(Stop::HALT, status.into());
    let thread = thread::index();
    let mut printer = Printer::new(Stream::Panic);
    printer.push(b"thread ");
    printer.push_number(thread, b" panicked at ");
    if let Some(place) = info.location() {
        printer.push(place.file().as_bytes());
        printer.push(b":");
        printer.push_number(place.line().into(), b":");
        printer.push_number(place.column().into(), b":\n");
    }
    let message = info.message();
    if let Some(text) = message.as_str() {
        printer.push(text.as_bytes());
    } else if may_format(thread) {
        // The place arrives even if formatting the message panics or hangs.
        printer.flush(Then::More);
        let _ = message.fmt(&mut FormattingOptions::new().create_formatter(&mut printer));
    } else {
        printer.push(b"(the message is left out: another panic is being formatted)");
    }
    printer.flush(Then::Newline);
    stop::end(true)
}
