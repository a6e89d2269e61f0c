//! Builds the programs of `workloads`.

use crate::setup::target;
use anyhow::{Context, Result};
use gpu_rt_abi::{Gpu, Vendor};
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub struct Images<'a> {
    pub shell: &'a Shell,
    pub tool: PathBuf,
    pub folder: PathBuf,
}

impl<'a> Images<'a> {
    pub fn new(shell: &'a Shell, tool: PathBuf) -> Result<Self> {
        Ok(Self { shell, tool, folder: shell.create_dir(target().join("bench"))? })
    }

    /// An optimised image of a C or C++ file, or of a Rust program.
    pub fn build(&self, workload: &str, gpu: Gpu, flags: &[&str]) -> Result<PathBuf> {
        let Self { shell, tool, folder } = self;
        let name = gpu.name();
        let Some(program) = workload.strip_suffix(".rs") else {
            let image = self.place(workload, gpu, flags);
            let cc = cmd!(
                shell,
                "{tool} cc --gpu {name} -O2 {flags...} workloads/{workload} -o {image}"
            );
            return Ok(cc.quiet().run().map(|()| image)?);
        };
        let build =
            cmd!(shell, "{tool} build --quiet --release --gpu {name} --bin {program} {flags...}");
        build
            .arg("--manifest-path=workloads/rust/Cargo.toml")
            .arg("--target-dir")
            .arg(folder)
            .quiet()
            .run()?;
        let built = folder.join("gpu-rt").join(name).join(gpu.vendor().triple()).join("release");
        Ok(built.join(program).with_extension(gpu.vendor().extension()))
    }

    /// With clang alone.
    pub fn build_stock(&self, workload: &str, gpu: Gpu, flags: &[&str]) -> Result<PathBuf> {
        let (triple, name, image) =
            (gpu.vendor().triple(), gpu.name(), self.place(workload, gpu, flags));
        let clang =
            cmd!(self.shell, "clang-22 --target={triple} -nogpulib -nostdlibinc -O2 {flags...}");
        let clang = match gpu.vendor() {
            Vendor::Amd => clang.arg(format!("-mcpu={name}")),
            Vendor::Nvidia => clang
                .args([&format!("-march={name}"), "--cuda-feature=+ptx78", "-S"])
                .args(["-mllvm", "-nvptx-emit-init-fini-kernel=false"]),
        };
        clang.arg(Path::new("workloads").join(workload)).arg("-o").arg(&image).quiet().run()?;
        Ok(image)
    }

    /// A package of 1,000 small tests.
    pub fn test_package(&self) -> Result<PathBuf> {
        let test = |n| {
            format!(
                "#[test]\nfn sum_{n}() {{\n    assert_eq!(sum({n}), {});\n}}\n",
                n * (n + 1) / 2
            )
        };
        let sum =
            "pub fn sum(last: u32) -> u32 {\n    (0..=core::hint::black_box(last)).sum()\n}\n";
        let source = format!("#![no_std]\n{sum}{}", String::from_iter((0..1000).map(test)));
        self.package("tests", "[lib]\npath = 'source.rs'\ndoctest = false", &source)
    }

    pub fn build_tests(&self, gpu: Gpu) -> Result<PathBuf> {
        let (tool, name, manifest) = (&self.tool, gpu.name(), self.test_package()?);
        let build =
            cmd!(self.shell, "{tool} test --no-run --gpu {name} --manifest-path {manifest}");
        let report = build.quiet().read_stderr()?;
        let line = report.lines().find(|line| line.trim_start().starts_with("Image"));
        let path = line.and_then(|line| line.strip_suffix(')')?.split_once(" ("));
        Ok(path.with_context(|| format!("no image is named in:\n{report}"))?.1.into())
    }

    /// Writes a package whose one source is `source.rs`, and gives its manifest.
    pub fn package(&self, name: &str, settings: &str, source: &str) -> Result<PathBuf> {
        let manifest =
            format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n{settings}\n");
        let folder = self.folder.join(name);
        for (file, text) in [("Cargo.toml", &*manifest), ("source.rs", source)] {
            // Cargo would build again for a file that is only newer.
            if self.shell.read_file(folder.join(file)).ok().as_deref() != Some(text) {
                self.shell.write_file(folder.join(file), text)?;
            }
        }
        Ok(folder.join("Cargo.toml"))
    }

    fn place(&self, workload: &str, gpu: Gpu, flags: &[&str]) -> PathBuf {
        let name = format!("{workload}{}-{gpu}.{}", flags.concat(), gpu.vendor().extension());
        self.folder.join(name.replace('/', "-"))
    }
}
