//! `doctor`, on the doubles of the drivers.

use crate::support::*;

fn doctor(status: i32, variables: &[(&str, &str)]) -> String {
    let mut command = with_doubles(TOOL);
    command.arg("doctor").envs(variables.iter().copied());
    let report = run(&mut command).expect(status, &[]).stdout;
    report.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn it_lists_the_gpus_and_the_default() {
    let report = doctor(0, &[("GPU_RT_DOUBLE_CUDA", "sm_61"), ("GPU_RT_DOUBLE_HIP", "gfx942")]);
    assert_has(&report, &["ok Rust 1.95.0", "ok clang 22.", "ok ptxas", "ok AMD hip:0"]);
    assert_has(report, &["sm_61), which gpu-rt does not support", "gfx942 and use the GPU"]);
}

#[test]
fn what_only_some_commands_need_is_no_failure() {
    let none = [("GPU_RT_DOUBLE_CUDA", ""), ("GPU_RT_DOUBLE_HIP", ""), ("GPU_RT_CLANG", "absent")];
    let parts = ["absent NVIDIA", "absent AMD", "install clang 22", "sm_70 and use the simulator"];
    assert_has(doctor(0, &none), &parts);
}

#[test]
fn each_thing_that_is_broken_has_its_remedy() {
    let broken = [
        ("RUST_SRC_PATH", "absent"),
        ("GPU_RT_CACHE", "/dev/null/cache"),
        ("GPU_RT_DEVICE", "cuda:7"),
    ];
    let remedies =
        ["rustup component add rust-src", "set GPU_RT_CACHE", "no cuda:7; choose cuda:0"];
    assert_has(doctor(125, &broken), &remedies);
    assert_has(doctor(125, &[("RUSTC", "absent")]), &["BROKEN Rust", "https://rustup.rs"]);
}
