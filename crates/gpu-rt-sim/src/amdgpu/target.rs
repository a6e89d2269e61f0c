//! The GPUs that the simulator runs, and how an image uses one.

/// An instruction set. As a number, it picks a column of the opcode tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    Gfx942,
    Gfx1100,
}

impl Isa {
    /// From the machine field of an ELF header's flags.
    pub fn from_elf_flags(flags: u32) -> Option<Self> {
        match flags & 0xff {
            0x4c => Some(Self::Gfx942),
            0x41 => Some(Self::Gfx1100),
            _ => None,
        }
    }
}

/// All that decides what an instruction's bits mean.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub isa: Isa,
    pub wave_size: u32,
    /// Whether any kernel starts with 32-bit denormals flushed to zero.
    pub flushes: bool,
}

impl Target {
    /// The first value on gfx942, the second on gfx1100.
    pub fn pick<T>(self, gfx942: T, gfx1100: T) -> T {
        if self.isa == Isa::Gfx942 { gfx942 } else { gfx1100 }
    }
}

/// The low byte of the `MODE` register: two rounding modes, then two denormal modes.
#[derive(Clone, Copy, Debug)]
pub struct FloatMode(pub u32);

impl FloatMode {
    pub const KEEPS_F32_INPUTS: u32 = 1 << 4;
    pub const KEEPS_F32_RESULTS: u32 = 1 << 5;

    pub fn flushes(self) -> bool {
        !self.0 & (Self::KEEPS_F32_INPUTS | Self::KEEPS_F32_RESULTS) != 0
    }

    /// What the mode asks for that the simulator does not do.
    pub fn unsupported(self) -> Option<&'static str> {
        if self.0 & 0x0f != 0 {
            Some("the simulator rounds floating-point results only to nearest")
        } else if self.0 & 0xc0 != 0xc0 {
            Some("the simulator does not flush 16-bit or 64-bit denormals")
        } else {
            None
        }
    }
}
