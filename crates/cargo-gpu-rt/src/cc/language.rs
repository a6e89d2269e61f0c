//! The languages, and what clang must be told for each.

use std::path::Path;

use anyhow::{Result, bail};
use gpu_rt_abi::{Gpu, Vendor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    C,
    Cpp,
    OpenCl,
    OpenClCpp,
    Hip,
    /// LLVM IR as text, which is also what `-S` writes.
    Ir,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    /// As `-x` takes it.
    pub name: &'static str,
    extensions: &'static [&'static str],
    pub family: Family,
}

const fn language(
    name: &'static str,
    extensions: &'static [&'static str],
    family: Family,
) -> Language {
    Language { name, extensions, family }
}

const LANGUAGES: [Language; 10] = [
    Language::C,
    language("cpp-output", &["i"], Family::C),
    language("c-header", &["h"], Family::C),
    language("c++", &["cpp", "cc", "cxx", "c++", "cp", "C", "CPP"], Family::Cpp),
    language("c++-cpp-output", &["ii"], Family::Cpp),
    language("c++-header", &["hpp", "hh", "hxx"], Family::Cpp),
    language("cl", &["cl"], Family::OpenCl),
    language("clcpp", &["clcpp"], Family::OpenClCpp),
    language("hip", &["hip"], Family::Hip),
    language("ir", &["ll", "s"], Family::Ir),
];

const OPENCL: [&str; 2] = [
    "-Xclang",
    "-cl-ext=+__opencl_c_program_scope_global_variables,+__opencl_c_generic_address_space",
];

/// ROCm's headers define these, and may be missing.
const HIP_KEYWORDS: [&str; 5] = ["device", "host", "global", "constant", "shared"];

impl Language {
    pub const C: Self = language("c", &["c"], Family::C);

    /// For `-x`. With `none`, the extensions count again.
    pub fn named(name: &str) -> Result<Option<Self>> {
        match LANGUAGES.into_iter().find(|language| language.name == name) {
            None if name != "none" => {
                bail!("`-x {name}` is no language for a GPU; write c, c++, cl, clcpp, hip or ir")
            }
            found => Ok(found),
        }
    }

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        LANGUAGES.into_iter().find(|language| language.extensions.contains(&extension))
    }

    /// Whether its output is a precompiled header.
    pub fn is_header(self) -> bool {
        self.name.ends_with("-header")
    }

    pub fn has_objects(self) -> bool {
        matches!(self.family, Family::Cpp | Family::OpenClCpp | Family::Hip)
    }

    /// These come before the user's flags, which can undo them.
    pub fn flags(self, gpu: Gpu) -> Vec<String> {
        let (triple, is_hip) = (gpu.vendor().triple(), self.family == Family::Hip);
        let mut flags = match gpu.vendor() {
            _ if is_hip => {
                vec![format!("--offload-targets={triple}"), format!("--offload-arch={gpu}")]
            }
            Vendor::Amd => vec![format!("--target={triple}"), format!("-mcpu={gpu}")],
            Vendor::Nvidia => vec![format!("--target={triple}"), format!("-march={gpu}")],
        };
        flags.push(match gpu.vendor() {
            // Version 6 needs ROCm 6.3.
            Vendor::Amd => "-mcode-object-version=5".into(),
            Vendor::Nvidia => format!("--cuda-feature={}", gpu.llvm_features()),
        });
        if is_hip {
            flags.extend(HIP_KEYWORDS.map(|word| format!("-D__{word}__=__attribute__(({word}))")));
        }
        let own: &[&[&str]] = match self.family {
            Family::C | Family::Ir => &[],
            Family::Cpp => &[&["-fno-exceptions"]],
            Family::OpenCl => &[&OPENCL, &["-cl-std=CL3.0"]],
            // clang gives `__cxa_atexit` a null object here. Without it, each object gets a stub
            // that bears its name, from which the linker finds it.
            Family::OpenClCpp => {
                &[&OPENCL, &["-cl-std=clc++2021", "-fno-use-cxa-atexit", "-fthreadsafe-statics"]]
            }
            Family::Hip => {
                &[&["--offload-device-only", "-nogpuinc", "-fgpu-rdc", "-fgpu-allow-device-init"]]
            }
        };
        flags.extend(own.concat().into_iter().map(String::from));
        flags
    }
}
