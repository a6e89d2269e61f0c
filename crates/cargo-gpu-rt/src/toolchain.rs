//! The Rust toolchain that device code is built with.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use gpu_rt_link::Tools;

/// The runtime uses unstable features, and the linker this release's LLVM.
pub const VERSION: &str = "1.95.0";

pub struct Toolchain {
    root: PathBuf,
}

impl Toolchain {
    /// The one that cargo would use here.
    pub fn find() -> Result<Self> {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let root = stdout_of(rustc.args(["--print", "sysroot"]))
            .with_context(|| format!("building needs Rust {VERSION}; see https://rustup.rs"))?;
        let toolchain = Self::at(root.trim_end().into());
        ensure!(
            toolchain.tools().llvm.exists(),
            "building needs rustup's Rust {VERSION}, and {} is another; run `rustup toolchain install \
             {VERSION} --component rust-src`, then `rustup override set {VERSION}`",
            toolchain.root.display(),
        );
        Ok(toolchain)
    }

    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn tools(&self) -> Tools {
        let host = format!("{}-unknown-linux-gnu", env::consts::ARCH);
        Tools {
            llvm: self.root.join(format!("lib/libLLVM.so.22.1-rust-{VERSION}-stable")),
            lld: self.root.join("lib/rustlib").join(host).join("bin/rust-lld"),
        }
    }

    /// rustc, with the unstable features that GPU targets need.
    pub fn rustc(&self) -> Command {
        unstable(self.root.join("bin/rustc").into())
    }

    /// Cargo, likewise.
    pub fn cargo(&self) -> Command {
        unstable(env::var_os("CARGO").unwrap_or("cargo".into()))
    }

    /// The folder that holds the source of `core`.
    pub fn library_source(&self) -> Result<PathBuf> {
        let installed = || self.root.join("lib/rustlib/src/rust/library");
        let folder = env::var_os("RUST_SRC_PATH").map_or_else(installed, PathBuf::from);
        ensure!(
            folder.join("core/src/lib.rs").exists(),
            "the source of `core` is not in {}; run `rustup component add rust-src`, \
             or set RUST_SRC_PATH to the `library` folder of Rust {VERSION}",
            folder.display(),
        );
        Ok(folder)
    }
}

fn unstable(program: OsString) -> Command {
    let mut command = Command::new(program);
    command.env("RUSTC_BOOTSTRAP", "1");
    command
}

/// Runs a command that must succeed. Its errors go to this process's.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
