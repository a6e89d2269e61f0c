//! Describes kernels, and the launches that they accept.

use crate::{Error, Result, limits};

/// When a kernel is meant to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KernelKind {
    /// When it is launched.
    #[default]
    Normal,
    /// After loading, as AMDGPU metadata says. The simulator leaves that to its caller.
    Init,
    /// Before unloading, likewise.
    Fini,
}

/// Where one parameter lies in [`Launch::parameters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// In bytes.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// What an image says about a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelInfo {
    /// The name to look it up by.
    pub name: String,
    /// When it is meant to run.
    pub kind: KernelKind,
    /// The parameters that the caller gives. The simulator fills in AMDGPU's hidden ones.
    pub parameters: Vec<Parameter>,
    /// Bytes of stack that each thread is known to need.
    pub static_stack: u32,
    /// Whether recursion, an indirect call or `alloca` may need more than that.
    pub dynamic_stack: bool,
    /// Bytes of shared memory that each block needs, before any dynamic part.
    pub static_shared: u32,
    /// The most threads that a block may have.
    pub max_block_threads: u32,
}

impl KernelInfo {
    /// The bytes that the parameters take together.
    pub fn parameter_size(&self) -> usize {
        self.parameters.iter().map(|p| p.offset as usize + p.size as usize).max().unwrap_or(0)
    }
}

/// The shape and inputs of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// Blocks along each axis.
    pub grid: [u32; 3],
    /// Threads of a block along each axis.
    pub block: [u32; 3],
    /// Laid out as [`KernelInfo::parameters`] says.
    pub parameters: &'a [u8],
    /// Bytes of stack for each thread, if the kernel's stack is dynamic. A kernel never gets less
    /// than its static stack.
    pub stack_size: u32,
    /// Bytes of shared memory for each block, after the static part.
    pub dynamic_shared: u32,
}

impl Default for Launch<'_> {
    /// One thread, with the 1 KiB stack that both vendors' drivers start with.
    fn default() -> Self {
        Self { grid: [1; 3], block: [1; 3], parameters: &[], stack_size: 1024, dynamic_shared: 0 }
    }
}

impl Launch<'_> {
    /// The bytes of stack that each thread gets.
    pub(crate) fn stack_for(&self, kernel: &KernelInfo) -> u32 {
        kernel.static_stack.max(if kernel.dynamic_stack { self.stack_size } else { 0 })
    }

    /// Refuses a launch that the kernel cannot have, as [`Device::launch`](crate::Device::launch) does.
    pub fn check(&self, kernel: &KernelInfo) -> Result<()> {
        let at_most = |what: &str, value: u128, limit: u64| {
            if value <= limit.into() {
                return Ok(());
            }
            Err(Error::Launch(format!("{value} {what}, but the limit is {limit}")))
        };
        let volume = |size: [u32; 3]| size.map(u128::from).iter().product::<u128>();
        let threads = volume(self.grid).saturating_mul(volume(self.block));
        if threads == 0 {
            return Err(Error::Launch("the grid or the block has a side of 0".into()));
        }
        let block_limit = kernel.max_block_threads.min(limits::BLOCK_THREADS);
        at_most("threads in a block", volume(self.block), block_limit.into())?;
        for ((blocks, limit), axis) in self.grid.into_iter().zip(limits::GRID).zip(['x', 'y', 'z'])
        {
            at_most(&format!("blocks along {axis}"), blocks.into(), limit.into())?;
        }
        at_most("threads in the grid", threads, u64::MAX)?;
        at_most("bytes of stack", self.stack_for(kernel).into(), limits::STACK_SIZE.into())?;
        let shared = u128::from(kernel.static_shared) + u128::from(self.dynamic_shared);
        at_most("bytes of shared memory", shared, limits::SHARED_SIZE.into())?;
        if self.parameters.len() < kernel.parameter_size() {
            return Err(Error::Launch(format!(
                "`{}` takes {} bytes of parameters, but {} were given",
                kernel.name,
                kernel.parameter_size(),
                self.parameters.len()
            )));
        }
        Ok(())
    }
}

/// The coordinates of the `index`th cell of a box, with x varying fastest.
pub(crate) fn coordinates(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    if index < x {
        return [index as u32, 0, 0];
    }
    [(index % x) as u32, (index / x % y) as u32, (index / x / y) as u32]
}
