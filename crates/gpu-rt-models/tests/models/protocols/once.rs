//! The init gate, `Once`, and the guards of C++'s local statics.

use crate::machine::{explore, launch};
use crate::sync::once_flag::OnceFlag;
use crate::sys::guard::*;
use crate::sys::stop::wait_for_holder;
use loom::cell::Cell;
use std::rc::Rc;

struct Object {
    flag: OnceFlag,
    times_built: Cell<u32>,
}

impl Object {
    fn new() -> Rc<Self> {
        Rc::new(Self { flag: OnceFlag::new(), times_built: Cell::new(0) })
    }

    fn build(&self) {
        self.times_built.set(self.times_built.get() + 1);
    }
}

/// Two threads in depth, and three with fewer switches.
fn explore_builders(pass: fn(&Object)) {
    for (waves, preemptions) in [(&[1; 2][..], 4), (&[1; 3], 1)] {
        explore(preemptions, move || {
            let grid = launch(waves, &Object::new(), move |object, _| {
                pass(object);
                assert_eq!(object.times_built.get(), 1);
            });
            grid.wait();
        });
    }
}

#[test]
fn the_gate_runs_constructors_once_and_shows_their_writes() {
    explore_builders(|object| object.flag.run(0, || object.build(), wait_for_holder));
}

#[test]
fn a_guard_builds_its_object_once_and_shows_it() {
    explore_builders(|object| {
        if __cxa_guard_acquire(&object.flag) != 0 {
            object.build();
            __cxa_guard_release(&object.flag);
        }
    });
}

/// The loop that the linker writes.
#[test]
fn an_outlined_initialiser_builds_its_object_once_and_shows_it() {
    explore_builders(|object| {
        let mut turn = 0;
        loop {
            turn = __gpu_rt_guard_turn(turn);
            let won = __gpu_rt_guard_try(&object.flag, turn);
            if won {
                object.build();
                __cxa_guard_release(&object.flag);
            }
            if __gpu_rt_guard_rejoin(&object.flag, won.into()) {
                break;
            }
        }
    });
}

#[test]
fn an_aborted_guard_passes_its_object_to_the_next_thread() {
    explore(3, || {
        let grid = launch(&[1, 1], &Object::new(), |object, _| {
            while __cxa_guard_acquire(&object.flag) != 0 {
                object.build();
                match object.times_built.get() {
                    1 => __cxa_guard_abort(&object.flag),
                    _ => __cxa_guard_release(&object.flag),
                }
            }
            assert_eq!(object.times_built.get(), 2);
        });
        grid.wait();
    });
}
