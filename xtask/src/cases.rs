//! Finds the device suite's cases, and reads their settings.

use crate::setup::root;
use anyhow::{Context, Result};
use device_suite::{Run, parse_runs};
use std::fs;
use std::path::PathBuf;

pub struct Case {
    pub name: String,
    pub path: PathBuf,
    pub runs: Vec<Run>,
    source: String,
}

impl Case {
    /// Every source in a case folder must be a case, so that none is left out by a slip.
    pub fn all() -> Result<Vec<Self>> {
        let mut paths = Vec::new();
        for folder in ["rust/src/bin", "c"] {
            for entry in fs::read_dir(root().join("device-tests").join(folder))? {
                paths.push(entry?.path());
            }
        }
        paths.retain(|path| {
            path.is_file() && path.extension().is_some_and(|extension| extension != "expected")
        });
        paths.sort();
        paths
            .into_iter()
            .map(|path| Self::read(path.clone()).with_context(|| path.display().to_string()))
            .collect()
    }

    fn read(path: PathBuf) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let expected =
            fs::read_to_string(path.with_extension("expected")).context("it has no .expected")?;
        let case = Self { name, source: fs::read_to_string(&path)?, path, runs: Vec::new() };
        Ok(Self {
            runs: parse_runs(&expected, &case.setting("run"), !case.setting("lines").is_empty())?,
            ..case
        })
    }

    /// The words of the comment `// NAME: ...`.
    pub fn setting(&self, name: &str) -> Vec<String> {
        let start = format!("// {name}: ");
        self.source
            .lines()
            .find_map(|line| shlex::split(line.strip_prefix(&start)?))
            .unwrap_or_default()
    }

    pub fn is_rust(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "rs")
    }

    /// `gpu` may be `host`.
    pub fn is_for(&self, gpu: &str) -> bool {
        if gpu != "host" {
            return gpu.starts_with(&self.setting("gpu").concat());
        }
        let one_thread = |run: &Run| run.options.first().is_none_or(|first| first == "--");
        match self.setting("host").first() {
            Some(answer) => answer == "yes",
            None => !self.is_rust() && self.runs.iter().all(one_thread),
        }
    }
}
