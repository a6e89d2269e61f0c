//! Stands between cargo and rustc, to keep the folder of a build out of its image.
//!
//! Cargo derives a crate's identity, and so every symbol in it, from the absolute path of each
//! dependency that lies outside the workspace. No flag replaces that identity.

use std::env;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cache, native_libraries};

/// The name that the tool runs under as the wrapper.
const NAME: &str = "gpu-rt-rustc-wrapper";
/// The user's own wrapper, such as sccache, which runs next.
const NEXT: &str = "GPU_RT_RUSTC_WRAPPER";

pub fn install(cargo: &mut Command, tool: &Path) -> Result<()> {
    let folder = cache::folder("wrapper", tool, |folder| {
        let _ = std::fs::remove_file(folder.join(NAME));
        Ok(symlink(tool, folder.join(NAME))?)
    })?;
    cargo.env(NEXT, env::var_os("RUSTC_WRAPPER").unwrap_or_default());
    cargo.env("RUSTC_WRAPPER", folder.join(NAME));
    Ok(())
}

pub fn is_called() -> bool {
    env::args_os().next().is_some_and(|name| Path::new(&name).ends_with(NAME))
}

/// Becomes rustc, and so returns only an error.
pub fn run() -> Result<std::convert::Infallible> {
    let mut words = Vec::from_iter(env::args_os().skip(1));
    if let Some(identity) = identity(&words) {
        let is_metadata = |word: &&mut OsString| word.as_encoded_bytes().starts_with(b"metadata=");
        words.iter_mut().filter(is_metadata).for_each(|word| word.clone_from(&identity));
    }
    if words.iter().any(|word| word == native_libraries::RUSTFLAG) {
        native_libraries::forward(&mut words);
    }
    words.extend(hides_tests(&words).then(|| "-Clink-dead-code".into()));
    let next = env::var_os(NEXT).filter(|wrapper| !wrapper.is_empty());
    let mut words = next.into_iter().chain(words);
    let program = words.next().context("no compiler was named")?;
    let error = Command::new(&program).args(words).env_remove(NEXT).exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}

/// Under `#![no_main]`, rustc's list of tests is dead code. Keeping that costs only time, so the
/// word anywhere in the crate's root is reason enough.
fn hides_tests(words: &[OsString]) -> bool {
    let has_word = |path| std::fs::read_to_string(path).is_ok_and(|text| text.contains("no_main"));
    words.iter().any(|word| word == "--test") && crate_root(words).is_some_and(has_word)
}

fn crate_root(words: &[OsString]) -> Option<&OsString> {
    words.iter().find(|word| word.as_encoded_bytes().ends_with(b".rs"))
}

/// For a device crate from a local path. Cargo allows only one such package of a name and version.
fn identity(words: &[OsString]) -> Option<OsString> {
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let package = env::var_os("CARGO_MANIFEST_DIR")?;
    let downloaded = env::var_os("CARGO_HOME").is_some_and(|home| {
        ["registry", "git"]
            .iter()
            .any(|kind| Path::new(&package).starts_with(Path::new(&home).join(kind)))
    });
    if downloaded || !has("--target") {
        return None;
    }
    let source = path::absolute(crate_root(words)?).ok()?;
    let name = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(env::var_os);
    let digest = cache::digest((name, source.strip_prefix(package).ok()?, has("--test")));
    Some(format!("metadata={digest}").into())
}
