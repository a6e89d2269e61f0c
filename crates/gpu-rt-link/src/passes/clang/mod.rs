//! What clang's output needs. These passes see it before any optimisation.

mod constant_writes;
mod environ;
mod exceptions;
mod guards;
mod handlers;
mod init_kernels;
mod outline;
mod pure_virtual;
mod return_slots;
mod thunks;
mod type_info;

pub use exceptions::THROWS;

use crate::llvm::Value;
use crate::names::{CXA_ATEXIT, GUARD_ACQUIRE, REGISTER_STATIC};
use crate::program::Program;
use anyhow::Result;

pub fn repair(program: &mut Program) -> Result<()> {
    exceptions::remove_handlers(program)?;
    init_kernels::make_callable(program)?;
    return_slots::widen(program);
    type_info::define_classes(program);
    constant_writes::move_written(program)?;
    guards::outline(program)?;
    thunks::make(program)?;
    handlers::adapt(program)?;
    pure_virtual::call_by_name(program);
    environ::define(program);
    Ok(())
}

/// The runtime's functions that these passes will call for a global.
pub fn needs(global: Value) -> &'static [&'static str] {
    match &*global.name() {
        CXA_ATEXIT => &[REGISTER_STATIC],
        name if name == GUARD_ACQUIRE || name.starts_with(guards::OF_LOCAL) => &guards::RUNTIME,
        _ => &[],
    }
}
