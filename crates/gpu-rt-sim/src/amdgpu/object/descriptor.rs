//! The 64 bytes that tell the hardware how to start a kernel's waves.

use crate::amdgpu::exec::registers::Allocation;
use crate::amdgpu::target::{FloatMode, Isa};

/// What a kernel may ask to find in its first scalar registers, in their order.
#[derive(Clone, Copy, Debug)]
pub enum Preload {
    ScratchBuffer,
    DispatchPacket,
    Queue,
    Arguments,
    DispatchNumber,
    FlatScratch,
    StackSize,
}

impl Preload {
    const ALL: [Self; 7] = [
        Self::ScratchBuffer,
        Self::DispatchPacket,
        Self::Queue,
        Self::Arguments,
        Self::DispatchNumber,
        Self::FlatScratch,
        Self::StackSize,
    ];

    pub fn words(self) -> u16 {
        match self {
            Self::ScratchBuffer => 4,
            Self::StackSize => 1,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// Its own offset in the image.
    pub offset: u64,
    /// The offset of the first instruction.
    pub entry: u64,
    pub wave_size: u32,
    pub registers: Allocation,
    pub mode: FloatMode,
    /// The scalar register that takes the first of the block's coordinates.
    pub first_system_register: u16,
    /// Which of those the kernel asks for.
    pub block_coordinates: [bool; 3],
    /// How many of the thread's coordinates it asks for.
    pub thread_coordinates: usize,
    preloads: u32,
}

impl Descriptor {
    pub fn parse(isa: Isa, offset: u64, bytes: &[u8; 64]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
        let (resources_3, resources_1, resources_2) = (word(44), word(48), word(52));
        let properties = word(56);
        let wave32 = isa == Isa::Gfx1100 && properties >> 10 & 1 != 0;
        let granule = if isa == Isa::Gfx942 || wave32 { 8 } else { 4 };
        let total = (resources_1 as u16 % 64 + 1) * granule;
        // gfx942 divides one file between the two kinds of register.
        let vectors =
            total.min(if isa == Isa::Gfx942 { (resources_3 as u16 % 64 + 1) * 4 } else { 256 });
        let accumulators = if isa == Isa::Gfx942 { (total - vectors).min(256) } else { 0 };
        Self {
            offset,
            entry: offset.wrapping_add(u64::from(word(16)) | u64::from(word(20)) << 32),
            wave_size: if wave32 { 32 } else { 64 },
            registers: Allocation { vectors, accumulators },
            mode: FloatMode(
                resources_1 >> 12 & 0xff
                    | (resources_1 >> 21 & 1) << 8
                    | (resources_1 >> 23 & 1) << 9,
            ),
            first_system_register: (resources_2 >> 1 & 31) as u16,
            block_coordinates: [7, 8, 9].map(|bit| resources_2 >> bit & 1 != 0),
            thread_coordinates: 1 + (resources_2 >> 11 & 3) as usize,
            preloads: properties,
        }
    }

    pub fn preloads(&self) -> impl Iterator<Item = Preload> {
        Preload::ALL.into_iter().filter(|&preload| self.preloads >> preload as u32 & 1 != 0)
    }
}
