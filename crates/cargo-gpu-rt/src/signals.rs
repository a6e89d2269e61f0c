//! Lets a run pass on what was printed before a signal ends the process.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int};
use signal_hook::low_level::{emulate_default_handler, register};

/// How long a reader has to take the last of the output.
const SECONDS_TO_FINISH: u32 = 2;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Returns a flag that Ctrl-C and its kin set. The caller must then soon call [`pass_on`].
pub fn watch() -> io::Result<&'static AtomicBool> {
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
        // SAFETY: the handler uses only atomics and `alarm`.
        unsafe { register(signal, move || interrupt(signal)) }?;
    }
    // SAFETY: the handler uses only an atomic and calls that are safe in a handler. With the other
    // signal ignored, a file that is too large is an error from `write`, as a full disk is.
    unsafe {
        register(SIGALRM, pass_on)?;
        libc::signal(SIGXFSZ, libc::SIG_IGN);
    }
    Ok(&INTERRUPTED)
}

/// If a signal came, ends the process with it, so that a shell knows to stop too.
pub fn pass_on() {
    let signal = SIGNAL.load(SeqCst);
    if signal != 0 {
        let _ = emulate_default_handler(signal);
    }
}

fn interrupt(signal: c_int) {
    if SIGNAL.swap(signal, SeqCst) == 0 {
        INTERRUPTED.store(true, SeqCst);
        // SAFETY: it takes no pointer.
        unsafe { libc::alarm(SECONDS_TO_FINISH) };
    }
}

/// As under `nohup`, or in a script's background job.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zero is a valid `sigaction`, and with no new action the call only reads the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
