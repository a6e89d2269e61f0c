//! Lets a run pass on what was printed before a signal ends the process.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};

use gpu_rt_host::{End, Outcome};
use libc::{SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int};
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
    // SAFETY: the handlers use only atomics and calls that are safe in a handler. With the last
    // signal ignored, a file that is too large is an error from `write`, as a full disk is.
    unsafe {
        let runner = libc::pthread_self() as usize;
        register(SIGABRT, move || hold_abort(runner))?;
        register(SIGALRM, pass_on)?;
        libc::signal(SIGXFSZ, libc::SIG_IGN);
    }
    Ok(&INTERRUPTED)
}

/// After a memory fault, HIP aborts the process from a thread of its own. That thread is held
/// here, so that the run can pass on what was printed and report the fault.
fn hold_abort(runner: usize) {
    // SAFETY: neither call takes a pointer.
    unsafe {
        if libc::pthread_self() as usize != runner {
            interrupt(SIGABRT);
            loop {
                libc::pause();
            }
        }
    }
}

/// If it was the driver that interrupted a run, makes the outcome a device fault.
pub fn blame_driver(outcome: &mut Outcome) {
    if SIGNAL.compare_exchange(SIGABRT, 0, SeqCst, SeqCst).is_ok() {
        let cause = "the driver gave up; `--device sim` can show the thread and the place";
        (outcome.end, outcome.device_usable) = (End::Fault(cause.into()), false);
    }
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
