//! The figures of gpu-rt itself.

use crate::{Options, beside_this_program, repeated, timed};
use anyhow::{Context, Result, ensure};
use gpu_rt_host::{Device, DeviceOptions, Grid, Image, Library, Memory, Program, Run, Stdio};
use std::process::Command;
use std::time::Duration;

/// A process takes long enough that a few stand for them all.
const MOST_TEST_PROCESSES: usize = 20;

/// From the launch of a freshly loaded image to its status, with all its output written.
pub fn launch(options: &Options, name: &str, grid: Grid) -> Result<Duration> {
    let image = Image::read(options.image(name)?)?;
    let mut program = Program::load(open(options, &image)?, image)?;
    let memory = Memory { heap: options.heap_bytes(), ..Memory::default() };
    let (run, mut output) = (Run { grid, memory, ..Run::default() }, Stdio::default());
    options.median(|| {
        program.prepare(&run)?;
        timed(|| {
            let outcome = program.run(&run, &mut output)?;
            ensure!(outcome.status() == 0, "{name} failed: {}", outcome.report());
            Ok(())
        })
    })
}

/// Launching an empty kernel through the host library, and waiting for it.
pub fn library(options: &Options) -> Result<Duration> {
    let image = Image::read(options.image("baseline-empty")?)?;
    let mut library = Library::load(open(options, &image)?, &image)?;
    options.median(|| {
        repeated(|| {
            // SAFETY: the kernel takes a pointer, and does not use it.
            unsafe { library.launch("start", Grid::default(), &[&0_u64]) }?;
            Ok(library.wait()?)
        })
    })
}

fn open(options: &Options, image: &Image) -> Result<Device> {
    Ok(Device::open(&DeviceOptions { choice: options.device, ..DeviceOptions::default() }, image)?)
}

/// The whole command, from the start of its process.
pub fn tests(options: &Options) -> Result<Duration> {
    let count = test_names(options)?.len();
    options.median(|| run_tests(options, &[], count))
}

pub fn process_for_each_test(options: &Options) -> Result<Duration> {
    let names = test_names(options)?;
    let some = &names[..names.len().min(MOST_TEST_PROCESSES)];
    let times = some.iter().map(|name| run_tests(options, &["--exact", name], 1));
    Ok(times.sum::<Result<Duration>>()?.mul_f64(names.len() as f64 / some.len() as f64))
}

fn test_names(options: &Options) -> Result<Vec<String>> {
    let image = Image::read(options.image("tests")?)?;
    let tests = image.manifest().and_then(|manifest| manifest.tests.as_ref());
    Ok(tests.context("the image has no tests")?.iter().map(|test| test.name.clone()).collect())
}

fn run_tests(options: &Options, flags: &[&str], count: usize) -> Result<Duration> {
    let mut command = Command::new(beside_this_program("cargo-gpu-rt")?);
    command.args(["exec", "--device", &options.device.to_string()]);
    command.arg(options.image("tests")?).args(flags);
    timed(|| {
        let output = command.output().context("cannot run cargo-gpu-rt")?;
        let [report, errors] = [&output.stdout, &output.stderr].map(|t| String::from_utf8_lossy(t));
        ensure!(report.contains(&format!("ok. {count} passed")), "{report}{errors}");
        Ok(())
    })
}
