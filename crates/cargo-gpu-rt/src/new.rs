//! `new`: a project that runs at once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::{runtime, status_line, toolchain};

/// Each file's name and text, in which `{name}` is the package's and `{rust}` the toolchain's.
const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../template/Cargo.toml.in")),
    ("src/main.rs", include_str!("../template/main.rs")),
    ("rust-toolchain.toml", include_str!("../template/rust-toolchain.toml.in")),
    (".gitignore", "/target\n"),
];

/// The project's own copy of the runtime, so that it builds wherever it is taken.
const RUNTIME: &str = "vendor/gpu-rt";

/// Names that cargo refuses for a program, or that a crate it links already has.
const TAKEN: [&str; 11] = [
    "build",
    "deps",
    "examples",
    "incremental",
    "test",
    "std",
    "core",
    "alloc",
    "gpu_rt",
    "gpu_rt_abi",
    "gpu_rt_macros",
];

/// Create a project with a program and a test
#[derive(clap::Args)]
pub struct New {
    /// A folder that is new or empty, but for hidden files
    path: PathBuf,
    /// The package's name [default: made from the folder's]
    #[arg(long)]
    name: Option<String>,
}

impl New {
    pub fn run(self) -> Result<ExitCode> {
        let create = || self.create(&std::path::absolute(&self.path)?);
        let name = create().with_context(|| format!("cannot create {}", self.path.display()))?;
        status_line("Created", format_args!("`{name}` in {}", self.path.display()));
        status_line("Next", "in that folder, `cargo gpu-rt run` and `cargo gpu-rt test`");
        Ok(ExitCode::SUCCESS)
    }

    fn create(&self, folder: &Path) -> Result<String> {
        let name = self.name.clone().unwrap_or_else(|| name_for(folder));
        ensure!(
            name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && name.chars().all(fits_in_name)
                && !TAKEN.contains(&&*name.replace('-', "_")),
            "`{name}` cannot be a package's name; give another with `--name`"
        );
        fs::create_dir_all(folder)?;
        for entry in fs::read_dir(folder)? {
            let found = entry?.file_name().display().to_string();
            ensure!(found.starts_with('.'), "it already holds `{found}`; choose an empty folder");
        }
        fs::create_dir(folder.join("src"))?;
        for (file, text) in FILES.iter().filter(|(file, _)| !folder.join(file).exists()) {
            let text = text.replace("{name}", &name).replace("{rust}", toolchain::VERSION);
            fs::write(folder.join(file), text)?;
        }
        runtime::Variant::default().write_source(&folder.join(RUNTIME))?;
        // The first build keeps from it the versions that the runtime was tested with.
        fs::rename(folder.join(RUNTIME).join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(name)
    }
}

fn fits_in_name(letter: char) -> bool {
    unicode_ident::is_xid_continue(letter) || letter == '-'
}

/// The folder's name, with `-` for spaces and punctuation.
fn name_for(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let words = name.split(|letter| !fits_in_name(letter)).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-")
}
