//! What a build of tests gets besides the sysroot: `std`, `test`, and a runtime for the crates that
//! do not depend on gpu-rt.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gpu_rt_abi::Vendor;
use include_dir::include_dir;

use crate::runtime::{self, Embedded, Variant};
use crate::toolchain::Toolchain;

const CFG: &str = "--cfg=gpu_rt_test";

/// The runtime is outside the crate graph, so it must define no allocator or handler.
const VARIANT: Variant = Variant {
    name: "std and test",
    packages: Some(Embedded(&include_dir!("$CARGO_MANIFEST_DIR/device"))),
    patches: &["foldhash"],
    // Its symbols then differ from those of a project's own copy of a dependency.
    rustflags: &[CFG, "-Cmetadata=gpu-rt-test"],
    cargo_flags: &["--no-default-features"],
};

/// For every device crate of the build.
pub fn rustflags(toolchain: &Toolchain, vendor: Vendor) -> Result<[String; 4]> {
    let folder = VARIANT.folder(toolchain, vendor)?;
    Ok([
        CFG.into(),
        format!("-Lall={}", folder.join(runtime::PACKAGES).display()),
        format!("-Ldependency={}", folder.display()),
        format!("-Clink-arg=--spare-runtime={}", folder.display()),
    ])
}

/// The rlibs in `folder` that a link of `inputs` lacks: none if it has a runtime of its own.
pub fn spare_runtime(folder: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let names = Vec::from_iter(inputs.iter().filter_map(|path| path.file_name()));
    let is_runtime = |name: &&OsStr| name.as_encoded_bytes().starts_with(b"libgpu_rt-");
    if names.iter().any(is_runtime) {
        return Ok(Vec::new());
    }
    let mut spare = runtime::rlibs(folder)?;
    spare.retain(|path| path.file_name().is_some_and(|name| !names.contains(&name)));
    Ok(spare)
}
