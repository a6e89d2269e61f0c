//! The GPU benchmarks: their images, and `workloads/runner`, which times them.

use super::Images;
use crate::setup::Profile;
use anyhow::{Result, ensure};
use gpu_rt_abi::{Gpu, Vendor};
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const WORKLOADS: [&str; 4] = ["empty.c", "objects.cpp", "lines.c", "heap.c"];

/// Puts the images for `gpus` in `folder`, which `tool` and `run-benchmarks` must also be in.
pub fn pack(shell: &Shell, tool: &Path, gpus: &[String], folder: &Path) -> Result<()> {
    let images = Images::new(shell, tool.into())?;
    for gpu in gpus {
        // The driver compiles this PTX for any later GPU.
        let gpu: Gpu = if gpu.starts_with("sm_") { "sm_70" } else { gpu }.parse()?;
        let add = |name: &str, image: &Path| {
            let place = shell.create_dir(folder.join("benchmarks").join(gpu.name()))?.join(name);
            shell.copy_file(image, place.with_extension(gpu.vendor().extension()))
        };
        for workload in WORKLOADS {
            add(workload, &images.build(workload, gpu, &[])?)?;
            // The host library is timed with the empty kernel, which alone needs nothing of CUDA's.
            if gpu.vendor() == Vendor::Nvidia || workload == "empty.c" {
                let baseline = images.build_stock(&format!("baselines/{workload}"), gpu, &[])?;
                add(&format!("baseline-{workload}"), &baseline)?;
            }
        }
        add("tests", &images.build_tests(gpu)?)?;
    }
    Ok(())
}

/// A folder that is like the bundle's, with the benchmarks alone.
pub fn assemble(Images { shell, tool, folder }: &Images, profile: Profile) -> Result<PathBuf> {
    let flag = profile.flag();
    cmd!(shell, "cargo build {flag...} --workspace --bin run-benchmarks").quiet().run()?;
    let folder = folder.join("bundle");
    shell.remove_path(&folder)?;
    shell.create_dir(&folder)?;
    for program in [tool, &tool.with_file_name("run-benchmarks")] {
        shell.copy_file(program, &folder)?;
    }
    pack(shell, tool, &["sm_90".into(), "gfx942".into()], &folder).map(|()| folder)
}

pub fn run_on_doubles(images @ Images { shell, tool, .. }: &Images) -> Result<()> {
    cmd!(shell, "cargo build --workspace --lib").run()?;
    let folder = assemble(images, Profile::Debug)?;
    for driver in ["libcuda.so", "libcuda.so.1", "libamdhip64.so"] {
        shell.hard_link(tool.with_file_name("libgpu_rt_doubles.so"), folder.join(driver))?;
    }
    for device in ["cuda", "hip"] {
        let run = cmd!(shell, "{folder}/run-benchmarks --device {device} --blocks 6 --samples 1");
        let table = run.env("LD_LIBRARY_PATH", &folder).read()?;
        println!("\n{table}");
        ensure!(table.matches("| not measured |").count() == 6, "a double's time was reported");
    }
    Ok(())
}
