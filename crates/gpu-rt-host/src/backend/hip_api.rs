//! Bindings to the few calls of HIP that gpu-rt needs. A test compares them with AMD's header.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;

use crate::{Error, Result};

pub type Code = c_int;
pub type Handle = *mut c_void;

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal, $in_c:literal;)*) => {
        $(#[doc = concat!("`", $in_c, "`")] pub const $name: $type = $value;)*
    };
}

constants! {
    SUCCESS: Code = 0, "hipSuccess";
    OUT_OF_MEMORY: Code = 2, "hipErrorOutOfMemory";
    INSUFFICIENT_DRIVER: Code = 35, "hipErrorInsufficientDriver";
    NO_DEVICE: Code = 100, "hipErrorNoDevice";
    NOT_FOUND: Code = 500, "hipErrorNotFound";
    NOT_READY: Code = 600, "hipErrorNotReady";
    LIMIT_STACK_SIZE: c_int = 0, "hipLimitStackSize";
    STREAM_NON_BLOCKING: c_uint = 1, "hipStreamNonBlocking";
    HOST_MAPPED: c_uint = 2, "hipHostMallocMapped";
    HOST_COHERENT: c_uint = 0x4000_0000, "hipHostMallocCoherent";
    PROPERTIES_SIZE: usize = 1472, "sizeof(hipDeviceProp_tR0600)";
    NAME_OFFSET: usize = 0, "offsetof(hipDeviceProp_tR0600, name)";
    ARCHITECTURE_OFFSET: usize = 1160, "offsetof(hipDeviceProp_tR0600, gcnArchName)";
}

#[repr(C, align(8))]
pub struct Properties(pub [u8; PROPERTIES_SIZE]);

macro_rules! functions {
    ($(fn $name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case, reason = "the names are HIP's")]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
            _library: Library,
        }

        impl Api {
            /// The error is the name of a function that the library lacks.
            fn resolve(library: Library) -> Result<Self, &'static str> {
                Ok(Self {
                    // SAFETY: the type is the header's, and the library is kept with the pointer.
                    $($name: *unsafe { library.get(stringify!($name)) }.or(Err(stringify!($name)))?,)*
                    _library: library,
                })
            }
        }
    };
}

functions! {
    fn hipGetErrorName(Code) -> *const c_char;
    fn hipGetDeviceCount(*mut c_int) -> Code;
    fn hipGetDevicePropertiesR0600(*mut Properties, c_int) -> Code;
    fn hipSetDevice(c_int) -> Code;
    fn hipDeviceSetLimit(c_int, usize) -> Code;
    fn hipStreamCreateWithFlags(*mut Handle, c_uint) -> Code;
    fn hipStreamQuery(Handle) -> Code;
    fn hipStreamDestroy(Handle) -> Code;
    fn hipModuleLoadData(*mut Handle, *const c_void) -> Code;
    fn hipModuleUnload(Handle) -> Code;
    fn hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> Code;
    fn hipModuleGetGlobal(*mut Handle, *mut usize, Handle, *const c_char) -> Code;
    fn hipModuleLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
        *mut *mut c_void, *mut *mut c_void
    ) -> Code;
    fn hipMalloc(*mut Handle, usize) -> Code;
    fn hipFree(Handle) -> Code;
    fn hipHostMalloc(*mut *mut c_void, usize, c_uint) -> Code;
    fn hipHostGetDevicePointer(*mut Handle, *mut c_void, c_uint) -> Code;
    fn hipHostFree(*mut c_void) -> Code;
    fn hipMemcpyHtoDAsync(Handle, *mut c_void, usize, Handle) -> Code;
}

/// Loads HIP, once.
pub fn api() -> Result<&'static Api> {
    static API: LazyLock<Option<Result<Api, &str>>> = LazyLock::new(|| find().map(Api::resolve));
    match &*API {
        Some(Ok(api)) => Ok(api),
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

fn find() -> Option<Library> {
    const NAMES: [&str; 3] = ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6"];
    // ROCm's installer leaves its folder off the loader's path.
    let rocm = PathBuf::from(std::env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into()));
    let mut paths =
        NAMES.map(PathBuf::from).into_iter().chain(NAMES.map(|n| rocm.join("lib").join(n)));
    // SAFETY: the library's initialisers ask nothing of the process.
    paths.find_map(|path| unsafe { Library::new(&path) }.ok())
}
