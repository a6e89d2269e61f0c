//! The optimiser and code generator for one GPU.

use super::sys::*;
use super::{Module, Value, c_string, copied, taken};
use anyhow::{Result, bail, ensure};
use gpu_rt_abi::{Gpu, Vendor};
use std::ptr::null_mut;

pub struct Machine {
    machine: LLVMTargetMachineRef,
    options: LLVMPassBuilderOptionsRef,
    gpu: Gpu,
}

impl Machine {
    pub fn new(gpu: Gpu, optimised: bool) -> Result<Self> {
        let [triple, cpu, features] =
            [gpu.vendor().triple(), gpu.name(), gpu.llvm_features()].map(c_string);
        let (mut target, mut error) = (null_mut(), null_mut());
        let failed = llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut error));
        ensure!(failed == 0, "{}", taken(error));
        let level = match optimised {
            true => LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault,
            false => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
        };
        let machine = llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            level,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ));
        Ok(Self { machine, options: llvm!(LLVMCreatePassBuilderOptions()), gpu })
    }

    /// Gives an empty module this GPU's triple and data layout.
    pub fn adopt(&self, module: Module) {
        let layout = llvm!(LLVMCreateTargetDataLayout(self.machine));
        llvm!(LLVMSetModuleDataLayout(module.0, layout));
        llvm!(LLVMDisposeTargetData(layout));
        llvm!(LLVMSetTarget(module.0, c_string(self.gpu.vendor().triple()).as_ptr()));
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub fn run(&self, module: Module, passes: &str) -> Result<()> {
        check(llvm!(LLVMRunPasses(
            module.0,
            c_string(passes).as_ptr(),
            self.machine,
            self.options
        )))?;
        module.context().check(0)
    }

    pub fn run_on_function(&self, function: Value, passes: &str) -> Result<()> {
        check(llvm!(LLVMRunPassesOnFunction(
            function.0,
            c_string(passes).as_ptr(),
            self.machine,
            self.options
        )))
    }

    /// PTX text, or an AMDGPU object file.
    pub fn emit(&self, module: Module) -> Result<Vec<u8>> {
        let form = match self.gpu.vendor() {
            Vendor::Nvidia => LLVMCodeGenFileType::LLVMAssemblyFile,
            Vendor::Amd => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut buffer, mut error) = (null_mut(), null_mut());
        let failed = llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            self.machine,
            module.0,
            form,
            &mut error,
            &mut buffer
        ));
        ensure!(failed == 0, "{}", taken(error));
        let (start, length) = (llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
        // SAFETY: these are the buffer's bytes, and it is freed after the copy.
        let bytes = unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        module.context().check(0).map(|()| bytes)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        llvm!(LLVMDisposePassBuilderOptions(self.options));
        llvm!(LLVMDisposeTargetMachine(self.machine));
    }
}

fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    let message = llvm!(LLVMGetErrorMessage(error));
    let text = copied(message);
    llvm!(LLVMDisposeErrorMessage(message));
    bail!("{text}")
}
