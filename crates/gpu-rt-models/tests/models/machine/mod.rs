//! A GPU made of loom's threads.

pub mod arch;
pub mod atomic;
mod waiting;

use loom::thread::JoinHandle;
use std::rc::Rc;

/// Runs `model` in every order with up to `preemptions` forced switches, and with every value that
/// a load may give.
pub fn explore(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 10_000;
    builder.check(move || {
        atomic::clear_memory();
        arch::wave(1).for_each(arch::Lane::enter);
        waiting::with_waker(&model);
    });
}

/// Threads that have been started.
pub struct Grid(Vec<JoinHandle<()>>);

/// Runs `kernel` on waves with these numbers of lanes, and gives it each thread's index. A wave's
/// lanes must all make the same calls. Lanes that part are modelled as waves of one.
pub fn launch<T: 'static>(
    waves: &[u32],
    memory: &Rc<T>,
    kernel: impl Fn(&T, usize) + Copy + 'static,
) -> Grid {
    let lanes = waves.iter().flat_map(|&size| arch::wave(size));
    let start = |(index, lane): (usize, arch::Lane)| {
        let memory = memory.clone();
        loom::thread::spawn(move || {
            lane.enter();
            kernel(&memory, index);
        })
    };
    Grid(lanes.enumerate().map(start).collect())
}

impl Grid {
    /// The end of a kernel orders all of its accesses before the caller's later ones.
    pub fn wait(self) {
        self.0.into_iter().for_each(|thread| thread.join().unwrap());
    }
}
