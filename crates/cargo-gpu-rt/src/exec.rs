//! `exec`: runs an image that is already built.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use clap::error::{ContextKind, ErrorKind};
use gpu_rt_abi::status;
use gpu_rt_host::{Device, Image, Output, Program, Run, Stdio, Stream};

use crate::run_options::RunOptions;
use crate::signals;
use crate::test::Harness;

/// How long a reader may take nothing, once the timeout has passed.
const READER_PATIENCE: Duration = Duration::from_secs(10);

/// Run an image: PTX or an AMDGPU code object
#[derive(clap::Args)]
#[command(override_usage = "cargo gpu-rt exec IMAGE [OPTIONS] [-- ARGS]...\n       \
                            cargo gpu-rt exec [OPTIONS] IMAGE [ARGS]...")]
pub struct Exec {
    /// The image, and the program's arguments
    #[arg(value_name = "IMAGE", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
    #[command(flatten)]
    options: RunOptions,
}

/// What follows the image in the first form.
#[derive(Parser)]
#[command(no_binary_name = true, override_usage = "cargo gpu-rt exec IMAGE [OPTIONS] [-- ARGS]...")]
struct AfterImage {
    #[command(flatten)]
    options: RunOptions,
    /// The program's arguments
    #[arg(value_name = "ARGS", trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

impl Exec {
    pub fn run(self) -> Result<ExitCode> {
        let (image, rest) = self.words.split_first().context("no image was given")?;
        let image_first = std::env::args_os().skip_while(|word| word != "exec").nth(1);
        let image_first = image_first.as_ref() == Some(image);
        match AfterImage::try_parse_from(rest) {
            Ok(after) if image_first || after.arguments_follow_dashes(rest) => {
                run_image(image.as_ref(), &after.arguments, &after.options.or(&self.options))
            }
            Err(error) if image_first && !starts_with_foreign_flag(rest) => crate::usage(&error),
            // As a build system's wrapper, all that follows the image is the program's.
            _ => run_image(image.as_ref(), rest, &self.options),
        }
    }
}

impl AfterImage {
    fn arguments_follow_dashes(&self, words: &[OsString]) -> bool {
        words.iter().rev().nth(self.arguments.len()).is_some_and(|word| word == "--")
    }
}

/// Whether the first word is a flag that is not ours, and does not look like a slip for one.
fn starts_with_foreign_flag(words: &[OsString]) -> bool {
    AfterImage::try_parse_from(&words[..1]).is_err_and(|error| {
        error.kind() == ErrorKind::UnknownArgument && error.get(ContextKind::SuggestedArg).is_none()
    })
}

/// Runs a program on this process's streams and environment, and gives its status.
///
/// It does not return after a signal, nor while a GPU may still be running the program.
pub fn run_image(path: &Path, arguments: &[OsString], options: &RunOptions) -> Result<ExitCode> {
    let image = Image::read(path)?;
    if let Some(tests) = image.manifest().and_then(|manifest| manifest.tests.clone()) {
        let passed = Harness::new(arguments).run(path, tests, options)?;
        return Ok(if passed { ExitCode::SUCCESS } else { status::PANIC.into() });
    }
    let device = Device::open(&options.device_options(), &image)?;
    let mut program = Program::load(device, image).with_context(|| path.display().to_string())?;
    let mut stdio = Stdio::default();
    if let Some(fallback) = program.device().fallback() {
        say(&mut stdio, &format!("note: {fallback}\n"));
    }

    let run = Run {
        grid: options.grid(),
        arguments: &[&[path.into()], arguments].concat(),
        environment: &std::env::vars_os().collect::<Vec<_>>(),
        memory: options.memory(),
        timeout: options.timeout,
        interrupt: Some(signals::watch()?),
    };
    if let Some(timeout) = options.timeout {
        outlast_reader(timeout, &stdio)?;
    }
    let mut outcome = program.run(&run, &mut stdio)?;
    signals::blame_driver(&mut outcome);
    say(&mut stdio, &outcome.report());
    if options.stats {
        say(&mut stdio, &format!("{}\n", program.device().stats()));
    }
    signals::pass_on();
    if !outcome.device_usable {
        // The driver's exit handlers could wait for the kernel. Ending the process ends it.
        signal_hook::low_level::exit(outcome.status().into());
    }
    Ok(outcome.status().into())
}

/// A run that is blocked on its output cannot see its timeout. A slow reader still gets all that
/// was printed, but one that has stopped must not keep the process, and the GPU, for ever.
fn outlast_reader(timeout: Duration, stdio: &Stdio) -> Result<()> {
    let written = stdio.written();
    thread::Builder::new().spawn(move || {
        thread::sleep(timeout);
        let mut seen = None;
        while seen.replace(written.load(Ordering::Relaxed)) != seen {
            thread::sleep(READER_PATIENCE);
        }
        // Standard error may be the stream that is blocked.
        let message = "error: the program timed out, and the last of its output was not read\n";
        let _ = thread::Builder::new().spawn(|| say(&mut Stdio::default(), message));
        thread::sleep(Duration::from_millis(200));
        signal_hook::low_level::exit(status::TIMEOUT.into());
    })?;
    Ok(())
}

/// Unlike `eprint!`, this does not panic when standard error is closed or full.
fn say(stdio: &mut Stdio, text: &str) {
    stdio.print(Stream::Err, text.as_bytes());
    let _ = stdio.flush();
}
