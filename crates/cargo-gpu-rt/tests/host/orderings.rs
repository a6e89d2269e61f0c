//! Pins the ordering and scope of each atomic in the generated code. The simulator would run a
//! weaker one just as well.
//!
//! The files in `orderings/` follow the memory models of the PTX ISA and of LLVM's AMDGPU guide. On
//! gfx942, `sc1` is the device's scope and `sc0 sc1` the system's, but an update has `sc1` for the
//! system and `sc0` to return its value. `buffer_wbl2` releases and `buffer_inv` acquires.
//!
//! A failure shows the difference, and names a file to copy here if it is meant.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use regex_lite::Regex;

use crate::support::{c_program, kept_folder, program, run, source};

const GPUS: [&str; 2] = ["sm_90", "gfx942"];

/// Each function's instructions, without their operands.
fn functions(image: &Path, gpu: &str) -> BTreeMap<String, Vec<String>> {
    let (listing, start) = if gpu.starts_with("sm_") {
        (std::fs::read_to_string(image).unwrap(), r"\.(?:entry|func)(?: +\(.*?\))? ([\w$]+)")
    } else {
        let listing = run(Command::new("llvm-objdump-22").arg("-d").arg(image));
        (listing.expect(0, &[]).stdout, r"^\w+ <(.*)>:")
    };
    let start = Regex::new(start).unwrap();
    let (mut functions, mut name) = (BTreeMap::<_, Vec<_>>::new(), String::new());
    for line in listing.lines() {
        if let Some(found) = start.captures(line) {
            name = found[1].into();
        }
        let mut words = line.split("//").next().unwrap().split([' ', '\t', ';']);
        let operation = words.find(|word| !word.is_empty() && !word.starts_with('@'));
        let flags = words.filter(|word| ["sc0", "sc1"].contains(word));
        let instruction = Vec::from_iter(operation.into_iter().chain(flags)).join(" ");
        functions.entry(name.clone()).or_default().push(instruction);
    }
    functions
}

/// The distinct atomics and barriers, each with the fences that stand next to it.
fn atomics<'a>(instructions: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    const BEFORE: &str = r"(?:fence\.sc|fence\.release|buffer_wbl2)[^;]*;";
    const ATOMIC: &str = r"(?:atom\.|(?:ld|st)\.(?:relaxed|acquire|release)|bar\.sync|barrier|s_barrier|\w+_atomic_|(?:flat|global)_\w+ sc)[^;]*;";
    const AFTER: &str = r"(?:fence\.acq|buffer_inv)[^;]*;";
    let touches_memory = Regex::new(
        r"^(?:atom|fence|membar|ld|st|barrier|bar\.sync|s_barrier|buffer_|flat_|global_|ret|s_endpgm)",
    );
    let touches_memory = touches_memory.unwrap();
    let relevant = instructions.filter(|instruction| touches_memory.is_match(instruction));
    // A parameter is no access to memory.
    let text =
        String::from_iter(relevant.filter(|it| !it.contains(".param")).flat_map(|it| [it, ";"]));
    let sequence = Regex::new(&format!("(?:{BEFORE})*(?:{ATOMIC})?(?:{AFTER})*")).unwrap();
    let found = sequence.find_iter(&text).map(|found| found.as_str().trim_end_matches(';'));
    found.filter(|found| !found.is_empty()).map(|found| found.replace(';', "; ")).collect()
}

/// How `found` differs from the pinned file.
fn changes(file: &str, found: BTreeMap<String, BTreeSet<String>>) -> String {
    let mut text = String::new();
    for (name, atomics) in found {
        writeln!(text, "{name}").unwrap();
        atomics.iter().for_each(|atomic| writeln!(text, "    {atomic}").unwrap());
    }
    let [pinned, new] = [source("../orderings"), kept_folder("orderings")].map(|at| at.join(file));
    std::fs::write(&new, text).unwrap();
    let difference = run(Command::new("diff").arg("-u").args([pinned, new]));
    difference.stdout + &difference.stderr
}

#[test]
fn each_atomic_of_a_kernel_keeps_its_ordering_and_scope() {
    let changes = GPUS.map(|gpu| {
        let mut kernels = functions(&program("orderings", gpu), gpu);
        // On AMDGPU, `Mutex` and `Once` do their work in a function of this name.
        let helpers = kernels.extract_if(.., |name, _| name.contains("4arch8in_place"));
        let helpers = Vec::from_iter(helpers.flat_map(|(_, code)| code));
        kernels.insert("sync_in_place".into(), helpers);
        kernels.retain(|name, _| name.starts_with(char::is_lowercase) && name.contains('_'));
        // Every kernel starts with this look at whether the library has stopped.
        let is_own = |it: &&String| {
            !["ld.relaxed.gpu.global.b32", "global_load_dword sc1"].contains(&it.as_str())
        };
        let of_kernel =
            |(name, code): (String, Vec<_>)| (name, atomics(code.iter().filter(is_own)));
        changes(&format!("kernels-{gpu}.txt"), kernels.into_iter().map(of_kernel).collect())
    });
    assert!(changes.concat().is_empty(), "{}", changes.concat());
}

#[test]
fn each_protocol_of_the_runtime_keeps_its_orderings_and_scopes() {
    let protocols = "gate finish status stop output registry locked_registry guard heap";
    let changes = GPUS.map(|gpu| {
        let of_protocol = |name: &str| {
            let image = c_program("protocols.cpp", gpu, &[&format!("-D{name}")]);
            (name.into(), atomics(functions(&image, gpu).values().flatten()))
        };
        changes(&format!("runtime-{gpu}.txt"), protocols.split(' ').map(of_protocol).collect())
    });
    assert!(changes.concat().is_empty(), "{}", changes.concat());
}
