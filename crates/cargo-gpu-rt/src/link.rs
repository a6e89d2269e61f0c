//! `link`: what rustc runs as its linker.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use gpu_rt_abi::Gpu;
use gpu_rt_link::{Input, Level};

use crate::attempts;
use crate::build_options::ImageOptions;
use crate::toolchain::Toolchain;

/// These are the flags of rustc's `llbc` flavour, and those that `project` adds.
#[derive(clap::Args)]
#[command(hide = true, args_override_self = true)]
pub struct Link {
    inputs: Vec<PathBuf>,
    #[arg(short)]
    output: PathBuf,
    #[arg(short = 'O', value_parser = |text: &str| Level::from_flag(text).ok_or("no such level"))]
    level: Level,
    #[arg(long)]
    target_cpu: Gpu,
    #[arg(long)]
    export_symbol: Vec<String>,
    #[arg(long)]
    toolchain: PathBuf,
    #[arg(long)]
    spare_runtime: Option<PathBuf>,
    #[arg(long)]
    archive: Vec<PathBuf>,
    #[arg(long)]
    whole_archive: Vec<PathBuf>,
    #[command(flatten)]
    image: ImageOptions,
    #[arg(short = 'L', long, aliases = ["target", "target-feature", "stamp"], allow_hyphen_values = true)]
    ignored: Vec<PathBuf>,
    #[arg(long)]
    debug: bool,
}

impl Link {
    pub fn run(mut self) -> Result<ExitCode> {
        if let Some(status) = attempts::try_first()? {
            return Ok(status);
        }
        if let Some(folder) = &self.spare_runtime {
            self.inputs.extend(crate::test::libraries::spare_runtime(folder, &self.inputs)?);
        }
        // rustc names a crate before its dependencies, whose constructors must come first.
        let (libraries, objects): (Vec<_>, Vec<_>) = self
            .inputs
            .into_iter()
            .partition(|path| path.extension().is_some_and(|extension| extension == "rlib"));
        let mut inputs = Vec::from_iter(libraries.into_iter().rev().map(Input::from));
        inputs.extend(
            self.whole_archive.into_iter().map(|path| Input { whole_archive: true, ..path.into() }),
        );
        inputs.extend(self.archive.into_iter().chain(objects).map(Input::from));
        let options = gpu_rt_link::Options {
            level: self.level,
            exports: self.export_symbol,
            ..self.image.for_linker(self.target_cpu)
        };
        let image = gpu_rt_link::link(&Toolchain::at(self.toolchain).tools(), &inputs, &options)?;
        fs::write(&self.output, image)
            .with_context(|| format!("cannot write {}", self.output.display()))?;
        Ok(ExitCode::SUCCESS)
    }
}
