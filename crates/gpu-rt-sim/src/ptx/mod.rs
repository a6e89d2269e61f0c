//! The PTX instruction set.
//!
//! Loading reads the top level ([`module`]) and skims each body ([`survey`]). A function's first
//! call turns its text into ops ([`lower`], [`code`]), which a [`warp`] runs on all its lanes.

mod alu;
mod code;
mod declaration;
mod driver;
mod flow;
mod inlining;
mod lexer;
mod lower;
mod module;
mod needs;
mod row;
mod slots;
mod softfloat;
mod source;
mod survey;
mod types;
mod variable;
mod warp;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use self::code::Kind;
use self::module::{Body, Module, Symbol};
use self::needs::SharedLayout;
use self::row::{Narrow, WARP_SIZE, Wide};
use self::types::Space;
use self::warp::Warp;
use crate::isa::{Image, Program, Wave};
use crate::memory::Memory;
use crate::{Config, Error, Global, KernelInfo, KernelKind, Launch, Result};

struct Loaded {
    module: Arc<Module>,
    kernels: Vec<KernelInfo>,
    /// For each kernel.
    shared: Vec<SharedLayout>,
}

fn parse(image: &[u8], memory: &mut Memory) -> Result<Module> {
    // Drivers take PTX as a C string, and editors may add a byte order mark.
    let text = String::from_utf8_lossy(image);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    Module::parse(text.into(), memory).map_err(|error| Error::Image(error.to_string()))
}

/// Checks that the simulator knows every instruction of some PTX, whether or not a run reaches it.
pub fn check_ptx(image: &[u8]) -> Result<()> {
    let module = parse(image, &mut Memory::new())?;
    let mut refused = BTreeMap::new();
    for function in &module.functions {
        if let Body::Text(_) = function.body {
            let code = lower::function(&module, function);
            for (op, &line) in code.ops.iter().zip(&code.lines) {
                if let Kind::Refused(index) = op.kind {
                    refused.entry(code.faults[index as usize].to_string()).or_insert(line);
                }
            }
        }
    }
    let causes: Vec<_> =
        refused.iter().map(|(cause, line)| format!("PTX line {line}: {cause}")).collect();
    if causes.is_empty() { Ok(()) } else { Err(Error::Image(causes.join("\n"))) }
}

pub fn load(image: &[u8], memory: &mut Memory) -> Result<Box<dyn Image>> {
    let module = parse(image, memory)?;
    let stack_needs = needs::stack_needs(&module);
    let shared = SharedLayout::of_kernels(&module);
    let narrow = |bytes: u64| bytes.try_into().unwrap_or(u32::MAX);
    let describe = |(entry, shared): (&module::Entry, &SharedLayout)| KernelInfo {
        name: module.functions[entry.function as usize].name.to_string(),
        kind: KernelKind::Normal,
        parameters: entry.parameters.clone(),
        static_stack: narrow(stack_needs[entry.function as usize].bytes),
        dynamic_stack: stack_needs[entry.function as usize].dynamic,
        static_shared: narrow(shared.size),
        max_block_threads: entry.max_threads,
    };
    let kernels = module.entries.iter().zip(&shared).map(describe).collect();
    Ok(Box::new(Loaded { module: Arc::new(module), kernels, shared }))
}

impl Image for Loaded {
    fn kernels(&self) -> &[KernelInfo] {
        &self.kernels
    }

    fn global(&self, name: &str) -> Option<Global> {
        match *self.module.symbols.get(name)? {
            Symbol::Variable { space: Space::Global | Space::Const, address, size } => {
                Some(Global { address, size })
            }
            _ => None,
        }
    }

    fn prepare(
        &self,
        kernel: usize,
        launch: &Launch,
        config: &Config,
        memory: &mut Memory,
    ) -> Result<Box<dyn Program>> {
        let (info, function) = (&self.kernels[kernel], self.module.entries[kernel].function);
        let bytes = &launch.parameters[..info.parameter_size()];
        let size = bytes.len() as u64;
        let parameters = memory.allocate("the kernel's parameters", size, size)?;
        memory.host_bytes_mut(parameters, bytes.len())?.copy_from_slice(bytes);

        let dynamic = info.static_shared..info.static_shared + launch.dynamic_shared;
        let unused_or_dynamic = |size: Option<u32>| size.map_or(dynamic.clone(), |_| 0..0);
        let mut shared: Vec<_> =
            self.module.shared.iter().map(|variable| unused_or_dynamic(variable.size)).collect();
        for &(index, offset) in &self.shared[kernel].offsets {
            let size = self.module.shared[index].size.unwrap_or(0);
            let bound = size.next_multiple_of(variable::GRANULE as u32);
            shared[index] = offset as u32..offset as u32 + bound;
        }
        Ok(Box::new(Arc::new(Launched {
            module: Arc::clone(&self.module),
            kernel: function,
            grid: launch.grid,
            block: launch.block,
            parameters,
            stack_size: launch.stack_for(info),
            shared,
            dynamic_shared: dynamic,
            config: *config,
        })))
    }
}

/// What all warps of a launch have in common.
struct Launched {
    module: Arc<Module>,
    kernel: u32,
    grid: [u32; 3],
    block: [u32; 3],
    /// The address of the kernel's parameters.
    parameters: u64,
    stack_size: u32,
    /// Where each of [`Module::shared`] lies in a block's memory.
    shared: Vec<Range<u32>>,
    dynamic_shared: Range<u32>,
    config: Config,
}

impl Program for Arc<Launched> {
    fn wave_size(&self) -> u32 {
        WARP_SIZE as u32
    }

    fn new_wave(&self) -> Box<dyn Wave> {
        if self.block == [1; 3] {
            Box::new(Warp::<Narrow>::new(Arc::clone(self)))
        } else {
            Box::new(Warp::<Wide>::new(Arc::clone(self)))
        }
    }
}
