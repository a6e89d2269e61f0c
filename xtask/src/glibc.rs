//! The long form of the test that compares generated programs with glibc.

use crate::setup;
use anyhow::Result;
use xshell::{Shell, cmd};

/// Compare generated C and C++ programs with the same source under glibc
#[derive(clap::Args)]
pub struct Glibc {
    /// How many
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Glibc {
    pub fn run(&self, shell: &Shell) -> Result<()> {
        setup::test_tools(shell)?;
        let seeds = format!("{}..{}", self.seed, self.seed.saturating_add(self.programs));
        let test = cmd!(shell, "cargo test --workspace --test cc -- --nocapture glibc::");
        Ok(test.env("GPU_RT_SEEDS", seeds).run()?)
    }
}
