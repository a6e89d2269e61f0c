//! The simulated GPU, as its host sees it.

use std::ops::Range;
use std::ptr::NonNull;

use fastrand::Rng;

use crate::isa::Image;
use crate::memory::Memory;
use crate::scheduler::{Machine, Scheduler};
use crate::{Access, Deadlock, Error, Fault, KernelInfo, Launch, Result, amdgpu, limits, ptx};

/// How the lanes of a PTX warp are scheduled. Those of an AMDGPU wave always move together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lanes {
    /// They move together, and after a branch one side waits for the other.
    #[default]
    Lockstep,
    /// They part and meet as the seed decides, and each makes progress, as from `sm_70`.
    Independent,
}

/// The choices that a real GPU makes for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Decides the order of blocks and waves, and where their turns end.
    pub seed: u64,
    /// How the lanes of a warp are scheduled.
    pub lanes: Lanes,
    /// How many blocks run at once. The next starts when one of them ends.
    pub resident_blocks: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { seed: 0, lanes: Lanes::Lockstep, resident_blocks: 4 }
    }
}

/// What a device has executed since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Instructions, counted once for a wave.
    pub wave_instructions: u64,
    /// Instructions, counted once for each active lane.
    pub lane_instructions: u64,
    /// Atomic read-modify-write instructions, counted once for a wave.
    pub wave_atomics: u64,
    /// Atomic read-modify-write instructions, counted once for each active lane.
    pub lane_atomics: u64,
}

/// Names an image that a device has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(usize);

/// Names a kernel of a loaded image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    module: Module,
    index: usize,
}

/// A variable in global or constant memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its device address.
    pub address: u64,
    /// In bytes.
    pub size: u64,
}

/// Where a launch stands after [`Device::run`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// There is more to do.
    Running,
    /// Every thread has ended, or nothing was launched.
    Done,
    /// Only a write by the host can help. The caller may make one and run again.
    Stalled(Deadlock),
    /// A thread did something wrong, which ended the launch. Memory stays readable.
    Fault(Box<Fault>),
}

struct Loaded {
    image: Box<dyn Image>,
    /// The addresses of what its loader allocated.
    owned: Range<u64>,
}

struct Running {
    module: Module,
    scheduler: Scheduler,
    owned: Range<u64>,
}

/// A simulated GPU, which runs one launch at a time.
pub struct Device {
    config: Config,
    rng: Rng,
    machine: Machine,
    modules: Vec<Option<Loaded>>,
    running: Option<Running>,
}

impl Device {
    /// A device with nothing loaded.
    pub fn new(config: Config) -> Self {
        let machine =
            Machine { memory: Memory::new(), counters: Counters::default(), printed: Vec::new() };
        let rng = Rng::with_seed(config.seed);
        Self { config, rng, machine, modules: Vec::new(), running: None }
    }

    /// Loads PTX text or an AMDGPU code object, and runs none of it.
    pub fn load(&mut self, image: &[u8]) -> Result<Module> {
        if image.len() > limits::IMAGE_SIZE {
            let (size, limit) = (image.len(), limits::IMAGE_SIZE);
            return Err(Error::Image(format!("it is {size} bytes, but the limit is {limit}")));
        }
        let load = if image.starts_with(b"\x7fELF") { amdgpu::load } else { ptx::load };
        let (image, owned) = self.machine.memory.track(|memory| load(image, memory))?;
        self.modules.push(Some(Loaded { image, owned }));
        Ok(Module(self.modules.len() - 1))
    }

    /// Frees a module's code and variables.
    pub fn unload(&mut self, module: Module) -> Result<()> {
        if self.running.as_ref().is_some_and(|running| running.module == module) {
            return Err(Error::Busy);
        }
        let loaded = self.modules.get_mut(module.0).and_then(Option::take);
        self.machine.memory.free_all(loaded.ok_or(Error::Unloaded)?.owned);
        Ok(())
    }

    fn image(&self, module: Module) -> Option<&dyn Image> {
        Some(&*self.modules.get(module.0)?.as_ref()?.image)
    }

    /// Finds a variable by its name in the image.
    pub fn global(&self, module: Module, name: &str) -> Option<Global> {
        self.image(module)?.global(name)
    }

    /// A module's kernels, in the image's order.
    pub fn kernels(&self, module: Module) -> impl Iterator<Item = (Kernel, &KernelInfo)> {
        let kernels = self.image(module).map_or(&[][..], Image::kernels);
        kernels.iter().enumerate().map(move |(index, info)| (Kernel { module, index }, info))
    }

    /// Finds a kernel by name.
    pub fn kernel(&self, module: Module, name: &str) -> Option<Kernel> {
        self.kernels(module).find(|(_, info)| info.name == name).map(|(kernel, _)| kernel)
    }

    /// What the image says about a kernel.
    pub fn kernel_info(&self, kernel: Kernel) -> Result<&KernelInfo> {
        let image = self.image(kernel.module);
        image.and_then(|image| image.kernels().get(kernel.index)).ok_or(Error::Unloaded)
    }

    /// Allocates global memory, which need not be zero. Pages cost nothing until touched.
    pub fn alloc(&mut self, size: u64) -> Result<u64> {
        self.machine.memory.allocate_poisoned(size)
    }

    /// Gives the caller's memory a device address, as pinning does. [`Self::free`] unmaps it.
    ///
    /// # Safety
    /// The bytes must be initialised, and stay valid for reads and writes until they are unmapped
    /// or the device is dropped. Nothing else may access them during a call to the device.
    pub unsafe fn map_host(&mut self, host: NonNull<u8>, size: usize) -> u64 {
        // SAFETY: the caller makes the same promise.
        unsafe { self.machine.memory.map(host, size) }
    }

    /// Frees what [`Self::alloc`] returned, or unmaps what [`Self::map_host`] did.
    pub fn free(&mut self, address: u64) -> Result<()> {
        self.machine.memory.free(address)
    }

    /// Copies from the device.
    pub fn read(&self, address: u64, into: &mut [u8]) -> Result<()> {
        let memory = &self.machine.memory;
        let outside = || Error::Copy(memory.diagnose(Access::Read, address, into.len()));
        into.copy_from_slice(memory.get(address, into.len()).ok_or_else(outside)?);
        Ok(())
    }

    /// Copies to the device. The host may write constant memory.
    pub fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        self.machine.memory.host_bytes_mut(address, from.len())?.copy_from_slice(from);
        Ok(())
    }

    /// Starts a kernel, which executes only during [`Self::run`].
    pub fn launch(&mut self, kernel: Kernel, launch: &Launch) -> Result<()> {
        if self.running.is_some() {
            return Err(Error::Busy);
        }
        let info = self.kernel_info(kernel)?;
        launch.check(info)?;
        let shared_size = info.static_shared + launch.dynamic_shared;
        let Kernel { module, index } = kernel;
        let image = &self.modules[module.0].as_ref().ok_or(Error::Unloaded)?.image;
        let config = Config { seed: self.rng.u64(..), ..self.config };
        let prepare = |memory: &mut Memory| image.prepare(index, launch, &config, memory);
        let (program, owned) = self.machine.memory.track(prepare)?;
        let scheduler = Scheduler::new(&*program, launch, shared_size, &config, self.rng.fork());
        self.running = Some(Running { module, scheduler, owned });
        Ok(())
    }

    /// Executes up to `slices` slices. A slice is a fixed number of instructions that takes about
    /// a millisecond.
    pub fn run(&mut self, slices: u32) -> Status {
        let Some(running) = &mut self.running else { return Status::Done };
        let status = running.scheduler.run(&mut self.machine, slices);
        if matches!(status, Status::Done | Status::Fault(_)) {
            self.abandon();
        }
        status
    }

    /// Whether a launch has started and has not yet ended.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Ends the launch in progress, if any, leaving memory as it is.
    pub fn abandon(&mut self) {
        if let Some(running) = self.running.take() {
            self.machine.memory.free_all(running.owned);
        }
    }

    /// Takes the text that PTX has given the driver's `vprintf` since the last call.
    pub fn take_printed(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.machine.printed)
    }

    /// What has been executed so far.
    pub fn counters(&self) -> Counters {
        self.machine.counters
    }
}

const _: fn(Device) -> Box<dyn Send> = |device| Box::new(device);
