//! Mistakes that only a build for a GPU can see. `gpu-rt-macros` tests the others.

use crate::project::*;
use crate::support::*;

const PROGRAM: &str = "#![no_std]\n#![no_main]\n";
const MAIN: &str = "#[gpu_rt::entry] fn main() {}";

#[track_caller]
fn refused(file: &str, source: &str, parts: &[&str]) {
    refused_on(&GPUS, file, source, parts);
}

/// Builds `source` as `file`, and expects each part of the message.
#[track_caller]
fn refused_on(gpus: &[&str], file: &str, source: &str, parts: &[&str]) {
    let library = if file == "src/lib.rs" { "[lib]\ncrate-type = ['cdylib']" } else { "" };
    let folder = folder_with(&[("Cargo.toml", &manifest("misuse", library)), (file, source)]);
    for gpu in gpus {
        run(&mut tool(&folder, &format!("build --release --gpu {gpu}"))).expect(125, parts);
    }
}

#[track_caller]
fn program(items: &str, parts: &[&str]) {
    refused("src/main.rs", &format!("{PROGRAM}{items}"), parts);
}

#[track_caller]
fn library(items: &str, parts: &[&str]) {
    refused("src/lib.rs", &format!("#![no_std]\n{items}"), parts);
}

#[test]
fn entry() {
    refused("src/main.rs", &format!("#![no_main]\n{MAIN}"), &["`#![no_std]`"]);
    refused("src/main.rs", &format!("#![no_std]\n{MAIN}"), &["`#![no_main]`"]);
    program("use gpu_rt as _;", &["mark a function `#[gpu_rt::entry]`"]);
    program(&format!("{MAIN} #[gpu_rt::entry] fn other() {{}}"), &["one_entry__remove_the_other"]);
}

#[test]
fn object() {
    let atomic = "core::sync::atomic::AtomicU32";
    program(
        &format!("{MAIN} #[gpu_rt::object(constant)] static A: {atomic} = {atomic}::new(0);"),
        &["cannot live in constant memory", "write `#[gpu_rt::object]`"],
    );
    program(
        "struct D; impl Drop for D { fn drop(&mut self) {} } #[gpu_rt::object] static A: D = D;
         #[gpu_rt::entry] fn main() { A.get(); }",
        &["use `with`"],
    );
    for (space, gpus) in [("constant", &GPUS[..1]), ("shared", &GPUS)] {
        let source = format!(
            "{PROGRAM} #[gpu_rt::object({space})] static A: [u32; 20_000] = [7; _];
             #[gpu_rt::entry] fn main() {{ A.with(|a| {{ core::hint::black_box(a); }}) }}"
        );
        let parts = [&*format!("{space} memory take 800"), "move the largest to global memory"];
        refused_on(gpus, "src/main.rs", &source, &parts);
    }
}

#[test]
fn kernel() {
    let kernel = "#[gpu_rt::kernel] fn work() {}";
    library(&format!("{kernel} mod other {{ {kernel} }}"), &["rename_one__work"]);
    library("use gpu_rt as _;", &["mark a function", "`#[gpu_rt::kernel]`"]);
}
