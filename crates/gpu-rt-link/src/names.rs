//! The runtime's symbols that several passes know, and symbols as users wrote them.

use gpu_rt_abi::symbols::{BEGIN, END, PLAIN_INIT_FINI, RESET, START};

/// The start of every name that the runtime and the linker share.
pub const PREFIX: &str = "__gpu_rt_";
/// Defined by a runtime that asks the questions that this linker answers.
pub const RUNTIME: &str = "__gpu_rt_runtime_1";
pub const SPLIT_START: &str = "__gpu_rt_split_start";
pub const REGISTER_STATIC: &str = "__gpu_rt_register_static";
pub const RUNTIME_KERNELS: [&str; 7] =
    [START, SPLIT_START, BEGIN, END, RESET, PLAIN_INIT_FINI[0], PLAIN_INIT_FINI[1]];

pub fn demangled(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // Any short name is also the mangling of some C++ type.
    let cpp = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    cpp.and_then(|cpp| cpp.demangle(&Default::default()).ok()).unwrap_or_else(|| symbol.into())
}
