//! NVPTX computes `x % y` as `x - trunc(x / y) * y`, which is wrong for a large quotient.

use crate::llvm::{Builder, Opcode, TypeKind, Value};
use crate::program::Program;

/// The exact ones, from Rust's compiler builtins.
pub const FUNCTIONS: [&str; 2] = ["fmodf", "fmod"];

pub fn is_remainder(value: Value) -> bool {
    value.opcode() == Some(Opcode::LLVMFRem)
}

pub fn call_fmod(program: &Program) {
    for remainder in program.module.instructions().filter(|&instruction| is_remainder(instruction))
    {
        let name = match remainder.ty().kind() {
            TypeKind::LLVMFloatTypeKind => FUNCTIONS[0],
            TypeKind::LLVMDoubleTypeKind => FUNCTIONS[1],
            _ => continue,
        };
        // A port's own `fmod` may be nothing but this instruction.
        if let Some(exact) =
            program.module.function(name).filter(|&exact| exact != remainder.function())
        {
            let call =
                Builder::before(remainder).call(exact, &Vec::from_iter(remainder.operands()));
            call.add_attribute("nobuiltin");
            remainder.replace_instruction(call);
        }
    }
}
