//! Turns a function of one lane's values into an operation on a warp.

use super::code::Op;
use super::row::{Row, Wide, each};
use super::types::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    Nearest,
    Zero,
    Down,
    Up,
}

/// What an instruction's modifiers say. It fits a machine register.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub struct Mode {
    pub ty: Type,
    /// The type that a conversion reads.
    pub from: Type,
    pub rounding: Rounding,
    pub flush: bool,
    pub clamp: Clamp,
    /// Means what the operation likes.
    pub detail: u8,
}

/// What happens to a floating-point result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clamp {
    #[default]
    None,
    ZeroToOne,
    NotNegative,
    Finite,
}

impl From<Type> for Mode {
    fn from(ty: Type) -> Self {
        Self { ty, from: ty, ..Self::default() }
    }
}

/// Must not panic, whatever the values: it also sees those of inactive lanes.
pub type Scalar = fn(u64, u64, u64, Mode) -> u64;

/// May be called only if [`has_vectors`].
type Vector = unsafe fn(&mut [Wide], &Op, Mode, u32);

#[derive(Clone, Copy)]
pub struct Alu {
    scalar: Scalar,
    vector: Option<Vector>,
    mode: Mode,
}

/// Whether the CPU runs functions that are marked by [`vectorised`].
pub fn has_vectors() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("fma")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt")
        }
        _ => true,
    }
}

/// Compiles a function for the vector instructions that most CPUs have.
macro_rules! vectorised {
    ($function:item) => {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2"))]
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "lzcnt,popcnt"))]
        $function
    };
}

/// An operation that is common enough to be compiled for whole warps too.
macro_rules! common {
    ($mode:expr, |$a:pat_param, $b:pat_param, $c:pat_param, $m:pat_param| $body:expr) => {{
        use $crate::ptx::{alu, code::Op, row::Row, row::Wide};
        #[inline(always)]
        fn scalar($a: u64, $b: u64, $c: u64, $m: alu::Mode) -> u64 {
            $body
        }
        alu::vectorised! {
            unsafe fn vector(frame: &mut [Wide], op: &Op, mode: alu::Mode, lanes: u32) {
                let [a, b, c] = op.inputs;
                let (a, b, c) = (&frame[a as usize], &frame[b as usize], &frame[c as usize]);
                let result = Wide::from_fn(#[inline(always)] |i| scalar(a[i], b[i], c[i], mode));
                frame[op.result as usize].assign(lanes, result);
            }
        }
        alu::Alu::rare($mode, scalar).with_vector(vector)
    }};
}

pub(super) use {common, vectorised};

impl Alu {
    /// An operation that runs one lane at a time.
    pub fn rare(mode: impl Into<Mode>, scalar: Scalar) -> Self {
        Self { scalar, vector: None, mode: mode.into() }
    }

    pub fn with_vector(self, vector: Vector) -> Self {
        Self { vector: has_vectors().then_some(vector), ..self }
    }

    #[inline(always)]
    pub fn apply(&self, a: u64, b: u64, c: u64) -> u64 {
        (self.scalar)(a, b, c, self.mode)
    }

    #[inline(always)]
    pub fn one_lane<R: Row>(&self, frame: &mut [R], op: &Op, lane: usize) {
        let input = |index: usize| frame[op.inputs[index] as usize][lane];
        frame[op.result as usize][lane] = self.apply(input(0), input(1), input(2));
    }

    #[inline(always)]
    pub fn many_lanes(&self, frame: &mut [Wide], op: &Op, lanes: u32) {
        match self.vector {
            // SAFETY: `with_vector` has checked that the CPU can run it.
            Some(vector) if !lanes.is_power_of_two() => unsafe {
                vector(frame, op, self.mode, lanes);
            },
            _ => each(lanes).for_each(|lane| self.one_lane(frame, op, lane)),
        }
    }
}
