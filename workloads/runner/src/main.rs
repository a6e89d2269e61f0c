//! The bundle's benchmarks: gpu-rt beside its baselines, as ratios from one run.

mod baselines;
mod cuda;
mod programs;
mod table;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use gpu_rt_host::{DeviceChoice, Grid};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Times gpu-rt beside its baselines, with the images in this program's folder.
#[derive(Parser)]
struct Options {
    /// Where to run: cuda[:N] or hip[:N]
    #[arg(long)]
    device: DeviceChoice,
    /// The blocks of a full grid, each of 256 threads
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..))]
    blocks: u32,
    /// How often each figure is taken; the table has the median
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Take one figure, and print its seconds to standard error
    #[arg(long, hide = true)]
    measure: Option<Figure>,
}

/// Each has a process of its own, since CUDA's limits are fixed by the first launch that uses them.
#[derive(Clone, Copy, ValueEnum)]
enum Figure {
    Empty,
    EmptyKernel,
    Objects,
    ThreeLaunches,
    Lines,
    Printf,
    Heap,
    Malloc,
    Tests,
    ProcessForEachTest,
    Library,
    LoadedKernel,
}

const BLOCK_THREADS: u32 = 256;
/// Both heaps get this, which holds every thread's blocks at once.
const HEAP_BYTES_FOR_A_THREAD: u64 = 2048;
const LINES_FOR_A_THREAD: u64 = 16;
const LINE: &str = "the quick brown fox jumps over the lazy dog 0123\n";

fn main() -> Result<()> {
    let options = Options::parse();
    let Some(figure) = options.measure else { return table::print(&options) };
    let time = match figure {
        Figure::Empty => programs::launch(&options, "empty", Grid::default()),
        Figure::Objects => programs::launch(&options, "objects", Grid::default()),
        Figure::Lines => programs::launch(&options, "lines", options.grid()),
        Figure::Heap => programs::launch(&options, "heap", options.grid()),
        Figure::Tests => programs::tests(&options),
        Figure::ProcessForEachTest => programs::process_for_each_test(&options),
        Figure::Library => programs::library(&options),
        Figure::LoadedKernel => baselines::loaded_kernel(&options),
        Figure::EmptyKernel => baselines::empty_kernel(&options),
        Figure::ThreeLaunches => baselines::three_launches(&options),
        Figure::Printf => baselines::printf(&options),
        Figure::Malloc => baselines::malloc(&options),
    };
    eprintln!("{}", time?.as_secs_f64());
    Ok(())
}

impl Options {
    fn grid(&self) -> Grid {
        Grid::linear(self.blocks, BLOCK_THREADS)
    }

    fn threads(&self) -> u64 {
        u64::from(self.blocks) * u64::from(BLOCK_THREADS)
    }

    fn heap_bytes(&self) -> u64 {
        (self.threads() * HEAP_BYTES_FOR_A_THREAD).max(64 << 20)
    }

    /// PTX is built for the oldest GPU, and the driver compiles it for its own.
    fn image(&self, name: &str) -> Result<PathBuf> {
        let gpu = self.device.gpu_to_build_for()?;
        let folder = if gpu.compute_capability().is_some() { "sm_70" } else { gpu.name() };
        let images = beside_this_program("benchmarks")?.join(folder);
        Ok(images.join(name).with_extension(gpu.vendor().extension()))
    }

    /// The median of the samples, after one that warms the driver.
    fn median(&self, mut sample: impl FnMut() -> Result<Duration>) -> Result<Duration> {
        sample()?;
        let mut times = (0..self.samples).map(|_| sample()).collect::<Result<Vec<_>>>()?;
        times.sort();
        Ok(times[times.len() / 2])
    }
}

/// The time of one of many calls in a row.
fn repeated(mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    const CALLS: u32 = 1000;
    Ok(timed(|| (0..CALLS).try_for_each(|_| work()))? / CALLS)
}

fn beside_this_program(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe().context("this program has no path")?.with_file_name(name))
}

/// First lets the driver finish what the set-up has queued.
fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    std::thread::sleep(Duration::from_millis(2));
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
