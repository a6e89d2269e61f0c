//! `doctor`: what this machine has, and how to get what it lacks.

use std::io::Write;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use gpu_rt_abi::Vendor;
use gpu_rt_host::{DeviceChoice, Error, installed};

use crate::toolchain::{self, Toolchain, stdout_of};
use crate::{cache, cc, inspect};

/// Check the toolchain, the drivers and the GPUs
#[derive(clap::Args)]
pub struct Doctor {
    /// The device that `run` and `test` would be given
    #[arg(long, env = "GPU_RT_DEVICE", default_value_t)]
    device: DeviceChoice,
}

enum Finding {
    Good(String),
    /// Something that only some commands need.
    Absent(String),
    Broken(String),
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode> {
        let rust = Toolchain::find();
        let source =
            rust.as_ref().ok().map(|rust| Ok(rust.library_source()?.display().to_string()));
        let rust = rust.map(|rust| format!("{} in {}", toolchain::VERSION, rust.root().display()));
        let mut findings = vec![("Rust", needed(rust))];
        findings.extend(source.map(|source| ("rust-src", needed(source))));
        findings.extend([
            ("cache", needed(cache_folder())),
            ("clang", optional("`cc`", clang())),
            ("ptxas", optional("`inspect` of PTX", ptxas())),
            ("NVIDIA", gpus(Vendor::Nvidia)),
            ("AMD", gpus(Vendor::Amd)),
            ("default", needed(self.default_gpu())),
        ]);

        let mut broken = Vec::new();
        for (subject, finding) in findings {
            let (verdict, text) = match finding {
                Finding::Good(text) => ("ok", text),
                Finding::Absent(text) => ("absent", text),
                Finding::Broken(text) => {
                    broken.push(subject);
                    ("BROKEN", text)
                }
            };
            let _ = writeln!(std::io::stdout(), "{verdict:7} {subject:9} {text}");
        }
        ensure!(broken.is_empty(), "mend what is broken: {}", broken.join(", "));
        Ok(ExitCode::SUCCESS)
    }

    fn default_gpu(&self) -> Result<String> {
        let gpu = self.device.gpu_to_build_for()?;
        let has_it =
            installed(gpu.vendor()).is_ok_and(|all| all.iter().any(|it| it.gpu() == Some(gpu)));
        let place =
            if has_it && self.device != DeviceChoice::Simulator { "GPU" } else { "simulator" };
        Ok(format!("without `--gpu`, `run` and `test` build for {gpu} and use the {place}"))
    }
}

fn needed(result: Result<String>) -> Finding {
    result.map_or_else(|error| Finding::Broken(format!("{error:#}")), Finding::Good)
}

fn optional(user: &str, result: Result<String>) -> Finding {
    result.map_or_else(
        |error| Finding::Absent(format!("only {user} needs it: {error}")),
        Finding::Good,
    )
}

fn cache_folder() -> Result<String> {
    let root = cache::root()?;
    let probe = std::fs::create_dir_all(&root).and_then(|()| tempfile::tempfile_in(&root));
    probe.with_context(|| cache::unwritable(&root))?;
    Ok(root.display().to_string())
}

fn clang() -> Result<String> {
    let version = cc::clang_version()?;
    ensure!(
        version.starts_with("22."),
        "GPU_RT_CLANG is version `{version}`; install clang 22, and name that"
    );
    Ok(version)
}

fn ptxas() -> Result<String> {
    let text = stdout_of(Command::new("ptxas").arg("--version")).context(inspect::PTXAS_REMEDY)?;
    Ok(text.lines().find(|line| line.contains("release")).unwrap_or_default().into())
}

fn gpus(vendor: Vendor) -> Finding {
    match installed(vendor) {
        Ok(gpus) => {
            let text = Vec::from_iter(gpus.iter().map(|found| match found.gpu() {
                Some(_) => found.to_string(),
                None => format!("{found}, which gpu-rt does not support"),
            }));
            let usable = gpus.iter().any(|found| found.gpu().is_some());
            (if usable { Finding::Good } else { Finding::Absent })(text.join("; "))
        }
        Err(Error::Absent(why)) => Finding::Absent(why),
        Err(error) => Finding::Broken(error.to_string()),
    }
}
