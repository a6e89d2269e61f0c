//! One launch: what the driver writes to memory for it, and what hardware puts in registers.

use std::sync::Arc;

use super::exec::code::Code;
use super::exec::registers::{EXEC, MODE, Registers, vector};
use super::exec::wave::Wave;
use super::object::{Descriptor, Hidden, Kernel, Preload};
use crate::isa::{self, Place, Program};
use crate::launch::coordinates;
use crate::memory::{Memory, SHARED_APERTURE, STACK_APERTURE};
use crate::{Error, Launch, Result};

/// Both GPUs give a block this much shared memory at most.
const SHARED_SIZE: u32 = 64 << 10;
/// The compiler may read arguments in pieces this large.
const ARGUMENT_GRANULE: usize = 64;

pub struct Dispatch {
    pub code: Arc<Code>,
    pub descriptor: Descriptor,
    pub stack_size: u32,
    pub dynamic_stack: bool,
    block: [u32; 3],
    arguments: u64,
    packet: u64,
    queue: u64,
}

/// Allocates constant memory, and lays fields of little-endian numbers into it.
fn record(
    memory: &mut Memory,
    name: &str,
    mut bytes: Vec<u8>,
    fields: &[(u32, u32, u64)],
) -> Result<u64> {
    for &(offset, size, value) in fields {
        let size = size.min(8) as usize;
        bytes[offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }
    let address = memory.allocate(name, bytes.len() as u64, bytes.len() as u64)?;
    memory.host_bytes_mut(address, bytes.len())?.copy_from_slice(&bytes);
    Ok(address)
}

impl Dispatch {
    pub fn new(
        code: Arc<Code>,
        (kernel, descriptor): &(Kernel, Descriptor),
        launch: &Launch,
        memory: &mut Memory,
    ) -> Result<Self> {
        let shared_size = kernel.info.static_shared + launch.dynamic_shared;
        let threads =
            [0, 1, 2].map(|axis| u64::from(launch.grid[axis]) * u64::from(launch.block[axis]));
        if let Some(reason) = descriptor.mode.unsupported() {
            return Err(Error::Launch(reason.into()));
        } else if shared_size > SHARED_SIZE {
            let text =
                format!("{shared_size} bytes of shared memory, but the limit is {SHARED_SIZE}");
            return Err(Error::Launch(text));
        } else if threads[0] > u32::MAX.into() {
            let text = format!("{} threads along x, but the limit is {}", threads[0], u32::MAX);
            return Err(Error::Launch(text));
        }
        let stack_size = launch.stack_for(&kernel.info);
        let dimensions = threads.iter().rposition(|&side| side > 1).unwrap_or(0) as u64 + 1;

        let apertures = [(0x40, 4, SHARED_APERTURE >> 32), (0x44, 4, STACK_APERTURE >> 32)];
        let queue = record(memory, "the queue", vec![0; 256], &apertures)?;

        let mut bytes = launch.parameters[..kernel.info.parameter_size()].to_vec();
        bytes.resize((kernel.argument_size as usize).next_multiple_of(ARGUMENT_GRANULE), 0);
        let value = |hidden| match hidden {
            Hidden::Blocks(axis) => launch.grid[axis].into(),
            Hidden::BlockSize(axis) => launch.block[axis].into(),
            Hidden::Dimensions => dimensions,
            Hidden::DynamicShared => launch.dynamic_shared.into(),
            Hidden::StackAperture => STACK_APERTURE >> 32,
            Hidden::SharedAperture => SHARED_APERTURE >> 32,
            Hidden::Queue => queue,
        };
        let hidden = kernel.hidden.iter().map(|&(kind, at)| (at.offset, at.size, value(kind)));
        let arguments =
            record(memory, "the kernel's arguments", bytes, &hidden.collect::<Vec<_>>())?;

        const KERNEL_DISPATCH: u64 = 2;
        let fields = [
            (0, 2, KERNEL_DISPATCH),
            (2, 2, dimensions),
            (4, 2, launch.block[0].into()),
            (6, 2, launch.block[1].into()),
            (8, 2, launch.block[2].into()),
            (12, 4, threads[0]),
            (16, 4, threads[1]),
            (20, 4, threads[2]),
            (24, 4, stack_size.into()),
            (28, 4, shared_size.into()),
            (32, 8, code.addresses.start + descriptor.offset),
            (40, 8, arguments),
        ];
        let packet = record(memory, "the dispatch packet", vec![0; 64], &fields)?;
        let (descriptor, dynamic_stack) = (*descriptor, kernel.info.dynamic_stack);
        let block = launch.block;
        Ok(Self { code, descriptor, stack_size, dynamic_stack, block, arguments, packet, queue })
    }

    /// Writes the registers that a wave starts with. `threads` has a bit for each of its threads.
    pub fn set_up(&self, registers: &mut Registers, place: Place, threads: u64) {
        let mut slot = 0;
        for preload in self.descriptor.preloads() {
            match preload {
                Preload::DispatchPacket => registers.set_pair(slot, self.packet),
                Preload::Queue => registers.set_pair(slot, self.queue),
                Preload::Arguments => registers.set_pair(slot, self.arguments),
                Preload::DispatchNumber => registers.set_pair(slot, self.packet >> 32),
                Preload::StackSize => registers.set_word(slot, self.stack_size),
                // Neither GPU needs these to reach its stack.
                Preload::ScratchBuffer | Preload::FlatScratch => {}
            }
            slot += preload.words();
        }
        let wanted = place.block.into_iter().zip(self.descriptor.block_coordinates);
        for (slot, (value, _)) in
            (self.descriptor.first_system_register..).zip(wanted.filter(|w| w.1))
        {
            registers.set_word(slot, value);
        }
        // The first vector register packs ten bits for each coordinate.
        let mask = u32::MAX >> (32 - 10 * self.descriptor.thread_coordinates.min(3));
        for lane in 0..place.lanes {
            let [x, y, z] = coordinates((place.first_thread + lane).into(), self.block);
            registers.set_lane(vector(0), 0, lane as usize, (x | y << 10 | z << 20) & mask);
        }
        registers.set_pair(EXEC, threads);
        registers.refresh();
        registers.set_word(MODE, self.descriptor.mode.0);
    }
}

impl Program for Arc<Dispatch> {
    fn wave_size(&self) -> u32 {
        self.code.target.wave_size
    }

    fn new_wave(&self) -> Box<dyn isa::Wave> {
        Box::new(Wave::new(Arc::clone(self)))
    }
}
