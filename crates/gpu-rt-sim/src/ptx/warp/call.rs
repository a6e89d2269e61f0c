//! Calls, returns and the stack, which grows upwards.

use super::access::Reach;
use super::{Position, Step, Strand, Warp, fault};
use crate::FaultKind;
use crate::isa::Turn;
use crate::memory::POISON;
use crate::ptx::Launched;
use crate::ptx::code::*;
use crate::ptx::driver::{self, Service};
use crate::ptx::module::Module;
use crate::ptx::row::{Row, each, first};
use crate::ptx::survey::CALL_COST;
use crate::ptx::types::{Space, Type};

const POISONED_WORD: u64 = u64::from_ne_bytes([POISON; 8]);

/// Registers stand in for the spills that a GPU would put on the stack. This many bytes of them
/// for each lane count as an overflow, whatever the stack's size.
const MOST_REGISTER_BYTES: usize = 8 << 20;

/// The call that made a frame, from what its [`LINK`] holds.
pub(super) fn caller(module: &Module, callee: Position, link: u64) -> Position {
    let function = (link >> 32) as u32;
    Position { function, pc: link as u32, base: callee.base - module.code(function).slots }
}

impl<R: Row> Warp<R> {
    /// Takes `start..end` of the lanes' stacks into use, and poisons it.
    #[inline(always)]
    fn claim_stack(&mut self, launch: &Launched, lanes: u32, start: u64, end: u64) -> Step {
        if end > launch.stack_size.into() {
            return fault(lanes, FaultKind::StackOverflow { size: launch.stack_size });
        }
        let (start, end) = (start as usize / 8, end as usize / 8);
        if self.stack.len() < end {
            self.stack.resize(end, R::splat(POISONED_WORD));
        }
        let written = if lanes == self.live { u32::MAX } else { lanes };
        for row in &mut self.stack[start..end] {
            row.update(written, |_, _| POISONED_WORD);
        }
        Ok(())
    }

    /// Gives a function its registers at `base`, and its variables above the stack's `tops`.
    #[inline(always)]
    pub(super) fn open_frame(
        &mut self,
        launch: &Launched,
        lanes: u32,
        function: u32,
        base: u32,
        tops: R,
    ) -> Step {
        let end = base as usize + launch.module.code(function).slots as usize;
        if self.registers.len() < end {
            if end * 8 > MOST_REGISTER_BYTES {
                return fault(lanes, FaultKind::StackOverflow { size: launch.stack_size });
            }
            self.registers.resize(end, R::splat(POISONED_WORD));
        }
        let layout = launch.module.functions[function as usize].survey.frame;
        for (top, lanes) in tops.groups(lanes) {
            let start = (top + CALL_COST + layout.align - 1) & !(layout.align - 1);
            let end = start + layout.size.next_multiple_of(8);
            self.claim_stack(launch, lanes, start, end)?;
            self.registers[(base + FRAME_POINTER) as usize].update(lanes, |_, _| start);
            self.registers[(base + STACK_POINTER) as usize].update(lanes, |_, _| end);
        }
        Ok(())
    }

    #[inline(always)]
    fn copy_row(&mut self, lanes: u32, to: u32, from: u32) {
        let row = self.registers[from as usize];
        self.registers[to as usize].assign(if lanes == self.live { u32::MAX } else { lanes }, row);
    }

    /// Returns whether the strand stays whole.
    #[inline(always)]
    pub(super) fn call(&mut self, launch: &Launched, op: &Op, call: &Call) -> Step<bool> {
        let Strand { lanes, at, .. } = *self.running();
        let callees = &self.registers[(at.base + op.inputs[0]) as usize];
        let (address, same) = callees.leading_group(lanes);
        if same == lanes {
            self.running().at = self.enter(launch, lanes, at, address, call)?;
        } else {
            self.call_several(launch, *callees, call)?;
        }
        Ok(same == lanes)
    }

    #[inline(never)]
    fn call_several(&mut self, launch: &Launched, callees: R, call: &Call) -> Step {
        let Strand { lanes, at, .. } = *self.running();
        let mut parts = Vec::new();
        for (address, lanes) in callees.groups(lanes) {
            parts.push((lanes, self.enter(launch, lanes, at, address, call)?));
        }
        self.part(parts, at.next());
        Ok(())
    }

    #[inline(always)]
    fn enter(
        &mut self,
        launch: &Launched,
        lanes: u32,
        from: Position,
        address: u64,
        call: &Call,
    ) -> Step<Position> {
        let Some(function) = launch.module.function_at(address) else {
            return fault(lanes, FaultKind::BadCall { address });
        };
        let callee = &launch.module.functions[function as usize];
        if callee.signature != call.signature {
            let (expected, found) = (callee.signature.to_string(), call.signature.to_string());
            return fault(
                lanes,
                FaultKind::WrongSignature { callee: callee.name.to_string(), expected, found },
            );
        }
        let base = from.base + launch.module.code(from.function).slots;
        let tops = self.registers[(from.base + STACK_POINTER) as usize];
        self.open_frame(launch, lanes, function, base, tops)?;
        let link = u64::from(from.function) << 32 | u64::from(from.pc);
        self.registers[(base + LINK) as usize].update(lanes, |_, _| link);
        for (parameter, argument) in
            (FIRST_RESULT + call.results.len() as u32..).zip(&call.arguments)
        {
            self.copy_row(lanes, base + parameter, from.base + argument);
        }
        Ok(Position { function, pc: 0, base })
    }

    /// Returns whether the strand stays whole. It may not, if it is a merger of several.
    #[inline(always)]
    pub(super) fn return_to_caller(&mut self, launch: &Launched) -> bool {
        let Strand { lanes, at, .. } = *self.running();
        let links = &self.registers[(at.base + LINK) as usize];
        let (link, same) = links.leading_group(lanes);
        if same == lanes {
            self.running().at = self.leave(launch, lanes, at, link);
        } else {
            self.return_to_several(launch, *links);
        }
        same == lanes
    }

    #[inline(never)]
    fn return_to_several(&mut self, launch: &Launched, links: R) {
        let Strand { lanes, at, .. } = *self.running();
        let leave = |(link, lanes)| (lanes, self.leave(launch, lanes, at, link));
        let parts: Vec<_> = links.groups(lanes).map(leave).collect();
        self.part(parts, Position::NOWHERE);
    }

    #[inline(always)]
    fn leave(&mut self, launch: &Launched, lanes: u32, at: Position, link: u64) -> Position {
        let to = caller(&launch.module, at, link);
        let code = launch.module.code(to.function);
        if let Kind::Call(call) = code.ops[to.pc as usize].kind {
            for (result, target) in (FIRST_RESULT..).zip(&code.calls[call as usize].results) {
                self.copy_row(lanes, to.base + target, at.base + result);
            }
        }
        to.next()
    }

    pub(super) fn alloca(&mut self, launch: &Launched, op: &Op) -> Step<R> {
        let Strand { lanes, at, .. } = *self.running();
        let mut starts = R::splat(0);
        for lane in each(lanes) {
            let [size, align, top] = [op.inputs[0], op.inputs[1], STACK_POINTER]
                .map(|slot| self.registers[(at.base + slot) as usize][lane]);
            let align = u64::from(align as u32).max(CALL_COST).next_power_of_two();
            starts[lane] = top.next_multiple_of(align);
            let end = starts[lane].saturating_add(size).saturating_add(7) & !7;
            self.claim_stack(launch, 1 << lane, starts[lane], end)?;
            self.registers[(at.base + STACK_POINTER) as usize][lane] = end;
        }
        Ok(starts)
    }

    pub(super) fn restore_stack(&mut self, saved: R) -> Step<R> {
        let Strand { lanes, at, .. } = *self.running();
        let [start, end] = [FRAME_POINTER, STACK_POINTER].map(|slot| (at.base + slot) as usize);
        let is_stray = |lane: usize| {
            !(self.registers[start][lane]..=self.registers[end][lane]).contains(&saved[lane])
                || !saved[lane].is_multiple_of(8)
        };
        let stray = lanes & R::lanes_where(is_stray);
        if stray != 0 {
            let cause =
                format!("`stackrestore` to {:#x}, which is not in the frame", saved[first(stray)]);
            return fault(stray, FaultKind::Illegal(cause));
        }
        self.registers[end].assign(lanes, saved);
        Ok(saved)
    }

    /// Runs the body of one of the driver's functions, for each lane in turn.
    pub(super) fn serve(
        &mut self,
        launch: &Launched,
        service: Service,
        turn: &mut Turn,
    ) -> Step<R> {
        let Strand { lanes, at, .. } = *self.running();
        let frame = &mut self.registers[at.base as usize..];
        let mut printed = std::mem::take(turn.printed);
        let mut heap = launch.module.heap.lock().expect("no warp has panicked");
        let served = each(lanes).try_for_each(|lane| {
            let word = |number: u32| frame[(FIRST_RESULT + number) as usize][lane];
            let reach = Reach { launch, turn, stack: &mut self.stack, lanes, written: lanes };
            let read = |address, size: u8| {
                let (space, ty, order) = (Space::Generic, Type::unsigned(size * 8), Order::Weak);
                let transfer = Transfer { space, ty, align: size, order, offset: 0 };
                reach.load_at(frame, &transfer, address, lane).map_err(|fault| fault.kind)
            };
            let result = match service {
                Service::Printf => {
                    driver::printf(&read, word(1), word(2), &mut printed).map(u64::from)
                }
                Service::AssertFail => Err(driver::assertion(&read, [0, 1, 2, 3].map(word))),
                Service::Malloc => Ok(heap.malloc(word(1), turn.memory).unwrap_or(0)),
                Service::Free => heap.free(word(0), turn.memory).map(|()| 0),
            };
            frame[FIRST_RESULT as usize][lane] = result.or_else(|kind| fault(1 << lane, kind))?;
            Ok(())
        });
        *turn.printed = printed;
        turn.progress();
        served.map(|()| R::splat(0))
    }
}
