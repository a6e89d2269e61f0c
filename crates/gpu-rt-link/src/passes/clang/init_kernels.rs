//! For OpenCL and HIP, clang wraps a file's constructors in a kernel, which no function can call.

use crate::names::demangled;
use crate::program::Program;
use anyhow::{Result, ensure};

const FOR_KERNELS: [&str; 4] =
    ["device-init", "device-fini", "amdgpu-flat-work-group-size", "uniform-work-group-size"];

pub fn make_callable(program: &Program) -> Result<()> {
    for entry in program.entry_functions() {
        if entry.is_kernel() || entry.is_spir_kernel() {
            ensure!(
                entry.is_local(),
                "the kernel `{}` cannot also be a constructor or destructor",
                demangled(&entry.name())
            );
            entry.make_callable();
            FOR_KERNELS.into_iter().for_each(|key| entry.remove_text_attribute(key));
        }
    }
    Ok(())
}
