//! Runs cargo for a GPU.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};
use gpu_rt_abi::Gpu;

use crate::build_options::ImageOptions;
use crate::cache;
use crate::cargo_options::CargoOptions;
use crate::sysroot::{self, Sysroot};
use crate::toolchain::Toolchain;

pub struct Project {
    pub toolchain: Toolchain,
    /// The workspace, without its dependencies.
    pub metadata: Metadata,
    pub options: CargoOptions,
    /// Whether its crates get the `std` and `test` of test builds.
    pub for_tests: bool,
}

impl Project {
    pub fn open(options: CargoOptions) -> Result<Self> {
        ensure!(
            !options.has("--target"),
            "`--target` follows from the GPU; write `--gpu sm_90` or `--gpu gfx942`"
        );
        let toolchain = Toolchain::find()?;
        let mut command = MetadataCommand::new();
        options.manifest_path.iter().fold(&mut command, MetadataCommand::manifest_path);
        let metadata = match command.no_deps().exec() {
            Err(cargo_metadata::Error::CargoMetadata { stderr }) => {
                bail!("{}", stderr.trim().trim_start_matches("error: "))
            }
            other => other?,
        };
        let for_tests = ["--test", "--tests", "--all-targets"].iter().any(|flag| options.has(flag));
        Ok(Self { toolchain, metadata, options, for_tests })
    }

    /// `cargo SUBCOMMAND` for `gpu`, with the user's flags.
    pub fn cargo(&self, subcommand: &str, gpu: Gpu, image: &ImageOptions) -> Result<Command> {
        let sysroot = Sysroot::get(&self.toolchain, gpu.vendor())?;
        let target = self
            .options
            .target_dir
            .as_deref()
            .unwrap_or(self.metadata.target_directory.as_std_path());
        let target = std::path::absolute(target)?.join("gpu-rt");
        let (tool, triple) = (env::current_exe()?, gpu.vendor().triple());
        let settings = [
            (format!("target.{triple}.linker"), serde_json::to_string(&tool)?),
            (
                format!("target.{triple}.rustflags"),
                serde_json::to_string(&self.rustflags(&sysroot, &tool, gpu, image)?)?,
            ),
            // All GPUs share what is built for the host.
            ("build.build-dir".into(), serde_json::to_string(&target.join("build"))?),
            // An image does not depend on the folder that it was built in.
            ("profile.dev.trim-paths".into(), r#""object""#.into()),
            ("profile.release.trim-paths".into(), r#""object""#.into()),
        ];

        let mut cargo = self.toolchain.cargo();
        cargo
            .args(subcommand.split(' '))
            .args(["-Zjson-target-spec", "-Ztrim-paths", "--target"])
            .arg(sysroot.target());
        // A build of tests builds the programs too, and must not replace their images.
        let images = if self.for_tests { target.join("test") } else { target };
        cargo.arg("--target-dir").arg(images.join(gpu.name()));
        cargo.args(settings.map(|(key, value)| format!("--config={key}={value}")));
        if let Some(path) = &self.options.manifest_path {
            cargo.arg("--manifest-path").arg(path);
        }
        crate::rustc_wrapper::install(&mut cargo, &tool)?;
        crate::native_libraries::offer_compiler(&mut cargo, &tool, gpu.vendor())?;
        // Either would replace the flags above, which include them.
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS");
        cargo.env("GPU_RT_GPU", gpu.name()).args(&self.options.flags);
        Ok(cargo)
    }

    fn rustflags(
        &self,
        sysroot: &Sysroot,
        tool: &Path,
        gpu: Gpu,
        image: &ImageOptions,
    ) -> Result<Vec<String>> {
        let mut flags = match (env::var("CARGO_ENCODED_RUSTFLAGS"), env::var("RUSTFLAGS")) {
            (Ok(encoded), _) => encoded.split_terminator('\x1f').map(String::from).collect(),
            (_, spaced) => {
                Vec::from_iter(spaced.unwrap_or_default().split_whitespace().map(String::from))
            }
        };
        flags.extend(sysroot::FLAGS.map(String::from));
        flags.extend([
            format!("--sysroot={}", sysroot.folder.display()),
            format!("-Ctarget-cpu={gpu}"),
            // The linker sees the whole program anyway.
            "-Clto=off".into(),
            crate::native_libraries::RUSTFLAG.into(),
            format!("-Clink-arg=--toolchain={}", self.toolchain.root().display()),
            // Cargo would not link again after the tool is upgraded.
            format!("-Clink-arg=--stamp={}", cache::digest(fs::metadata(tool)?.modified()?)),
        ]);
        flags.extend(image.flags().map(|flag| format!("-Clink-arg={flag}")));
        if self.for_tests {
            flags.extend(crate::test::libraries::rustflags(&self.toolchain, gpu.vendor())?);
        }
        Ok(flags)
    }
}

/// An image that cargo has built.
pub struct Built {
    pub path: PathBuf,
    pub artifact: Artifact,
}

/// Runs a command from [`Project::cargo`] that builds.
pub fn build_artifacts(cargo: &mut Command) -> Result<(Vec<Artifact>, ExitStatus)> {
    cargo.arg("--message-format=json-render-diagnostics").stdout(Stdio::piped());
    let mut child = cargo.spawn().context("cannot run cargo")?;
    let mut artifacts = Vec::new();
    for message in
        Message::parse_stream(BufReader::new(child.stdout.take().context("cargo has no output")?))
    {
        if let Message::CompilerArtifact(artifact) = message? {
            artifacts.push(artifact);
        }
    }
    Ok((artifacts, child.wait()?))
}

/// Likewise, for the images of a build that must succeed.
pub fn build_images(cargo: &mut Command, gpu: Gpu) -> Result<Vec<Built>> {
    let (artifacts, status) = build_artifacts(cargo)?;
    ensure!(status.success(), "the build for {gpu} failed");
    let mut images = Vec::from_iter(artifacts.into_iter().filter_map(|artifact| {
        let mut paths = artifact.filenames.iter();
        let path = paths.find(|path| path.extension() == Some(gpu.vendor().extension()))?;
        Some(Built { path: path.into(), artifact })
    }));
    images.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(images)
}
