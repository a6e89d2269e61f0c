//! The project's own tasks.

mod bench;
mod bundle;
mod cases;
mod checks;
mod crates;
mod glibc;
mod install_check;
mod setup;
mod stress;
mod suite;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

/// Each task first installs the tools that it lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build examples/hello and run it for sm_90 and gfx942
    Demo,
    /// Run every test
    Test,
    /// Check the formatting, and run clippy for the host and both GPU targets
    Lint,
    /// Install the command from `cargo package` output and from git, and use it in empty folders
    InstallCheck,
    Glibc(glibc::Glibc),
    Suite(suite::Selection),
    Stress(stress::Stress),
    Bench(bench::Bench),
    Crates(crates::Crates),
    Bundle(bundle::Bundle),
}

fn main() -> Result<()> {
    let task = Task::parse();
    let shell = &setup::shell()?;
    match task {
        Task::Demo => demo(shell),
        Task::Test => checks::test(shell),
        Task::Lint => checks::lint(shell),
        Task::InstallCheck => install_check::run(shell),
        Task::Glibc(glibc) => glibc.run(shell),
        Task::Suite(selection) => suite::run(shell, &selection).map(drop),
        Task::Stress(stress) => stress.run(shell),
        Task::Bench(bench) => bench.run(shell),
        Task::Crates(crates) => crates.run(shell),
        Task::Bundle(bundle) => bundle.run(shell),
    }
}

fn demo(shell: &Shell) -> Result<()> {
    let tool = setup::tool(shell, setup::Profile::Debug)?;
    let _folder = shell.push_dir("examples/hello");
    for gpu in ["sm_90", "gfx942"] {
        cmd!(shell, "{tool} run --gpu {gpu} --blocks 4 --threads 64").run()?;
    }
    Ok(())
}
