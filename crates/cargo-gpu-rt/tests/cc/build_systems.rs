//! CMake, Meson and Cargo drive the compiler.

use std::path::Path;

use crate::support::{Folder, GPUS, in_project};

#[test]
fn cmake_builds_the_port_and_ctest_runs_it() {
    for folder in GPUS.map(Folder::new) {
        let (port, toolchain) =
            (in_project("examples/port"), folder.cc("-print-file-name=gpu-rt.cmake"));
        folder.run(&format!("cmake -G Ninja -S {port:?} -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo --toolchain {:?}", toolchain.trim()));
        folder.run("cmake --build build");
        assert!(
            folder
                .run("ctest --test-dir build --output-on-failure")
                .contains("0 tests failed out of 3")
        );
    }
}

#[test]
fn cmake_takes_it_as_cc_and_its_checks_tell_the_truth() {
    let folder = Folder::new(GPUS[0]);
    folder.write(
        "CMakeLists.txt",
        r#"cmake_minimum_required(VERSION 3.21)
        project(checks C)
        include(CheckFunctionExists)
        include(CheckTypeSize)
        check_function_exists(atexit ATEXIT)
        check_function_exists(fork FORK)
        check_type_size(long LONG)
        message(STATUS "found: ${CMAKE_C_COMPILER_ID} <${ATEXIT}> <${FORK}> ${LONG}")"#,
    );
    let log =
        folder.run("env 'CC=cargo-gpu-rt cc' cmake -G Ninja -B build -DCMAKE_SYSTEM_NAME=Generic");
    assert!(log.contains("found: Clang <1> <> 8"), "{log}");
}

#[test]
fn meson_builds_the_port_and_runs_its_tests() {
    let folder = Folder::new(GPUS[1]);
    let (port, cross) = (in_project("examples/port"), folder.cc("-print-file-name=gpu-rt.ini"));
    let log = folder.run(&format!(
        "meson setup build {port:?} --buildtype release --cross-file {:?}",
        cross.trim()
    ));
    assert!(log.contains("Host machine cpu family: amdgcn"), "{log}");
    assert!(folder.run("meson test -C build").contains("3/3"));
    assert!(folder.bytes("build/order").starts_with(b"\x7fELF"));
}

#[test]
fn rust_and_c_share_one_order_and_one_list() {
    let manifest = in_project("crates/cargo-gpu-rt/tests/cc/mixed/Cargo.toml");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cc/mixed");
    for folder in GPUS.map(Folder::new) {
        let ran = folder.try_run(&format!(
            "cargo-gpu-rt run --manifest-path {manifest:?} --target-dir {target:?}"
        ));
        assert_eq!(
            String::from_utf8_lossy(&ran.stdout).replace('\n', ","),
            "Rust 150,C 200,Rust 300,C++ object built,Rust constructor,\
             newer Rust handler,C handler,older Rust handler,C++ object destroyed,C fini,",
            "{}",
            String::from_utf8_lossy(&ran.stderr),
        );
        assert_eq!(ran.status.code(), Some(7));
    }
}
