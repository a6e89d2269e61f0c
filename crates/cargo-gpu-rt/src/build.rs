//! `build`, and cargo's commands that only check.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use gpu_rt_abi::Gpu;

use crate::build_options::BuildOptions;
use crate::cargo_options::CargoOptions;
use crate::project::{Project, build_images};
use crate::status_line;

#[derive(clap::Args)]
pub struct Build {
    #[command(flatten)]
    options: BuildOptions,
    #[command(flatten)]
    cargo: CargoOptions,
}

impl Build {
    pub fn run(self) -> Result<ExitCode> {
        let quiet = self.cargo.has("--quiet") || self.cargo.has("-q");
        let own_format = self.cargo.has("--message-format");
        let (mut cargo, gpu) = self.cargo("build")?;
        if own_format {
            return finish(&mut cargo, gpu);
        }
        let here = std::env::current_dir()?;
        for image in build_images(&mut cargo, gpu)?.iter().filter(|_| !quiet) {
            status_line("Image", image.path.strip_prefix(&here).unwrap_or(&image.path).display());
        }
        Ok(ExitCode::SUCCESS)
    }

    fn cargo(self, subcommand: &str) -> Result<(Command, Gpu)> {
        let project = Project::open(self.cargo)?;
        let options = project.build_options(&self.options)?;
        let gpu = options.gpu.unwrap_or(Gpu::DEFAULT);
        Ok((project.cargo(subcommand, gpu, &options.image)?, gpu))
    }
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    build: Build,
    /// Flags for clippy, such as `-D warnings`
    #[arg(last = true, value_name = "FLAGS")]
    last: Vec<OsString>,
}

impl Check {
    pub fn run(self, subcommand: &str) -> Result<ExitCode> {
        let (mut cargo, gpu) = self.build.cargo(subcommand)?;
        finish(cargo.arg("--").args(self.last), gpu)
    }
}

fn finish(cargo: &mut Command, gpu: Gpu) -> Result<ExitCode> {
    ensure!(cargo.status().context("cannot run cargo")?.success(), "the build for {gpu} failed");
    Ok(ExitCode::SUCCESS)
}
