//! Nothing unwinds on a GPU. Code that could catch works, and code that throws does not link.

use crate::program::Program;
use anyhow::Result;

/// What a `throw` calls.
pub const THROWS: [&str; 3] = ["__cxa_allocate_exception", "__cxa_throw", "__cxa_rethrow"];

pub fn remove_handlers(program: &Program) -> Result<()> {
    for function in program.module.functions().filter(|function| function.has_personality()) {
        program.machine.run_on_function(function, "lower-invoke,unreachableblockelim")?;
        function.remove_personality();
    }
    Ok(())
}
