//! The AMDGPU instruction sets gfx942 and gfx1100.
//!
//! [`object`] loads a code object. When a wave first reaches some code, [`decode`] reads it with
//! the help of [`table`], and [`exec`] lowers it to ops and runs them.
#![allow(clippy::precedence, reason = "bit fields read best as hardware manuals write them")]

mod decode;
mod dispatch;
mod exec;
mod listing;
mod object;
mod table;
mod target;

use std::collections::HashMap;
use std::sync::Arc;

pub use listing::check_amdgpu_listing;

use self::dispatch::Dispatch;
use self::exec::code::Code;
use self::object::{CodeObject, Descriptor, Kernel};
use crate::isa::{Image, Program};
use crate::memory::Memory;
use crate::{Config, Global, KernelInfo, Launch, Result};

struct Loaded {
    code: Arc<Code>,
    kernels: Vec<(Kernel, Descriptor)>,
    infos: Vec<KernelInfo>,
    variables: HashMap<Box<str>, Global>,
}

pub fn load(file: &[u8], memory: &mut Memory) -> Result<Box<dyn Image>> {
    let object = CodeObject::parse(file)?;
    let Global { address, size } = object.place(memory)?;
    let variables = object.variables(address);
    let code = Arc::new(Code::new(&object, address..address + size));
    let kernels = object.kernels;
    let infos = kernels.iter().map(|(kernel, _)| kernel.info.clone()).collect();
    Ok(Box::new(Loaded { code, kernels, infos, variables }))
}

impl Image for Loaded {
    fn kernels(&self) -> &[KernelInfo] {
        &self.infos
    }

    fn global(&self, name: &str) -> Option<Global> {
        self.variables.get(name).copied()
    }

    fn prepare(
        &self,
        kernel: usize,
        launch: &Launch,
        _: &Config,
        memory: &mut Memory,
    ) -> Result<Box<dyn Program>> {
        let dispatch =
            Dispatch::new(Arc::clone(&self.code), &self.kernels[kernel], launch, memory)?;
        Ok(Box::new(Arc::new(dispatch)))
    }
}
