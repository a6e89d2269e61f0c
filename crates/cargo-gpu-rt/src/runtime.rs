//! The runtime for programs that have no Cargo project. The tool carries its source.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gpu_rt_abi::Vendor;
use include_dir::{Dir, DirEntry, include_dir};

use crate::sysroot::{self, Sysroot};
use crate::toolchain::{Toolchain, stdout_of};
use crate::{cache, status_line};

/// Links to the workspace's own files. Cargo packages no folder that holds a `Cargo.toml`, so the
/// manifests' names end in `.in`.
const SOURCE: Embedded = Embedded(&include_dir!("$CARGO_MANIFEST_DIR/runtime"));

/// Files that are part of the tool.
#[derive(Clone, Copy)]
pub struct Embedded(pub &'static Dir<'static>);

impl Embedded {
    /// Writes them to `folder`, without the ending `.in`.
    pub fn write(self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder.join(self.0.path()))?;
        for file in self.0.files() {
            let name = file.path().to_string_lossy();
            fs::write(folder.join(name.trim_end_matches(".in")), file.contents())?;
        }
        self.0.dirs().try_for_each(|inner| Self(inner).write(folder))
    }
}

impl Hash for Embedded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for entry in self.0.entries() {
            match entry {
                DirEntry::Dir(inner) => Self(inner).hash(state),
                DirEntry::File(file) => (file.path(), file.contents()).hash(state),
            }
        }
    }
}

/// The subfolder for the rlibs of a variant's own packages.
pub const PACKAGES: &str = "packages";

/// A way to build the runtime.
#[derive(Default, Hash)]
pub struct Variant {
    /// For the line that reports the build.
    pub name: &'static str,
    /// Packages to build with it, each in a folder of its name.
    pub packages: Option<Embedded>,
    /// Those of the packages that stand for the registry's of the same name.
    pub patches: &'static [&'static str],
    pub rustflags: &'static [&'static str],
    pub cargo_flags: &'static [&'static str],
}

impl Variant {
    fn package_names(&self) -> Vec<&str> {
        let packages = self.packages.iter().flat_map(|packages| packages.0.dirs());
        packages.filter_map(|package| package.path().to_str()).collect()
    }

    /// Writes a workspace that has the runtime's package in `gpu-rt`.
    pub fn write_source(&self, folder: &Path) -> Result<()> {
        SOURCE.write(folder)?;
        self.packages.map(|packages| packages.write(folder)).transpose()?;
        let packages = self.package_names();
        let members = toml_edit::Array::from_iter(["gpu-rt"].iter().chain(&packages).copied());
        let manifest = folder.join("Cargo.toml");
        let mut workspace: toml_edit::DocumentMut = fs::read_to_string(&manifest)?.parse()?;
        workspace["workspace"]["members"] = toml_edit::value(members);
        for name in ["gpu-rt", "gpu-rt-abi", "gpu-rt-macros"] {
            workspace["workspace"]["dependencies"][name]["path"] = name.into();
        }
        for &name in self.patches {
            workspace["patch"]["crates-io"][name]["path"] = name.into();
        }
        workspace.remove("profile");
        Ok(fs::write(&manifest, workspace.to_string())?)
    }

    /// Holds the rlibs of the runtime and of its dependencies, built on first use.
    pub fn folder(&self, toolchain: &Toolchain, vendor: Vendor) -> Result<PathBuf> {
        let sysroot = Sysroot::get(toolchain, vendor)?;
        cache::folder("runtime", (SOURCE, self, &sysroot.folder), |folder| {
            status_line("Compiling", format_args!("{} for {}, once", self.name, vendor.triple()));
            build(self, toolchain, &sysroot, vendor, folder)
        })
    }
}

/// The rlibs of the runtime and of all that it uses.
pub fn libraries(toolchain: &Toolchain, vendor: Vendor) -> Result<Vec<PathBuf>> {
    let folder = Variant { name: "gpu-rt", ..Variant::default() }.folder(toolchain, vendor)?;
    Ok([rlibs(&Sysroot::get(toolchain, vendor)?.libraries())?, rlibs(&folder)?].concat())
}

fn build(
    variant: &Variant,
    toolchain: &Toolchain,
    sysroot: &Sysroot,
    vendor: Vendor,
    folder: &Path,
) -> Result<()> {
    let work = tempfile::tempdir_in(folder)?;
    let (manifest, target) = (work.path().join("Cargo.toml"), work.path().join("target"));
    variant.write_source(work.path())?;

    let sysroot_flag = format!("--sysroot={}", sysroot.folder.display());
    let flags =
        [&sysroot::FLAGS[..], &[&sysroot_flag, "--cfg=gpu_rt_without_macros"], variant.rustflags]
            .concat();
    let mut cargo = toolchain.cargo();
    cargo.args(["build", "--quiet", "--release", "-Zjson-target-spec", "-Ztrim-paths"]);
    cargo.arg("--manifest-path").arg(manifest).arg("--target").arg(sysroot.target());
    cargo.args(variant.cargo_flags);
    // The result is shared, so the caller's settings must not reach it.
    let settings = ["opt-level=3", "debug=0", "lto='off'", "debug-assertions=false"];
    let settings = settings.into_iter().chain(["overflow-checks=false", "trim-paths='all'"]);
    cargo.args(settings.map(|setting| format!("--config=profile.release.{setting}")));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env("RUSTC_WORKSPACE_WRAPPER", "");
    cargo.env("RUSTC", toolchain.rustc().get_program());
    cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
    stdout_of(&mut cargo).context("cannot build the runtime")?;

    fs::create_dir_all(folder.join(PACKAGES))?;
    for library in rlibs(&target.join(vendor.triple()).join("release/deps"))? {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        let is_own = variant
            .package_names()
            .iter()
            .any(|package| name.starts_with(&format!("lib{package}-")));
        fs::rename(&library, folder.join(if is_own { PACKAGES } else { "" }).join(&*name))?;
    }
    Ok(())
}

pub fn rlibs(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rlib"));
    paths.sort();
    Ok(paths)
}
