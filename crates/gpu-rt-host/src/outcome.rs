//! How a run ended, and the status that follows.

use std::io;

use gpu_rt_abi::{Failure, status};

/// The status of a process that `SIGINT` or `SIGPIPE` ended, as a shell reports it.
const INTERRUPTED: u8 = 130;
const BROKEN_PIPE: u8 = 141;

/// Why the host stopped waiting. Destructors have had their turn only after [`End::Finished`].
#[derive(Debug)]
pub enum End {
    /// Every kernel ended, by returning or through `exit`, `abort` or a panic.
    Finished,
    /// A thread asked its grid to stop, and the others did not.
    Abandoned,
    /// The timeout passed.
    TimedOut,
    /// The caller's interrupt flag was set.
    Interrupted,
    /// The device faulted. The text is the simulator's diagnosis or the driver's error.
    Fault(String),
    /// The simulator proved that no thread can make progress. The text says where they are.
    Deadlock(String),
    /// The output could not be written.
    OutputFailed(io::Error),
}

/// The result of running a program.
#[derive(Debug)]
pub struct Outcome {
    /// Why the run ended.
    pub end: End,
    /// The failure of the lowest-numbered thread that recorded one.
    pub failure: Option<Failure>,
    /// Whether the grid had more than one thread.
    pub several_threads: bool,
    /// Whether the program can run again. A real driver cannot go on after a fault, and cannot
    /// cancel a kernel: the process must then end, and with `_exit`, since the driver's own exit
    /// handlers may wait for that kernel.
    pub device_usable: bool,
}

impl Outcome {
    /// The status that a process reports for it.
    pub fn status(&self) -> u8 {
        let failure_or = |otherwise| self.failure.map_or(otherwise, |failure| failure.status);
        match &self.end {
            End::Finished => failure_or(0),
            End::Abandoned => failure_or(status::TIMEOUT),
            End::TimedOut => status::TIMEOUT,
            End::Interrupted => INTERRUPTED,
            End::OutputFailed(error) if is_closed(error) => failure_or(BROKEN_PIPE),
            End::Fault(_) | End::Deadlock(_) | End::OutputFailed(_) => status::FAULT,
        }
    }

    /// What to tell the user besides the program's own output: whole lines, or nothing.
    pub fn report(&self) -> String {
        let mut report = match &self.end {
            End::Finished | End::Interrupted => String::new(),
            End::OutputFailed(error) if is_closed(error) => String::new(),
            End::Abandoned => "error: the grid was abandoned, because some threads did not stop \
                               when asked; destructors did not run\n"
                .into(),
            End::TimedOut => "error: the program timed out; destructors did not run\n".into(),
            End::Fault(cause) => format!("error: device fault: {cause}\n"),
            End::Deadlock(diagnosis) => format!("error: {diagnosis}\n"),
            End::OutputFailed(error) => format!("error: cannot write the output: {error}\n"),
        };
        if let Some(Failure { thread, status }) = self.failure
            && (self.several_threads || status != self.status())
        {
            report += &format!("note: thread {thread} failed with status {status}\n");
        }
        report
    }
}

fn is_closed(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
