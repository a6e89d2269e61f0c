//! For each call of a local function, NVPTX searches all of that function's uses. With 100,000
//! callers that takes many minutes, so such a function is made visible.

use crate::llvm::Linkage;
use crate::program::Program;

const MOST_USES: usize = 1000;

pub fn make_visible(program: &Program) {
    for function in program.module.functions().filter(|function| function.is_local()) {
        if function.users().nth(MOST_USES).is_some() {
            function.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
}
