//! What an image comes to on its GPU. For PTX, that is what `ptxas` makes of it.

use anyhow::{Context, Result};
use gpu_rt_abi::{Gpu, Vendor};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::fmt;
use std::path::Path;
use xshell::{Shell, cmd};

pub struct MachineCode {
    /// The sum of AMD's function symbols, or of NVIDIA's text sections.
    pub bytes: u64,
    pub grid_kernel: Resources,
}

/// What each thread of `_start` takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Resources {
    /// AMD's scalar registers are left out, since a wave has them all whatever it uses.
    registers: u64,
    stack_bytes: u64,
    dynamic_stack: bool,
}

impl MachineCode {
    pub fn of(shell: &Shell, image: &Path, gpu: Gpu) -> Result<Self> {
        match gpu.vendor() {
            Vendor::Nvidia => Self::of_ptx(shell, image, gpu.name()),
            Vendor::Amd => Self::of_code_object(shell, image),
        }
    }

    fn of_ptx(shell: &Shell, image: &Path, gpu: &str) -> Result<Self> {
        let cubin = image.with_extension("cubin");
        let ptxas = cmd!(shell, "ptxas --verbose --gpu-name {gpu} {image} --output-file {cubin}");
        let report = ptxas.quiet().read_stderr()?;
        let elf = shell.read_binary_file(cubin)?;
        let elf = object::File::parse(&*elf)?;
        let text = elf
            .sections()
            .filter(|section| section.name().is_ok_and(|name| name.starts_with(".text")));
        let start = after(&report, "Function properties for _start")?;
        let grid_kernel = Resources {
            registers: number(after(start, "Used")?)?,
            stack_bytes: number(start)?,
            dynamic_stack: report.contains("'_start' cannot be statically determined"),
        };
        Ok(Self { bytes: text.map(|section| section.size()).sum(), grid_kernel })
    }

    fn of_code_object(shell: &Shell, image: &Path) -> Result<Self> {
        let elf = shell.read_binary_file(image)?;
        let elf = object::File::parse(&*elf)?;
        let functions = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        // A kernel's keys are in alphabetical order, so those below follow its name.
        let notes = cmd!(shell, "llvm-readelf-22 --notes {image}").quiet().read()?;
        let start = after(&notes, " _start\n")?;
        let grid_kernel = Resources {
            registers: number(after(start, ".vgpr_count:")?)?,
            stack_bytes: number(after(start, ".private_segment_fixed_size:")?)?,
            dynamic_stack: after(start, ".uses_dynamic_stack:")?.trim_start().starts_with("true"),
        };
        Ok(Self { bytes: functions.map(|function| function.size()).sum(), grid_kernel })
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = if self.dynamic_stack { " or more" } else { "" };
        write!(f, "{} registers, {} bytes{more}", self.registers, self.stack_bytes)
    }
}

pub fn after<'a>(text: &'a str, label: &str) -> Result<&'a str> {
    Ok(text.split_once(label).with_context(|| format!("{label:?} is not in:\n{text}"))?.1)
}

/// The first word of `text`.
pub fn number(text: &str) -> Result<u64> {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.parse().with_context(|| format!("{word:?} is not a number"))
}
