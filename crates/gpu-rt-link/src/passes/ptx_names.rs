//! Renames what PTX cannot spell, or would take for something else.

use crate::program::Program;
use gpu_rt_abi::ptx_name;

pub fn escape(program: &Program) {
    for global in program
        .module
        .globals()
        .filter(|global| global.is_defined() && !global.name().starts_with("llvm."))
    {
        global.set_name(&ptx_name(&global.name()));
    }
}
