//! Takes each figure in a process of its own, and prints the table.

use crate::{Figure, LINE, LINES_FOR_A_THREAD, Options};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gpu_rt_host::{DeviceChoice, installed};
use std::io;
use std::process::{Command, Stdio};

/// What is measured, against what, and the least that the baseline's time over gpu-rt's should be.
const ROWS: [(&str, Figure, &str, Figure, f64); 6] = [
    (
        "Launch to status, `empty.c`",
        Figure::Empty,
        "an empty kernel",
        Figure::EmptyKernel,
        1. / 1.2,
    ),
    (
        "Launch to status, `objects.cpp`",
        Figure::Objects,
        "three launches",
        Figure::ThreeLaunches,
        3.,
    ),
    ("`lines.c` on a full grid", Figure::Lines, "CUDA's `printf`", Figure::Printf, 2.),
    ("`heap.c` on a full grid", Figure::Heap, "CUDA's `malloc`", Figure::Malloc, 2.),
    ("1,000 small tests", Figure::Tests, "a process for each", Figure::ProcessForEachTest, 50.),
    (
        "`Library`: launch and wait",
        Figure::Library,
        "CUDA's own calls",
        Figure::LoadedKernel,
        1. / 1.2,
    ),
];

pub fn print(options: &Options) -> Result<()> {
    let vendor = options.device.gpu_to_build_for()?.vendor();
    let gpu =
        installed(vendor).unwrap_or_default().into_iter().find(|gpu| gpu.choice == options.device);
    let gpu = gpu.context("the benchmarks need a GPU: write `--device cuda` or `--device hip`")?;
    // Behind a double is the simulator, whose time says nothing of a GPU's.
    let is_real = !gpu.name.ends_with("test double");
    println!("On {gpu}, with a full grid of {} threads:\n", options.threads());
    println!("| Measure | Baseline | Aim | Result |\n|---|---|--:|---|");

    let mut failed = 0;
    for (measure, own, against, baseline, aim) in ROWS {
        let has_baseline = matches!(options.device, DeviceChoice::Cuda(_))
            || matches!(baseline, Figure::ProcessForEachTest);
        let result = seconds(options, own).and_then(|own| {
            let baseline = has_baseline.then(|| seconds(options, baseline)).transpose()?;
            Ok(if is_real { compare(own, baseline, aim) } else { "not measured".into() })
        });
        let result = result.unwrap_or_else(|error| {
            eprintln!("error: {measure}: {error:#}");
            failed += 1;
            "failed".into()
        });
        println!("| {measure} | {against} | {aim:.2}x | {result} |");
    }
    ensure!(failed == 0, "{failed} of the benchmarks failed");
    Ok(())
}

fn compare(own: f64, baseline: Option<f64>, aim: f64) -> String {
    let time = |seconds: f64| format!("{:.1?}", std::time::Duration::from_secs_f64(seconds));
    let Some(baseline) = baseline else { return format!("{}; the baseline needs CUDA", time(own)) };
    let verdict = if baseline / own >= aim { "met" } else { "missed" };
    format!("{:.2}x, {verdict}: {} against {}", baseline / own, time(own), time(baseline))
}

fn seconds(options: &Options, figure: Figure) -> Result<f64> {
    let name = figure.to_possible_value().expect("no figure is hidden");
    let mut child = Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .args(["--measure", name.get_name()])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let printed = io::copy(&mut child.stdout.take().expect("it is piped"), &mut io::sink())?;
    let output = child.wait_with_output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} ({})", report.trim(), output.status);

    if matches!(figure, Figure::Lines | Figure::Printf) {
        let runs = u64::from(options.samples) + 1;
        let lines = runs * options.threads() * LINES_FOR_A_THREAD;
        let arrived = printed as f64 / LINE.len() as f64;
        ensure!(arrived == lines as f64, "{arrived} of {lines} lines arrived");
    }
    Ok(report.lines().last().unwrap_or_default().parse()?)
}

#[cfg(test)]
mod tests {
    use super::compare;

    #[test]
    fn a_ratio_is_the_baselines_time_over_ours() {
        assert_eq!(compare(0.001, Some(0.004), 3.), "4.00x, met: 1.0ms against 4.0ms");
        assert_eq!(compare(0.002, Some(0.001), 1. / 1.2), "0.50x, missed: 2.0ms against 1.0ms");
    }
}
