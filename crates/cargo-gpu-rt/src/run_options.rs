//! The options that say where and how a program runs.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gpu_rt_host::{DeviceChoice, DeviceOptions, Grid, Lanes, Memory, SimulatorConfig};

/// A flag that was not given is `None`, so that a package's settings can fill it.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Run options", about = None, long_about = None)]
pub struct RunOptions {
    /// Where to run: auto, sim, cuda[:N] or hip[:N] [default: auto]
    #[arg(long, env = "GPU_RT_DEVICE")]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is help text")]
    pub device: Option<DeviceChoice>,
    /// Blocks in the grid [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_sides)]
    pub blocks: Option<[u32; 3]>,
    /// Threads in each block [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_sides)]
    pub threads: Option<[u32; 3]>,
    /// Each thread's stack, where the compiler cannot size it [default: 16K]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub stack: Option<u64>,
    /// The heap, if the program allocates [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub heap: Option<u64>,
    /// Give up after this long, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Decides the order of blocks and waves in the simulator [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How the simulator schedules the lanes of an NVIDIA warp [default: lockstep]
    #[arg(long, value_parser = lanes_parser())]
    pub lanes: Option<Lanes>,
    /// Print the driver's work, and what the simulator executed
    #[arg(long)]
    pub stats: bool,
}

impl RunOptions {
    /// These options, with those that are unset taken from `others`.
    pub fn or(&self, others: &Self) -> Self {
        Self {
            device: self.device.or(others.device),
            blocks: self.blocks.or(others.blocks),
            threads: self.threads.or(others.threads),
            stack: self.stack.or(others.stack),
            heap: self.heap.or(others.heap),
            timeout: self.timeout.or(others.timeout),
            seed: self.seed.or(others.seed),
            lanes: self.lanes.or(others.lanes),
            stats: self.stats || others.stats,
        }
    }

    /// The flags that give these options to another process. There is at least one.
    pub fn flags(&self) -> Vec<String> {
        let Self { device, blocks, threads, stack, heap, timeout, seed, lanes, stats } = self;
        let sides = |[x, y, z]: [u32; 3]| format!("{x},{y},{z}");
        let flags = [
            Some(format!("--device={}", device.unwrap_or_default())),
            blocks.map(|blocks| format!("--blocks={}", sides(blocks))),
            threads.map(|threads| format!("--threads={}", sides(threads))),
            stack.map(|bytes| format!("--stack={bytes}")),
            heap.map(|bytes| format!("--heap={bytes}")),
            timeout.map(|time| format!("--timeout={}", time.as_secs_f64())),
            seed.map(|seed| format!("--seed={seed}")),
            lanes.map(|lanes| format!("--lanes={lanes:?}").to_lowercase()),
            stats.then(|| "--stats".into()),
        ];
        flags.into_iter().flatten().collect()
    }

    pub fn device_options(&self) -> DeviceOptions {
        let (seed, lanes) = (self.seed.unwrap_or_default(), self.lanes.unwrap_or_default());
        let simulator = SimulatorConfig { seed, lanes, ..SimulatorConfig::default() };
        DeviceOptions { choice: self.device.unwrap_or_default(), simulator }
    }

    pub fn grid(&self) -> Grid {
        Grid { blocks: self.blocks.unwrap_or([1; 3]), threads: self.threads.unwrap_or([1; 3]) }
    }

    pub fn memory(&self) -> Memory {
        let Memory { stack, heap } = Memory::default();
        Memory { stack: self.stack.unwrap_or(stack), heap: self.heap.unwrap_or(heap) }
    }
}

pub fn parse_sides(text: &str) -> Result<[u32; 3], String> {
    let expected = || format!("expected one to three numbers up to {}, as in 8 or 8,4,2", u32::MAX);
    let mut sides = [1; 3];
    for (axis, side) in text.split(',').enumerate() {
        *sides.get_mut(axis).ok_or_else(expected)? = side.trim().parse().map_err(|_| expected())?;
    }
    Ok(sides)
}

/// `K`, `KB` and `KiB` all mean 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let size = parse_size::Config::new().with_binary().parse_size(text);
    size.map_err(|error| format!("{error}; expected a size such as 4096, 16K, 64M or 2G"))
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0".into())
}

fn lanes_parser() -> impl TypedValueParser<Value = Lanes> {
    PossibleValuesParser::new(["lockstep", "independent"])
        .map(|name| if name == "lockstep" { Lanes::Lockstep } else { Lanes::Independent })
}
