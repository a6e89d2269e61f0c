//! Makes every function one for this GPU, and convergent.
//!
//! rustc leaves the second out, so the optimiser could duplicate or move a call that reaches a
//! barrier or a wave operation. It removes the attribute again where it can prove that none does.

use crate::program::Program;

pub fn apply(program: &Program) {
    let gpu = program.options.gpu;
    for function in program.module.functions().filter(|function| function.is_defined()) {
        function.set_text_attribute("target-cpu", gpu.name());
        function.set_text_attribute("target-features", gpu.llvm_features());
        function.add_attribute("convergent");
        // It was for clang alone, and would keep C from being inlined into Rust.
        function.remove_text_attribute("no-builtin-printf");
        // rustc gives no function of AMDGPU this attribute.
        if function.section() == ".text.noinline" {
            function.add_attribute("noinline");
            function.set_section("");
        }
        for call in function.instructions() {
            if call.callee().is_some_and(|callee| !callee.is_function()) {
                call.add_attribute("convergent");
            }
        }
    }
}

/// For code of minimum size, the back ends keep a division by a constant as a division. A GPU has
/// no such instruction, so that is far larger than a multiplication, and for 16 bits AMDGPU aborts.
pub fn allow_multiplication(program: &Program) {
    program.module.functions().for_each(|function| function.remove_attribute("minsize"));
}
