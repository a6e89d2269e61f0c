//! The same C++ gives the same results in the simulator and on the host.

use gpu_rt_sim::{Lanes, check_ptx};

use crate::support::{Grid, compile, on_the_host};

const THREADS: u32 = 96;

/// `source` defines `u64 run(Random)`, which each thread calls with a seed of its own.
fn agrees_with_the_host(source: &str) {
    let expected = on_the_host(source, THREADS);
    let source = format!("{source} KERNEL {{ words[me()] = run({{me()}}); }}");
    for flags in [
        ["-O0", "-march=sm_70", "-g"],
        ["-O1", "-march=sm_80", "-g0"],
        ["-O2", "-march=sm_90", "-gline-tables-only"],
        ["-O3", "-march=sm_70", "-g"],
    ] {
        let ptx = compile(&source, &flags);
        check_ptx(ptx.as_bytes()).unwrap_or_else(|error| panic!("{flags:?}: {error}"));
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
fn atomics() {
    agrees_with_the_host(include_str!("programs/atomics.cpp"));
}

#[test]
fn rounding_modes() {
    agrees_with_the_host(include_str!("programs/rounding.cpp"));
}

#[test]
fn tangled_control_flow() {
    for seed in 0..3 {
        println!("seed {seed}");
        agrees_with_the_host(&crate::tangled::program(seed));
    }
}
