//! The functions that modifiers and compound instructions are lowered to.

use super::Meaning;
use super::numeric::{bit_field, flush, signed_bit_field, unit_interval};
use crate::amdgpu::exec::lanewise;
use crate::amdgpu::exec::value::Half;

pub const MOVE: Meaning = lanes!(|value: u32| value);
pub const MOVE_SCALAR_PAIR: Meaning = scalar!(|value: u64| value);
pub const EXTRACT: Meaning = lanes!(bit_field);
pub const EXTRACT_SIGNED: Meaning = lanes!(signed_bit_field);
pub const INSERT: Meaning = lanes!(|value: u32, shift: u32, mask: u32, old: u32| value
    << (shift % 32)
    & mask
    | old & !mask);
pub const CHANGE_SIGN: Meaning = lanes!(|value: u32, keep: u32, flip: u32| value & keep ^ flip);
pub const CHANGE_SIGN_64: Meaning = lanes!(|value: u64, keep: u64, flip: u64| value & keep ^ flip);
pub const PICK_HALVES: Meaning = lanes!(|value: u32, low: u32, high: u32, flip: u32| {
    (bit_field(value, low, 16) | bit_field(value, high, 16) << 16) ^ flip
});
pub const WIDEN: Meaning = lanes!(|value: Half| value.0 as f32);
pub const FLUSH_UNLESS: Meaning =
    lanes!(|value: f32, mode: u32, bit: u32| if mode & bit != 0 { value } else { flush(value) });

// For 16, 32 and 64 bits.
pub const SCALE: [Meaning; 3] = [
    lanes!(|value: Half, by: f32| Half(value.0 * f64::from(by))),
    lanes!(|value: f32, by: f32| value * by),
    lanes!(|value: f64, by: f32| value * f64::from(by)),
];
pub const CLAMP: [Meaning; 3] = [
    lanes!(|value: Half| Half(unit_interval(value.0))),
    lanes!(|value: f32| unit_interval(value.into()) as f32),
    lanes!(unit_interval),
];
