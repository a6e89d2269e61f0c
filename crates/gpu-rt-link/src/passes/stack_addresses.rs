//! On AMDGPU, LLVM folds a stack slot's address into the low half of a 64-bit sum. It may later
//! split or merge that addition, and lose its carry.

use crate::llvm::{Builder, Opcode};
use crate::program::Program;

/// Hides the slot behind each generic pointer to the stack.
pub fn hide(program: &Program) {
    for cast in program.module.instructions() {
        if cast.opcode() == Some(Opcode::LLVMAddrSpaceCast)
            && cast.operand(0).base().opcode() == Some(Opcode::LLVMAlloca)
        {
            cast.set_operand(0, Builder::before(cast).in_vector_register(cast.operand(0)));
        }
    }
}
