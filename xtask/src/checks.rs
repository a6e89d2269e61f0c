//! What CI runs.

use crate::bench::Bench;
use crate::setup::{self, Profile, target};
use crate::suite::{self, GPUS, Selection};
use anyhow::Result;
use std::path::PathBuf;
use xshell::{Shell, cmd};

const HOST_EXAMPLE: &str = "examples/checksum";

pub fn test(shell: &Shell) -> Result<()> {
    setup::test_tools(shell)?;
    let tool = setup::tool(shell, Profile::Debug)?;
    cmd!(shell, "cargo test --workspace --no-fail-fast").run()?;
    let jobs = suite::run(shell, &Selection::default())?;
    crate::stress::short(shell, &tool, &jobs)?;
    crate::crates::Crates::short().run(shell)?;
    Bench::checks().run(shell)
}

pub fn lint(shell: &Shell) -> Result<()> {
    let tool = setup::tool(shell, Profile::Debug)?;
    let (deny, folder) = (["--", "-D", "warnings"], target().join("lint"));
    cmd!(shell, "cargo fmt --all --check").run()?;
    for library in shell.read_dir("crates/cargo-gpu-rt/device")? {
        cmd!(shell, "rustfmt --check --edition 2024 {library}/lib.rs").run()?;
    }
    cmd!(shell, "cargo clippy --workspace --all-targets {deny...}").run()?;
    for package in ["fuzz", HOST_EXAMPLE] {
        let _folder = shell.push_dir(package);
        cmd!(shell, "cargo fmt --check").run()?;
        cmd!(shell, "cargo clippy --target-dir {folder} {deny...}")
            .env("GPU_RT_TOOL", &tool)
            .run()?;
    }
    for gpu in &GPUS[..2] {
        cmd!(shell, "{tool} clippy --gpu {gpu} --package gpu-rt --target-dir {folder} {deny...}")
            .run()?;
    }
    for package in device_packages(shell)? {
        let _folder = shell.push_dir(package);
        cmd!(shell, "cargo fmt --all --check").run()?;
        for gpu in &GPUS[..2] {
            cmd!(shell, "{tool} clippy --gpu {gpu} --workspace --target-dir {folder} {deny...}")
                .run()?;
        }
    }
    Ok(())
}

/// The workspaces that are built for GPUs.
fn device_packages(shell: &Shell) -> Result<Vec<PathBuf>> {
    let mut examples = shell.read_dir("examples")?;
    examples
        .retain(|example| !example.ends_with(HOST_EXAMPLE) && example.join("Cargo.toml").exists());
    let others = [
        "device-tests/rust",
        "workloads/rust",
        "examples/checksum/kernels",
        "crates/cargo-gpu-rt/tests/host/programs",
        "crates/cargo-gpu-rt/tests/testing/packages",
    ];
    Ok([examples, others.map(PathBuf::from).into()].concat())
}
