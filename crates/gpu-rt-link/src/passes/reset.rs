//! Lists the mutable globals of a test image for its reset kernel, each with its initial value.
//!
//! This runs after optimisation, so that the list keeps nothing alive and hinders nothing.

use crate::llvm::{Linkage, Value, ValueKind, space};
use crate::program::Program;
use gpu_rt_abi::symbols::{HOST, LOG};

pub fn list_globals(program: &Program) {
    let module = program.module;
    let Some(declared) = module.variable("__gpu_rt_globals") else { return };
    let context = module.context();
    let (pointer, size) = (context.pointer(space::GENERIC), context.integer(64));

    let mut rows = Vec::new();
    for variable in Vec::from_iter(module.variables().filter(|&variable| is_reset(variable))) {
        let (content, bytes) = (variable.operand(0), module.size_of(variable.content_type()));
        variable.set_alignment(module.alignment_of(variable).max(8));
        let initial = if content.is_zero() {
            pointer.zero()
        } else {
            let copy = module.define_variable("__gpu_rt_initial", content, space::GLOBAL);
            copy.set_read_only(true);
            copy.set_alignment(8);
            copy.cast(pointer)
        };
        rows.push(context.packed(&[variable.cast(pointer), initial, size.number(bytes)]));
    }
    let last = context.packed(&[pointer.zero(), pointer.zero(), size.zero()]);
    rows.push(last);
    let table = module.define_variable("", last.ty().array_of(&rows), space::GLOBAL);
    table.set_read_only(true);
    table.set_alignment(8);
    declared.replace_global(table);
}

fn is_reset(variable: Value) -> bool {
    let has_value = |content: Value| {
        !matches!(
            content.kind(),
            ValueKind::LLVMUndefValueValueKind | ValueKind::LLVMPoisonValueKind
        ) && variable.module().size_of(content.ty()) != 0
    };
    variable.initializer().is_some_and(has_value)
        && !variable.is_read_only()
        && matches!(variable.ty().space(), Some(space::GENERIC | space::GLOBAL))
        && variable.linkage() != Linkage::LLVMAppendingLinkage
        // The log serves only an image that has no host.
        && ![HOST, LOG].contains(&&*variable.name())
}
