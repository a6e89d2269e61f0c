//! Keeps LLVM's time from growing with the square of a program's size.

use crate::llvm::{Linkage, set_options};
use crate::program::Program;

const MOST_FUNCTIONS: usize = 5000;
const MOST_USES: usize = 1000;

/// The alias analysis of globals visits every function each time the inliner deletes one.
pub fn limit_analysis(program: &Program) {
    let is_large = program.module.functions().nth(MOST_FUNCTIONS).is_some();
    set_options([if is_large {
        c"-enable-global-analyses=0"
    } else {
        c"-enable-global-analyses=1"
    }]);
}

/// For each call of a local function, NVPTX searches all of that function's uses.
pub fn expose_popular_functions(program: &Program) {
    for function in program.module.functions().filter(|function| function.is_local()) {
        if function.users().nth(MOST_USES).is_some() {
            function.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
}
