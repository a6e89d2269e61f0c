//! A back end, with what all of them share: ownership of memory, counting, and being lost.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use gpu_rt_abi::{Region, symbols};
use gpu_rt_sim::Counters;

use crate::backend::{Backend, Function, Pinned, Progress};
use crate::{DeviceOptions, Error, Grid, Image, Output, Result, Stream};

/// What a device has been asked to do since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Kernel launches.
    pub launches: u64,
    /// Polling loops.
    pub waits: u64,
    /// Copies to or from the device.
    pub copies: u64,
    /// Allocations of device memory and of pinned memory.
    pub allocations: u64,
    /// The bytes of all pinned allocations.
    pub pinned_bytes: u64,
    /// In the simulator, what it executed.
    pub executed: Option<Counters>,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { launches, waits, copies, allocations, pinned_bytes, executed } = self;
        write!(f, "launches: {launches}\nwaits: {waits}\ncopies: {copies}\n")?;
        write!(f, "allocations: {allocations}\npinned bytes: {pinned_bytes}")?;
        if let Some(executed) = executed {
            write!(f, "\nwave instructions: {}", executed.wave_instructions)?;
            write!(f, "\nlane instructions: {}", executed.lane_instructions)?;
            write!(f, "\nwave atomics: {}", executed.wave_atomics)?;
            write!(f, "\nlane atomics: {}", executed.lane_atomics)?;
        }
        Ok(())
    }
}

/// A GPU or the simulator, with a stream of its own, for one image.
pub struct Device {
    backend: Box<dyn Backend>,
    fallback: Option<String>,
    stats: Stats,
    stack_bytes: Option<u64>,
    allocations: BTreeSet<u64>,
    pinned: Vec<Pinned>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    /// Kernels are queued, or one has faulted.
    Busy,
    /// A real driver was left busy.
    Lost,
}

impl Device {
    /// Opens the device that `options` choose for `image`.
    pub fn open(options: &DeviceOptions, image: &Image) -> Result<Self> {
        let (backend, fallback) = crate::select::open(options, image)?;
        Ok(Self::new(backend, fallback))
    }

    pub(crate) fn new(backend: Box<dyn Backend>, fallback: Option<String>) -> Self {
        Self {
            backend,
            fallback,
            stats: Stats::default(),
            stack_bytes: None,
            allocations: BTreeSet::new(),
            pinned: Vec::new(),
            state: State::Idle,
        }
    }

    /// If [`DeviceChoice::Auto`](crate::DeviceChoice::Auto) chose the simulator, a line that says
    /// so and why.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }

    /// Whether it is the simulator.
    pub fn is_simulator(&self) -> bool {
        self.backend.executed().is_some()
    }

    /// Whether it can launch kernels. A real GPU cannot after a fault or an abandoned kernel.
    pub fn is_usable(&self) -> bool {
        self.state != State::Lost
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        Stats { executed: self.backend.executed(), ..self.stats }
    }

    fn backend(&mut self) -> Result<&mut dyn Backend> {
        if self.is_usable() { Ok(&mut *self.backend) } else { Err(Error::Lost) }
    }

    pub(crate) fn load(&mut self, image: &Image) -> Result<()> {
        self.backend()?.load(image)
    }

    pub(crate) fn kernel(&mut self, name: &str) -> Result<Option<Function>> {
        self.look_up(name, |backend, name| backend.kernel(name))
    }

    /// Finds a symbol by its name in the source, which PTX may have to spell otherwise.
    fn look_up<T>(
        &mut self,
        name: &str,
        find: fn(&mut dyn Backend, &str) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let spelled = gpu_rt_abi::ptx_name(name);
        match find(self.backend()?, name)? {
            None if spelled != name => find(self.backend()?, &spelled),
            found => Ok(found),
        }
    }

    pub(crate) fn required_kernel(&mut self, name: &str) -> Result<Function> {
        self.kernel(name)?.ok_or_else(|| Error::Image(format!("the image has no kernel `{name}`")))
    }

    pub(crate) fn global(&mut self, name: &str) -> Result<Option<Region>> {
        self.look_up(name, |backend, name| backend.global(name))
    }

    /// The address of one of the runtime's variables, which has the size of a `T`.
    pub(crate) fn required_global<T>(&mut self, name: &str) -> Result<u64> {
        let global = self.global(name)?.filter(|global| global.bytes == size_of::<T>() as u64);
        let missing =
            || Error::Image(format!("the image has no {}-byte variable `{name}`", size_of::<T>()));
        global.map(|global| global.start).ok_or_else(missing)
    }

    /// Points `__gpu_rt_host` at `address`.
    pub(crate) fn connect(&mut self, address: u64) -> Result<()> {
        let pointer = self.required_global::<u64>(symbols::HOST)?;
        self.write(pointer, &address.to_le_bytes())
    }

    pub(crate) fn set_stack(&mut self, bytes: u64) -> Result<()> {
        if self.stack_bytes != Some(bytes) {
            let purpose = format!("cannot give each thread a stack of {bytes} bytes");
            self.backend()?.set_stack(bytes).map_err(|error| error.within(purpose))?;
            self.stack_bytes = Some(bytes);
        }
        Ok(())
    }

    pub(crate) fn alloc(&mut self, bytes: u64) -> Result<u64> {
        let address = self.backend()?.alloc(bytes)?;
        self.stats.allocations += 1;
        self.allocations.insert(address);
        Ok(address)
    }

    /// Freeing waits for the device, so memory that is freed while it is busy stays until it drops.
    pub(crate) fn free(&mut self, address: u64) {
        if self.state == State::Idle && self.allocations.remove(&address) {
            self.backend.free(address);
        }
    }

    pub(crate) fn pin(&mut self, bytes: usize) -> Result<Pinned> {
        let pinned = self.backend()?.pin(bytes)?;
        self.stats.allocations += 1;
        self.stats.pinned_bytes += bytes as u64;
        self.pinned.push(pinned);
        Ok(pinned)
    }

    pub(crate) fn unpin(&mut self, pinned: Pinned) {
        let index = self.pinned.iter().position(|live| live.device == pinned.device);
        if let (State::Idle, Some(index)) = (self.state, index) {
            // SAFETY: `pin` returned it, it leaves the list here, and no kernel is running.
            unsafe { self.backend.unpin(self.pinned.swap_remove(index)) };
        }
    }

    pub(crate) fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        self.stats.copies += 1;
        self.backend()?.write(address, from)
    }

    pub(crate) fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        self.backend()?.zero(address, bytes)
    }

    pub(crate) fn read(&mut self, address: u64, into: &mut [u8]) -> Result<()> {
        self.stats.copies += 1;
        self.backend()?.read(address, into)
    }

    pub(crate) fn launch(&mut self, kernel: Function, grid: Grid, values: &[&[u8]]) -> Result<()> {
        self.backend()?.launch(kernel, grid, values)?;
        self.stats.launches += 1;
        self.state = State::Busy;
        Ok(())
    }

    pub(crate) fn count_wait(&mut self) {
        self.stats.waits += 1;
    }

    /// Lets the queue advance. What the simulator's `vprintf` was given goes to `output`.
    pub(crate) fn poll(&mut self, output: &mut dyn Output) -> Progress {
        let progress = self.backend.poll();
        let printed = self.backend.take_printed();
        if !printed.is_empty() {
            output.print(Stream::Out, &printed);
        }
        self.state = if matches!(progress, Progress::Done) { State::Idle } else { State::Busy };
        progress
    }

    /// The simulator's work as time. It is the same on every machine, so that a seed repeats.
    pub(crate) fn simulated_time(&self) -> Option<Duration> {
        self.backend
            .executed()
            .map(|counters| Duration::from_nanos(counters.wave_instructions * 10))
    }

    /// Refuses all further work, as a real GPU would after a fault.
    pub(crate) fn lose(&mut self) {
        self.state = State::Lost;
    }

    /// Stops waiting for what is queued.
    pub(crate) fn abandon(&mut self) {
        if self.state == State::Busy {
            self.state = if self.backend.cancel() { State::Idle } else { State::Lost };
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.abandon();
        // A kernel may still be using a lost device's memory, and freeing it would wait for ever.
        if self.is_usable() {
            while let Some(&pinned) = self.pinned.last() {
                self.unpin(pinned);
            }
            while let Some(&address) = self.allocations.last() {
                self.free(address);
            }
            self.backend.close();
        }
    }
}
