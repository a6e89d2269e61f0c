//! Loads and stores whose lanes go to different places in one variable, or in their stacks.
//!
//! The variable is looked up once, for the first lane. From the first lane that goes elsewhere or
//! faults, the rest are left to [`access`](super::access), which handles and explains everything.

use super::access::{Reach, Target, address, is_on_stack, merged, read_number, write_number};
use crate::ptx::code::{Op, Transfer};
use crate::ptx::row::{Row, each, first};
use crate::ptx::types::Type;
use crate::ptx::variable::SHARED_SPACING;

/// Serves lanes in order until one fails, and returns that one and those after it.
#[inline(always)]
fn until_failure(lanes: u32, mut serve: impl FnMut(usize) -> Option<()>) -> u32 {
    let fails = |&lane: &usize| serve(lane).is_none();
    let failed = if lanes == u32::MAX { (0..32).find(fails) } else { each(lanes).find(fails) };
    failed.map_or(0, |lane| lanes >> lane << lane)
}

/// How far an address lies after `start`, if it is aligned.
#[inline(always)]
fn distance(start: u64, address: u64, transfer: &Transfer) -> Option<usize> {
    transfer.is_aligned(address).then_some(address.wrapping_sub(start) as usize)
}

impl<R: Row> Reach<'_, '_, R> {
    /// Returns the lanes that have yet to load.
    #[inline(always)]
    pub(super) fn gather(&self, frame: &mut [R], op: &Op, transfer: &Transfer) -> u32 {
        let left = match transfer.ty.bytes() {
            8 => self.gather_sized::<8>(frame, *op, *transfer),
            4 => self.gather_sized::<4>(frame, *op, *transfer),
            2 => self.gather_sized::<2>(frame, *op, *transfer),
            _ => self.gather_sized::<1>(frame, *op, *transfer),
        };
        left.unwrap_or(self.lanes)
    }

    /// Returns the lanes that have yet to store.
    #[inline(always)]
    pub(super) fn scatter(&mut self, frame: &[R], op: &Op, transfer: &Transfer) -> u32 {
        let left = match transfer.ty.bytes() {
            8 => self.scatter_sized::<8>(frame, op, transfer),
            4 => self.scatter_sized::<4>(frame, op, transfer),
            2 => self.scatter_sized::<2>(frame, op, transfer),
            _ => self.scatter_sized::<1>(frame, op, transfer),
        };
        left.unwrap_or(self.lanes)
    }

    #[inline(never)]
    fn gather_sized<const SIZE: usize>(
        &self,
        frame: &mut [R],
        op: Op,
        mut transfer: Transfer,
    ) -> Option<u32> {
        transfer.ty.bits = SIZE as u8 * 8;
        let (op, transfer, stack) = (&op, &transfer, &*self.stack);
        let leader = address(frame, op, transfer, first(self.lanes));
        let (start, bytes) = match Target::of(transfer.space, leader) {
            Target::Global(_) => self.turn.memory.window(leader)?,
            Target::Shared(own) => {
                (leader - own % SHARED_SPACING, &self.turn.shared[self.shared_variable(own)?])
            }
            Target::Stack(own) => {
                return Some(until_failure(self.lanes, |lane| {
                    let at = distance(leader - own, address(frame, op, transfer, lane), transfer)
                        .filter(|&at| is_on_stack(frame, transfer, at as u64, lane))?;
                    let value = stack.get(at / 8)?[lane] >> (at % 8 * 8);
                    frame[op.result as usize][lane] = transfer.ty.extend(value);
                    Some(())
                }));
            }
        };
        Some(until_failure(self.lanes, |lane| {
            let at = distance(start, address(frame, op, transfer, lane), transfer)?;
            let value = read_number(bytes.get(at..)?.get(..SIZE)?);
            frame[op.result as usize][lane] = transfer.ty.extend(value);
            Some(())
        }))
    }

    #[inline(never)]
    fn scatter_sized<const SIZE: usize>(
        &mut self,
        frame: &[R],
        op: &Op,
        transfer: &Transfer,
    ) -> Option<u32> {
        let (ty, values) = (Type::unsigned(SIZE as u8 * 8), &frame[op.inputs[1] as usize]);
        let leader = address(frame, op, transfer, first(self.lanes));
        let (start, bytes) = match Target::of(transfer.space, leader) {
            Target::Global(_) => self.turn.memory.window_mut(leader)?,
            Target::Shared(own) => {
                let variable = self.shared_variable(own)?;
                (leader - own % SHARED_SPACING, &mut self.turn.shared[variable])
            }
            Target::Stack(own) => {
                let stack = &mut *self.stack;
                return Some(until_failure(self.lanes, |lane| {
                    let at = distance(leader - own, address(frame, op, transfer, lane), transfer)
                        .filter(|&at| is_on_stack(frame, transfer, at as u64, lane))?;
                    let word = &mut stack.get_mut(at / 8)?[lane];
                    *word = merged(*word, values[lane], at as u64, ty);
                    Some(())
                }));
            }
        };
        let mut differences = 0;
        let left = until_failure(self.lanes, |lane| {
            let at = distance(start, address(frame, op, transfer, lane), transfer)?;
            let bytes = bytes.get_mut(at..)?.get_mut(..SIZE)?;
            differences |= read_number(bytes) ^ values[lane];
            write_number(bytes, values[lane]);
            Some(())
        });
        self.turn.memory.changes += u64::from(differences & ty.mask() != 0);
        Some(left)
    }
}
