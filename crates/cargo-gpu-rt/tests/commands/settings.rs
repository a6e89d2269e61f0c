//! `[package.metadata.gpu-rt]`.

use tempfile::TempDir;

use crate::project::*;
use crate::support::*;

const PROGRAM: &str = r#"#![no_std]
#![no_main]
#[gpu_rt::entry]
fn main() -> i32 {
    if gpu_rt::thread::index() == 0 { gpu_rt::thread::count() as i32 } else { 0 }
}
"#;

fn package(name: &str, settings: &str) -> String {
    manifest(name, &format!("[package.metadata.gpu-rt]\n{settings}"))
}

fn project(name: &str, settings: &str) -> TempDir {
    let as_saved_on_windows = format!("\u{feff}{}", package(name, settings).replace('\n', "\r\n"));
    folder_with(&[("Cargo.toml", &as_saved_on_windows), ("src/main.rs", PROGRAM)])
}

#[test]
fn flags_win_over_the_environment_and_that_over_settings() {
    let settings = "gpu = 'gfx942'\ndevice = 'sim'\nblocks = [2, 3]\nthreads = 5\nheap = '1M'\n\
                    timeout = 90.5\nstats = true\nno-init-kernels = false";
    let folder = project("precedence", settings);
    run(&mut tool(&folder, "run --release")).expect(30, &["launches: 1"]);
    run(&mut tool(&folder, "run --release --threads 7")).expect(42, &[]);
    run(tool(&folder, "run --release").env("GPU_RT_DEVICE", "cuda:99")).expect(125, &["cuda:99"]);
    run(&mut tool(&folder, "build --release")).expect(0, &["precedence.hsaco"]);
    run(tool(&folder, "build --release").env("GPU_RT_GPU", "sm_90")).expect(0, &["precedence.ptx"]);
    run(tool(&folder, "build --release --gpu gfx942").env("GPU_RT_GPU", "sm_90"))
        .expect(0, &["precedence.hsaco"]);
}

#[test]
fn a_bad_setting_is_named_with_its_file() {
    for (settings, message) in [
        ("thread = 4", "unknown key `thread`; the keys are gpu, startup, no-init-kernels"),
        ("gpu = 'sm_9'", "'sm_9' for 'gpu"),
        ("blocks = [1, 2, 3, 4]", "one to three numbers"),
        ("heap = -1", "such as 4096, 16K"),
        ("startup = true", "single, split"),
        ("stats = 'yes'", "write `true` or `false`"),
        ("[package.metadata.gpu_rt]", "`_` in place of `-`"),
    ] {
        run(&mut tool(&project("bad", settings), "build --gpu sm_90"))
            .expect(125, &["Cargo.toml: [package.metadata.gpu-rt]", message]);
    }
}

#[test]
fn members_add_to_the_workspace_and_must_agree_to_build_together() {
    let workspace = "[workspace]\nmembers = ['*e']\nresolver = '3'\n\
                     [workspace.metadata.gpu-rt]\ngpu = 'sm_90'\ndevice = 'sim'\nblocks = 2";
    let folder = folder_with(&[
        ("Cargo.toml", workspace),
        ("one/Cargo.toml", &package("one", "")),
        ("one/src/main.rs", PROGRAM),
        ("three/Cargo.toml", &package("three", "gpu = 'gfx942'\nthreads = 3")),
        ("three/src/main.rs", PROGRAM),
    ]);
    run(&mut tool(&folder.path().join("one/src"), "run --release")).expect(2, &[]);
    run(&mut tool(&folder, "run --release -pthree")).expect(6, &[]);
    run(&mut tool(&folder, "build --release --package t*")).expect(0, &["three.hsaco"]);
    run(&mut tool(&folder, "build --release")).expect(125, &["`one` and `three` differ in `gpu`"]);
    run(&mut tool(&folder, "run --release --gpu sm_90 --bin three")).expect(6, &[]);
}

#[test]
fn tests_get_the_settings_but_for_the_grid() {
    let test = "#[test] fn small() {
        assert_eq!(gpu_rt::thread::count(), 1);
        assert!(Vec::<u8>::new().try_reserve(2 << 20).is_err());
    }";
    let settings = package("tested", "gpu = 'gfx942'\ndevice = 'sim'\nthreads = 2\nheap = '1M'");
    let folder = folder_with(&[("Cargo.toml", &settings), ("tests/heap.rs", test)]);
    assert_has(run(&mut tool(&folder, "test")).expect(0, &["for gfx942"]).stdout, &["1 passed"]);
}
