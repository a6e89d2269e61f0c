//! Builds a gpu-rt device crate from a build script, for the host program to embed.
//!
//! ```no_run
//! // build.rs
//! gpu_rt_build::Build::new("kernels").gpus(["sm_70", "gfx942"]).run();
//! ```
//!
//! For a library named `NAME`, `OUT_DIR` then holds `NAME.sm_70.ptx` and `NAME.gfx942.hsaco`, and
//! `gpu_rt_host::include_images!("NAME")` embeds them all.
//!
//! It runs `cargo-gpu-rt` from `PATH`, or the program that `GPU_RT_TOOL` names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

/// How to build a device crate.
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `run`"]
pub struct Build {
    package: PathBuf,
    gpus: Vec<String>,
    profile: String,
    flags: Vec<OsString>,
}

impl Build {
    /// For the `cdylib` of the package in this folder, which is relative to the host package's.
    pub fn new(package: impl Into<PathBuf>) -> Self {
        let (gpus, profile) = (vec!["sm_70".into()], "release".into());
        Self { package: package.into(), gpus, profile, flags: Vec::new() }
    }

    /// The GPUs to build for, in order of preference. The default is `sm_70`, which runs on every
    /// supported NVIDIA GPU.
    pub fn gpus(self, gpus: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { gpus: gpus.into_iter().map(Into::into).collect(), ..self }
    }

    /// The device crate's cargo profile. The default is `release`, whatever the host's is.
    pub fn profile(self, profile: impl Into<String>) -> Self {
        Self { profile: profile.into(), ..self }
    }

    /// More flags for `cargo gpu-rt build`, such as `--features` or `--no-init-kernels`.
    pub fn flags(mut self, flags: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Builds, and tells cargo when to do so again. An error ends the build script.
    pub fn run(self) {
        if let Err(error) = self.try_run() {
            eprintln!("error: cannot build `{}`: {error:#}", self.package.display());
            std::process::exit(1);
        }
    }

    fn try_run(&self) -> Result<()> {
        let out = PathBuf::from(env::var_os("OUT_DIR").context("this is not a build script")?);
        println!("cargo::rerun-if-env-changed=GPU_RT_TOOL");
        let (mut library, mut includes) = (None, String::new());
        for gpu in &self.gpus {
            let (name, image) = self.build_for(gpu, &out)?;
            let extension = image.extension().unwrap_or_default().display();
            let file = format!("{name}.{gpu}.{extension}");
            fs::copy(&image, out.join(&file))?;
            includes += &format!("include_bytes!({file:?}) as &[u8],");
            library = Some(name);
        }
        let library = library.context("the list of GPUs is empty")?;
        Ok(fs::write(out.join(format!("{library}.images.rs")), format!("&[{includes}]"))?)
    }

    /// Returns the library's name and its image.
    fn build_for(&self, gpu: &str, out: &Path) -> Result<(String, PathBuf)> {
        let output = self
            .command(gpu, out)
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo-gpu-rt; install it, or set GPU_RT_TOOL to its path")?;
        ensure!(output.status.success(), "`cargo gpu-rt build --gpu {gpu}` failed");
        let mut built = None;
        for message in Message::parse_stream(&output.stdout[..]) {
            let Message::CompilerArtifact(artifact) = message? else { continue };
            watch(artifact.manifest_path.as_str());
            let mut files = artifact.filenames.into_iter();
            if let Some(image) =
                files.find(|file| matches!(file.extension(), Some("ptx" | "hsaco")))
            {
                built = Some((artifact.target.name, image.into_std_path_buf()));
            }
        }
        let (name, image) =
            built.context("it made no image; give its library `crate-type = [\"cdylib\"]`")?;
        sources(&fs::read_to_string(image.with_extension("d"))?).for_each(|path| watch(&path));
        Ok((name, image))
    }

    fn command(&self, gpu: &str, out: &Path) -> Command {
        let mut command = Command::new(env::var_os("GPU_RT_TOOL").unwrap_or("cargo-gpu-rt".into()));
        command.args(["build", "--lib", "--message-format=json-render-diagnostics"]);
        command.args(["--gpu", gpu, "--profile", &self.profile]).args(&self.flags);
        command.arg("--manifest-path").arg(self.package.join("Cargo.toml"));
        // The host's build holds the lock on its own target folder.
        command.arg("--target-dir").arg(out);
        // These describe the host's build, or make it a run of clippy.
        let hosts = ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_"];
        for (name, _) in env::vars_os() {
            if hosts.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
                command.env_remove(name);
            }
        }
        command
    }
}

fn watch(path: &str) {
    println!("cargo::rerun-if-changed={path}");
}

/// The files that one of cargo's `.d` files lists. A space in a path has a backslash before it.
fn sources(rule: &str) -> impl Iterator<Item = String> {
    let words = rule.trim_end().replace("\\ ", "\0");
    let paths: Vec<_> = words.split(' ').skip(1).map(|path| path.replace('\0', " ")).collect();
    paths.into_iter()
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_keep_their_spaces() {
        let rule = "/a\\ b/k.ptx: /a\\ b/é.rs /c.rs\n";
        assert_eq!(Vec::from_iter(super::sources(rule)), ["/a b/é.rs", "/c.rs"]);
    }
}
