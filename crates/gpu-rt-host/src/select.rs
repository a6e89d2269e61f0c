//! Finds the machine's GPUs, and chooses the device for an image.

use std::fmt;
use std::str::FromStr;

use gpu_rt_abi::{Gpu, Vendor};

use crate::backend::{Backend, cuda, hip, sim};
use crate::{Error, Image, Result, SimulatorConfig};

/// Which device to use. As text it is `auto`, `sim`, `cuda[:N]` or `hip[:N]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The first GPU that can run the image, or the simulator if there is none. A GPU that is
    /// present and fails is an error.
    #[default]
    Auto,
    /// The simulator.
    Simulator,
    /// The NVIDIA GPU with this number.
    Cuda(u32),
    /// The AMD GPU with this number.
    Hip(u32),
}

/// How to open a [`Device`](crate::Device).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeviceOptions {
    /// Which device.
    pub choice: DeviceChoice,
    /// How the simulator behaves, if it is used.
    pub simulator: SimulatorConfig,
}

/// A GPU in this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    /// The choice that selects it.
    pub choice: DeviceChoice,
    /// The product's name.
    pub name: String,
    /// Such as `sm_90` or `gfx942`.
    pub architecture: String,
}

impl Installed {
    /// The supported GPU that suits it best, if there is one.
    pub fn gpu(&self) -> Option<Gpu> {
        match self.architecture.strip_prefix("sm_").and_then(|number| number.parse().ok()) {
            Some(present) => Gpu::all()
                .rfind(|gpu| gpu.compute_capability().is_some_and(|needed| needed <= present)),
            None => self.architecture.parse().ok(),
        }
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.choice, self.name, self.architecture)
    }
}

/// A vendor's GPUs, of which there is at least one. [`Error::Absent`] says why there are none, and
/// any other error that a driver is there and does not work.
pub fn installed(vendor: Vendor) -> Result<Vec<Installed>> {
    match vendor {
        Vendor::Nvidia => cuda::installed(),
        Vendor::Amd => hip::installed(),
    }
}

impl DeviceChoice {
    /// The GPU to build for, so that the image runs on this choice on this machine.
    pub fn gpu_to_build_for(self) -> Result<Gpu> {
        if let Some(present) = self.named_gpu()? {
            let unsupported = || Error::Invalid(format!("gpu-rt does not support {present}"));
            return present.gpu().ok_or_else(unsupported);
        }
        if self == Self::Auto {
            for vendor in [Vendor::Nvidia, Vendor::Amd] {
                match installed(vendor).map(|gpus| gpus.iter().find_map(Installed::gpu)) {
                    Ok(Some(gpu)) => return Ok(gpu),
                    Ok(None) | Err(Error::Absent(_)) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(Gpu::DEFAULT)
    }

    pub(crate) fn has_gpu_for(self, image: &Image) -> Result<bool> {
        let gpus = match self {
            Self::Auto => match installed(image.vendor()) {
                Err(Error::Absent(_)) => Vec::new(),
                found => found?,
            },
            _ => Vec::from_iter(self.named_gpu()?),
        };
        Ok(gpus.iter().any(|gpu| image.runs_on(&gpu.architecture)))
    }

    fn named_gpu(self) -> Result<Option<Installed>> {
        let gpus = match self {
            Self::Auto | Self::Simulator => return Ok(None),
            Self::Cuda(_) => installed(Vendor::Nvidia),
            Self::Hip(_) => installed(Vendor::Amd),
        };
        let gpus = gpus.map_err(|error| error.within(format_args!("cannot use {self}")))?;
        let missing = || Error::Absent(format!("there is no {self}; choose {}", list(&gpus)));
        gpus.iter().find(|gpu| gpu.choice == self).cloned().map(Some).ok_or_else(missing)
    }
}

fn list(gpus: &[Installed]) -> String {
    gpus.iter().map(Installed::to_string).collect::<Vec<_>>().join(" or ")
}

/// Also returns why the simulator was chosen, if nobody asked for it.
pub(crate) fn open(
    options: &DeviceOptions,
    image: &Image,
) -> Result<(Box<dyn Backend>, Option<String>)> {
    let needed = image.architecture();
    let fallback = |why| Some(format!("using the simulator, since no GPU here runs {needed}{why}"));
    let (choice, fallback) = match options.choice.named_gpu()? {
        Some(gpu) if !image.runs_on(&gpu.architecture) => {
            let remedy = gpu.gpu().map(|gpu| format!("build it with `--gpu {gpu}`, or "));
            return Err(Error::Image(format!(
                "the image is for {needed}, which {gpu} cannot run; {}use `--device sim`",
                remedy.unwrap_or_default()
            )));
        }
        None if options.choice == DeviceChoice::Auto => match installed(image.vendor()) {
            Ok(gpus) => match gpus.iter().find(|gpu| image.runs_on(&gpu.architecture)) {
                Some(gpu) => (gpu.choice, None),
                None => (DeviceChoice::Simulator, fallback(format!(": found {}", list(&gpus)))),
            },
            Err(Error::Absent(_)) => (DeviceChoice::Simulator, fallback(String::new())),
            Err(error) => return Err(error),
        },
        _ => (options.choice, None),
    };
    let backend: Box<dyn Backend> = match choice {
        DeviceChoice::Cuda(number) => Box::new(cuda::Cuda::open(number)?),
        DeviceChoice::Hip(number) => Box::new(hip::Hip::open(number)?),
        _ => Box::new(sim::Simulator::new(options.simulator)),
    };
    Ok((backend, fallback))
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, number) = text.split_once(':').unwrap_or((text, "0"));
        match (text, name, number.parse()) {
            ("auto", ..) => Ok(Self::Auto),
            ("sim", ..) => Ok(Self::Simulator),
            (_, "cuda", Ok(number)) => Ok(Self::Cuda(number)),
            (_, "hip", Ok(number)) => Ok(Self::Hip(number)),
            _ => Err(Error::Invalid(format!(
                "unknown device {text:?}; choose auto, sim, cuda[:N] or hip[:N]"
            ))),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Simulator => f.write_str("sim"),
            Self::Cuda(number) => write!(f, "cuda:{number}"),
            Self::Hip(number) => write!(f, "hip:{number}"),
        }
    }
}
