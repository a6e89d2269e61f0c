//! On an AMD GPU without 64-bit addition, LLVM folds a stack slot's address into the low half of a
//! sum. It may later split that addition in two, and keep only the second carry.

use crate::llvm::{Builder, Opcode};
use crate::program::Program;

/// Hides the slot behind each generic pointer to the stack.
pub fn hide(program: &Program) {
    if ["gfx942", "gfx950"].contains(&program.options.gpu.name()) {
        return;
    }
    for cast in program.module.instructions() {
        if cast.opcode() == Some(Opcode::LLVMAddrSpaceCast)
            && cast.operand(0).base().opcode() == Some(Opcode::LLVMAlloca)
        {
            cast.set_operand(0, Builder::before(cast).in_vector_register(cast.operand(0)));
        }
    }
}
