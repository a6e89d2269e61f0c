//! Puts Rust's constant objects in constant memory.

use crate::llvm::{Value, space};
use crate::program::Program;
use anyhow::{Result, ensure};
use gpu_rt_abi::Vendor;

/// The size of NVIDIA's bank for a module's constants.
const NVIDIA_BYTES: u64 = 64 << 10;

pub fn place(program: &Program) {
    let module = program.module;
    for old in Vec::from_iter(
        module.variables().filter(|variable| variable.section() == ".gpu_rt.constant"),
    ) {
        let new = module.define_variable("", old.operand(0), space::CONSTANT);
        new.set_read_only(true);
        new.set_alignment(module.alignment_of(old));
        old.replace_global(new);
    }
}

pub fn check_size(program: &Program) -> Result<()> {
    let constants = program
        .module
        .variables()
        .filter(|variable| variable.ty().space() == Some(space::CONSTANT));
    let bytes: u64 = constants.map(Value::content_type).map(|ty| program.module.size_of(ty)).sum();
    ensure!(
        program.vendor() != Vendor::Nvidia || bytes <= NVIDIA_BYTES,
        "the objects in constant memory take {bytes} bytes, and NVIDIA GPUs have {NVIDIA_BYTES}; \
         move the largest to global memory"
    );
    Ok(())
}
