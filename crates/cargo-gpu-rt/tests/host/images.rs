//! What is in a kernel library's image, and that it is always the same.

use std::path::{Path, PathBuf};
use std::process::Command;

use gpu_rt_host::{Gpu, Grid, Image, Vendor};

use crate::support::*;

/// The kernels in the image's own order, as the simulator's loader reads them.
fn kernels_in(image: &Image) -> Vec<String> {
    let mut device = gpu_rt_sim::Device::new(Default::default());
    let module = device.load(image.bytes()).unwrap();
    device.kernels(module).map(|(_, info)| info.name.clone()).collect()
}

#[test]
fn fifty_kernels_are_kept_in_the_order_of_their_names() {
    let mut names: Vec<_> = (0..20).map(|number| format!("plain_{number}")).collect();
    names.extend((20..46).map(|number| format!("constant_{number}")));
    names.extend(["typed_46", "typed_47", "signed_49", "unsigned_49"].map(String::from));
    names.sort();
    assert_eq!(names.len(), 50);
    for (target, init) in [(SIM_PTX, "nvptx$device$init"), (SIM_AMD, "amdgcn.device.init")] {
        let image = image("many", target.gpu);
        assert_eq!(image.manifest().unwrap().kernels, names);
        // There is no destructor, and so no fini kernel.
        assert_eq!(kernels_in(&image), [&names[..], &[init.into()]].concat());

        let mut library = target.library(&image, Default::default());
        assert_eq!(text(&library.output().stdout), "1\n2\n3\n");
        let word = library.alloc::<u64>(1).unwrap();
        for name in &names {
            // SAFETY: each takes a pointer to a word.
            unsafe { library.launch(name, Grid::default(), &[&word]) }.unwrap();
            assert!(name.ends_with(&format!("_{}", library.read(&word).unwrap()[0])), "{name}");
        }
    }
}

#[test]
fn an_empty_array_has_no_kernel() {
    for (target, fini) in [(SIM_PTX, "nvptx$device$fini"), (SIM_AMD, "amdgcn.device.fini")] {
        assert_eq!(kernels_in(&image("failing_destructor", target.gpu)), ["idle", fini]);
        let bare = image("bare", target.gpu);
        assert_eq!(kernels_in(&bare), ["store"]);
        let mut library = target.library(&bare, Default::default());
        library.close().unwrap();
        assert_eq!(library.device().stats().launches, 0);
    }
}

/// Copies the `programs` package, with the runtime that it depends on. Returns the package's folder.
fn copy_sources(to: &Path) -> PathBuf {
    const PACKAGE: &str = "crates/cargo-gpu-rt/tests/host/programs";
    std::fs::create_dir_all(to).unwrap();
    let mut copy = Command::new("cp");
    copy.args(["-R", "--parents", "Cargo.toml", "crates/gpu-rt", "crates/gpu-rt-abi"]);
    copy.args(["crates/gpu-rt-macros", &format!("{PACKAGE}/examples")]);
    copy.args(["Cargo.toml", "Cargo.lock"].map(|name| format!("{PACKAGE}/{name}"))).arg(to);
    run(copy.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))).expect(0, &[]);
    to.join(PACKAGE)
}

#[test]
fn ten_builds_in_other_folders_with_other_job_counts_give_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let builds = (0..10).map(|round| {
        let package = copy_sources(&folder.path().join(format!("é {}", "x".repeat(round))));
        // Rounds that share a target folder share only the registry's crates.
        let target = folder.path().join(format!("target {}", round / 5));
        ["sm_90", "gfx942"].map(|gpu| {
            let jobs = 1 + round % 4;
            let flags = format!("--release --example many --example kernels --gpu {gpu} -j {jobs}");
            let images = build(&package, &target, &flags);
            ["many", "kernels"].map(|name| std::fs::read(&images[name]).unwrap())
        })
    });
    let builds: Vec<_> = builds.collect();
    for (round, build) in builds.iter().enumerate() {
        assert!(*build == builds[0], "build {round} differs from the first");
    }
}

#[test]
fn every_listed_gpu_builds() {
    for gpu in Gpu::all() {
        let flags = format!("--release --example kernels --bin allocate --gpu {gpu}");
        for path in build(&source(""), &kept_folder("target"), &flags).values() {
            assert_eq!(Image::read(path).unwrap().architecture(), gpu.name());
            if gpu.vendor() == Vendor::Nvidia {
                // This `ptxas` no longer makes code for sm_70, but it reads that PTX.
                let newest = gpu.compute_capability().max(Some(75)).unwrap();
                let mut ptxas = Command::new("ptxas");
                ptxas.args(["-O0", "-o", "/dev/null", &format!("-arch=sm_{newest}")]).arg(path);
                run(&mut ptxas).expect(0, &[]);
            }
        }
    }
}
