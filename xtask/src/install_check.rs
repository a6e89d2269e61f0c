//! Installs the command as a user would, and uses it far from the checkout.

use crate::setup::{self, target};
use crate::suite::GPUS;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TOOL: &str = "cargo-gpu-rt";

const C_PROGRAM: &str = r#"#include <gpu_rt.h>
__attribute__((constructor)) static void greet(void) { __gpu_rt_puts("from C"); }
int main(void) { return __gpu_rt_malloc(1) == 0; }
"#;

pub fn run(shell: &Shell) -> Result<()> {
    setup::test_tools(shell)?;
    let temporary = shell.create_temp_dir()?;
    let scratch = shell.create_dir(temporary.path().join("with a space"))?;
    from_packages(shell, &scratch.join("from packages"))?;
    try_out(shell, &scratch, "from packages")?;
    from_git(shell, &scratch.join("from git"))?;
    try_out(shell, &scratch, "from git")
}

fn from_packages(shell: &Shell, root: &Path) -> Result<()> {
    let packed = fresh(shell, "packed")?;
    let workspace: Value =
        cmd!(shell, "cargo metadata --no-deps --format-version=1").read()?.parse()?;
    let packages = workspace["packages"].as_array().into_iter().flatten();
    let published = packages.filter(|package| package["publish"].is_null());
    let names = Vec::from_iter(published.filter_map(|package| package["name"].as_str()));
    cmd!(shell, "cargo package --quiet --no-verify --allow-dirty --target-dir {packed}")
        .args(names.iter().map(|name| format!("--package={name}")))
        .run()?;
    // Nothing that is installed may need these afterwards.
    let sources = shell.create_temp_dir()?;
    let mut patches = Vec::new();
    let _folder = shell.push_dir(sources.path());
    for name in names {
        let archive = packed.join(format!("package/{name}-{VERSION}.crate"));
        cmd!(shell, "tar --extract --touch --file {archive}").run()?;
        let path = serde_json::to_string(&sources.path().join(format!("{name}-{VERSION}")))?;
        patches.push(format!("{name}.path = {path}\n"));
    }
    // They stand for the registry, which does not have them.
    shell.write_file(".cargo/config.toml", format!("[patch.crates-io]\n{}", patches.concat()))?;
    let _package = shell.push_dir(format!("{TOOL}-{VERSION}"));
    cmd!(shell, "cargo update --quiet --workspace").run()?;
    install(shell, root, &["--path", "."])
}

/// From a repository that holds the working tree as it is now.
fn from_git(shell: &Shell, root: &Path) -> Result<()> {
    let repository = fresh(shell, "repository")?;
    cmd!(shell, "git init --quiet --bare {repository}").run()?;
    let identity = ["-c", "user.name=xtask", "-c", "user.email=", "-c", "commit.gpgSign=false"];
    for step in [&["add", "--all"][..], &["commit", "--quiet", "--no-verify", "--message=Snapshot"]]
    {
        cmd!(shell, "git {identity...} --git-dir {repository} --work-tree . {step...}").run()?;
    }
    install(shell, root, &["--git", &format!("file://{}", repository.display()), TOOL])
}

/// Unoptimised, and with the dependencies that the workspace has already built.
fn install(shell: &Shell, root: &Path, source: &[&str]) -> Result<()> {
    let settings =
        ["dev.debug=false", "dev.incremental=false", "dev.package.gpu-rt-sim.opt-level=0"];
    let settings = settings.map(|setting| format!("--config=profile.{setting}"));
    cmd!(shell, "cargo install --debug --locked --root {root} {settings...} {source...}")
        .env("CARGO_BUILD_BUILD_DIR", target())
        .env("CARGO_TARGET_DIR", fresh(shell, "target")?)
        .run()?;
    Ok(())
}

fn try_out(shell: &Shell, scratch: &Path, installation: &str) -> Result<()> {
    let _target = shell.push_env("CARGO_TARGET_DIR", scratch.join("target"));
    // Cargo would prefer a copy in its own home folder, so this calls the tool as cargo does.
    let tool = scratch.join(installation).join("bin").join(TOOL);
    let project = shell.create_dir(scratch.join(format!("project {installation}")))?;
    let _folder = shell.push_dir(project);
    cmd!(shell, "{tool} gpu-rt new .").run()?;
    cmd!(shell, "{tool} gpu-rt doctor --device sim").run()?;
    shell.write_file("a program.c", C_PROGRAM)?;
    for gpu in &GPUS[..2] {
        let expect = |words: &[&str], part: &str| {
            let command = cmd!(shell, "{tool} gpu-rt {words...}");
            eprintln!("$ {command}");
            let output = command.envs([("GPU_RT_GPU", *gpu), ("GPU_RT_DEVICE", "sim")]).read()?;
            ensure!(output.contains(part), "{part:?} is not in the output:\n{output}");
            Ok(())
        };
        expect(&["run"], "Hello from thread 3, whose square is 9")?;
        expect(&["test"], "test result: ok. 1 passed")?;
        expect(&["cc", "a program.c", "-o", "an image"], "")?;
        expect(&["exec", "an image"], "from C")?;
        expect(&["inspect", "an image"], "greet")?;
    }
    // What an editor runs, with and without the documented setting.
    cmd!(shell, "cargo clippy --quiet --all-targets -- -D warnings").run()?;
    cmd!(shell, "{tool} gpu-rt clippy --quiet -- -D warnings").run()?;
    Ok(())
}

fn fresh(shell: &Shell, name: &str) -> Result<PathBuf> {
    let folder = target().join("install-check").join(name);
    shell.remove_path(&folder)?;
    Ok(folder)
}
