//! What an instruction set gives the scheduler, and what it gets in return.

use crate::barrier::Barriers;
use crate::memory::{Memory, SHARED_APERTURE};
use crate::spin::State;
use crate::{Access, Config, Counters, FaultKind, Frame, Global, KernelInfo, Launch};
use crate::{Result, Waiting};

/// A loaded image. The device frees whatever its loader allocated, at unload or on an error.
pub trait Image: Send {
    fn kernels(&self) -> &[KernelInfo];

    fn global(&self, name: &str) -> Option<Global>;

    /// Readies a launch that has passed [`Launch::check`], of `self.kernels()[kernel]`. The device
    /// frees whatever this allocates when the launch ends.
    fn prepare(
        &self,
        kernel: usize,
        launch: &Launch,
        config: &Config,
        memory: &mut Memory,
    ) -> Result<Box<dyn Program>>;
}

/// One launch of one kernel.
pub trait Program: Send {
    fn wave_size(&self) -> u32;

    /// A wave to be started. The scheduler makes few, and starts each many times.
    fn new_wave(&self) -> Box<dyn Wave>;
}

/// Which threads a wave runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The block within the grid.
    pub block: [u32; 3],
    /// The number within the block of lane 0's thread; see [`crate::launch::coordinates`].
    pub first_thread: u32,
    /// How many lanes have a thread.
    pub lanes: u32,
}

pub trait Wave: Send {
    /// Goes to the kernel's first instruction, with a fresh stack.
    fn start(&mut self, place: Place);

    /// Executes until `turn.budget` is used up or there is another reason to pause. The wave
    /// lowers the budget by what it executed, and adds to `turn.counters`.
    fn run(&mut self, turn: &mut Turn) -> Result<Pause, LaneFault>;

    /// Adds everything of its own that decides what the wave does next: program counter first,
    /// then masks, registers and stack. A wave whose state repeats is spinning.
    fn state(&self, state: &mut State);

    /// The calls of a lane, innermost first, after a pause or a fault.
    fn backtrace(&self, lane: u32) -> Vec<Frame>;

    /// Masks of live lanes that stand at the same place, for a deadlock diagnosis. `None` as the
    /// reason leaves it to the scheduler, which knows whether the wave spins or is blocked.
    fn lane_groups(&self) -> Vec<(u64, Option<Waiting>)>;
}

/// Why a wave's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The budget is used up.
    Preempted,
    /// It slept, or [`Turn::poll`] said to pause.
    Polling,
    /// The whole wave arrived at barrier 0. It resumes, at the next instruction, once every wave
    /// of the block has arrived or ended.
    Barrier,
    /// It called [`Barriers::arrive`] itself, and can do nothing until some barrier opens.
    Blocked,
    /// Every lane has ended.
    Done,
}

#[derive(Debug)]
pub struct LaneFault {
    pub lane: u32,
    pub kind: FaultKind,
}

/// Everything outside a wave that it can reach during one turn.
pub struct Turn<'a> {
    pub memory: &'a mut Memory,
    /// The block's shared memory. Whoever changes it directly must call [`Self::progress`].
    pub shared: &'a mut [u8],
    pub barriers: &'a mut Barriers,
    pub counters: &'a mut Counters,
    /// Text for [`Device::take_printed`](crate::Device::take_printed).
    pub printed: &'a mut Vec<u8>,
    /// Wave instructions left in this turn. Overshooting it a little does no harm.
    pub budget: u32,
    /// The wave's threads that barriers still wait for.
    pub live_threads: u32,
    /// [`Memory::changes`] at the last poll, and how many polls have seen that value.
    pub polls: (u64, u32),
}

impl Turn<'_> {
    /// Call after each atomic, volatile or cache-bypassing read. If it returns true, the wave
    /// seems to be waiting, and should end its turn with [`Pause::Polling`].
    #[inline]
    pub fn poll(&mut self) -> bool {
        const IDLE_POLLS: u32 = 6;
        if self.polls.0 != self.memory.changes {
            self.polls = (self.memory.changes, 0);
        }
        self.polls.1 += 1;
        self.polls.1 >= IDLE_POLLS
    }

    /// Records that something happened which could end a wait.
    #[inline]
    pub fn progress(&mut self) {
        self.memory.changes += 1;
    }

    /// The time in instructions. A loop that reads it may end by itself, so it is not spinning.
    pub fn clock(&mut self) -> u64 {
        self.progress();
        self.counters.wave_instructions
    }

    /// Stops barriers waiting for lanes that ended before the rest of their wave.
    pub fn exit_lanes(&mut self, lanes: u32) {
        self.live_threads -= lanes;
        self.barriers.leave(lanes);
    }

    #[cold]
    pub fn outside_shared(&self, access: Access, offset: u32, size: usize) -> FaultKind {
        FaultKind::OutOfBounds {
            access,
            address: SHARED_APERTURE + u64::from(offset),
            size: size as u64,
            region: format!("offset {offset} of shared memory ({} bytes)", self.shared.len()),
        }
    }
}
