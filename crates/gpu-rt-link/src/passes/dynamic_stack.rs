//! Finds whether the compiler can size every kernel's stack.

use crate::llvm::{Module, Opcode, ValueKind};
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;

/// It cannot after a call through a pointer, recursion, or an allocation of run-time size.
pub fn is_needed(module: Module) -> bool {
    let mut calls = DiGraphMap::<_, ()>::new();
    for function in module.functions() {
        for instruction in function.instructions() {
            match instruction.callee() {
                Some(callee) if callee.is_function() => drop(calls.add_edge(function, callee, ())),
                Some(callee) if callee.kind() != ValueKind::LLVMInlineAsmValueKind => return true,
                _ if instruction.opcode() == Some(Opcode::LLVMAlloca)
                    && !instruction.operand(0).is_constant() =>
                {
                    return true;
                }
                _ => {}
            }
        }
    }
    toposort(&calls, None).is_err()
}
