//! NVPTX aborts on the scope of one thread, which `compiler_fence` has.

use crate::llvm::{Builder, Opcode};
use crate::program::Program;

pub fn remove(program: &Program) {
    let context = program.module.context();
    let [thread, block] = ["singlethread", "block"].map(|name| context.scope_id(name));
    for instruction in program.module.instructions() {
        if instruction.opcode() == Some(Opcode::LLVMFence) && instruction.scope() == thread {
            let signature = context.void().function(&[]);
            Builder::before(instruction).call_as(
                signature,
                signature.assembly("", "~{memory}"),
                &[],
            );
            instruction.erase();
        } else if instruction.atomic_address().is_some() && instruction.scope() == thread {
            instruction.set_scope(block);
        }
    }
}
