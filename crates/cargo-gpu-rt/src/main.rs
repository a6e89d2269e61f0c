//! The `cargo gpu-rt` command.

mod exec;
mod run_options;
mod signals;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gpu_rt_abi::status;

/// Builds, runs and tests GPU programs, with or without a GPU.
#[derive(Parser)]
#[command(name = "cargo-gpu-rt", bin_name = "cargo gpu-rt", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Exec(exec::Exec),
}

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's name first.
    if arguments.get(1).is_some_and(|first| first == "gpu-rt") {
        arguments.remove(1);
    }
    let cli = Cli::try_parse_from(&arguments).unwrap_or_else(|error| usage(&error));
    let result = match cli.command {
        Command::Exec(exec) => exec.run(),
    };
    result.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        ExitCode::from(status::FAULT)
    })
}

/// Ends the process for `--help` or a bad command line. clap's status, 2, could be the program's.
fn usage(error: &clap::Error) -> ! {
    let _ = error.print();
    std::process::exit(if error.use_stderr() { status::FAULT.into() } else { 0 })
}
