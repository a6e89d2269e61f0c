//! What the image shows its host.

use crate::llvm::{Linkage, Value, space};
use crate::program::Program;
use crate::{merge, names};
use anyhow::Result;
use gpu_rt_abi::manifest::Kind;
use gpu_rt_abi::symbols::{
    AMDGPU_INIT_FINI, HOST, LOG, NEEDS, NVPTX_INIT_FINI, PLAIN_INIT_FINI, START,
};
use gpu_rt_abi::{VERSION, Vendor};
use rustc_hash::FxHashSet;

/// Makes all else local, so that the optimiser sees every use. Aliases go, since PTX has almost none.
pub fn hide_the_rest(program: &Program) {
    for alias in program.module.aliases() {
        alias.replace_uses(alias.operand(0));
    }
    let exported =
        program.exported.iter().map(String::as_str).chain([LOG, Program::ENTRY_FUNCTIONS]);
    let exported = FxHashSet::from_iter(exported);
    for global in program.module.globals().filter(|global| global.is_defined()) {
        if exported.contains(&*global.name()) {
            global.export();
        } else if global.linkage() != Linkage::LLVMAppendingLinkage {
            global.make_local();
        }
    }
    if let Some(host) = program.module.variable(HOST) {
        host.set_written_by_host();
    }
}

/// Names the kernels, and adds what a library's host reads.
pub fn finish(program: &mut Program) -> Result<()> {
    // This also drops the constant expressions that would count as uses.
    program.run("globaldce")?;
    let module = program.module;
    module.erase_unused(LOG);
    if let Some(start) = module.function(names::SPLIT_START) {
        start.set_name(START);
    }
    if program.manifest.kind == Kind::Library {
        if program.options.init_kernels {
            name_init_kernels(program);
        }
        let (manifest, word) = (&program.manifest, module.context().integer(32));
        let needs = [VERSION, manifest.features.bits(), manifest.dynamic_stack.into()];
        let needs = word.array_of(&needs.map(|number| word.number(number.into())));
        module.define_variable(NEEDS, needs, space::GLOBAL).export();
        sort_kernels(program)?;
    }
    Ok(())
}

fn name_init_kernels(program: &Program) {
    let names = match program.vendor() {
        Vendor::Nvidia => NVPTX_INIT_FINI,
        Vendor::Amd => AMDGPU_INIT_FINI,
    };
    for ((plain, name), kind) in
        PLAIN_INIT_FINI.into_iter().zip(names).zip(["device-init", "device-fini"])
    {
        if let Some(kernel) = program.module.function(plain) {
            kernel.set_name(name);
            // HIP looks for this kind in the kernel's metadata.
            kernel.set_text_attribute(kind, "");
        }
    }
}

/// The C API cannot reorder functions. But LLVM links a function that nothing else needs when it
/// meets the first use, so the module is moved into a new one behind a list of its kernels.
fn sort_kernels(program: &mut Program) -> Result<()> {
    let (old, new) = (program.module, program.module.context().new_module("gpu-rt"));
    let own = program.manifest.kernels.iter().filter_map(|name| old.function(name));
    let listed = FxHashSet::from_iter(own.clone());
    let runtime =
        old.functions().filter(|function| function.is_kernel() && !listed.contains(function));
    let kernels = Vec::from_iter(own.chain(runtime));
    kernels.iter().for_each(|kernel| kernel.set_linkage(Linkage::LLVMLinkOnceAnyLinkage));
    merge::list(old, Program::ENTRY_FUNCTIONS, &kernels);
    program.machine.adopt(new);
    new.absorb(old)?;
    new.erase_unused(Program::ENTRY_FUNCTIONS);
    new.functions().filter(|function| function.is_kernel()).for_each(Value::export);
    program.module = new;
    Ok(())
}
