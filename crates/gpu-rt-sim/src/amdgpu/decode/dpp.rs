//! The DPP modifier, with which an instruction reads its first source from another lane.

use std::fmt;

use super::Word;
use crate::amdgpu::target::{Isa, Target};

/// The modifier's word, whose low byte, once the register is taken from it, tells the kind.
#[derive(Clone, Copy, Debug)]
pub struct Dpp(Word);

const EIGHT_LANES: u32 = 1;
const EIGHT_LANES_FETCHING: u32 = 2;

impl Dpp {
    /// Whether the field of a first source announces a word of this modifier.
    pub(super) fn is_announced(target: Target, field: u32) -> bool {
        field == 250 || target.isa == Isa::Gfx1100 && matches!(field, 233 | 234)
    }

    pub(super) fn new(target: Target, field: u32, word: Word) -> Option<Self> {
        let kind = match field {
            233 => EIGHT_LANES,
            234 => EIGHT_LANES_FETCHING,
            _ => 0,
        };
        let dpp = Self(Word(word.0 & !0xff | kind));
        let known = match dpp.control() {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f => true,
            0x140 | 0x141 | 0x150..=0x15f => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => target.isa == Isa::Gfx942,
            0x160..=0x16f => target.isa == Isa::Gfx1100,
            _ => false,
        };
        let fetches = target.isa == Isa::Gfx942 && dpp.fetches_inactive();
        (dpp.has_eight_lanes() || known && !fetches).then_some(dpp)
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(Word(bits))
    }

    pub fn bits(self) -> u32 {
        self.0.0
    }

    pub(super) fn has_eight_lanes(self) -> bool {
        self.0.field(0, 8) != 0
    }

    fn control(self) -> usize {
        self.0.field(8, 9) as usize
    }

    pub fn fetches_inactive(self) -> bool {
        if self.has_eight_lanes() {
            self.0.field(0, 8) == EIGHT_LANES_FETCHING
        } else {
            self.0.bit(18)
        }
    }

    pub fn source_lane(self, lane: usize) -> Option<usize> {
        if self.has_eight_lanes() {
            return Some(lane & !7 | self.0.field(8 + lane as u32 % 8 * 3, 3) as usize);
        }
        let (control, row, column) = (self.control(), lane & !15, lane % 16);
        let amount = control % 16;
        match control {
            0..=0xff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
            0x100..=0x10f => (column + amount < 16).then_some(lane + amount),
            0x110..=0x11f => Some(row + column.checked_sub(amount)?),
            0x120..=0x12f => Some(row + (column + 16 - amount) % 16),
            0x130 => (lane < 63).then_some(lane + 1),
            0x134 => Some((lane + 1) % 64),
            0x138 => lane.checked_sub(1),
            0x13c => Some((lane + 63) % 64),
            0x140 => Some(lane ^ 15),
            0x141 => Some(lane ^ 7),
            0x142 => row.checked_sub(1),
            0x143 => (lane >= 32).then_some(31),
            0x150..=0x15f => Some(row + amount),
            _ => Some(lane ^ amount),
        }
    }

    /// Whether a lane takes part, given whether it has a source. Without one, it reads zero.
    pub fn writes(self, lane: usize, has_source: bool) -> bool {
        let lane = lane as u32;
        let chosen = self.0.bit(28 + lane / 16) && self.0.bit(24 + lane / 4 % 4);
        self.has_eight_lanes() || chosen && (has_source || self.0.bit(19))
    }

    pub(super) fn write(self, f: &mut fmt::Formatter<'_>, target: Target) -> fmt::Result {
        let list = |count: usize| -> String {
            let lanes: Vec<_> = (0..count).filter_map(|lane| self.source_lane(lane)).collect();
            format!("{lanes:?}").replace(' ', "")
        };
        let amount = self.control() % 16;
        match self.control() {
            _ if self.has_eight_lanes() => write!(f, " dpp8:{}", list(8)),
            0..=0xff => write!(f, " quad_perm:{}", list(4)),
            0x100..=0x10f => write!(f, " row_shl:{amount}"),
            0x110..=0x11f => write!(f, " row_shr:{amount}"),
            0x120..=0x12f => write!(f, " row_ror:{amount}"),
            0x130..=0x13f => write!(f, " wave_{}:1", ["shl", "rol", "shr", "ror"][amount / 4]),
            0x140 => write!(f, " row_mirror"),
            0x141 => write!(f, " row_half_mirror"),
            0x142 => write!(f, " row_bcast:15"),
            0x143 => write!(f, " row_bcast:31"),
            0x150..=0x15f => write!(f, " row_{}:{amount}", target.pick("newbcast", "share")),
            _ => write!(f, " row_xmask:{amount}"),
        }?;
        if !self.has_eight_lanes() {
            write!(f, " row_mask:{:#x} bank_mask:{:#x}", self.0.field(28, 4), self.0.field(24, 4))?;
            f.write_str(if self.0.bit(19) { " bound_ctrl:1" } else { "" })?;
        }
        f.write_str(if self.fetches_inactive() { " fi:1" } else { "" })
    }
}
