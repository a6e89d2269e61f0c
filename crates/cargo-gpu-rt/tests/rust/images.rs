//! An image holds only what its program uses, and each object is where it was put.

use std::path::{Path, PathBuf};
use std::process::Command;

use gpu_rt_abi::Features;
use gpu_rt_abi::manifest::{Manifest, Space};

use crate::in_project;
use crate::support::*;

const GPUS: [&str; 2] = ["sm_90", "gfx942"];
const MACHINERY: [&str; 4] = ["GATE", "LEFT_MAIN", "REGISTRY", "__gpu_rt_slots"];

fn case(name: &str, gpu: &str, flags: &str) -> PathBuf {
    let flags = format!("--bin {name} --gpu {gpu} {flags}");
    build(&in_project("device-tests/rust"), &kept_folder("target"), &flags)[name].clone()
}

fn manifest(image: &Path) -> Manifest {
    Manifest::read(&std::fs::read(image).unwrap()).unwrap().unwrap()
}

/// PTX itself, or a code object's symbols, metadata and instructions.
fn listing(image: &Path) -> String {
    if image.extension().unwrap() == "ptx" {
        return std::fs::read_to_string(image).unwrap();
    }
    let read = |tool: &str, flags: [&str; 2]| {
        run(Command::new(tool).args(flags).arg(image)).expect(0, &[]).stdout
    };
    read("llvm-objdump-22", ["--syms", "--disassemble"])
        + &read("llvm-readelf-22", ["--notes", "--wide"])
}

fn calls_through_a_pointer(image: &Path) -> bool {
    let listing = listing(image);
    listing.contains(".callprototype") || listing.contains(".uses_dynamic_stack: true")
}

#[test]
fn a_release_build_calls_its_constructors_directly_and_a_debug_build_walks_the_array() {
    for gpu in GPUS {
        for (flags, walks) in [("--release", false), ("", true)] {
            let image = case("hundred_constructors", gpu, flags);
            let manifest = manifest(&image);
            assert_eq!(manifest.constructors.len(), 100);
            assert_eq!(manifest.dynamic_stack, walks, "{gpu} {flags}");
            assert_eq!(calls_through_a_pointer(&image), walks, "{gpu} {flags}");
            assert_eq!(listing(&image).contains("__init_array"), walks, "{gpu} {flags}");
        }
    }
}

#[test]
fn the_gate_the_finish_counter_and_the_registry_are_there_only_when_used() {
    for gpu in GPUS {
        for (name, wanted, features) in [
            ("empty", &[][..], Features::empty()),
            ("awkward_prints", &[], Features::OUTPUT),
            ("one_constructor", &["GATE"], Features::OUTPUT),
            ("one_destructor", &["LEFT_MAIN"], Features::OUTPUT),
            ("full_grid", &MACHINERY, Features::OUTPUT | Features::HANDLERS),
        ] {
            let image = case(name, gpu, "--release");
            let listing = listing(&image);
            let found = Vec::from_iter(MACHINERY.into_iter().filter(|part| listing.contains(part)));
            assert_eq!(found, wanted, "{name} for {gpu}");
            assert!(!listing.contains("_array"), "{name} for {gpu}");
            assert_eq!(manifest(&image).features, features, "{name} for {gpu}");
        }
    }
}

#[test]
fn each_object_lives_in_its_address_space() {
    let [ptx, code_object] = GPUS.map(|gpu| case("object_spaces", gpu, "--release"));
    let objects = manifest(&ptx)
        .objects
        .into_iter()
        .map(|object| (object.name, object.space, object.destroyed));
    let wanted = [
        ("IN_GLOBAL", Space::Global, true),
        ("IN_CONSTANT", Space::Constant, true),
        ("IN_SHARED", Space::Shared, true),
        ("SQUARES", Space::Shared, false),
    ];
    assert_eq!(
        Vec::from_iter(objects),
        wanted.map(|(name, space, dropped)| (format!("object_spaces::{name}"), space, dropped))
    );

    let places =
        [(&ptx, [".global", ".const", ".shared"].as_slice()), (&code_object, &[".bss", ".rodata"])];
    for (image, spaces) in places {
        let listing = listing(image);
        for ((name, ..), space) in wanted.iter().zip(spaces) {
            let declares = |line: &str| {
                line.contains(name) && line.split_whitespace().any(|word| word == *space)
            };
            assert!(listing.lines().any(declares), "{name} is not in {space}");
        }
    }
    // Shared variables have no symbols in a code object. The squares alone take 4,000 bytes.
    let listing = listing(&code_object);
    let size =
        listing.lines().find_map(|line| line.trim().strip_prefix(".group_segment_fixed_size:"));
    assert!((4040..4200).contains(&size.unwrap().trim().parse::<u32>().unwrap()), "{size:?}");
}
