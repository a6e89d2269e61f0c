//! The count of threads that have left `main`.

use crate::machine::{explore, launch};
use crate::sys::protocol::arrivals::Arrivals;
use loom::cell::Cell;
use std::rc::Rc;

fn one_thread_finishes(waves: &[u32]) {
    let written = Vec::from_iter((0..waves.iter().sum()).map(|_| Cell::new(false)));
    let memory = Rc::new((Arrivals::new(), written, Cell::new(0)));
    let grid = launch(waves, &memory, |(left_main, written, finishes), thread| {
        written[thread].set(true);
        if left_main.arrive(written.len() as u64) {
            assert!(written.iter().all(Cell::get));
            finishes.set(finishes.get() + 1);
        }
    });
    grid.wait();
    assert_eq!(memory.2.get(), 1);
}

#[test]
fn the_last_block_sees_every_write() {
    explore(3, || one_thread_finishes(&[1, 1, 1]));
}

#[test]
fn one_lane_arrives_for_the_writes_of_its_wave() {
    explore(2, || one_thread_finishes(&[2, 1]));
}
