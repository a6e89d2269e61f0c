//! `test-worker`: the process that holds the device. A driver cannot cancel a kernel or go on after
//! a fault, so only a process of its own lets the other tests run after one of those.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use clap::Parser;
use gpu_rt_abi::manifest::Test;
use gpu_rt_host::{Device, End, Failure, Grid, Image, Memory, Output, Program, Run, Stream};
use serde::{Deserialize, Serialize};

use super::harness::TIMEOUT;
use crate::run_options::RunOptions;
use crate::signals;

/// Requests and replies are lines of JSON.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Load(Subject),
    Run(Job),
    Stats,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// An index into [`STREAMS`], and the text of one print call. More follows.
    Print(usize, String),
    Note(Option<String>),
    Ended(Ending),
    Error(String),
}

pub const STREAMS: [Stream; 3] = [Stream::Out, Stream::Err, Stream::Panic];

/// A test image, and the flags that say where it runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    pub image: PathBuf,
    pub options: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    number: usize,
    blocks: [u32; 3],
    threads: [u32; 3],
    timeout: Duration,
}

impl Job {
    /// What a test states wins over the flags.
    pub fn new(number: usize, test: &Test, options: &RunOptions) -> Self {
        let Grid { blocks, threads } = match (test.blocks, test.threads) {
            (None, None) => options.grid(),
            (blocks, threads) => {
                Grid { blocks: blocks.unwrap_or([1; 3]), threads: threads.unwrap_or([1; 3]) }
            }
        };
        let timeout = test.timeout_milliseconds.map(Duration::from_millis).or(options.timeout);
        Self { number, blocks, threads, timeout: timeout.unwrap_or(TIMEOUT) }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Ending {
    pub stop: Stop,
    pub device_usable: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Stop {
    Passed,
    Failed {
        thread: u64,
        status: u8,
    },
    /// The test did not end by itself. This says why.
    Cut(String),
}

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Serve;

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut server = Server {
            replies: Replies(io::BufWriter::new(socket)),
            environment: env::vars_os().collect(),
            interrupt: signals::watch()?,
            loaded: None,
        };
        let (sender, requests) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let lines = io::stdin().lock().lines().map_while(io::Result::ok);
            let _ = lines.into_iter().try_for_each(|line| sender.send(line));
            // The harness has gone, perhaps during a test. The driver's exit handlers could wait.
            signal_hook::low_level::exit(0)
        })?;
        for line in requests {
            let reply = server.answer(serde_json::from_str(&line)?);
            server.replies.send(&reply.unwrap_or_else(|error| Reply::Error(format!("{error:#}"))));
            let _ = server.replies.flush();
        }
        Ok(ExitCode::SUCCESS)
    }
}

struct Server {
    replies: Replies,
    environment: Vec<(OsString, OsString)>,
    interrupt: &'static AtomicBool,
    loaded: Option<Loaded>,
}

struct Loaded {
    program: Program,
    path: PathBuf,
    memory: Memory,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    options: RunOptions,
}

impl Server {
    fn answer(&mut self, request: Request) -> Result<Reply> {
        match request {
            Request::Load(subject) => self.load(subject).map(Reply::Note),
            Request::Run(job) => self.run(job).map(Reply::Ended),
            Request::Stats => {
                let device = self.loaded.as_ref().map(|loaded| loaded.program.device());
                Ok(Reply::Note(device.map(|device| device.stats().to_string())))
            }
        }
    }

    /// Gives the reason if the simulator was chosen unasked.
    fn load(&mut self, Subject { image: path, options }: Subject) -> Result<Option<String>> {
        let options = Flags::try_parse_from(options)?.options;
        let image = Image::read(&path)?;
        // The last image goes only once this device is open, so that the context stays.
        let device = Device::open(&options.device_options(), &image)?;
        self.loaded = None;
        let program = Program::load(device, image).with_context(|| path.display().to_string())?;
        let fallback = program.device().fallback().map(String::from);
        self.loaded = Some(Loaded { program, path, memory: options.memory() });
        Ok(fallback)
    }

    fn run(&mut self, Job { number, blocks, threads, timeout }: Job) -> Result<Ending> {
        let Loaded { program, path, memory } =
            self.loaded.as_mut().context("no image is loaded")?;
        let run = Run {
            grid: Grid { blocks, threads },
            arguments: &[path.clone().into(), number.to_string().into()],
            environment: &self.environment,
            memory: *memory,
            timeout: Some(timeout),
            interrupt: Some(self.interrupt),
        };
        let mut outcome = match program.run(&run, &mut self.replies) {
            Ok(outcome) => outcome,
            Err(refusal) => {
                let stop = Stop::Cut(format!("error: {refusal}"));
                return Ok(Ending { stop, device_usable: program.device().is_usable() });
            }
        };
        signals::blame_driver(&mut outcome);
        signals::pass_on();
        let stop = match (&outcome.end, outcome.failure) {
            (End::Finished, None) => Stop::Passed,
            (End::Finished | End::Abandoned, Some(Failure { thread, status })) => {
                Stop::Failed { thread, status }
            }
            (End::TimedOut, _) => Stop::Cut(format!("error: the test timed out after {timeout:?}")),
            _ => Stop::Cut(outcome.report()),
        };
        Ok(Ending { stop, device_usable: outcome.device_usable })
    }
}

struct Replies(io::BufWriter<UnixStream>);

impl Replies {
    /// If this fails, the harness has gone, and this process is about to.
    fn send(&mut self, reply: &Reply) {
        let _ = serde_json::to_writer(&mut self.0, reply);
        let _ = self.0.write_all(b"\n");
    }
}

impl Output for Replies {
    fn print(&mut self, stream: Stream, text: &[u8]) {
        let stream = STREAMS.iter().position(|&known| known == stream).unwrap_or(1);
        self.send(&Reply::Print(stream, String::from_utf8_lossy(text).into()));
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
