//! `test`: builds a package's tests for GPUs, and runs them.

mod dev_dependencies;
mod harness;
pub mod libraries;
mod nextest;
mod pool;
mod verdict;
mod worker;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{PackageId, TargetKind};
use gpu_rt_abi::{Gpu, status};
use gpu_rt_host::Image;

use crate::build_options::{BuildOptions, ImageOptions};
use crate::cargo_options::CargoOptions;
use crate::project::{Built, Project, build_artifacts};
use crate::run_options::RunOptions;
use crate::status_line;
pub use harness::Harness;
pub use nextest::Nextest;
pub use worker::Serve;

/// Build a package's tests and run them on a device
#[derive(clap::Args)]
#[command(override_usage = "cargo gpu-rt test [OPTIONS] [FILTER] [-- LIBTEST FLAGS]...")]
pub struct Test {
    /// libtest's flags, such as --list, --exact, --ignored and --nocapture
    #[arg(last = true, value_name = "LIBTEST FLAGS")]
    arguments: Vec<OsString>,
    /// Build the tests, and run none
    #[arg(long)]
    no_run: bool,
    /// Go on to the next target after a failure
    #[arg(long)]
    no_fail_fast: bool,
    #[command(flatten)]
    options: TestOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Build options", about = None, long_about = None)]
struct TestOptions {
    /// A GPU to test for, such as sm_90 or gfx942. It may be repeated [default: the one present]
    #[arg(long, env = "GPU_RT_GPU")]
    gpu: Vec<Gpu>,
    #[command(flatten)]
    image: ImageOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    cargo: CargoOptions,
}

impl TestOptions {
    /// Takes what the flags leave unset from the packages' settings.
    fn settle(&mut self, project: &Project) -> Result<()> {
        let flags = BuildOptions { gpu: self.gpu.first().copied(), image: self.image.clone() };
        let BuildOptions { gpu, image } = project.build_options(&flags)?;
        self.image = image;
        if self.gpu.is_empty() {
            self.gpu.push(gpu.map_or_else(|| project.gpu_to_run_on(&self.run), Ok)?);
        }
        Ok(())
    }

    /// The grid in a package's settings is its program's, and not that of its tests.
    fn run_options(&self, project: &Project, package: &PackageId) -> Result<RunOptions> {
        let RunOptions { blocks, threads, .. } = self.run;
        Ok(RunOptions { blocks, threads, ..project.run_options(&self.run, package)? })
    }

    /// Left to itself, cargo would also build the examples, which may be the host's.
    fn project(&self) -> Result<Project> {
        let mut cargo = self.cargo.clone();
        if !cargo.selects_targets() {
            cargo.flags.push("--tests".into());
        }
        Ok(Project { for_tests: true, ..Project::open(cargo)? })
    }
}

impl Test {
    pub fn run(mut self) -> Result<ExitCode> {
        let cargo = &mut self.options.cargo;
        ensure!(!cargo.has("--doc"), "doctests do not run on a device; run `cargo test --doc`");
        ensure!(
            self.no_run || !cargo.has("--message-format"),
            "`--message-format` needs `--no-run`; for the results as JSON, write `-- --format json`"
        );
        let quiet = cargo.has("--quiet") || cargo.has("-q");
        let wants_doctests = !cargo.selects_targets() && !quiet && !self.no_run;
        self.arguments.splice(0..0, cargo.take_positionals());
        let mut harness = Harness::new(&self.arguments);
        harness.be_quiet(quiet);

        let project = self.options.project()?;
        self.options.settle(&project)?;
        let failed = self.run_targets(&project, &harness, quiet)?;
        let targets = project.selected_packages().into_iter().flat_map(|package| &package.targets);
        for library in targets.filter(|target| target.doctest && wants_doctests) {
            let advice = "not run; `cargo test --doc` runs them on the host";
            status_line("Doc-tests", format_args!("{}: {advice}", library.name));
        }
        for target in &failed {
            eprintln!("error: test failed, to rerun pass {target}");
        }
        Ok(if failed.is_empty() { ExitCode::SUCCESS } else { status::PANIC.into() })
    }

    /// Gives the flags that select each target that failed.
    fn run_targets(
        &self,
        project: &Project,
        harness: &Harness,
        quiet: bool,
    ) -> Result<Vec<String>> {
        let (here, mut failed) = (env::current_dir()?, Vec::new());
        for &gpu in &self.options.gpu {
            self.options.run.grid().check(gpu.vendor())?;
            for built in self.build(project, gpu)? {
                let title = format!("{} for {gpu}", title(project, &built));
                if built.path.extension() != Some(gpu.vendor().extension().as_ref()) {
                    status_line("Not run", format_args!("{title}: it is built for the host"));
                    continue;
                }
                if !quiet {
                    let verb = if self.no_run { "Image" } else { "Running" };
                    let path = built.path.strip_prefix(&here).unwrap_or(&built.path);
                    status_line(verb, format_args!("{title} ({})", path.display()));
                }
                let options = self.options.run_options(project, &built.artifact.package_id)?;
                if !self.no_run && !self.passes(harness, &built.path, &options)? {
                    failed.push(format!("`--gpu {gpu} {}`", selection(project, &built)));
                    if !self.no_fail_fast {
                        return Ok(failed);
                    }
                }
            }
        }
        Ok(failed)
    }

    /// In cargo's order.
    fn build(&self, project: &Project, gpu: Gpu) -> Result<Vec<Built>> {
        let mut cargo = project.cargo("test", gpu, &self.options.image)?;
        cargo.arg("--no-run");
        let (artifacts, status) = if project.options.has("--message-format") {
            (Vec::new(), cargo.status().context("cannot run cargo")?)
        } else {
            build_artifacts(&mut cargo)?
        };
        if !status.success() {
            let advice = dev_dependencies::advice(project, gpu, &self.options.image, &artifacts)
                .unwrap_or_default();
            bail!("the build for {gpu} failed{advice}");
        }
        // Cargo's build of an ordinary program for integration tests is no test.
        let tests = artifacts.into_iter().filter(|artifact| artifact.profile.test);
        let mut images = Vec::from_iter(tests.filter_map(|artifact| {
            Some(Built { path: artifact.executable.clone()?.into(), artifact })
        }));
        images.sort_by_key(|built| {
            let target = &built.artifact.target;
            (built.artifact.package_id.clone(), kind(built).0, target.name.clone())
        });
        Ok(images)
    }

    fn passes(&self, harness: &Harness, path: &Path, options: &RunOptions) -> Result<bool> {
        if let Some(tests) =
            Image::read(path)?.manifest().and_then(|manifest| manifest.tests.clone())
        {
            return harness.run(path, tests, options);
        }
        // A target with `harness = false` and its own `main` is one test, with no name to list.
        if harness.only_lists() {
            return Ok(true);
        }
        let options =
            RunOptions { timeout: options.timeout.or(Some(harness::TIMEOUT)), ..options.clone() };
        let mut exec = Command::new(env::current_exe()?);
        exec.arg("exec").args(options.flags()).arg(path).arg("--").args(&self.arguments);
        Ok(exec.status().context("cannot run the test")?.success())
    }
}

/// The rank of a target's kind among cargo's, and the flag that selects it.
fn kind(built: &Built) -> (usize, &'static str) {
    let kinds = [
        (TargetKind::Bin, "--bin"),
        (TargetKind::Test, "--test"),
        (TargetKind::Bench, "--bench"),
        (TargetKind::Example, "--example"),
    ];
    let found = (1..).zip(kinds).find(|(_, (kind, _))| built.artifact.target.kind.contains(kind));
    found.map_or((0, "--lib"), |(rank, (_, flag))| (rank, flag))
}

fn title(project: &Project, built: &Built) -> String {
    let source = &built.artifact.target.src_path;
    let source = source.strip_prefix(&project.metadata.workspace_root).unwrap_or(source);
    let is_unit = matches!(kind(built).1, "--lib" | "--bin");
    format!("{}{source}", if is_unit { "unittests " } else { "" })
}

/// Cargo's flags for this target alone.
fn selection(project: &Project, built: &Built) -> String {
    let packages = &project.metadata.packages;
    let package = packages.iter().find(|package| package.id == built.artifact.package_id);
    let package =
        package.filter(|_| packages.len() > 1).map(|package| format!("-p {} ", package.name));
    match (package.unwrap_or_default(), kind(built).1) {
        (package, "--lib") => format!("{package}--lib"),
        (package, flag) => format!("{package}{flag} {}", built.artifact.target.name),
    }
}
