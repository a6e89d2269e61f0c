//! `run`: builds a program and runs it.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::build_options::BuildOptions;
use crate::cargo_options::CargoOptions;
use crate::exec::run_image;
use crate::project::{Built, Project, build_images};
use crate::run_options::RunOptions;

/// Build a program and run it
#[derive(clap::Args)]
pub struct Run {
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    build: BuildOptions,
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    cargo: CargoOptions,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let project = Project::open(self.cargo)?;
        let build = project.build_options(&self.build)?;
        let gpu = build.gpu.map_or_else(|| project.gpu_to_run_on(&self.options), Ok)?;
        self.options.grid().check(gpu.vendor())?;
        let images = build_images(&mut project.cargo("build", gpu, &build.image)?, gpu)?;
        let Built { path, artifact } = choose(&project, images)?;
        run_image(
            &path,
            &self.arguments,
            &project.run_options(&self.options, &artifact.package_id)?,
        )
    }
}

/// As `cargo run` does.
fn choose(project: &Project, mut images: Vec<Built>) -> Result<Built> {
    images.retain(|image| image.artifact.executable.is_some());
    let is_default = |Built { artifact, .. }: &Built| {
        project.metadata[&artifact.package_id].default_run.as_ref() == Some(&artifact.target.name)
    };
    if images.len() > 1 && images.iter().any(is_default) {
        images.retain(is_default);
    }
    let names = Vec::from_iter(images.iter().map(|image| image.artifact.target.name.clone()));
    match (images.pop(), images.is_empty()) {
        (Some(only), true) => Ok(only),
        (Some(_), false) => {
            bail!("there are several programs; choose one with `--bin`: {}", names.join(", "))
        }
        (None, _) => {
            bail!("there is no program to run; add src/main.rs, or name one with `--example`")
        }
    }
}
