//! Large programs give exact results, and cost about ten times what a tenth of them does.

use anyhow::{Context, Result, ensure};
use device_suite::parse_runs;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use wait4::Wait4;
use xshell::{Shell, cmd};

/// Tenfold, with room for caches and noise. Quadratic growth would be a hundredfold.
const MOST_GROWTH: f64 = 20.0;

/// The clock cannot compare anything shorter.
const SHORTEST: Duration = Duration::from_millis(50);

pub fn threads(shell: &Shell, tool: &Path, gpu: &str, blocks: u64) -> Result<()> {
    let folder = shell.create_temp_dir()?;
    let image = folder.path().join("threads");
    cmd!(shell, "{tool} cc --gpu {gpu} -O2 device-tests/stress/threads.c -o {image}")
        .quiet()
        .run()?;
    let [small, large] = [blocks / 10, blocks].map(|blocks| {
        let each = format!("[any order]\n[for 0..{}]", blocks * 256);
        let expected = format!("{each} thread {{}}\n{each} handler of {{}}\n[status 0]");
        let blocks = blocks.to_string();
        let run = cmd!(shell, "{tool} exec {image} --device=sim --threads=256 --blocks={blocks}");
        measure(shell, run.into(), &expected)
    });
    compare(&format!("{gpu}: {} threads", blocks * 256), small?, large?)
}

pub fn constructors(shell: &Shell, tool: &Path, gpu: &str, count: u64) -> Result<()> {
    let folder = shell.create_temp_dir()?;
    let [source, object, image] = ["many.c", "many.o", "many"].map(|name| folder.path().join(name));
    // The first walks the arrays, and the second calls their entries directly.
    for level in ["-O0", "-O2"] {
        let cc = || cmd!(shell, "{tool} cc --gpu {gpu} {level}").quiet();
        let [small, large] = [count / 10, count].map(|count| {
            fs::write(&source, constructors_source(count)?)?;
            cc().args(["-Idevice-tests/stress", "-c", "-o"]).args([&object, &source]).run()?;
            let link = cc().arg("-o").args([&image, &object]);
            let run = cmd!(shell, "{tool} exec {image} --device=sim");
            let link = measure(shell, link.into(), "[status 0]")?;
            anyhow::Ok([link, measure(shell, run.into(), "all ran in order\n[status 0]")?])
        });
        let (small, large) = (small?, large?);
        for (step, name) in ["linking", "running"].into_iter().enumerate() {
            let what = format!("{gpu}: {name} {count} constructors at {level}");
            compare(&what, small[step], large[step])?;
        }
    }
    Ok(())
}

/// Definitions alternate between ten priorities, and each knows its turn.
fn constructors_source(count: u64) -> Result<String> {
    let each = count / 10;
    let mut source = format!("#define COUNT {}\n#include \"constructors.h\"\n", each * 10);
    for (index, rank) in (0..each).flat_map(|index| (0..10).rev().map(move |rank| (index, rank))) {
        writeln!(source, "CONSTRUCTOR({}, {})", 200 + rank, rank * each + index)?;
    }
    Ok(source)
}

/// Of a process and its children.
#[derive(Clone, Copy)]
struct Cost {
    cpu: Duration,
    peak_bytes: u64,
}

/// `expected` is in the device suite's format.
fn measure(shell: &Shell, mut command: Command, expected: &str) -> Result<Cost> {
    let folder = shell.create_temp_dir()?;
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.path().join(name));
    let mut child =
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?;
    let ended = child.wait4()?;
    let (stdout, stderr) = (fs::read_to_string(stdout)?, fs::read_to_string(stderr)?);
    parse_runs(expected, &[], false)?[0]
        .compare(&stdout, &stderr, ended.status.code().unwrap_or(-1))
        .with_context(|| format!("{command:?}\n{stderr}"))?;
    Ok(Cost { cpu: ended.rusage.utime + ended.rusage.stime, peak_bytes: ended.rusage.maxrss })
}

fn compare(what: &str, small: Cost, large: Cost) -> Result<()> {
    let time = large.cpu.div_duration_f64(small.cpu.max(SHORTEST));
    let memory = large.peak_bytes as f64 / small.peak_bytes as f64;
    let show =
        |cost: Cost| format!("{:.2} s and {} MiB", cost.cpu.as_secs_f64(), cost.peak_bytes >> 20);
    println!("{what}: {}; a tenth: {}", show(large), show(small));
    ensure!(time.max(memory) <= MOST_GROWTH, "{what}: time grew {time:.0}x, memory {memory:.0}x");
    Ok(())
}
