//! C and C++ that a Rust package compiles in its build script.

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpu_rt_abi::Vendor;

use crate::{cache, cc};

/// rustc cannot name a library to this kind of linker, and would crash trying. It still bundles one
/// into an rlib, and [`forward`] does the rest.
pub const RUSTFLAG: &str = "-Zlink-native-libraries=no";

/// Tells build scripts their compiler, in the variables that the `cc` crate reads.
pub fn offer_compiler(cargo: &mut Command, tool: &Path, vendor: Vendor) -> Result<()> {
    let folder = cache::folder("compiler", tool, |folder| {
        let _ = std::fs::remove_file(folder.join(cc::PROGRAM));
        Ok(symlink(tool, folder.join(cc::PROGRAM))?)
    })?;
    let compiler = folder.join(cc::PROGRAM);
    // The crate would take `llvm-ar`, which may be too old for the bitcode.
    for (name, program) in [("CC", &*compiler), ("CXX", &compiler), ("AR", Path::new("ar"))] {
        let variable = format!("{name}_{}", vendor.triple().replace('-', "_"));
        if env::var_os(&variable).is_none() {
            cargo.env(variable, program);
        }
    }
    Ok(())
}

/// Has each `-l [KIND[:MODIFIERS]=]NAME` of a rustc command bundled, or else given to the linker.
pub fn forward(words: &mut Vec<OsString>) {
    let after =
        |flag: &str| Vec::from_iter((1..words.len()).filter(|&index| words[index - 1] == flag));
    let folders = after("-L").into_iter().filter_map(|index| words[index].to_str());
    let folders = Vec::from_iter(folders.map(|folder| {
        PathBuf::from(
            ["native=", "all="].iter().find_map(|kind| folder.strip_prefix(kind)).unwrap_or(folder),
        )
    }));
    for index in after("-l") {
        let library = words[index].to_string_lossy().into_owned();
        let (kind, name) = library.split_once('=').unwrap_or(("", &library));
        let file = if kind.contains("+verbatim") { name.into() } else { format!("lib{name}.a") };
        if let Some(path) =
            folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
        {
            let (modifier, flag) = match kind.contains("+whole-archive") {
                true => (",+whole-archive", "--whole-archive"),
                false => ("", "--archive"),
            };
            words[index] = format!("static:+verbatim{modifier}={file}").into();
            words.push(format!("-Clink-arg={flag}={}", path.display()).into());
        }
    }
}
