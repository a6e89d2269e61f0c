//! The runtime's symbols that several passes know, and symbols as users wrote them.

use gpu_rt_abi::symbols::{BEGIN, END, PLAIN_INIT_FINI, RESET, START};

/// The start of every name that the runtime and the linker share.
pub const PREFIX: &str = "__gpu_rt_";
/// Defined by a runtime that asks the questions that this linker answers.
pub const RUNTIME: &str = "__gpu_rt_runtime_1";
pub const SPLIT_START: &str = "__gpu_rt_split_start";
pub const REGISTER_STATIC: &str = "__gpu_rt_register_static";
pub const CXA_ATEXIT: &str = "__cxa_atexit";
pub const GUARD_ACQUIRE: &str = "__cxa_guard_acquire";
/// How the name starts of the thunk for one of clang's objects.
pub const THUNK: &str = "__gpu_rt_destroy_";
pub const DSO_HANDLE: &str = "__dso_handle";
/// How the name starts of clang's function that builds one static object.
pub const VARIABLE_INITIALISER: &str = "__cxx_global_var_init";
pub const RUNTIME_KERNELS: [&str; 7] =
    [START, SPLIT_START, BEGIN, END, RESET, PLAIN_INIT_FINI[0], PLAIN_INIT_FINI[1]];

/// A C++ symbol that cannot be read gets no benefit of doubt.
pub fn is_destructor(symbol: &str) -> bool {
    if !symbol.starts_with("_Z") || !(symbol.contains("D1") || symbol.contains("D2")) {
        return false;
    }
    let name = demangled(symbol);
    name.starts_with("_Z") || name.rsplit_once("::~").is_some_and(|(_, own)| !own.contains("::"))
}

pub fn demangled(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The demangler does not know OpenCL's `__constant` on a method.
    if let Some(rest) = symbol.strip_prefix("_ZNU3AS4") {
        return demangled(&format!("_ZN{rest}")) + " __constant";
    }
    // Any short name is also the mangling of some C++ type.
    let cpp = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    cpp.and_then(|cpp| cpp.demangle(&Default::default()).ok()).unwrap_or_else(|| symbol.into())
}
