//! Gives the waves of a few resident blocks their turns, in an order that the seed decides.

use fastrand::Rng;

use crate::barrier::{Barriers, Tally};
use crate::isa::{LaneFault, Pause, Place, Program, Turn, Wave};
use crate::launch::coordinates;
use crate::memory::{Memory, POISON};
use crate::spin::CycleFinder;
use crate::{Config, Counters, Deadlock, Fault, Launch, Status, Thread, Waiter, Waiting};

/// Wave instructions in one slice.
const SLICE: u64 = 100_000;
/// What a turn costs besides its instructions, in the same unit.
const TURN_COST: u64 = 8;
/// How many slices a call may run over to finish proving a stall.
const PROOF_SLICES: u64 = 64;
/// The most rounds that a polling wave sits out while others work.
const LONGEST_NAP: u32 = 256;

/// What a launch works on, which outlives it.
pub struct Machine {
    pub memory: Memory,
    pub counters: Counters,
    pub printed: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Ready,
    /// Until [`Memory::changes`] moves.
    Spinning,
    /// Until [`Barriers::openings`] passes this.
    Blocked(u64),
    Done,
}

struct Resident {
    wave: Box<dyn Wave>,
    activity: Activity,
    live_threads: u32,
    /// Rounds left to sit out, and the length of the last nap.
    nap: (u32, u32),
    cycle: CycleFinder,
    /// [`Memory::changes`] after its last turn.
    seen_changes: u64,
    /// Whether its state has repeated since then. The host can write mapped memory unseen between
    /// calls, so only a repeat within one call is proof.
    suspect: bool,
    /// Whether `cycle` has seen nothing from before this call.
    fresh: bool,
}

struct Block {
    index: u64,
    waves: Vec<Resident>,
    live_waves: usize,
    shared: Vec<u8>,
    barriers: Barriers,
}

/// Visits every block once, in a seeded order, in constant memory.
struct BlockOrder {
    count: u64,
    left: u64,
    next: u64,
    stride: u64,
}

impl BlockOrder {
    fn new(count: u64, rng: &mut Rng) -> Self {
        let coprime = |&stride: &u64| {
            let (mut a, mut b) = (stride, count);
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a == 1
        };
        let stride = (rng.u64(1..=count)..).find(coprime).unwrap_or(1);
        Self { count, left: count, next: rng.u64(..count), stride }
    }

    fn next(&mut self) -> Option<u64> {
        self.left = self.left.checked_sub(1)?;
        self.next = (self.next + self.stride) % self.count;
        Some(self.next)
    }
}

/// A launch in progress.
pub struct Scheduler {
    grid: [u32; 3],
    block_size: [u32; 3],
    block_threads: u32,
    wave_size: u32,
    rng: Rng,
    order: BlockOrder,
    blocks: Vec<Block>,
    /// Every resident wave, as a block and a wave of it, in this round's order.
    round: Vec<(usize, usize)>,
    position: usize,
    /// Whether any wave could run in this round.
    round_was_live: bool,
    /// Whether any wave did more than poll, in the last round and in this one.
    worked: (bool, bool),
}

impl Scheduler {
    pub fn new(
        program: &dyn Program,
        launch: &Launch,
        shared_size: u32,
        config: &Config,
        mut rng: Rng,
    ) -> Self {
        let block_threads: u32 = launch.block.iter().product();
        let wave_size = program.wave_size();
        let waves = block_threads.div_ceil(wave_size) as usize;
        let order = BlockOrder::new(launch.grid.map(u64::from).iter().product(), &mut rng);
        let resident = order.count.min(config.resident_blocks.max(1).into()) as usize;
        let new_wave = |_| Resident {
            wave: program.new_wave(),
            activity: Activity::Done,
            live_threads: 0,
            nap: (0, 0),
            cycle: CycleFinder::default(),
            seen_changes: 0,
            suspect: false,
            fresh: true,
        };
        let new_block = |_| Block {
            index: 0,
            waves: (0..waves).map(new_wave).collect(),
            live_waves: 0,
            shared: vec![POISON; shared_size as usize],
            barriers: Barriers::new(0),
        };
        let mut scheduler = Self {
            grid: launch.grid,
            block_size: launch.block,
            block_threads,
            wave_size,
            rng,
            order,
            blocks: (0..resident).map(new_block).collect(),
            round: (0..resident).flat_map(|block| (0..waves).map(move |w| (block, w))).collect(),
            position: resident * waves,
            round_was_live: true,
            worked: (false, false),
        };
        (0..resident).for_each(|block| scheduler.start_next_block(block));
        scheduler
    }

    fn start_next_block(&mut self, slot: usize) {
        let Some(index) = self.order.next() else { return };
        let block = &mut self.blocks[slot];
        block.index = index;
        block.live_waves = block.waves.len();
        block.shared.fill(POISON);
        block.barriers = Barriers::new(self.block_threads);
        let position = coordinates(index, self.grid);
        for (number, resident) in (0..).zip(&mut block.waves) {
            let first_thread = number * self.wave_size;
            let lanes = self.wave_size.min(self.block_threads - first_thread);
            resident.wave.start(Place { block: position, first_thread, lanes });
            resident.activity = Activity::Ready;
            resident.live_threads = lanes;
            resident.nap = (0, 0);
            resident.cycle.reset();
        }
    }

    pub fn run(&mut self, machine: &mut Machine, slices: u32) -> Status {
        for resident in self.blocks.iter_mut().flat_map(|block| &mut block.waves) {
            resident.fresh = resident.activity == Activity::Spinning;
            if resident.fresh {
                resident.activity = Activity::Ready;
                resident.cycle.reset();
            }
        }
        self.round_was_live = true;
        let slice_end = SLICE * u64::from(slices.max(1));
        let (mut spent, changes) = (0, machine.memory.changes);
        loop {
            if self.position == self.round.len() {
                if !std::mem::take(&mut self.round_was_live) {
                    let done = self.blocks.iter().all(|block| block.live_waves == 0);
                    return if done { Status::Done } else { Status::Stalled(self.deadlock()) };
                }
                self.rng.shuffle(&mut self.round);
                self.position = 0;
                self.worked = (self.worked.1, false);
                // Waves that all poll are likely to wait for the host, which has news to read.
                let is_last_slice = spent + SLICE >= slice_end;
                if is_last_slice && !self.worked.0 && machine.memory.changes != changes {
                    return Status::Running;
                }
            }
            let (block, wave) = self.round[self.position];
            self.position += 1;
            match self.take_turn(block, wave, machine) {
                Ok(cost) => spent += cost,
                Err(fault) => return Status::Fault(self.fault(block, wave, fault)),
            }
            let proving = || spent < slice_end + SLICE * PROOF_SLICES && self.all_suspect(machine);
            if spent >= slice_end && !proving() {
                return Status::Running;
            }
        }
    }

    fn all_suspect(&self, machine: &Machine) -> bool {
        self.blocks.iter().flat_map(|block| &block.waves).all(|resident| {
            matches!(resident.activity, Activity::Done | Activity::Blocked(_))
                || resident.suspect && resident.seen_changes == machine.memory.changes
        })
    }

    /// Runs a wave if it can run, and returns what that cost.
    fn take_turn(&mut self, slot: usize, wave: usize, on: &mut Machine) -> Result<u64, LaneFault> {
        let alone = self.round.len() == 1;
        let block = &mut self.blocks[slot];
        let resident = &mut block.waves[wave];
        match resident.activity {
            Activity::Done => return Ok(0),
            Activity::Spinning if resident.seen_changes == on.memory.changes => return Ok(0),
            Activity::Blocked(openings) if openings == block.barriers.openings => return Ok(0),
            _ => resident.activity = Activity::Ready,
        }
        self.round_was_live = true;
        if resident.nap.0 > 0 && self.worked.0 {
            resident.nap.0 -= 1;
            return Ok(0);
        }

        // Short turns expose races, and long ones keep a wave's registers in the cache. A wave that
        // polled gets time to show whether it still does.
        let polls = resident.nap.1 > 0;
        let longest =
            if self.rng.bool() && !alone && !polls { 1 << self.rng.u32(1..9) } else { 4096 };
        let budget = self.rng.u32(1..=longest);
        let (openings, changes) = (block.barriers.openings, on.memory.changes);
        let mut turn = Turn {
            memory: &mut on.memory,
            shared: &mut block.shared,
            barriers: &mut block.barriers,
            counters: &mut on.counters,
            printed: &mut on.printed,
            budget,
            live_threads: resident.live_threads,
            polls: (0, 0),
        };
        let pause = resident.wave.run(&mut turn)?;
        match pause {
            Pause::Preempted | Pause::Polling => {}
            Pause::Blocked => resident.activity = Activity::Blocked(turn.barriers.openings),
            Pause::Barrier => {
                resident.activity = Activity::Blocked(turn.barriers.openings);
                turn.barriers.arrive(0, Tally { threads: turn.live_threads, votes: 0 }, None);
            }
            Pause::Done => {
                resident.activity = Activity::Done;
                turn.exit_lanes(turn.live_threads);
                block.live_waves -= 1;
            }
        }
        if pause == Pause::Done || turn.barriers.openings != openings {
            turn.progress();
        }
        resident.live_threads = turn.live_threads;
        let cost = TURN_COST + u64::from(budget - turn.budget);
        let only_polled = pause == Pause::Polling && on.memory.changes == changes;
        self.worked.1 |= !only_polled;
        resident.watch(only_polled, on.memory.changes);
        if block.live_waves == 0 {
            self.start_next_block(slot);
        }
        Ok(cost)
    }

    fn thread(&self, slot: usize, wave: usize, lane: u32) -> Thread {
        let block = self.blocks[slot].index;
        let thread = u64::from(wave as u32 * self.wave_size + lane);
        Thread {
            block: coordinates(block, self.grid),
            thread: coordinates(thread, self.block_size),
            index: block * u64::from(self.block_threads) + thread,
        }
    }

    fn fault(&self, slot: usize, wave: usize, LaneFault { lane, kind }: LaneFault) -> Box<Fault> {
        let stack = self.blocks[slot].waves[wave].wave.backtrace(lane);
        Box::new(Fault { kind, thread: self.thread(slot, wave, lane), stack })
    }

    fn deadlock(&self) -> Deadlock {
        let mut waiters: Vec<Waiter> = Vec::new();
        for &(slot, wave) in &self.round {
            let resident = &self.blocks[slot].waves[wave];
            let usual = match resident.activity {
                Activity::Done => continue,
                Activity::Blocked(_) => Waiting::AtBarrier,
                Activity::Ready | Activity::Spinning => Waiting::Spinning,
            };
            for (lanes, waiting) in resident.wave.lane_groups() {
                let lane = lanes.trailing_zeros() % self.wave_size;
                let (thread, threads) = (self.thread(slot, wave, lane), lanes.count_ones());
                let (waiting, stack) = (waiting.unwrap_or(usual), resident.wave.backtrace(lane));
                match waiters.iter_mut().find(|w| w.waiting == waiting && w.stack == stack) {
                    Some(same) => {
                        same.threads += threads;
                        same.thread = std::cmp::min_by_key(same.thread, thread, |t| t.index);
                    }
                    None => waiters.push(Waiter { thread, threads, waiting, stack }),
                }
            }
        }
        waiters.sort_by_key(|waiter| waiter.thread.index);
        Deadlock { waiters, blocks_not_started: self.order.left }
    }
}

impl Resident {
    /// After a turn, slows a wave that polls and parks one that provably spins.
    fn watch(&mut self, only_polled: bool, changes: u64) {
        let nap = if only_polled { (self.nap.1 * 2).clamp(1, LONGEST_NAP) } else { 0 };
        self.nap = (nap / 2, nap);
        if std::mem::replace(&mut self.seen_changes, changes) != changes {
            self.cycle.reset();
            (self.suspect, self.fresh) = (false, true);
        } else if self.activity == Activity::Ready && self.cycle.repeats(&*self.wave) {
            self.suspect = true;
            if std::mem::replace(&mut self.fresh, true) {
                self.activity = Activity::Spinning;
            }
            self.cycle.reset();
        }
    }
}
