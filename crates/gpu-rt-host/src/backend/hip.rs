//! AMD's driver.

use std::ffi::CStr;
use std::ptr::{self, null_mut};

use gpu_rt_abi::Region;

use super::hip_api::{self as sys, Api, hipDeviceptr_t, hipError_t, hipModule_t, hipStream_t};
use super::{Backend, Function, Pinned, Progress, c_name, pointers_to, text_in, zeroed};
use crate::{DeviceChoice, Error, Grid, Image, Installed, Result};

/// Calls the driver, and names the call in its error.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),*)) => {
        check($api, stringify!($function), ($api.$function)($($argument),*))
    };
}

fn check(api: &Api, call: &str, code: hipError_t) -> Result<()> {
    let remedy = match code {
        sys::SUCCESS => return Ok(()),
        sys::OUT_OF_MEMORY => "; ask for less, or free memory that other processes hold",
        sys::INSUFFICIENT_DRIVER => "; update the amdgpu driver to match ROCm",
        _ => "",
    };
    Err(Error::Driver(format!("{call} failed: {}{remedy}", name_of(api, code))))
}

fn name_of(api: &Api, code: hipError_t) -> String {
    // SAFETY: HIP returns a static C string for every code.
    unsafe { CStr::from_ptr((api.hipGetErrorName)(code)) }.to_string_lossy().into_owned()
}

pub fn installed() -> Result<Vec<Installed>> {
    let (api, mut count) = (sys::api()?, 0);
    // SAFETY: the pointer is to a local.
    let code = unsafe { (api.hipGetDeviceCount)(&mut count) };
    if matches!((code, count), (sys::NO_DEVICE, _) | (sys::SUCCESS, 0)) {
        return Err(sys::no_device());
    }
    check(api, "hipGetDeviceCount", code)?;
    let describe = |number| {
        let mut properties = sys::hipDeviceProp_tR0600([0; sys::PROPERTIES_SIZE]);
        // SAFETY: the pointer is to a local of the structure's size and alignment.
        unsafe { call!(api, hipGetDevicePropertiesR0600(&mut properties, number)) }?;
        let name = text_in(&properties.0[sys::NAME_OFFSET..]);
        // As in `gfx942:sramecc+:xnack-`.
        let mut architecture = text_in(&properties.0[sys::ARCHITECTURE_OFFSET..]);
        architecture.truncate(architecture.find(':').unwrap_or(architecture.len()));
        Ok(Installed { choice: DeviceChoice::Hip(number as u32), name, architecture })
    };
    (0..count).map(describe).collect()
}

pub struct Hip {
    api: &'static Api,
    number: i32,
    stream: hipStream_t,
    module: hipModule_t,
    /// HIP may read an image for as long as it is loaded.
    image: Vec<u8>,
}

// SAFETY: the handles work on any thread where the device is current, and `bind` makes it so.
unsafe impl Send for Hip {}

impl Hip {
    /// `number` is that of an [`installed`] GPU.
    pub fn open(number: u32) -> Result<Self> {
        let (api, number) = (sys::api()?, number as i32);
        let mut hip =
            Self { api, number, stream: null_mut(), module: null_mut(), image: Vec::new() };
        hip.bind()?;
        // SAFETY: the pointer is to a field of a local.
        unsafe { call!(api, hipStreamCreateWithFlags(&mut hip.stream, sys::STREAM_NON_BLOCKING)) }?;
        Ok(hip)
    }

    fn bind(&self) -> Result<&'static Api> {
        // SAFETY: it takes no pointer.
        unsafe { call!(self.api, hipSetDevice(self.number)) }.map(|()| self.api)
    }

    fn unload(&mut self) -> Result<()> {
        let api = self.bind()?;
        match std::mem::replace(&mut self.module, null_mut()) {
            module if module.is_null() => Ok(()),
            // SAFETY: the module is loaded, and is forgotten above.
            module => unsafe { call!(api, hipModuleUnload(module)) },
        }
    }
}

fn pointer(address: u64) -> hipDeviceptr_t {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Backend for Hip {
    fn load(&mut self, image: &Image) -> Result<()> {
        self.unload()?;
        self.image = image.without_init_kinds();
        // SAFETY: `Image` has checked that the bytes hold all that their headers describe.
        match unsafe { (self.api.hipModuleLoadData)(&mut self.module, self.image.as_ptr().cast()) }
        {
            sys::SUCCESS => Ok(()),
            code => Err(Error::Image(format!(
                "HIP cannot load the image: {}; build it again for this GPU, or update ROCm \
                 (code object version 6 needs ROCm 6.3)",
                name_of(self.api, code)
            ))),
        }
    }

    fn kernel(&mut self, name: &str) -> Result<Option<Function>> {
        let (api, name, mut function) = (self.bind()?, c_name(name)?, null_mut());
        // SAFETY: the module is loaded, and the pointers are to locals.
        match unsafe { (api.hipModuleGetFunction)(&mut function, self.module, name.as_ptr()) } {
            sys::NOT_FOUND => return Ok(None),
            code => check(api, "hipModuleGetFunction", code)?,
        }
        Ok(Some(Function(function.expose_provenance())))
    }

    fn global(&mut self, name: &str) -> Result<Option<Region>> {
        let (api, name, mut start, mut bytes) = (self.bind()?, c_name(name)?, null_mut(), 0);
        // SAFETY: the module is loaded, and the pointers are to locals.
        match unsafe {
            (api.hipModuleGetGlobal)(&mut start, &mut bytes, self.module, name.as_ptr())
        } {
            sys::NOT_FOUND => return Ok(None),
            code => check(api, "hipModuleGetGlobal", code)?,
        }
        Ok(Some(Region { start: start.expose_provenance() as u64, bytes: bytes as u64 }))
    }

    fn set_stack(&mut self, bytes: u64) -> Result<()> {
        let (api, mut current) = (self.bind()?, 0);
        // The limit is the whole device's, so another image may need it to stay higher.
        // SAFETY: the pointer is to a local.
        unsafe { call!(api, hipDeviceGetLimit(&mut current, sys::LIMIT_STACK_SIZE)) }?;
        if current as u64 >= bytes {
            return Ok(());
        }
        // SAFETY: it takes no pointer.
        unsafe { call!(api, hipDeviceSetLimit(sys::LIMIT_STACK_SIZE, bytes as usize)) }
            .map_err(|error| error.within("some versions of HIP allow no more than 16 KiB"))
    }

    fn alloc(&mut self, bytes: u64) -> Result<u64> {
        let (api, mut address) = (self.bind()?, null_mut());
        // SAFETY: the pointer is to a local.
        unsafe { call!(api, hipMalloc(&mut address, bytes as usize)) }?;
        Ok(address.expose_provenance() as u64)
    }

    fn free(&mut self, address: u64) {
        // SAFETY: the driver checks device addresses.
        let _ = self.bind().and_then(|api| unsafe { call!(api, hipFree(pointer(address))) });
    }

    fn pin(&mut self, bytes: usize) -> Result<Pinned> {
        let (api, mut host, mut device) = (self.bind()?, null_mut(), null_mut());
        // Unless it is coherent, the host sees the device's writes only when the kernel ends.
        let flags = sys::HOST_MAPPED | sys::HOST_COHERENT;
        // SAFETY: the pointers are to locals, and the allocation has `bytes` bytes.
        unsafe {
            call!(api, hipHostMalloc(&mut host, bytes, flags))?;
            call!(api, hipHostGetDevicePointer(&mut device, host, 0))?;
            Ok(zeroed(host, device.expose_provenance() as u64, bytes))
        }
    }

    unsafe fn unpin(&mut self, pinned: Pinned) {
        let host = pinned.host.as_ptr().cast();
        // SAFETY: the caller promises that it is live and unused.
        let _ = self.bind().and_then(|api| unsafe { call!(api, hipHostFree(host)) });
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        let (api, source) = (self.bind()?, from.as_ptr().cast_mut().cast());
        // SAFETY: the pointer and the length are a slice's, which HIP only reads.
        unsafe { call!(api, hipMemcpyHtoDAsync(pointer(address), source, from.len(), self.stream)) }
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        let api = self.bind()?;
        // SAFETY: the driver checks device addresses.
        unsafe { call!(api, hipMemsetD8Async(pointer(address), 0, bytes, self.stream)) }
    }

    fn read(&mut self, address: u64, into: &mut [u8]) -> Result<()> {
        let (api, target) = (self.bind()?, into.as_mut_ptr().cast());
        // SAFETY: the pointer and the length are a slice's, which is borrowed until the copy ends.
        unsafe {
            call!(api, hipMemcpyDtoHAsync(target, pointer(address), into.len(), self.stream))?;
            call!(api, hipStreamSynchronize(self.stream))
        }
    }

    fn launch(&mut self, kernel: Function, grid: Grid, values: &[&[u8]]) -> Result<()> {
        let (api, stream) = (self.bind()?, self.stream);
        let Grid { blocks: [bx, by, bz], threads: [x, y, z] } = grid;
        let kernel = ptr::with_exposed_provenance_mut(kernel.0);
        let mut pointers = pointers_to(values);
        let values = pointers.as_mut_ptr();
        // SAFETY: the kernel is loaded, and there is a value for each of its parameters.
        unsafe {
            call!(
                api,
                hipModuleLaunchKernel(kernel, bx, by, bz, x, y, z, 0, stream, values, null_mut())
            )
        }
    }

    fn poll(&mut self) -> Progress {
        // SAFETY: the stream lives until `close`, and knows its device.
        match unsafe { (self.api.hipStreamQuery)(self.stream) } {
            sys::SUCCESS => Progress::Done,
            sys::NOT_READY => Progress::Running,
            code => Progress::Fault(format!(
                "{}; `--device sim` can show the thread and the place",
                name_of(self.api, code)
            )),
        }
    }

    fn close(&mut self) {
        let _ = self.unload();
        // SAFETY: the stream is live, and nothing uses it afterwards.
        unsafe { (self.api.hipStreamDestroy)(self.stream) };
    }
}
