//! Names that nothing defines. lld would let them pass, and the driver would name none.

use super::clang::THROWS;
use crate::llvm::{Linkage, Value, space};
use crate::names::demangled;
use crate::program::Program;
use anyhow::{Result, ensure};
use gpu_rt_abi::Vendor;

/// What NVIDIA's driver defines when it loads PTX.
const FROM_THE_DRIVER: [&str; 2] = ["vprintf", "__assertfail"];

/// A weak reference without a definition is null.
pub fn clear_weak(program: &Program) {
    for global in program
        .module
        .globals()
        .filter(|global| global.linkage() == Linkage::LLVMExternalWeakLinkage)
    {
        global.replace_uses(global.ty().zero());
    }
}

/// Runs after optimisation, so that a use in dead code does no harm.
pub fn refuse(program: &Program) -> Result<()> {
    let provided = |global: Value| {
        global.is_intrinsic()
            // The launch gives this its size.
            || global.ty().space() == Some(space::SHARED)
            || (program.vendor() == Vendor::Nvidia && FROM_THE_DRIVER.contains(&&*global.name()))
    };
    let missing = program
        .module
        .globals()
        .filter(|&global| !global.is_defined() && global.is_used() && !provided(global));
    let lines = Vec::from_iter(missing.map(|global| {
        let place =
            program.wanted_by.get(&*global.name()).map(|place| format!(", used by {place}"));
        let why =
            if THROWS.contains(&&*global.name()) { ": a GPU cannot throw exceptions" } else { "" };
        format!(
            "undefined symbol `{}`{}{why}",
            demangled(&global.name()),
            place.unwrap_or_default()
        )
    }));
    ensure!(lines.is_empty(), "{}", lines.join("\n"));
    Ok(())
}
