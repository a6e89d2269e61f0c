//! `inspect`: what is in an image, without running it.

mod ptxas;
mod text;

pub use ptxas::REMEDY as PTXAS_REMEDY;

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use gpu_rt_abi::Vendor;
use gpu_rt_abi::manifest::{Entry, Kind, Manifest, Object, Space};
use gpu_rt_host::Image;
use serde::Serialize;

/// List an image's kernels, and its constructors and destructors in running order
#[derive(clap::Args)]
pub struct Inspect {
    /// PTX or an AMDGPU code object
    image: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    gpu: &'a str,
    image_bytes: usize,
    code_bytes: Option<u64>,
    /// The GPU that ptxas compiled the PTX for, to measure it.
    measured_for: Option<String>,
    kernels: Vec<Kernel>,
    /// An image with no gpu-rt inside has none.
    runtime: Option<Runtime<'a>>,
}

#[derive(Serialize)]
struct Kernel {
    name: String,
    registers: Option<u64>,
    scalar_registers: Option<u64>,
    stack_bytes: Option<u64>,
    dynamic_stack: Option<bool>,
    shared_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Runtime<'a> {
    kind: Kind,
    uses: Vec<String>,
    constructors: Vec<Step<'a>>,
    destructors: Vec<Step<'a>>,
}

/// A function that runs, or an object that is built or destroyed.
#[derive(Serialize)]
struct Step<'a> {
    name: &'a str,
    priority: Option<u16>,
    space: Option<Space>,
}

impl Inspect {
    pub fn run(self) -> Result<ExitCode> {
        let image = Image::read(&self.image)?;
        let mut report = Report {
            gpu: image.architecture(),
            image_bytes: image.bytes().len(),
            code_bytes: None,
            measured_for: None,
            kernels: Vec::new(),
            runtime: image.manifest().map(Runtime::new),
        };
        let mut kernels = image.kernels();
        match image.vendor() {
            Vendor::Amd => report.code_bytes = Some(code_bytes(image.bytes())?),
            Vendor::Nvidia => match ptxas::compile(&image) {
                Ok(compiled) => {
                    kernels.iter_mut().for_each(|it| it.resources = compiled.resources(&it.name));
                    report.code_bytes = Some(code_bytes(&compiled.cubin)?);
                    report.measured_for = Some(compiled.gpu);
                }
                Err(error) => crate::status_line("Not measured", format_args!("{error:#}")),
            },
        }
        report.kernels = kernels.into_iter().map(Kernel::new).collect();

        let text = if self.json {
            serde_json::to_string_pretty(&report)? + "\n"
        } else {
            report.to_string()
        };
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

/// The machine code in a code object or a cubin.
fn code_bytes(elf: &[u8]) -> Result<u64> {
    use object::{Object as _, ObjectSection as _, SectionKind};
    let file = object::File::parse(elf)?;
    let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
    Ok(code.fold(0, |sum, section| section.size().saturating_add(sum)))
}

impl Kernel {
    fn new(gpu_rt_host::Kernel { name, resources }: gpu_rt_host::Kernel) -> Self {
        Self {
            name,
            registers: resources.map(|it| it.registers),
            scalar_registers: resources.and_then(|it| it.scalar_registers),
            stack_bytes: resources.map(|it| it.stack_bytes),
            dynamic_stack: resources.map(|it| it.dynamic_stack),
            shared_bytes: resources.map(|it| it.shared_bytes),
        }
    }
}

impl<'a> Runtime<'a> {
    fn new(manifest: &'a Manifest) -> Self {
        let objects = manifest.objects.iter();
        let spaces = HashMap::<_, _>::from_iter(objects.clone().map(|it| (&it.name, it.space)));
        let of_entry = |Entry { name, priority }: &'a Entry| Step {
            name,
            priority: *priority,
            space: spaces.get(name).copied(),
        };
        let of_object =
            |it: &'a Object| Step { name: &it.name, priority: None, space: Some(it.space) };
        // Each block builds and drops its shared objects, just around `main`.
        let (shared, others): (Vec<_>, Vec<_>) = objects.partition(|it| it.space == Space::Shared);
        let built = manifest.constructors.iter().map(of_entry);
        let dropped = others.iter().chain(&shared).rev().copied().filter(|it| it.destroyed);
        Self {
            kind: manifest.kind,
            uses: manifest.features.iter_names().map(|(name, _)| name.to_lowercase()).collect(),
            constructors: built.chain(shared.iter().copied().map(of_object)).collect(),
            destructors: dropped
                .map(of_object)
                .chain(manifest.destructors.iter().map(of_entry))
                .collect(),
        }
    }
}
