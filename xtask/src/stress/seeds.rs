//! Each seed is another order of blocks, waves and lanes, and must give the same results.

use anyhow::Result;
use device_suite::{Job, check_all};
use std::path::Path;

/// A larger grid meets more orders in one run than a small one does in many.
const LARGE_GRID: u64 = 4096;
const LARGE_GRID_STRIDE: u64 = 11;

/// A report comes after this many seeds.
const ROUND: usize = 10;

pub fn run(tool: &Path, jobs: &[&Job], seeds: u64) -> Result<()> {
    let (lone, grids): (Vec<&Job>, Vec<_>) = jobs.iter().partition(|job| threads(job) == 1);
    let large = grids.iter().filter(|job| threads(job) > LARGE_GRID).count();
    println!("{} runs have one thread, which no seed affects; they run once", lone.len());
    println!("{large} have over {LARGE_GRID} threads, and take every {LARGE_GRID_STRIDE}th seed");
    println!("{} take every seed; PTX has independent lanes in the odd ones", grids.len() - large);
    if !lone.is_empty() {
        check_all("one thread", &lone, |job| job.check(tool, &["--device=sim"]))?;
    }

    // The suite itself uses seed 0.
    for round in Vec::from_iter(1..=seeds).chunks(ROUND) {
        let runs = round.iter().flat_map(|&seed| grids.iter().map(move |&job| (job, seed)));
        let is_due = |&(job, seed): &(&Job, u64)| {
            threads(job) <= LARGE_GRID || seed.is_multiple_of(LARGE_GRID_STRIDE)
        };
        let runs = Vec::from_iter(runs.filter(is_due));
        if runs.is_empty() {
            continue;
        }
        let what = format!("seeds {} to {}", round[0], round[round.len() - 1]);
        check_all(&what, &runs, |(job, seed)| {
            let independent = job.gpu.starts_with("sm_") && seed % 2 == 1;
            let lanes = if independent { "independent" } else { "lockstep" };
            without_seed(job)
                .check(tool, &["--device=sim", "--lanes", lanes, "--seed", &seed.to_string()])
        })?;
    }
    Ok(())
}

/// A case may have chosen its own.
fn without_seed(job: &Job) -> Job {
    let mut job = job.clone();
    if let Some(at) = job.run.options.iter().position(|word| word == "--seed") {
        job.run.options.drain(at..at + 2);
    }
    job
}

fn threads(job: &Job) -> u64 {
    let options = job.run.options.iter().take_while(|word| *word != "--");
    let words = Vec::from_iter(options.flat_map(|word| word.split('=')));
    let shapes = words.windows(2).filter(|pair| ["--blocks", "--threads"].contains(&pair[0]));
    shapes.flat_map(|pair| pair[1].split(',')).map(|extent| extent.parse().unwrap_or(1)).product()
}
