//! Bindings to the few calls of HIP that gpu-rt needs. A test compares them with AMD's header.

#![allow(non_camel_case_types, non_snake_case, reason = "the names are HIP's")]

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;

use crate::{Error, Result};

pub type hipError_t = c_int;
pub type hipLimit_t = c_int;
pub type hipStream_t = *mut c_void;
pub type hipModule_t = *mut c_void;
pub type hipFunction_t = *mut c_void;
pub type hipDeviceptr_t = *mut c_void;

#[repr(C, align(8))]
pub struct hipDeviceProp_tR0600(pub [u8; PROPERTIES_SIZE]);

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal, $in_c:literal;)*) => {
        $(pub const $name: $type = $value;)*
        #[cfg(test)]
        const CONSTANTS: &[(&str, u64)] = &[$(($in_c, $value)),*];
    };
}

constants! {
    SUCCESS: hipError_t = 0, "hipSuccess";
    OUT_OF_MEMORY: hipError_t = 2, "hipErrorOutOfMemory";
    INSUFFICIENT_DRIVER: hipError_t = 35, "hipErrorInsufficientDriver";
    NO_DEVICE: hipError_t = 100, "hipErrorNoDevice";
    NOT_FOUND: hipError_t = 500, "hipErrorNotFound";
    NOT_READY: hipError_t = 600, "hipErrorNotReady";
    LIMIT_STACK_SIZE: hipLimit_t = 0, "hipLimitStackSize";
    STREAM_NON_BLOCKING: c_uint = 1, "hipStreamNonBlocking";
    HOST_MAPPED: c_uint = 2, "hipHostMallocMapped";
    HOST_COHERENT: c_uint = 0x4000_0000, "hipHostMallocCoherent";
    PROPERTIES_SIZE: usize = 1472, "sizeof(hipDeviceProp_tR0600)";
    NAME_OFFSET: usize = 0, "offsetof(hipDeviceProp_tR0600, name)";
    ARCHITECTURE_OFFSET: usize = 1160, "offsetof(hipDeviceProp_tR0600, gcnArchName)";
}

macro_rules! functions {
    ($(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Api {
            /// The error is the name of a function that the library lacks.
            fn resolve(library: &'static Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the type is the header's, and the library is never unloaded.
                    $($name: *unsafe { library.get(stringify!($name)) }.or(Err(stringify!($name)))?,)*
                })
            }
        }

        #[cfg(test)]
        const FUNCTIONS: &[(&str, &[&str], &str)] =
            &[$((stringify!($name), &[$(stringify!($parameter)),*], stringify!($result))),*];
    };
}

functions! {
    fn hipGetErrorName(hipError_t) -> *const c_char;
    fn hipGetDeviceCount(*mut c_int) -> hipError_t;
    fn hipGetDevicePropertiesR0600(*mut hipDeviceProp_tR0600, c_int) -> hipError_t;
    fn hipSetDevice(c_int) -> hipError_t;
    fn hipDeviceGetLimit(*mut usize, hipLimit_t) -> hipError_t;
    fn hipDeviceSetLimit(hipLimit_t, usize) -> hipError_t;
    fn hipStreamCreateWithFlags(*mut hipStream_t, c_uint) -> hipError_t;
    fn hipStreamQuery(hipStream_t) -> hipError_t;
    fn hipStreamSynchronize(hipStream_t) -> hipError_t;
    fn hipStreamDestroy(hipStream_t) -> hipError_t;
    fn hipModuleLoadData(*mut hipModule_t, *const c_void) -> hipError_t;
    fn hipModuleUnload(hipModule_t) -> hipError_t;
    fn hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char) -> hipError_t;
    fn hipModuleGetGlobal(*mut hipDeviceptr_t, *mut usize, hipModule_t, *const c_char) -> hipError_t;
    fn hipModuleLaunchKernel(
        hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t,
        *mut *mut c_void, *mut *mut c_void
    ) -> hipError_t;
    fn hipMalloc(*mut *mut c_void, usize) -> hipError_t;
    fn hipFree(*mut c_void) -> hipError_t;
    fn hipHostMalloc(*mut *mut c_void, usize, c_uint) -> hipError_t;
    fn hipHostGetDevicePointer(*mut *mut c_void, *mut c_void, c_uint) -> hipError_t;
    fn hipHostFree(*mut c_void) -> hipError_t;
    fn hipMemcpyHtoDAsync(hipDeviceptr_t, *mut c_void, usize, hipStream_t) -> hipError_t;
    fn hipMemcpyDtoHAsync(*mut c_void, hipDeviceptr_t, usize, hipStream_t) -> hipError_t;
    fn hipMemsetD8Async(hipDeviceptr_t, c_uchar, usize, hipStream_t) -> hipError_t;
}

/// Loads HIP, once.
pub fn api() -> Result<&'static Api> {
    static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(find);
    static API: LazyLock<Option<Result<Api, &str>>> =
        LazyLock::new(|| LIBRARY.as_ref().map(Api::resolve));
    match &*API {
        Some(Ok(api)) => Ok(api),
        // An old library matters only where there is a GPU to use it with.
        Some(Err(_)) if !LIBRARY.as_ref().is_some_and(finds_a_gpu) => Err(no_device()),
        Some(Err(function)) => Err(Error::Driver(format!(
            "the HIP library is too old: it lacks {function}; install ROCm 6.0 or later"
        ))),
        None => Err(Error::Absent(
            "no HIP library (libamdhip64.so) was found; install ROCm 6.0 or later, \
             set ROCM_PATH if it is elsewhere than /opt/rocm, or use `--device sim`"
                .into(),
        )),
    }
}

pub fn no_device() -> Error {
    Error::Absent(
        "HIP finds no GPU; check `rocminfo`, HIP_VISIBLE_DEVICES and your access to /dev/kfd, \
         or use `--device sim`"
            .into(),
    )
}

fn find() -> Option<Library> {
    const NAMES: [&str; 4] =
        ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];
    // ROCm's installer leaves its folder off the loader's path.
    let rocm = PathBuf::from(std::env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into()));
    let places = |name| [PathBuf::from(name), rocm.join("lib").join(name)];
    // SAFETY: the library's initialisers ask nothing of the process.
    NAMES.into_iter().flat_map(places).find_map(|path| unsafe { Library::new(&path) }.ok())
}

fn finds_a_gpu(library: &Library) -> bool {
    let mut count = 0;
    // SAFETY: every version of HIP gives the function this type, and the pointer is to a local.
    let counted = unsafe {
        let function =
            library.get::<unsafe extern "C" fn(*mut c_int) -> hipError_t>("hipGetDeviceCount");
        function.is_ok_and(|function| function(&mut count) == SUCCESS)
    };
    counted && count > 0
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    /// Debian's header is that of ROCm 5.2, which lacks these. A newer header checks them too.
    const NEWER: [&str; 3] = ["R0600", "hipDeviceSetLimit", "hipLimitStackSize"];

    fn in_c(rust: &str) -> String {
        match rust.split_once(' ') {
            Some(("*mut", to)) => format!("{}*", in_c(to)),
            Some(("*const", to)) => format!("{} const*", in_c(to)),
            _ => rust.replace("usize", "size_t").replace("c_u", "unsigned ").replace("c_", ""),
        }
    }

    #[test]
    fn the_bindings_agree_with_the_header() {
        macro_rules! sizes {
            ($($name:ident),*) => {
                [$(format!("static_assert(sizeof({}) == {});", stringify!($name), size_of::<$name>())),*]
            };
        }
        let sizes =
            sizes!(hipError_t, hipLimit_t, hipStream_t, hipModule_t, hipFunction_t, hipDeviceptr_t);
        let constants =
            CONSTANTS.iter().map(|(c, value)| format!("static_assert({c} == {value});"));
        // Only a function of exactly this type converts to the pointer.
        let functions = FUNCTIONS.iter().map(|(name, parameters, result)| {
            let parameters: Vec<_> = parameters.iter().map(|rust| in_c(rust)).collect();
            format!("{} (*check_{name})({}) = {name};", in_c(result), parameters.join(", "))
        });
        let mut source = "#include <hip/hip_runtime_api.h>\n".to_owned();
        for line in sizes.into_iter().chain(constants).chain(functions) {
            let since = if NEWER.iter().any(|name| line.contains(name)) { 6 } else { 5 };
            source += &format!("#if HIP_VERSION_MAJOR >= {since}\n{line}\n#endif\n");
        }
        source += "static_assert(HIP_VERSION_MAJOR >= 5);\n";

        let folder = std::env::var_os("GPU_RT_HIP_INCLUDE").unwrap_or("/opt/rocm/include".into());
        let mut clang = Command::new("clang-22")
            .args(["-xc++", "-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__", "-", "-I"])
            .arg(folder)
            .stdin(Stdio::piped())
            .spawn()
            .expect("this test needs clang-22 on PATH");
        clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        let advice = "if the header is missing, set GPU_RT_HIP_INCLUDE to the folder that has hip/";
        assert!(clang.wait().unwrap().success(), "{advice}\n{source}");
    }
}
