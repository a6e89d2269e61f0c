//! The GPUs that images can be built for.

use core::fmt;
use core::str::FromStr;
use std::string::String;

/// Who makes a GPU, which decides the target and the image format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vendor {
    /// PTX text.
    Nvidia,
    /// An AMDGPU code object.
    Amd,
}

impl Vendor {
    /// The target's name in rustc and LLVM.
    pub const fn triple(self) -> &'static str {
        match self {
            Self::Nvidia => "nvptx64-nvidia-cuda",
            Self::Amd => "amdgcn-amd-amdhsa",
        }
    }

    /// The usual extension of an image's file name.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Nvidia => "ptx",
            Self::Amd => "hsaco",
        }
    }
}

/// A supported GPU architecture, such as `sm_90` or `gfx942`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpu(&'static str);

impl Gpu {
    /// The default for builds. Its PTX runs on every supported NVIDIA GPU.
    pub const DEFAULT: Self = Self("sm_70");

    const NAMES: [&str; 21] = [
        "sm_70", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_100", "sm_120",
        "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1102",
        "gfx1150", "gfx1151", "gfx1200", "gfx1201",
    ];

    /// Every supported GPU, oldest first for each vendor.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        Self::NAMES.into_iter().map(Self)
    }

    /// The name that LLVM and the vendor use.
    pub const fn name(self) -> &'static str {
        self.0
    }

    /// Who makes it.
    pub fn vendor(self) -> Vendor {
        if self.compute_capability().is_some() { Vendor::Nvidia } else { Vendor::Amd }
    }

    /// For an NVIDIA GPU, the number in its name.
    pub fn compute_capability(self) -> Option<u32> {
        self.0.strip_prefix("sm_")?.parse().ok()
    }

    /// The LLVM target features of code for this GPU: on NVIDIA, the oldest usable PTX version,
    /// so that older drivers load the image.
    pub fn llvm_features(self) -> &'static str {
        match self.compute_capability() {
            // LLVM 22 loses half a register in some of its code for 16-bit registers.
            None if self.0.starts_with("gfx11") => "-real-true16",
            None => "",
            Some(..100) => "+ptx78",
            Some(100..) => "+ptx87",
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

/// The error for a name that is not that of a supported GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownGpu(String);

impl fmt::Display for UnknownGpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown GPU {:?}; the supported ones are {}", self.0, Gpu::NAMES.join(", "))
    }
}

impl core::error::Error for UnknownGpu {}

impl FromStr for Gpu {
    type Err = UnknownGpu;

    fn from_str(name: &str) -> Result<Self, UnknownGpu> {
        Self::all().find(|gpu| gpu.0 == name).ok_or_else(|| UnknownGpu(name.into()))
    }
}

impl serde::Serialize for Gpu {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0)
    }
}

impl<'de> serde::Deserialize<'de> for Gpu {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
