//! How long each command takes on this machine. Programs run in the simulator.

use super::{Images, Table, gpu};
use crate::setup::{Profile, root};
use anyhow::{Result, ensure};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use xshell::{Cmd, cmd};

const SAMPLES: usize = 7;

/// The medians of the samples.
#[derive(Clone, Copy)]
struct Time {
    /// User and system time, with that of the command's children. Other load changes it least.
    processor: Duration,
    wall: Duration,
}

pub fn print(images: &Images) -> Result<()> {
    let Images { shell, tool, folder } = images;
    let columns = ["Command", "CPU time", "wall time", "CPU time over the baseline's"];
    let mut table = Table::new("Time of each command", &columns);
    let mut row = |name: &str, time: Time, baseline: Option<Time>| {
        let ratio = baseline.map(|baseline| time.processor.div_duration_f64(baseline.processor));
        let ratio = ratio.map_or(String::new(), |ratio| format!("{ratio:.2}x"));
        let [processor, wall] = [time.processor, time.wall].map(|time| format!("{time:.1?}"));
        table.row(&[name.into(), processor, wall, ratio], true);
        time
    };

    let native = folder.join("native-hello");
    cmd!(shell, "clang-22 -O2 workloads/hello.c -o {native}").quiet().run()?;
    let native = row("baseline: `hello.c` built natively", time(|_| Ok(shell.cmd(&native)))?, None);
    for gpu in ["gfx942", "sm_90"] {
        let image = images.build("hello.c", gpu.parse()?, &[])?;
        let exec = time(|_| Ok(cmd!(shell, "{tool} exec {image} --device sim")))?;
        row(&format!("`exec` of `hello.c`, `{gpu}`"), exec, Some(native));
    }

    let stock = time(|round| stock_build(images, round))?;
    let stock = row("baseline: edit `report.rs`, stock fat-LTO build, `gfx942`", stock, None);
    for (gpu, baseline) in [("gfx942", Some(stock)), ("sm_90", None)] {
        let run = |round| {
            let manifest = edited(images, "report", "[[bin]]\nname = 'report'", round)?;
            Ok(cmd!(
                shell,
                "{tool} run --release --device sim --gpu {gpu} --manifest-path {manifest}"
            ))
        };
        row(&format!("edit `report.rs`, `run --release`, `{gpu}`"), time(run)?, baseline);
        row(&format!("`run --release` with no edit, `{gpu}`"), time(|_| run(0))?, None);
    }

    let (tests, image) = (images.test_package()?, folder.join("timed"));
    for gpu in ["gfx942", "sm_90"] {
        for workload in ["hello.c", "objects.cpp"] {
            let cc = time(|_| {
                Ok(cmd!(shell, "{tool} cc --gpu {gpu} -O2 workloads/{workload} -o {image}"))
            })?;
            row(&format!("`cc -O2 {workload}`, `{gpu}`"), cc, None);
        }
        let test = time(|_| {
            Ok(cmd!(shell, "{tool} test --device sim --gpu {gpu} --manifest-path {tests}"))
        })?;
        row(&format!("`test` of 1,000 tests with no edit, `{gpu}`"), test, None);
    }
    let runner = gpu::assemble(images, Profile::Release)?.join("run-benchmarks");
    let seconds = cmd!(shell, "{runner} --device sim --measure library").quiet().read_stderr()?;
    let launch = Duration::from_secs_f64(seconds.parse()?);
    println!("\n`Library` launches an empty kernel and waits for it in {launch:.1?}.");
    table.finish()
}

/// A package of `report.rs`, with a string that is different in each round.
fn edited(images: &Images, name: &str, target: &str, round: usize) -> Result<std::path::PathBuf> {
    let source = images.shell.read_file("workloads/rust/src/bin/report.rs")?;
    let runtime = serde_json::to_string(&root().join("crates/gpu-rt"))?;
    let settings = format!("{target}\npath = 'source.rs'\n[dependencies]\ngpu-rt.path = {runtime}");
    images.package(name, &settings, &source.replace("third", &format!("third {round}")))
}

/// The same program and runtime, with only what Rust itself has.
fn stock_build<'a>(images: &Images<'a>, round: usize) -> Result<Cmd<'a>> {
    let manifest = edited(images, "stock", "[lib]\ncrate-type = ['cdylib']", round)?;
    let build = cmd!(
        images.shell,
        "cargo build --release --manifest-path {manifest} -Zbuild-std=core,alloc"
    )
    .args(["--target=amdgcn-amd-amdhsa", "--config=profile.release.lto='fat'"])
    .envs([("RUSTC_BOOTSTRAP", "1"), ("RUSTFLAGS", "-Ctarget-cpu=gfx942")]);
    let source = images.shell.var_os("RUST_SRC_PATH");
    Ok(build.envs(source.map(|source| ("__CARGO_TESTS_ONLY_SRC_ROOT", source))))
}

/// `prepare` gives each round's command. The first round fills the caches, and does not count.
fn time<'a>(mut prepare: impl FnMut(usize) -> Result<Cmd<'a>>) -> Result<Time> {
    let (mut processor, mut wall) = (Vec::new(), Vec::new());
    for round in 0..=SAMPLES {
        let mut command = Command::from(prepare(round)?);
        let (before, start) = (time_of_children(), Instant::now());
        let output = command.stdout(Stdio::null()).output()?;
        wall.push(start.elapsed());
        processor.push(time_of_children() - before);
        ensure!(
            output.status.success(),
            "{command:?}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    let [processor, wall] =
        [processor, wall].map(|mut times| *times[1..].select_nth_unstable(SAMPLES / 2).1);
    Ok(Time { processor, wall })
}

fn time_of_children() -> Duration {
    // SAFETY: zero is valid for each field, and the call only fills them.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}
