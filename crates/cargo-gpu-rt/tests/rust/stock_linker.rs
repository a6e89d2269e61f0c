//! The runtime does not need gpu-rt's linker on AMDGPU.

use std::process::Command;

use crate::in_project;
use crate::support::*;

#[test]
fn rust_lld_links_the_priority_case() {
    const TARGET: &str = "amdgcn-amd-amdhsa";
    let folder = kept_folder("stock");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "-Zbuild-std=core", "--target", TARGET, "--target-dir"])
        .arg(&folder);
    cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Ctarget-cpu=gfx942");
    // This is cargo's only way to find the library's source outside the toolchain.
    cargo.envs(
        std::env::var_os("RUST_SRC_PATH").map(|source| ("__CARGO_TESTS_ONLY_SRC_ROOT", source)),
    );
    run(cargo.current_dir(in_project("device-tests/stock"))).expect(0, &[]);

    let ran = run(&mut exec(&folder.join(TARGET).join("release/stock.elf"), "--device sim"))
        .expect(0, &[]);
    let expected =
        std::fs::read_to_string(in_project("device-tests/rust/src/bin/priorities.expected"))
            .unwrap();
    assert_eq!(ran.stdout + "[status 0]\n", expected);
}
