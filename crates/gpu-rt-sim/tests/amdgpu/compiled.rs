//! The same C++ gives the same results in the simulator and on the host.

use crate::support::{GFX942, GFX1100, GFX1100_WAVE64, Grid, on_the_host};

const THREADS: u32 = 96;

/// With half registers, unoptimised code from LLVM 22 loses bits of a 64-bit byte swap.
const UNOPTIMISED_WITHOUT_HALVES: &str = "-O0 -Xclang -target-feature -Xclang -real-true16";
/// It can also lose the masks of a product's operands.
const WITHOUT_24_BIT_PRODUCTS: [&str; 2] = ["-mllvm", "-amdgpu-codegenprepare-mul24=0"];

/// `source` defines `u64 run(Random)`, which each thread calls with a seed of its own.
pub fn agrees_with_the_host(source: &str) {
    let expected = on_the_host(source, THREADS);
    let source = format!("{source} KERNEL {{ words[me()] = run({{me()}}); }}");
    // With the block's number as the seed, the compiler uses scalar instructions.
    let uniform = source.replace("run({me()})", "run({block()})").replace("NOINLINE", "");
    for (gpu, flags, source) in [
        (GFX942, "-O0", &source),
        (GFX942, "-O2", &source),
        (GFX942, "-O3", &uniform),
        (GFX1100, UNOPTIMISED_WITHOUT_HALVES, &source),
        (GFX1100, "-O1", &uniform),
        (GFX1100, "-O2", &source),
        (GFX1100_WAVE64, "-Os", &source),
    ] {
        let all: Vec<_> = flags.split(' ').chain(WITHOUT_24_BIT_PRODUCTS).collect();
        let image = gpu.compile(source, &all);
        let grids = [Grid::new(THREADS, 1), Grid::new(1, THREADS)];
        for grid in &grids[..if *source == uniform { 1 } else { 2 }] {
            let found = grid.finish(&image, vec![0; THREADS as usize]);
            let wrong: Vec<_> = (0..found.len()).filter(|&i| found[i] != expected[i]).collect();
            assert!(wrong.is_empty(), "{gpu:?} {flags}, {} a block: {wrong:?}", grid.threads);
        }
    }
}

#[test]
fn integers() {
    agrees_with_the_host(include_str!("../ptx/programs/integers.cpp"));
}

#[test]
fn floats() {
    agrees_with_the_host(include_str!("../ptx/programs/floats.cpp"));
}

#[test]
fn calls_and_branches() {
    agrees_with_the_host(include_str!("../ptx/programs/calls.cpp"));
}
