//! What gpu-rt costs, beside its targets. docs/performance.md holds the latest tables.

mod costs;
mod gpu;
mod images;
mod machine_code;
mod times;

pub use gpu::pack;

use crate::setup::{self, Profile};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use images::Images;
use xshell::Shell;

/// Measure what gpu-rt costs, without a GPU
#[derive(clap::Args)]
pub struct Bench {
    /// What to measure [default: all]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Part {
    /// Sizes, registers and counts, which fail when they pass their limits
    Costs,
    /// Run the GPU benchmarks against the drivers' test doubles, which measures nothing
    Doubles,
    /// The time of each command, with a release build of the tool
    Times,
    /// The simulator against native code
    Simulator,
}

impl Bench {
    /// The parts whose results do not depend on the machine.
    pub fn checks() -> Self {
        Self { parts: vec![Part::Costs, Part::Doubles] }
    }

    pub fn run(self, shell: &Shell) -> Result<()> {
        setup::test_tools(shell)?;
        let images = |profile| Images::new(shell, setup::tool(shell, profile)?);
        for part in if self.parts.is_empty() { Part::value_variants() } else { &self.parts } {
            match part {
                Part::Costs => costs::print(&images(Profile::Debug)?)?,
                Part::Doubles => gpu::run_on_doubles(&images(Profile::Debug)?)?,
                Part::Times => times::print(&images(Profile::Release)?)?,
                Part::Simulator => shell.cmd("cargo").args(SIMULATOR).run()?,
            }
        }
        Ok(())
    }
}

const SIMULATOR: [&str; 3] = ["bench", "--package=gpu-rt-sim", "--bench=speed"];

/// Prints a Markdown table as its rows come, and remembers those that pass a limit.
struct Table {
    over_limit: Vec<String>,
}

impl Table {
    fn new(title: &str, columns: &[&str]) -> Self {
        println!(
            "\n{title}\n\n| {} |\n|---|{}",
            columns.join(" | "),
            "--:|".repeat(columns.len() - 1)
        );
        Self { over_limit: Vec::new() }
    }

    fn row(&mut self, cells: &[String], is_within_limit: bool) {
        let row = format!("| {} |", cells.join(" | "));
        println!("{row}");
        self.over_limit.extend((!is_within_limit).then_some(row));
    }

    fn finish(self) -> Result<()> {
        ensure!(self.over_limit.is_empty(), "over the limit:\n{}", self.over_limit.join("\n"));
        Ok(())
    }
}
