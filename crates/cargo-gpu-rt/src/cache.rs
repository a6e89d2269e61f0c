//! What is built once for all projects.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The cached folder for `recipe`. If there is none, `fill` makes it, while other processes wait.
pub fn folder(
    name: &str,
    recipe: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = root()?.join(format!("{name}-{}", digest(recipe)));
    let complete = folder.join(".complete");
    if !complete.exists() {
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        let lock = lock.with_context(|| unwritable(&folder))?;
        lock.lock()?;
        if !complete.exists() {
            fill(&folder)?;
            fs::write(complete, "")?;
        }
    }
    Ok(folder)
}

pub fn root() -> Result<PathBuf> {
    let root = std::env::var_os("GPU_RT_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("gpu-rt")));
    Ok(std::path::absolute(root.context("there is no home folder; set GPU_RT_CACHE")?)?)
}

pub fn unwritable(folder: &Path) -> String {
    format!("cannot write to {}; set GPU_RT_CACHE", folder.display())
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
