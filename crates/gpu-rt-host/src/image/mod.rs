//! Recognises an image by its content, with no device.

mod code_object;
mod ptx;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gpu_rt_abi::Vendor;
use gpu_rt_abi::manifest::Manifest;

use crate::error::{Error, Result, at_most};
use crate::{DeviceChoice, limits};

/// PTX text or an AMDGPU code object.
#[derive(Clone, Debug)]
pub struct Image {
    bytes: Vec<u8>,
    vendor: Vendor,
    architecture: String,
    manifest: Option<Manifest>,
}

/// A kernel of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The name that launches it.
    pub name: String,
    /// What it needs. PTX does not say, since the driver's compiler decides.
    pub resources: Option<Resources>,
}

/// What a kernel needs from a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    /// For each thread.
    pub registers: u64,
    /// For each wave, on AMD.
    pub scalar_registers: Option<u64>,
    /// For each thread, as far as the compiler can tell.
    pub stack_bytes: u64,
    /// Whether it may need more stack than that.
    pub dynamic_stack: bool,
    /// For each block.
    pub shared_bytes: u64,
}

impl Image {
    /// Reads an image from a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read_file(path).map_err(|error| error.within(path.display()))
    }

    fn read_file(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::Image(format!("cannot read the image: {error}"));
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        check_size(size)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // A pipe or a device has no size, so look at its start before reading on.
        (&file).take(4096).read_to_end(&mut bytes).map_err(unreadable)?;
        vendor_of(&bytes)?;
        file.take(limits::IMAGE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::new(bytes)
    }

    /// Recognises an image in memory, such as one from `include_bytes!`.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let mut bytes = bytes.into();
        check_size(bytes.len() as u64)?;
        let vendor = vendor_of(&bytes)?;
        let architecture = match vendor {
            Vendor::Nvidia => {
                ptx::normalise(&mut bytes);
                ptx::architecture(&bytes)?
            }
            Vendor::Amd => code_object::architecture(&bytes)?,
        };
        let manifest = Manifest::read(&bytes).map_err(|error| Error::Image(error.to_string()))?;
        Ok(Self { bytes, vendor, architecture, manifest })
    }

    /// Of several builds of one crate, the first that the chosen GPU can run. For the simulator, or
    /// if there is none, it is the first of all.
    pub fn choose(builds: &[&[u8]], choice: DeviceChoice) -> Result<Self> {
        let mut images =
            builds.iter().map(|&bytes| Self::new(bytes)).collect::<Result<Vec<_>>>()?;
        if images.is_empty() {
            return Err(Error::Invalid("there is no image to choose from".into()));
        }
        for index in 0..images.len() {
            if choice.has_gpu_for(&images[index])? {
                return Ok(images.swap_remove(index));
            }
        }
        Ok(images.swap_remove(0))
    }

    /// The bytes that a device loads.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whose GPUs it is for.
    pub fn vendor(&self) -> Vendor {
        self.vendor
    }

    /// The GPU that it was built for, such as `sm_90` or `gfx942`.
    pub fn architecture(&self) -> &str {
        &self.architecture
    }

    /// What it says about itself. An image with no gpu-rt inside has no manifest.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// All of its kernels, the runtime's included, in the image's order.
    pub fn kernels(&self) -> Vec<Kernel> {
        match self.vendor {
            Vendor::Nvidia => ptx::kernels(&self.bytes),
            Vendor::Amd => code_object::describe_kernels(&self.bytes),
        }
    }

    /// A code object's bytes, changed so that HIP does not run the init and fini kernels by itself.
    /// It would run the first before there is a host to print to, a heap or a large enough stack.
    pub(crate) fn without_init_kinds(&self) -> Vec<u8> {
        code_object::without_init_kinds(&self.bytes)
    }

    /// Whether the host must choose the stack size.
    pub fn has_dynamic_stack(&self) -> bool {
        match (&self.manifest, self.vendor) {
            (Some(manifest), _) => manifest.dynamic_stack,
            (None, Vendor::Nvidia) => ptx::defines_functions(&self.bytes),
            (None, Vendor::Amd) => code_object::has_dynamic_stack(&self.bytes),
        }
    }

    /// In PTX that stock LLVM lowered, the variables that hold the entries of `array` (`init` or
    /// `fini`): in ascending priority, and then in the order of the text.
    pub(crate) fn array_entries(&self, array: &str) -> Vec<&str> {
        if self.vendor == Vendor::Nvidia {
            ptx::array_entries(&self.bytes, array)
        } else {
            Vec::new()
        }
    }

    /// Whether a GPU of the named architecture can run it.
    pub fn runs_on(&self, gpu: &str) -> bool {
        let number = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
        match (number(&self.architecture), number(gpu)) {
            (Some(needed), Some(present)) => needed <= present,
            // A family, as in `sm_100f` or `gfx11-generic`, is for the driver to judge.
            _ if self.architecture.ends_with('f') && gpu.starts_with("sm_") => true,
            _ if self.architecture.ends_with("-generic") => gpu.starts_with("gfx"),
            (None, Some(_)) => self.architecture.strip_suffix('a') == Some(gpu),
            _ => self.architecture == gpu,
        }
    }
}

fn check_size(size: u64) -> Result<()> {
    at_most(size, "bytes in the image", limits::IMAGE_BYTES)
}

/// Tells the formats apart by their first bytes.
fn vendor_of(start: &[u8]) -> Result<Vendor> {
    let start = &start[..start.len().min(4096)];
    let text = start.strip_suffix(b"\0").unwrap_or(start);
    match start {
        [] => Err(unrecognised("it is empty")),
        [0x7f, b'E', b'L', b'F', ..] => Ok(Vendor::Amd),
        [b'B', b'C', 0xc0, 0xde, ..] => {
            Err(unrecognised("it is LLVM bitcode, which `cargo gpu-rt cc` links into an image"))
        }
        _ if text.contains(&0) => Err(unrecognised("it is binary data of another kind")),
        _ => Ok(Vendor::Nvidia),
    }
}

fn unrecognised(cause: impl std::fmt::Display) -> Error {
    Error::Image(format!("the image is neither PTX nor an AMDGPU code object: {cause}"))
}
