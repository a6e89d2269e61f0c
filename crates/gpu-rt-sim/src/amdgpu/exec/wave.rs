//! One wave: its state, and the loop that runs its ops.

use std::sync::Arc;

use super::code::{Code, Lowered};
use super::lanewise::Results;
use super::op::{Flow, Op};
use super::registers::Registers;
use super::stack::Stack;
use super::value::Type;
use crate::amdgpu::dispatch::Dispatch;
use crate::isa::{self, LaneFault, Pause, Place, Turn};
use crate::spin::State;
use crate::{FaultKind, Frame, Waiting};

/// A call in progress. Hardware keeps no such record; this one gives backtraces and checks returns.
#[derive(Clone, Copy)]
struct Call {
    /// The index of the calling op.
    op: u32,
    return_address: u64,
    lanes: u64,
}

/// A barrier that the wave passed without some of its threads.
struct MissedBarrier {
    op: u32,
    calls: Vec<Call>,
}

pub struct Wave {
    pub registers: Registers,
    pub results: Results,
    pub stack: Stack,
    pub dispatch: Arc<Dispatch>,
    /// The index of the next op, or 0 before the first turn.
    next: u32,
    /// The index of the op that ended the last turn.
    last: u32,
    /// The budget that was left when instructions were last counted.
    uncounted_from: i64,
    calls: Vec<Call>,
    /// The lanes that have a thread.
    threads: u64,
    /// The lanes that a barrier did not wait for. They may only be on their way to the end.
    absent: u64,
    missed: Option<MissedBarrier>,
    fault: Option<LaneFault>,
}

impl Wave {
    pub fn new(dispatch: Arc<Dispatch>) -> Self {
        let wave_size = dispatch.code.target.wave_size;
        Self {
            registers: Registers::new(wave_size, dispatch.descriptor.registers),
            results: Results::new(),
            stack: Stack::new(dispatch.stack_size, wave_size),
            dispatch,
            next: 0,
            last: 0,
            uncounted_from: 0,
            calls: Vec::new(),
            threads: 0,
            absent: 0,
            missed: None,
            fault: None,
        }
    }

    #[cold]
    pub fn fail(&mut self, lane: usize, kind: FaultKind) -> Flow {
        // A spill turns on every lane, also those that have no thread or did not make the call.
        let present = self.calls.last().map_or(!0, |call| call.lanes) & self.threads;
        let blamed = present >> lane & 1 != 0 || present == 0;
        let lane = if blamed { lane as u32 } else { present.trailing_zeros() };
        self.fault = Some(LaneFault { lane, kind });
        Flow::Fault
    }

    /// Fails on behalf of the first active thread.
    #[cold]
    pub fn fail_wave(&mut self, kind: FaultKind) -> Flow {
        self.fail(self.first_lane(), kind)
    }

    pub fn first_lane(&self) -> usize {
        (self.registers.exec() & self.threads).trailing_zeros() as usize % 64
    }

    #[inline(always)]
    pub fn address_after(&self, op: &Op) -> u64 {
        self.dispatch.code.addresses.start + u64::from(op.address) + u64::from(op.size)
    }

    /// Ends an access to memory that other threads can see.
    #[inline(always)]
    pub fn after_access(&mut self, op: &Op, turn: &mut Turn) -> Flow {
        if self.absent & self.registers.exec() != 0 {
            self.fail_absent()
        } else if op.polls && turn.poll() {
            Flow::Poll
        } else {
            Flow::Next
        }
    }

    #[cold]
    fn fail_absent(&mut self) -> Flow {
        let lane = (self.absent & self.registers.exec()).trailing_zeros();
        self.fail(lane as usize, FaultKind::DivergentBarrier)
    }

    /// Hardware counts waves, so a barrier that some lanes skip goes unnoticed there. Lanes that
    /// have returned look the same, so the fault waits until a skipping lane shows that it lives.
    fn arrive(&mut self, op: &Op, index: u32, turn: &mut Turn) -> Flow {
        let exec = self.registers.exec();
        if self.absent & exec != 0 {
            return self.fail_absent();
        }
        if !turn.barriers.same_site(0, op.address.into()) {
            return self.fail_wave(FaultKind::DivergentBarrier);
        }
        // `s_barrier` ignores the mask, so LLVM need not restore one that an `if` has left empty.
        if exec != 0 && self.threads & !exec != self.absent {
            self.absent = self.threads & !exec;
            self.missed = Some(MissedBarrier { op: index, calls: self.calls.clone() });
        }
        Flow::Barrier
    }

    fn bad_call(&mut self, address: u64) -> Option<u32> {
        self.fail_wave(FaultKind::BadCall { address });
        None
    }

    #[cold]
    fn resolve_branch(&mut self, code: &Code, lowered: &mut Lowered, index: u32) -> Option<u32> {
        let offset = lowered.ops[index as usize].immediate.into();
        let target = code.find(lowered, offset);
        lowered.ops[index as usize].target = target.unwrap_or(0);
        target.or_else(|| self.bad_call(code.addresses.start + offset))
    }

    fn call(&mut self, code: &Code, lowered: &mut Lowered, index: u32) -> Option<u32> {
        let op = &lowered.ops[index as usize];
        let address = self.registers.read_scalar(&op.sources[0], Type::U64);
        let (result, return_address) = (op.result, self.address_after(op));
        let offset = address.wrapping_sub(code.addresses.start);
        let target = code.find_function(lowered, offset).or_else(|| self.bad_call(address))?;
        // Beyond the return addresses that registers can hold, each call needs stack for its own.
        if self.calls.len() > self.stack.size as usize / 4 + 1024 {
            self.fail_wave(FaultKind::StackOverflow { size: self.stack.size });
            return None;
        }
        self.registers.set_pair(result, return_address);
        self.calls.push(Call { op: index, return_address, lanes: self.registers.exec() });
        Some(target)
    }

    fn jump(&mut self, code: &Code, lowered: &mut Lowered, index: u32) -> Option<u32> {
        let op = &lowered.ops[index as usize];
        let address = self.registers.read_scalar(&op.sources[0], Type::U64);
        if let Some(call) = self.calls.pop_if(|call| call.return_address == address) {
            return Some(call.op + 1);
        }
        let (from, offset) = (op.address.into(), address.wrapping_sub(code.addresses.start));
        let long_branch = |lowered| {
            code.symbols.in_one_function(from, offset).then(|| code.find(lowered, offset))?
        };
        let target = code.find_function(lowered, offset).or_else(|| long_branch(lowered));
        target.or_else(|| self.bad_call(address))
    }

    #[cold]
    fn lacks_register(&mut self, op: &Op) -> Flow {
        let (number, count) = (op.vector_registers - 1, self.registers.allocation.vectors);
        let text = format!("use of v{number}, but the kernel asks for {count} vector registers");
        self.fail_wave(FaultKind::Illegal(text))
    }

    /// Counts the instructions since the last time, during which the same lanes were active.
    #[inline(always)]
    fn count(&mut self, turn: &mut Turn, left: i64) {
        let instructions = (std::mem::replace(&mut self.uncounted_from, left) - left) as u64;
        let lanes = self.registers.exec() & self.threads;
        turn.counters.wave_instructions += instructions;
        turn.counters.lane_instructions += instructions * u64::from(lanes.count_ones());
    }

    /// Runs ops from `self.next` while they lead to known places, and returns what stopped them.
    #[inline(never)]
    fn follow(&mut self, ops: &[Op], turn: &mut Turn, mut left: i64) -> (Flow, i64) {
        let mut rest = ops[self.next as usize..].iter();
        let (flow, op) = loop {
            let op = rest.next().expect("a run ends with a jump");
            if left <= 0 && op.weight != 0 {
                break (Flow::Next, op);
            }
            left -= i64::from(op.weight);
            if op.vector_registers > self.registers.allocation.vectors {
                break (self.lacks_register(op), op);
            }
            let flow = (op.run)(self, op, turn);
            if op.changes_exec {
                self.count(turn, left);
                self.registers.refresh();
            }
            match flow {
                Flow::Next => {}
                Flow::Branch if op.target != 0 => rest = ops[op.target as usize..].iter(),
                _ => break (flow, op),
            }
        };
        self.last = ops.element_offset(op).expect("it is one of them") as u32;
        self.next = self.last + u32::from(flow != Flow::Next);
        (flow, left)
    }

    /// Runs ops until the turn ends, and returns why.
    fn execute(&mut self, code: &Code, lowered: &mut Lowered, turn: &mut Turn) -> Flow {
        let mut left = i64::from(turn.budget);
        self.uncounted_from = left;
        let flow = loop {
            let flow;
            (flow, left) = self.follow(&lowered.ops, turn, left);
            let (index, op) = (self.last, &lowered.ops[self.last as usize]);
            let target = match flow {
                Flow::Branch => self.resolve_branch(code, lowered, index),
                Flow::Call => self.call(code, lowered, index),
                Flow::Jump => self.jump(code, lowered, index),
                Flow::Barrier => break self.arrive(op, index, turn),
                Flow::Unknown => break self.fail_wave(code.unknown(op)),
                _ => break flow,
            };
            let Some(target) = target else { break Flow::Fault };
            self.next = target;
        };
        self.count(turn, left);
        turn.budget = left.max(0) as u32;
        flow
    }
}

impl isa::Wave for Wave {
    fn start(&mut self, place: Place) {
        self.threads = u64::MAX >> (64 - place.lanes);
        self.registers.poison();
        self.dispatch.set_up(&mut self.registers, place, self.threads);
        self.stack.clear();
        self.calls.clear();
        (self.next, self.absent, self.missed) = (0, 0, None);
    }

    fn run(&mut self, turn: &mut Turn) -> Result<Pause, LaneFault> {
        let code = Arc::clone(&self.dispatch.code);
        let mut lowered = code.lock();
        if self.next == 0 {
            let entry = code.find(&mut lowered, self.dispatch.descriptor.entry);
            self.next = entry.expect("the loader checked that the kernel starts in the text");
        }
        let flow = self.execute(&code, &mut lowered, turn);
        if let Some(fault) = self.fault.take() {
            if fault.kind == FaultKind::DivergentBarrier
                && self.absent >> fault.lane & 1 != 0
                && let Some(missed) = self.missed.take()
            {
                // Show the barrier, although this lane never came there.
                self.last = missed.op;
                self.calls = missed.calls.iter().map(|&call| Call { lanes: !0, ..call }).collect();
            }
            return Err(fault);
        }
        Ok(match flow {
            Flow::Poll => Pause::Polling,
            Flow::Barrier => Pause::Barrier,
            Flow::End => Pause::Done,
            _ => Pause::Preempted,
        })
    }

    fn state(&self, state: &mut State) {
        state.add(&[self.next, self.calls.len() as u32]);
        self.registers.add_to(state);
        self.stack.add_to(state);
    }

    fn backtrace(&self, lane: u32) -> Vec<Frame> {
        let code = &self.dispatch.code;
        let lowered = code.lock();
        // A lane that sat out a call is still in the caller.
        let depth = self.calls.iter().take_while(|call| call.lanes >> lane & 1 != 0).count();
        let places = self.calls.iter().map(|call| call.op).chain([self.last]).take(depth + 1);
        let mut offsets: Vec<_> =
            places.map(|op| lowered.ops[op as usize].address.into()).collect();
        offsets.reverse();
        code.symbols.frames(&offsets)
    }

    fn lane_groups(&self) -> Vec<(u64, Option<Waiting>)> {
        let active = match self.registers.exec() & self.threads {
            0 => self.calls.last().map_or(self.threads, |call| call.lanes & self.threads),
            active => active,
        };
        let mut groups = vec![(active, None)];
        let mut rest = self.threads & !active;
        for lanes in self.calls.iter().rev().map(|call| call.lanes).chain([u64::MAX]) {
            groups.push((rest & lanes, Some(Waiting::ForItsWave)));
            rest &= !lanes;
        }
        groups.retain(|&(lanes, _)| lanes != 0);
        groups
    }
}
