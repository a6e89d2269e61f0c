//! One register of every lane of a warp.

use std::ops::{Deref, DerefMut};

use super::alu::Alu;
use super::code::Op;

pub const WARP_SIZE: usize = 32;

/// The numbers of the lanes in a mask, lowest first.
#[inline(always)]
pub fn each(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = lanes.trailing_zeros() as usize % WARP_SIZE;
        let any = lanes != 0;
        lanes &= lanes.wrapping_sub(1);
        any.then_some(lane)
    })
}

/// The lowest lane of a mask that has one.
#[inline(always)]
pub fn first(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize % WARP_SIZE
}

pub trait Row: Copy + DerefMut<Target = [u64]> + Send + 'static {
    const LANES: usize;

    fn from_fn(value: impl Fn(usize) -> u64) -> Self;

    /// The lanes for which `test` holds.
    fn lanes_where(test: impl Fn(usize) -> bool) -> u32;

    /// Changes the lanes of a mask. It may call `value` for the others too.
    fn update(&mut self, lanes: u32, value: impl Fn(usize, u64) -> u64);

    fn compute(frame: &mut [Self], op: &Op, alu: &Alu, lanes: u32);

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self::from_fn(|_| value)
    }

    #[inline(always)]
    fn assign(&mut self, lanes: u32, from: Self) {
        self.update(lanes, |lane, _| from[lane]);
    }

    /// The value of a mask's first lane, and the lanes of the mask that have the same.
    #[inline(always)]
    fn leading_group(&self, lanes: u32) -> (u64, u32) {
        if Self::LANES == 1 {
            return (self[0], 1);
        }
        let value = self[first(lanes)];
        (value, lanes & Self::lanes_where(|lane| self[lane] == value))
    }

    /// Each value that the lanes of a mask have, with the lanes that have it.
    #[inline(always)]
    fn groups(self, mut lanes: u32) -> impl Iterator<Item = (u64, u32)> {
        std::iter::from_fn(move || {
            let group = (lanes != 0).then(|| self.leading_group(lanes))?;
            lanes &= !group.1;
            Some(group)
        })
    }
}

/// For blocks of one thread, whose registers then lie close together.
#[derive(Clone, Copy)]
pub struct Narrow([u64; 1]);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Wide([u64; WARP_SIZE]);

impl Row for Narrow {
    const LANES: usize = 1;

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> u64) -> Self {
        Self([value(0)])
    }

    #[inline(always)]
    fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
        test(0).into()
    }

    #[inline(always)]
    fn update(&mut self, _: u32, value: impl Fn(usize, u64) -> u64) {
        self[0] = value(0, self[0]);
    }

    #[inline(always)]
    fn compute(frame: &mut [Self], op: &Op, alu: &Alu, _: u32) {
        alu.one_lane(frame, op, 0);
    }
}

impl Row for Wide {
    const LANES: usize = WARP_SIZE;

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> u64) -> Self {
        let mut row = Self([0; WARP_SIZE]);
        for lane in 0..WARP_SIZE {
            row[lane] = value(lane);
        }
        row
    }

    #[inline(always)]
    fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
        let mut lanes = 0u64;
        for lane in 0..WARP_SIZE {
            lanes |= u64::from(test(lane)).wrapping_neg() & 1 << lane;
        }
        lanes as u32
    }

    #[inline(always)]
    fn update(&mut self, lanes: u32, value: impl Fn(usize, u64) -> u64) {
        if lanes == u32::MAX {
            for lane in 0..WARP_SIZE {
                self[lane] = value(lane, self[lane]);
            }
        } else {
            for lane in 0..WARP_SIZE {
                let keep = u64::from(u64::from(lanes) & 1 << lane == 0).wrapping_neg();
                self[lane] = self[lane] & keep | value(lane, self[lane]) & !keep;
            }
        }
    }

    #[inline(always)]
    fn compute(frame: &mut [Self], op: &Op, alu: &Alu, lanes: u32) {
        alu.many_lanes(frame, op, lanes);
    }
}

macro_rules! deref_to_lanes {
    ($($row:ty),*) => {$(
        impl Deref for $row {
            type Target = [u64];

            #[inline(always)]
            fn deref(&self) -> &[u64] {
                &self.0
            }
        }

        impl DerefMut for $row {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [u64] {
                &mut self.0
            }
        }
    )*};
}

deref_to_lanes!(Narrow, Wide);
