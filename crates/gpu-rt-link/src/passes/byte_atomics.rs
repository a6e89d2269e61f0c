//! An atomic of one or two bytes becomes a loop on the 32-bit word around it. That word must not
//! reach outside its variable.

use crate::llvm::{Opcode, Value, space};
use crate::program::Program;

const WORD: u64 = 4;

pub fn pad_variables(program: &Program) {
    let module = program.module;
    let is_narrow = |instruction: Value| {
        matches!(instruction.opcode(), Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg))
            && module.size_of(instruction.operand(1).ty()) < WORD
    };
    if !module.instructions().any(is_narrow) {
        return;
    }
    let writable = |variable: &Value| variable.is_local() && !variable.is_read_only();
    for old in Vec::from_iter(module.variables().filter(writable)) {
        let alignment = module.alignment_of(old).max(WORD as u32);
        old.set_alignment(alignment);
        let size = module.size_of(old.content_type());
        if !size.is_multiple_of(WORD) {
            let (context, space) = (module.context(), old.ty().space().unwrap_or_default());
            let padding = context.integer(8).array(size.next_multiple_of(WORD) - size);
            let padding = if space == space::SHARED { padding.undefined() } else { padding.zero() };
            let new = module.define_variable("", context.packed(&[old.operand(0), padding]), space);
            new.set_alignment(alignment);
            old.replace_global(new);
        }
    }
}
