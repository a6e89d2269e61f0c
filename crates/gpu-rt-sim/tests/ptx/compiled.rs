//! The same C++ gives the same results in the simulator and on the host.

use std::process::Command;

use gpu_rt_sim::Lanes;

use crate::support::{Grid, PRELUDE, clang, compile, tool};

const THREADS: u32 = 96;

/// `source` defines `u64 run(Random)`, which each thread calls with a seed of its own.
fn agrees_with_the_host(source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let binary = folder.path().join("native");
    let main = format!(
        r#"extern "C" int printf(const char *, ...);
        int main() {{ for (u64 i = 0; i < {THREADS}; i++) printf("%lu\n", run({{i}})); }}"#
    );
    tool(clang(&["-lm", "-o"]).arg(&binary), &format!("{PRELUDE}{source}{main}"));
    let printed = tool(&mut Command::new(binary), "");
    let expected: Vec<u64> = printed.lines().map(|line| line.parse().unwrap()).collect();

    let source = format!("{source} KERNEL {{ words[me()] = run({{me()}}); }}");
    for flags in [["-O0", "-g"], ["-O2", "-gline-tables-only"]] {
        let ptx = compile(&source, &flags);
        let independent = Grid::new(1, THREADS).with(Lanes::Independent, 1);
        for grid in [Grid::new(THREADS, 1), Grid::new(2, THREADS / 2), independent] {
            let found = grid.finish(&ptx, vec![0; THREADS as usize]);
            assert_eq!(found, expected, "{flags:?}, {} threads a block", grid.threads);
        }
    }
}

#[test]
fn integers() {
    agrees_with_the_host(include_str!("programs/integers.cpp"));
}

#[test]
fn floats() {
    agrees_with_the_host(include_str!("programs/floats.cpp"));
}

#[test]
fn calls_and_branches() {
    agrees_with_the_host(include_str!("programs/calls.cpp"));
}

#[test]
fn rounding_modes() {
    agrees_with_the_host(include_str!("programs/rounding.cpp"));
}
