//! CUDA's own calls, with nothing of gpu-rt's in between.

use anyhow::{Result, bail};
use cudarc::driver::sys::{self, CUdeviceptr, CUfunction, CUlimit, CUmodule};
use gpu_rt_host::{DeviceChoice, Grid};
use std::ffi::{CStr, CString};
use std::ptr::null_mut;

/// Makes a call and checks its result. Each pointer that it is given is to a live value of the
/// size that goes with it.
macro_rules! cuda {
    ($name:ident($($argument:expr),*)) => {
        // SAFETY: as above, and the handles are live.
        unsafe { sys::$name($($argument),*) }
            .result()
            .map_err(|error| anyhow::anyhow!("{}: {error}", stringify!($name)))
    };
}

/// Gives this thread the device's context, for the rest of the process.
pub fn start(choice: DeviceChoice) -> Result<()> {
    let DeviceChoice::Cuda(number) = choice else { bail!("the baselines need CUDA") };
    let (mut device, mut context) = (0, null_mut());
    cuda!(cuInit(0))?;
    cuda!(cuDeviceGet(&mut device, number as i32))?;
    cuda!(cuDevicePrimaryCtxRetain(&mut context, device))?;
    cuda!(cuCtxSetCurrent(context))
}

pub fn set_limit(limit: CUlimit, bytes: u64) -> Result<()> {
    cuda!(cuCtxSetLimit(limit, bytes as usize))
}

pub fn wait() -> Result<()> {
    cuda!(cuStreamSynchronize(null_mut()))
}

/// Device memory, which lasts as long as the process.
pub fn upload(words: &[u64]) -> Result<CUdeviceptr> {
    let mut address = 0;
    cuda!(cuMemAlloc_v2(&mut address, size_of_val(words)))?;
    write(address, words).map(|()| address)
}

pub fn write(address: CUdeviceptr, words: &[u64]) -> Result<()> {
    cuda!(cuMemcpyHtoDAsync_v2(address, words.as_ptr().cast(), size_of_val(words), null_mut()))
}

/// A copy to memory that is not pinned has ended when the call returns.
pub fn read(address: CUdeviceptr) -> Result<u64> {
    let mut word = 0_u64;
    cuda!(cuMemcpyDtoHAsync_v2((&raw mut word).cast(), address, 8, null_mut())).map(|()| word)
}

pub struct Module(CUmodule);

/// A baseline's kernel, which takes the address of its status.
pub struct Kernel(CUfunction);

impl Module {
    pub fn load(ptx: &CStr) -> Result<Self> {
        let mut module = null_mut();
        cuda!(cuModuleLoadData(&mut module, ptx.as_ptr().cast())).map(|()| Self(module))
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel> {
        let mut kernel = null_mut();
        cuda!(cuModuleGetFunction(&mut kernel, self.0, name.as_ptr())).map(|()| Kernel(kernel))
    }

    pub fn variable(&self, name: &str) -> Result<CUdeviceptr> {
        let (name, mut address, mut size) = (CString::new(name)?, 0, 0);
        cuda!(cuModuleGetGlobal_v2(&mut address, &mut size, self.0, name.as_ptr()))
            .map(|()| address)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        let _ = cuda!(cuModuleUnload(self.0));
    }
}

impl Kernel {
    pub fn launch_and_wait(&self, grid: Grid, mut status: CUdeviceptr) -> Result<()> {
        let Grid { blocks: [bx, by, bz], threads: [x, y, z] } = grid;
        let mut parameters = [(&raw mut status).cast()];
        let (list, stream) = (parameters.as_mut_ptr(), null_mut());
        cuda!(cuLaunchKernel(self.0, bx, by, bz, x, y, z, 0, stream, list, null_mut()))?;
        wait()
    }
}
