//! `cc`: a compiler driver for C, C++, C++ for OpenCL and HIP.

mod clang;
mod command_line;
mod language;
mod link_flags;
mod response_files;

pub use clang::version as clang_version;
pub use response_files::expand;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gpu_rt_abi::Gpu;
use gpu_rt_link::{Input, Level};
use include_dir::include_dir;

use crate::build_options::BuildOptions;
use crate::runtime::{self, Embedded};
use crate::toolchain::Toolchain;
use crate::{attempts, cache, cargo_options};
use clang::Clang;
use command_line::{CommandLine, Goal, Item};

/// Under this name, the tool is `cc` alone, for callers that take a compiler without arguments.
pub const PROGRAM: &str = "gpu-rt-cc";

/// The header, and the files for build systems.
const SHARE: Embedded = Embedded(&include_dir!("$CARGO_MANIFEST_DIR/share"));

/// Compile and link C, C++, C++ for OpenCL and HIP
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    override_usage = "cargo gpu-rt cc [OPTIONS] [CLANG'S FLAGS] <FILE>... -o <IMAGE>",
    after_help = "Any other flag means what it does to clang. An object file is LLVM bitcode."
)]
pub struct Cc {
    #[command(flatten)]
    options: BuildOptions,
    #[arg(long = cargo_options::FORWARD, hide = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Cc {
    pub fn run(self) -> Result<ExitCode> {
        let line = CommandLine::parse(&self.words)?;
        let gpu = line.gpu(self.options.gpu)?;
        let share = cache::folder("share", SHARE, |folder| SHARE.write(folder))?;
        let clang = Clang { gpu, include: share.join("include"), line: &line };
        let succeeded = match &line.goal {
            Goal::FileName(name) if SHARE.0.files().any(|file| file.path() == name) => {
                println!("{}", for_gpu(&share, name, gpu)?.display());
                true
            }
            Goal::FileName(_) | Goal::Answer => clang.answer()?,
            Goal::LinkerVersion => {
                // Build systems choose their flags by these words.
                println!(
                    "gpu-rt {} as LLD 22.1.0 (compatible with GNU linkers)",
                    env!("CARGO_PKG_VERSION")
                );
                true
            }
            Goal::Text => compile_each(&clang, "s")?,
            Goal::Object => compile_each(&clang, "o")?,
            Goal::Image => match attempts::try_first()? {
                Some(status) => return Ok(status),
                None => self.build_image(&clang)?,
            },
        };
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn build_image(&self, clang: &Clang) -> Result<bool> {
        let (line, folder) = (clang.line, tempfile::tempdir()?);
        let output = line.output.as_deref().unwrap_or(Path::new("a.out"));
        line.check_output(output)?;
        // Finding the toolchain starts a process, and need not wait for clang.
        let gpu = clang.gpu;
        let runtime = std::thread::spawn(move || find_runtime(gpu));
        let inputs = link_inputs(clang, folder.path(), output);
        let runtime = runtime.join().expect("the thread does not panic");
        let Some(inputs) = inputs? else { return Ok(false) };
        let (toolchain, libraries) = runtime?;

        // Meson gives no level when it links, and each object remembers whether it was `-O0`.
        let only_links = line.sources().next().is_none();
        let options = gpu_rt_link::Options {
            level: line.level.unwrap_or(if only_links { Level::Default } else { Level::Debug }),
            ..line.link.options(self.options.image.for_linker(gpu))
        };
        let inputs = Vec::from_iter(libraries.into_iter().map(Input::from).chain(inputs));
        let image = gpu_rt_link::link(&toolchain.tools(), &inputs, &options)?;
        fs::write(output, image).with_context(|| format!("cannot write {}", output.display()))?;
        Ok(true)
    }
}

/// A copy of one of the files for build systems, with `gpu` in place of the default.
fn for_gpu(share: &Path, name: &Path, gpu: Gpu) -> Result<PathBuf> {
    let architecture =
        |gpu: Gpu| format!("'{}'", gpu.vendor().triple().split('-').next().unwrap_or_default());
    let text = fs::read_to_string(share.join(name))?.replace(Gpu::DEFAULT.name(), gpu.name());
    let text = text.replace(&architecture(Gpu::DEFAULT), &architecture(gpu));
    let folder =
        cache::folder(gpu.name(), &text, |folder| Ok(fs::write(folder.join(name), &text)?))?;
    Ok(folder.join(name))
}

fn find_runtime(gpu: Gpu) -> Result<(Toolchain, Vec<PathBuf>)> {
    let toolchain = Toolchain::find()?;
    let libraries = runtime::libraries(&toolchain, gpu.vendor())?;
    Ok((toolchain, libraries))
}

/// Compiles the sources into `folder`. There are no inputs if clang has reported an error.
fn link_inputs(clang: &Clang, folder: &Path, output: &Path) -> Result<Option<Vec<Input>>> {
    let (mut inputs, mut succeeded) = (Vec::new(), true);
    for (index, item) in clang.line.items.iter().enumerate() {
        match item {
            Item::Source(source) => {
                let object = folder.join(index.to_string());
                succeeded &= clang.compile(source, output, &object)?;
                inputs.push(Input { source: Some(source.path.clone()), ..object.into() });
            }
            Item::Linked(linked) => inputs.extend(clang.line.link.find(linked)?),
        }
    }
    Ok(succeeded.then_some(inputs))
}

fn compile_each(clang: &Clang, extension: &str) -> Result<bool> {
    let (line, mut succeeded) = (clang.line, true);
    let count = line.sources().count();
    ensure!(count > 0, "there is no source file to compile");
    ensure!(count == 1 || line.output.is_none(), "`-o` cannot name the outputs of {count} sources");
    for source in line.sources() {
        let beside =
            || Path::new(source.path.file_name().unwrap_or_default()).with_extension(extension);
        let output = line.output.clone().unwrap_or_else(beside);
        line.check_output(&output)?;
        succeeded &= clang.compile(source, &output, &output)?;
    }
    Ok(succeeded)
}
