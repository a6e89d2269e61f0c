//! Runs built device programs and compares them with their expected results. It needs no Rust
//! toolchain, so the bundle carries it to GPU machines.

mod expected;
mod job;

pub use expected::{Run, parse_runs};
pub use job::Job;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Checks each item, in parallel, printing progress and each failure.
pub fn check_all<T: Sync>(
    what: &str,
    items: &[T],
    check: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let done = AtomicUsize::new(0);
    let failures = items.par_iter().filter(|item| {
        let failure = check(item).inspect_err(|error| println!("FAILED {error:#}\n"));
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(items.len().div_ceil(10).max(50)) {
            eprintln!("{what}: {done} of {}", items.len());
        }
        failure.is_err()
    });
    let failed = failures.count();
    println!("{what}: {} passed, {failed} failed", items.len() - failed);
    ensure!(failed == 0, "{what}: {failed} failed");
    ensure!(!items.is_empty(), "{what}: nothing was selected");
    Ok(())
}
