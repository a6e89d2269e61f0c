//! Keeps a test's output, and decides whether the test passed.

use anyhow::Result;
use gpu_rt_abi::manifest::Test;
use gpu_rt_abi::status;
use gpu_rt_host::{Output, Panic, Stdio, Stream};

use super::worker::{Ending, Stop};

pub struct Transcript {
    /// Where output goes in place of `captured`, under `--nocapture`.
    live: Option<Stdio>,
    captured: String,
    panics: Vec<Panic>,
}

impl Output for Transcript {
    fn print(&mut self, stream: Stream, text: &[u8]) {
        if stream == Stream::Panic {
            self.panics.extend(Panic::parse(text));
        }
        match &mut self.live {
            Some(stdio) => stdio.print(stream, text),
            None => self.captured.push_str(&String::from_utf8_lossy(text)),
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.live.as_mut().map_or(Ok(()), Stdio::flush)
    }
}

impl Transcript {
    pub fn new(nocapture: bool) -> Self {
        Self { live: nocapture.then(Stdio::default), captured: String::new(), panics: Vec::new() }
    }

    /// Gives the output of a test that passed, or that of one that failed with the cause.
    pub fn judge(mut self, test: &Test, ending: Result<Ending>) -> Result<String, String> {
        let complaint = match ending {
            Ok(ending) => self.complaint(test, ending),
            Err(error) => Some(format!("error: {error:#}\n")),
        };
        let Some(complaint) = complaint else { return Ok(self.captured) };
        if !self.captured.is_empty() && !self.captured.ends_with('\n') {
            self.captured.push('\n');
        }
        Err((self.captured + &complaint).trim_end_matches('\n').into())
    }

    fn complaint(&self, test: &Test, ending: Ending) -> Option<String> {
        let (thread, status) = match ending.stop {
            Stop::Cut(report) => return Some(report),
            Stop::Passed if test.should_panic.is_none() => return None,
            Stop::Passed => return Some("note: test did not panic as expected".into()),
            Stop::Failed { thread, status } => (thread, status),
        };
        let messages = self.panics.iter().filter(|panic| panic.thread == thread);
        let messages = Vec::from_iter(messages.map(|panic| &panic.message));
        Some(match (messages.first(), &test.should_panic) {
            (None, _) => format!("note: thread {thread} failed with status {status}"),
            (Some(_), _) if status != status::PANIC => {
                "note: the panic was in a constructor or a destructor".into()
            }
            (Some(_), None) => String::new(),
            (Some(message), Some(expected)) if message.contains(expected) => return None,
            (Some(message), Some(expected)) => format!(
                "note: panic did not contain expected string\n      \
                 panic message: {message:?}\n expected substring: {expected:?}"
            ),
        })
    }
}
