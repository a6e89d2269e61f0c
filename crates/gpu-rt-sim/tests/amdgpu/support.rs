//! Builds the tests' code objects.

use std::path::Path;
use std::process::Command;

use gpu_rt_sim::check_amdgpu_listing;

pub use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gpu {
    pub name: &'static str,
    pub wave_size: u32,
}

pub const GFX942: Gpu = Gpu { name: "gfx942", wave_size: 64 };
pub const GFX1100: Gpu = Gpu { name: "gfx1100", wave_size: 32 };
pub const GFX1100_WAVE64: Gpu = Gpu { wave_size: 64, ..GFX1100 };
pub const GPUS: [Gpu; 2] = [GFX942, GFX1100];

/// A code object, and LLVM's reading of it.
pub struct Image {
    pub bytes: Vec<u8>,
    pub listing: String,
}

impl AsRef<[u8]> for Image {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Gpu {
    /// Builds C++ that follows [`PRELUDE`], whether or not the simulator can run it.
    pub fn build(self, source: &str, flags: &[&str]) -> Image {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("image");
        let mut command = clang(flags);
        command.args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "-nostdlib", "-o"]).arg(&path);
        command.arg(format!("-mcpu={}", self.name));
        command.args((self.wave_size == 64).then_some("-mwavefrontsize64"));
        tool(&mut command, &format!("{PRELUDE}\n#line 1 \"test.cpp\"\n{source}"));
        Image { bytes: std::fs::read(&path).unwrap(), listing: self.disassemble(&path) }
    }

    /// Also checks that the simulator reads each instruction as LLVM does.
    pub fn compile(self, source: &str, flags: &[&str]) -> Image {
        let image = self.build(source, flags);
        if let Err(differences) = check_amdgpu_listing(&image.bytes, &image.listing) {
            panic!("{self:?} {flags:?}: {differences}");
        }
        image
    }

    /// A kernel of one body of C++, in which `words` is its parameter.
    pub fn kernel(self, before: &str, body: &str) -> Image {
        self.compile(&format!("{before}\nKERNEL {{ {body} }}"), &["-O1", "-gline-tables-only"])
    }

    fn disassemble(self, path: &Path) -> String {
        let mut command = Command::new("llvm-objdump-22");
        command.args((self.wave_size == 64).then_some("--mattr=+wavefrontsize64"));
        tool(command.arg("-d").arg(path), "")
    }
}
