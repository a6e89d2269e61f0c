//! Loads libLLVM at run time, so that the tool also starts where there is no Rust toolchain.

use anyhow::{Context, Result};
use libloading::Library;
use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Calls a function of the C API, with the signature that `llvm-sys` declares for it.
macro_rules! llvm {
    (@inferred $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {{
        static ADDRESS: std::sync::atomic::AtomicPtr<std::ffi::c_void> =
            std::sync::atomic::AtomicPtr::new(std::ptr::null_mut());
        let declared = || {
            let pointer: unsafe extern "C" fn($(llvm!(@inferred $argument)),*) -> _ =
                $crate::llvm::sys::$name;
            pointer
        };
        let function = $crate::llvm::library::find(&ADDRESS, stringify!($name), declared);
        // SAFETY: the signature is LLVM's own, and the handles are live: see the parent module.
        #[allow(unused_unsafe, reason = "one call may be an argument of another")]
        let result = unsafe { function($($argument),*) };
 result
    }};
}

/// `declared` only gives the type. It is never called, so nothing links against LLVM.
#[inline]
pub fn find<F: Copy>(address: &AtomicPtr<c_void>, name: &str, _declared: impl FnOnce() -> F) -> F {
    let mut found = address.load(Ordering::Relaxed);
    if found.is_null() {
        found = look_up(name);
        address.store(found, Ordering::Relaxed);
    }
    // SAFETY: `F` is the pointer type of the function of that name.
    unsafe { std::mem::transmute_copy(&found) }
}

#[cold]
fn look_up(name: &str) -> *mut c_void {
    let library = LIBRARY.get().expect("libLLVM is loaded first");
    // SAFETY: only the address is taken.
    *unsafe { library.get(name.as_bytes()) }.unwrap_or_else(|error| panic!("libLLVM: {error}"))
}

/// Options that keep LLVM 22 from code that it is known to get wrong.
const OPTIONS: [&CStr; 4] = [
    // Both back ends run straight-line strength reduction, which forgets that an index can wrap
    // before it is extended (llvm#204278). It miscompiles `slice::sort`.
    c"-opt-disable=slsr",
    // On AMDGPU the usual allocator copies whole-wave registers with every lane turned on. An
    // ordinary copy can land in that stretch, and overwrite a caller's return address.
    c"-wwm-regalloc=basic",
    // A 24-bit product drops its operands' masks, and can then become a 32-bit multiply-add.
    c"-amdgpu-codegenprepare-mul24=0",
    // Without the instruction that turns a loop's lanes on again, a copy that the register
    // allocator puts after the loop runs on no lane.
    c"-amdgpu-remove-redundant-endcf=0",
];

/// Loads the library, once for the process.
pub fn load(path: &Path, infers_address_spaces: bool) -> Result<()> {
    static TARGETS: OnceLock<()> = OnceLock::new();
    // SAFETY: libLLVM's initialisers only register its own options.
    let library =
        unsafe { Library::new(path) }.with_context(|| format!("cannot load {}", path.display()))?;
    LIBRARY.get_or_init(|| library);
    TARGETS.get_or_init(|| {
        llvm!(LLVMInstallFatalErrorHandler(Some(fatal)));
        llvm!(LLVMInitializeNVPTXTargetInfo());
        llvm!(LLVMInitializeNVPTXTarget());
        llvm!(LLVMInitializeNVPTXTargetMC());
        llvm!(LLVMInitializeNVPTXAsmPrinter());
        llvm!(LLVMInitializeAMDGPUTargetInfo());
        llvm!(LLVMInitializeAMDGPUTarget());
        llvm!(LLVMInitializeAMDGPUTargetMC());
        llvm!(LLVMInitializeAMDGPUAsmPrinter());
        llvm!(LLVMInitializeAMDGPUAsmParser());
        let without_inference =
            (!infers_address_spaces).then_some(c"-opt-disable=infer-address-spaces");
        set_options(OPTIONS.into_iter().chain(without_inference));
    });
    Ok(())
}

/// These hold for the whole process.
pub fn set_options<'a>(options: impl IntoIterator<Item = &'a CStr>) {
    let words = Vec::from_iter([c"gpu-rt"].into_iter().chain(options).map(CStr::as_ptr));
    llvm!(LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), std::ptr::null()));
}

/// LLVM cannot go on after these, and would abort.
extern "C" fn fatal(reason: *const c_char) {
    eprintln!("error: LLVM cannot compile this program for the GPU: {}", super::copied(reason));
    std::process::exit(gpu_rt_abi::status::FAULT.into());
}
