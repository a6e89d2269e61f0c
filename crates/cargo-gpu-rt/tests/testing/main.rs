//! `cargo gpu-rt test` from end to end, on the simulator and on the doubles of both drivers.

mod building;
mod flags;
mod running;
#[allow(dead_code, reason = "the host's tests use the rest")]
#[path = "../host/support.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Ran, TOOL, Target, with_doubles};

fn packages() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/testing/packages")
}

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("testing")
}

/// `cargo gpu-rt WORDS`, among the packages.
fn tool(words: &str) -> Command {
    let mut command = with_doubles(TOOL);
    command.args(words.split_whitespace()).current_dir(packages());
    command.env("CARGO_TARGET_DIR", target_folder()).env_remove("RUST_TEST_NOCAPTURE");
    command
}

fn test(Target { gpu, device }: Target, flags: &str) -> Command {
    tool(&format!("test --gpu {gpu} --device {device} {flags}"))
}

/// The line of each test, as `NAME VERDICT`.
fn verdicts(ran: &Ran) -> Vec<String> {
    let lines = ran.stdout.lines().filter_map(|line| line.strip_prefix("test ")?.split_once("..."));
    lines.map(|(name, verdict)| format!("{}{verdict}", name.trim_end())).collect()
}

/// What is shown under a test's name after the run.
#[track_caller]
fn shown<'a>(ran: &'a Ran, name: &str) -> &'a str {
    let (_, rest) = ran.stdout.split_once(&format!("---- {name} ----\n")).expect(name);
    rest.split("\n\n").next().unwrap_or(rest)
}
