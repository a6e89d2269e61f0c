//! PTX has no registers or machine code until NVIDIA's assembler gives it some.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gpu_rt_host::{Image, Resources};

pub const REMEDY: &str = "install the CUDA toolkit, or conda-forge's cuda-nvcc-tools";

/// The oldest GPU that ptxas 13 compiles for.
const OLDEST: &str = "sm_75";

pub struct Compiled {
    pub gpu: String,
    pub cubin: Vec<u8>,
    log: String,
    dynamic_stack: bool,
}

pub fn compile(image: &Image) -> Result<Compiled> {
    let gpu = if image.runs_on(OLDEST) { OLDEST } else { image.architecture() };
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("image.ptx"), image.bytes())?;
    let output = Command::new("ptxas")
        .args(["--verbose", &format!("--gpu-name={gpu}"), "image.ptx", "-o", "image.cubin"])
        .current_dir(&folder)
        .output()
        .with_context(|| format!("registers and stack need ptxas on PATH; {REMEDY}"))?;
    let log = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    ensure!(output.status.success(), "ptxas refused the image: {}", log.trim());
    Ok(Compiled {
        gpu: gpu.into(),
        cubin: fs::read(folder.path().join("image.cubin"))?,
        log,
        dynamic_stack: image.has_dynamic_stack(),
    })
}

impl Compiled {
    pub fn resources(&self, kernel: &str) -> Option<Resources> {
        let mut entries = self.log.split("Compiling entry function ");
        let log = entries.find(|entry| entry.starts_with(&format!("'{kernel}'")))?;
        // The kernel's own lines end with this one, and those of its callees follow.
        let (own, rest) = log.split_once(": Used ")?;
        let (used, callees) = rest.split_once('\n')?;
        let before = |text: &str, unit| text.split_once(unit)?.0.rsplit(' ').next()?.parse().ok();
        let stack = before(used, " bytes cumulative stack").or(before(own, " bytes stack frame"));
        Some(Resources {
            registers: before(used, " registers")?,
            scalar_registers: None,
            stack_bytes: stack?,
            // ptxas does not say which kernels recurse, but one that calls nothing cannot.
            dynamic_stack: self.dynamic_stack && callees.contains("Function properties"),
            shared_bytes: before(used, " bytes smem").unwrap_or(0),
        })
    }
}
