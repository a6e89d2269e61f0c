//! Installs what the machine lacks, and builds the command.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

/// Programs that the tests run, each with its Debian package.
const PROGRAMS: [(&str, &str); 6] = [
    ("clang-22", "clang-22"),
    ("llvm-objdump-22", "llvm-22"),
    ("ld.lld-22", "lld-22"),
    ("cmake", "cmake"),
    ("ninja", "ninja-build"),
    ("meson", "meson"),
];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Cargo's target folder, which this program was built into.
pub fn target() -> PathBuf {
    let program = std::env::current_exe().expect("the program has a path");
    program.ancestors().nth(2).expect("cargo ran the program").into()
}

/// A shell in the project's root, in which device code can be built.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    let source = "lib/rustlib/src/rust/library";
    let toolchain = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?);
    if shell.var_os("RUST_SRC_PATH").is_none() && !toolchain.join(source).exists() {
        shell.set_var("RUST_SRC_PATH", from_conda_forge(&shell, "rust-src=1.95.0", source)?);
    }
    Ok(shell)
}

/// Adds clang, LLVM's tools, ptxas, nextest, the build systems and HIP's header.
pub fn test_tools(shell: &Shell) -> Result<()> {
    let missing = PROGRAMS.iter().filter(|(program, _)| which::which(program).is_err());
    let packages = Vec::from_iter(missing.map(|&(_, package)| package));
    if !packages.is_empty() {
        apt(shell, &["update"])?;
        apt(shell, &[&["install", "--yes"], &packages[..]].concat())?;
    }
    for (program, package) in [("ptxas", "cuda-nvcc-tools"), ("cargo-nextest", "cargo-nextest")] {
        if which::which(program).is_err() {
            let program = from_conda_forge(shell, package, &format!("bin/{program}"))?;
            let path = shell.var_os("PATH").unwrap_or_default();
            let folders = std::env::split_paths(&path).chain(program.parent().map(Into::into));
            shell.set_var("PATH", std::env::join_paths(folders)?);
        }
    }
    if shell.var_os("GPU_RT_HIP_INCLUDE").is_none() {
        shell.set_var("GPU_RT_HIP_INCLUDE", hip_headers(shell)?);
    }
    Ok(())
}

/// Unpacked and not installed, since the package would bring a real HIP driver.
fn hip_headers(shell: &Shell) -> Result<PathBuf> {
    let folder = shell.create_dir(target().join("tools/hip"))?;
    let headers = folder.join("usr/include");
    if !headers.exists() {
        let _folder = shell.push_dir(&folder);
        apt(shell, &["update"])?;
        cmd!(shell, "apt-get download libamdhip64-dev").run()?;
        let packages = shell.read_dir(".")?;
        cmd!(shell, "dpkg --extract {packages...} .").run()?;
    }
    Ok(headers)
}

fn apt(shell: &Shell, arguments: &[&str]) -> Result<()> {
    let as_root = if cmd!(shell, "id -u").read()? == "0" { "env" } else { "sudo" };
    let apt =
        cmd!(shell, "{as_root} DEBIAN_FRONTEND=noninteractive apt-get -qq {arguments...}").run();
    apt.context("cannot install the test tools; docs/development.md lists them")
}

/// The path of `wanted` in a package.
fn from_conda_forge(shell: &Shell, package: &str, wanted: &str) -> Result<PathBuf> {
    let prefix = target().join("tools").join(package.replace('=', "-"));
    if !prefix.join(wanted).exists() {
        let create = cmd!(
            shell,
            "micromamba create --yes --no-deps --prefix {prefix} --channel conda-forge {package}"
        );
        create.run().with_context(|| {
            format!("cannot install {package}; docs/development.md says how else to get it")
        })?;
    }
    Ok(prefix.join(wanted))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn flag(self) -> Option<&'static str> {
        (self == Self::Release).then_some("--release")
    }

    pub fn folder(self) -> &'static str {
        if self == Self::Release { "release" } else { "debug" }
    }
}

/// Builds `cargo-gpu-rt`.
pub fn tool(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    let flag = profile.flag();
    // With the whole workspace selected, dependencies have the features that the tests give them.
    cmd!(shell, "cargo build {flag...} --workspace --bin cargo-gpu-rt").run()?;
    Ok(target().join(profile.folder()).join("cargo-gpu-rt"))
}
