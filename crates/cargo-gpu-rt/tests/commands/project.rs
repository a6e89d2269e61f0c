//! Packages that the tests write, and the command run in them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{TOOL, kept_folder};

pub const GPUS: [&str; 2] = ["sm_90", "gfx942"];

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// The command, in `folder`. Every package builds in one place, so the runtime is built once.
pub fn tool(folder: &impl AsRef<Path>, words: &str) -> Command {
    let mut command = Command::new(TOOL);
    command.args(words.split_whitespace()).current_dir(folder);
    command.env("CARGO_TARGET_DIR", kept_folder("target"));
    command.env_remove("GPU_RT_GPU").env_remove("GPU_RT_DEVICE");
    command
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::with_prefix("gpu rt é").unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// `rest` continues the table of the dependency on gpu-rt.
pub fn manifest(name: &str, rest: &str) -> String {
    let runtime = in_repository("crates/gpu-rt");
    format!(
        "[package]\nname = '{name}'\nedition = '2024'\n\
         [dependencies.gpu-rt]\npath = {runtime:?}\n{rest}\n"
    )
}
