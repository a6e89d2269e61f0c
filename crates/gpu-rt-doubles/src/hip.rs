//! The calls of `libamdhip64` that gpu-rt makes.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uchar, c_uint, c_void};
use std::sync::{LazyLock, Once};

use gpu_rt_sim::KernelKind;
use object::LittleEndian as LE;
use object::elf::FileHeader64;

use crate::gpu::{Gpu, Refusal, bytes_at, give, give_text, pointer};
use crate::{broken_rule, settings};

const LARGEST_STACK: usize = 16 << 10;
const HOST_MAPPED_AND_COHERENT: c_uint = 0x4000_0002;
/// The `EI_ABIVERSION` of code object version 6.
const CODE_OBJECT_6: u8 = 4;
/// The size of `hipDeviceProp_t`, and the offset of its `gcnArchName`.
const PROPERTIES: (usize, usize) = (1472, 1160);

static GPUS: LazyLock<Vec<Gpu>> = LazyLock::new(|| settings::gpus("GPU_RT_DOUBLE_HIP", "gfx942"));

thread_local! {
    static CURRENT: Cell<c_int> = const { Cell::new(0) };
}

macro_rules! codes {
    ($($name:ident = $value:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Code { $($name = $value,)* }

        fn name_of(code: c_int) -> &'static CStr {
            let name = match code {
                0 => "hipSuccess\0",
                $($value => concat!("hipError", stringify!($name), "\0"),)*
                _ => "hipErrorUnknown\0",
            };
            CStr::from_bytes_with_nul(name.as_bytes()).expect("it ends with a NUL")
        }
    };
}

codes! {
    InvalidValue = 1,
    OutOfMemory = 2,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidImage = 200,
    NoBinaryForGpu = 209,
    UnsupportedLimit = 215,
    InvalidHandle = 400,
    NotFound = 500,
    NotReady = 600,
}

type Result<T = ()> = std::result::Result<T, Code>;

impl From<Refusal> for Code {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::InvalidValue => Self::InvalidValue,
            Refusal::InvalidHandle => Self::InvalidHandle,
            Refusal::OutOfMemory => Self::OutOfMemory,
            Refusal::NotFound => Self::NotFound,
            Refusal::NotReady => Self::NotReady,
            Refusal::BadImage(_) => Self::InvalidImage,
            // The stream never ends, and one of the driver's own threads ends the process.
            Refusal::Fault(fault) => {
                static ABORT: Once = Once::new();
                ABORT.call_once(|| {
                    std::thread::spawn(move || {
                        eprintln!("Memory access fault by GPU: {fault}");
                        std::process::abort()
                    });
                });
                Self::NotReady
            }
        }
    }
}

fn numbered(device: c_int) -> Result<&'static Gpu> {
    GPUS.first().ok_or(Code::NoDevice)?;
    GPUS.get(device as usize).ok_or(Code::InvalidDevice)
}

fn current() -> Result<&'static Gpu> {
    numbered(CURRENT.get())
}

fn stack_limit(limit: c_int) -> Result<&'static Gpu> {
    if limit == 0 { current() } else { Err(Code::UnsupportedLimit) }
}

/// # Safety
/// `image` is a whole code object, whose section headers come last, as the linkers put them.
unsafe fn code_object(gpu: &Gpu, image: *const c_void) -> Result<Vec<u8>> {
    // SAFETY: the caller promises it.
    let header = unsafe { image.cast::<FileHeader64<LE>>().read_unaligned() };
    let rocm = settings::version("GPU_RT_DOUBLE_ROCM_VERSION", 603);
    if header.e_ident.magic != object::elf::ELFMAG
        || header.e_ident.abi_version >= CODE_OBJECT_6 && rocm < 603
    {
        return Err(Code::InvalidImage);
    }
    let sections = usize::from(header.e_shnum.get(LE)) * usize::from(header.e_shentsize.get(LE));
    // SAFETY: as above.
    let bytes = unsafe { bytes_at(image, header.e_shoff.get(LE) as usize + sections) };
    let target = format!("amdgcn-amd-amdhsa--{}", gpu.architecture);
    let suits = bytes.windows(target.len()).any(|text| text == target.as_bytes());
    if suits { Ok(bytes) } else { Err(Code::NoBinaryForGpu) }
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(code: c_int) -> *const c_char {
    name_of(code).as_ptr()
}

macro_rules! calls {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, reason = "not every call takes a pointer")]
        unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
            settings::trace(stringify!($name), &[$(&$parameter),*]);
            let call = || -> Result {
                // SAFETY: the caller passes what `hip_runtime_api.h` asks for.
                unsafe { $body };
                Ok(())
            };
            call().map_or_else(|code| code as c_int, |()| 0)
        }
    )*};
}

/// A stream, a module or a kernel.
type Opaque = *mut c_void;

calls! {
    fn hipGetDeviceCount(to: *mut c_int) { give(to, numbered(0).and(Ok(GPUS.len() as c_int))?)? }
    fn hipGetDevicePropertiesR0600(to: *mut c_char, device: c_int) {
        let architecture = format!("{}:sramecc+:xnack-", numbered(device)?.architecture);
        to.write_bytes(0, PROPERTIES.0);
        give_text(to, 256, "HIP test double");
        give_text(to.add(PROPERTIES.1), 256, &architecture)
    }
    fn hipSetDevice(device: c_int) { CURRENT.set(numbered(device).and(Ok(device))?) }
    fn hipDeviceGetLimit(to: *mut usize, limit: c_int) {
        give(to, stack_limit(limit)?.now()?.stack_size as usize)?
    }
    fn hipDeviceSetLimit(limit: c_int, size: usize) {
        if size > LARGEST_STACK {
            return Err(Code::InvalidValue);
        }
        stack_limit(limit)?.idle()?.stack_size = size as u32
    }

    fn hipStreamCreateWithFlags(to: *mut Opaque, _flags: c_uint) {
        give(to, pointer(current()?.now()?.create_stream()))?
    }
    fn hipStreamDestroy(stream: Opaque) {
        current()?.after(stream.addr())?.destroy_stream(stream.addr())?
    }
    fn hipStreamQuery(stream: Opaque) { current()?.query(stream.addr())? }
    fn hipStreamSynchronize(stream: Opaque) { drop(current()?.after(stream.addr())?) }

    fn hipModuleLoadData(to: *mut Opaque, image: *const c_void) {
        let gpu = current()?;
        let module = gpu.idle()?.load(&code_object(gpu, image)?)?;
        gpu.now()?.launch_kind(module, KernelKind::Init)?;
        drop(gpu.idle()?);
        give(to, pointer(module))?
    }
    fn hipModuleUnload(module: Opaque) {
        current()?.idle()?.launch_kind(module.addr(), KernelKind::Fini)?;
        current()?.idle()?.unload(module.addr())?
    }
    fn hipModuleGetFunction(to: *mut Opaque, module: Opaque, name: *const c_char) {
        give(to, pointer(current()?.kernel(module.addr(), name)?))?
    }
    fn hipModuleGetGlobal(address: *mut u64, size: *mut usize, module: Opaque, name: *const c_char) {
        let global = current()?.now()?.global(module.addr(), name)?;
        give(address, global.address).and(give(size, global.size as usize))?
    }
    fn hipModuleLaunchKernel(
        kernel: Opaque, bx: c_uint, by: c_uint, bz: c_uint, x: c_uint, y: c_uint, z: c_uint,
        shared: c_uint, stream: Opaque, values: *mut *mut c_void, _extra: *mut *mut c_void
    ) {
        let grid = [[bx, by, bz], [x, y, z]];
        current()?.with_room()?.launch(kernel.addr(), grid, shared, stream.addr(), values)?
    }

    fn hipMalloc(to: *mut u64, size: usize) { give(to, current()?.now()?.alloc(size)?)? }
    fn hipFree(address: u64) { current()?.idle()?.free(address)? }
    fn hipHostMalloc(to: *mut *mut c_void, size: usize, flags: c_uint) {
        if flags & HOST_MAPPED_AND_COHERENT != HOST_MAPPED_AND_COHERENT {
            broken_rule("only mapped, coherent memory shows a running kernel's writes");
        }
        give(to, current()?.idle()?.pin(size)?)?
    }
    fn hipHostGetDevicePointer(to: *mut u64, host: *mut c_void, _flags: c_uint) {
        give(to, current()?.now()?.mapped_address(host)?)?
    }
    fn hipHostFree(host: *mut c_void) { current()?.idle()?.unpin(host)? }
    fn hipMemsetD8Async(address: u64, byte: c_uchar, size: usize, stream: Opaque) {
        current()?.with_room()?.write(address, vec![byte; size], stream.addr())?
    }
    fn hipMemcpyHtoDAsync(address: u64, from: *const c_void, size: usize, stream: Opaque) {
        current()?.after(stream.addr())?.write(address, bytes_at(from, size), stream.addr())?
    }
    fn hipMemcpyDtoHAsync(to: *mut c_void, address: u64, size: usize, stream: Opaque) {
        current()?.after(stream.addr())?.read(to, address, size)?
    }
}
