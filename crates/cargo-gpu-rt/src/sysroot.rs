//! A vendor's target specification, with `core` and `alloc` built for it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gpu_rt_abi::Vendor;
use serde_json::{Map, Value};

use crate::toolchain::{self, Toolchain, stdout_of};
use crate::{cache, status_line};

/// Changes to rustc's own specification, so that it hands plain bitcode to `cargo-gpu-rt link`.
/// Null removes a key.
const SPECIFICATION: &str = r#"{
    "executables": true, "obj-is-bitcode": true, "merge-functions": "disabled",
    "linker-flavor": "llbc", "linker-is-gnu": false, "pre-link-args": {"llbc": ["link"]},
    "linker": null, "requires-lto": null, "need-explicit-cpu": null, "metadata": null,
    "static-initializer-must-be-acyclic": null
}"#;

/// For every device crate. The linker optimises, since only it marks functions as convergent.
pub const FLAGS: [&str; 5] = [
    "-Cno-prepopulate-passes",
    // On AMDGPU, a `#[used]` static gives unreadable bitcode until this pass has seen it.
    "-Cpasses=globalopt",
    // This would duplicate calls of wave operations.
    "-Zmir-enable-passes=-JumpThreading",
    "-Ccodegen-units=1",
    "-Zunstable-options",
];

/// `core` is built for size: its formatting is otherwise several hundred KB of GPU code.
const LIBRARY_FLAGS: &str = "--edition=2024 --crate-type=rlib -Copt-level=z -Zinline-mir -Cdebug-assertions=off \
                             -Zforce-unstable-if-unmarked --cap-lints=allow";

/// Each crate's name, folder and own flags.
const CRATES: [(&str, &str, &str); 3] = [
    ("core", "core", ""),
    (
        "compiler_builtins",
        "compiler-builtins/compiler-builtins",
        r#"--cfg=feature="compiler-builtins" --cfg=feature="mem""#,
    ),
    ("alloc", "alloc", ""),
];

pub struct Sysroot {
    pub folder: PathBuf,
    vendor: Vendor,
}

impl Sysroot {
    /// Builds it on first use. One serves all GPUs of a vendor, since it holds only bitcode.
    pub fn get(toolchain: &Toolchain, vendor: Vendor) -> Result<Self> {
        let recipe = (toolchain::VERSION, SPECIFICATION, FLAGS, LIBRARY_FLAGS, CRATES);
        let at = |folder: &Path| Self { folder: folder.into(), vendor };
        Ok(at(&cache::folder(vendor.triple(), recipe, |folder| at(folder).build(toolchain))?))
    }

    /// The file to give as `--target`.
    pub fn target(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.vendor.triple()))
    }

    /// The folder of the rlibs.
    pub fn libraries(&self) -> PathBuf {
        self.folder.join("lib/rustlib").join(self.vendor.triple()).join("lib")
    }

    fn build(&self, toolchain: &Toolchain) -> Result<()> {
        let (source, triple) = (toolchain.library_source()?, self.vendor.triple());
        fs::write(self.target(), self.specification(toolchain)?)?;
        for (name, folder, flags) in CRATES {
            status_line("Compiling", format_args!("{name} for {triple}, once for all projects"));
            let mut rustc = toolchain.rustc();
            rustc
                .arg(source.join(folder).join("src/lib.rs"))
                .args(["--crate-name", name])
                .args(FLAGS);
            rustc.args(LIBRARY_FLAGS.split_whitespace().chain(flags.split_whitespace()));
            rustc.arg("--target").arg(self.target()).arg("--sysroot").arg(&self.folder);
            rustc.arg("--out-dir").arg(self.libraries());
            stdout_of(rustc.arg(format!("--remap-path-prefix={}=library", source.display())))?;
        }
        Ok(())
    }

    fn specification(&self, toolchain: &Toolchain) -> Result<String> {
        let print =
            ["-Zunstable-options", "--print=target-spec-json", "--target", self.vendor.triple()];
        let mut keys: Map<_, _> = serde_json::from_str(&stdout_of(toolchain.rustc().args(print))?)?;
        keys.extend(serde_json::from_str::<Map<_, _>>(SPECIFICATION)?);
        let suffix = Value::from(format!(".{}", self.vendor.extension()));
        keys.extend(["exe-suffix", "dll-suffix"].map(|key| (key.into(), suffix.clone())));
        keys.retain(|_, value| !value.is_null());
        Ok(serde_json::to_string_pretty(&keys)?)
    }
}
