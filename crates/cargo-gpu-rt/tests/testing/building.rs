//! What a build of tests gets, and what is said when it fails.

use std::fs;
use std::process::Command;

use crate::support::{SIM_AMD, SIM_PTX, assert_has, run};
use crate::{packages, target_folder, test, tool, verdicts};

fn on_the_host(flags: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg("test").args(flags.split_whitespace()).current_dir(packages());
    cargo.env("CARGO_TARGET_DIR", target_folder());
    cargo
}

#[test]
fn the_small_std_agrees_with_the_real_one() {
    let flags = "-p plain --test small_std -- --test-threads 1";
    let expected = verdicts(&run(&mut on_the_host(flags)).expect(0, &[]));
    assert_eq!(expected.len(), 6);
    for target in [SIM_PTX, SIM_AMD] {
        assert_eq!(verdicts(&run(&mut test(target, flags)).expect(0, &[])), expected);
    }
}

#[test]
fn a_runtime_without_its_features_still_serves_tests() {
    let ran = run(&mut test(SIM_AMD, "-p featureless")).expect(0, &[]);
    assert_eq!(verdicts(&ran), ["allocates_and_panics ok"]);
}

#[test]
fn the_host_says_that_it_does_not_run_device_tests() {
    let ran = run(&mut on_the_host("-p with-runtime --lib --test grids -- --test-threads 1"));
    let expected = ["device_tests ignored, `cargo gpu-rt test` runs these", "ordinary ok"];
    assert_eq!(verdicts(&ran.expect(0, &["device tests were not run"])), expected);
}

#[test]
fn clippy_accepts_tests() {
    run(&mut tool("clippy --gpu sm_90 -p with-runtime --all-targets -- -D warnings"))
        .expect(0, &[]);
}

#[test]
fn the_lines_that_exclude_dev_dependencies_work() {
    let folder = tempfile::Builder::new().prefix("é ").tempdir().unwrap();
    let write = |name: &str, tables: &str, source: &str| {
        let package = folder.path().join(name);
        fs::create_dir_all(package.join("src")).unwrap();
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n{tables}");
        fs::write(package.join("Cargo.toml"), manifest).unwrap();
        fs::write(package.join("src/lib.rs"), source).unwrap();
    };
    write("files", "[features]\nfast = []", "pub use std::fs::File;");
    write("indirect", "[dependencies]\nfiles.path = '../files'", "pub use files::File;");
    write("harmless", "", "pub const ONE: u8 = 1;");
    let source = "#[test]\nfn one() { assert_eq!(harmless::ONE, 1) }";
    let harmless = "[dev-dependencies]\nharmless.path = '../harmless'\n";
    let lines = "indirect = { path = \"../indirect\" }\n\
                 other-name = { package = \"files\", path = \"../files\", features = [\"fast\"] }";
    write("user", &format!("{harmless}{lines}"), source);

    let mut command = test(SIM_PTX, "");
    command.current_dir(folder.path().join("user"));
    let ran = run(&mut command).expect(125, &["for a GPU: `indirect`, `other-name`. "]);
    let table = ran.stderr.split("\n\n").find(|part| part.starts_with("[target.")).unwrap();
    assert_has(table, &[lines]);
    write("user", &format!("{harmless}{table}"), source);
    assert_eq!(verdicts(&run(&mut command).expect(0, &[])), ["one ok"]);

    write("user", harmless, "a mistake of its own");
    assert!(!run(&mut command).expect(125, &[]).stderr.contains("dev-dependencies"));
}
