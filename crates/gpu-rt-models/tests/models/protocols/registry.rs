//! The list of exit handlers.

use crate::machine::{explore, launch};
use crate::sys::protocol::arrivals::Arrivals;
use crate::sys::protocol::registry::{Argument, Cursor, Entry, Registry, Slots};
use loom::cell::Cell;
use std::cell::RefCell;
use std::rc::Rc;

impl Slots for Vec<Cell<Option<Entry>>> {
    unsafe fn read(&self, index: u32) -> Entry {
        self[index as usize].get().expect("the slot was written")
    }

    unsafe fn write(&self, index: u32, entry: Entry) {
        self[index as usize].set(Some(entry));
    }
}

/// Handlers are known by their handles.
struct Program {
    registry: Registry<Vec<Cell<Option<Entry>>>>,
    limit: u32,
    left_main: Arrivals,
    /// The test's own records, which loom does not see.
    registered: RefCell<Vec<usize>>,
    ran: RefCell<Vec<usize>>,
}

impl Program {
    fn new(limit: u32) -> Rc<Self> {
        let registry = Registry::new((0..limit).map(|_| Cell::new(None)).collect());
        let (registered, ran) = Default::default();
        Rc::new(Self { registry, limit, left_main: Arrivals::new(), registered, ran })
    }

    fn register(&self, handle: usize, locking: bool) {
        extern "C" fn handler(_: Argument) {}

        if self.registry.admit(self.limit) {
            let entry = Entry { function: Some(handler), argument: Argument::zeroed(), handle };
            // SAFETY: it was admitted, and the slots check each access.
            unsafe { self.registry.push(entry, locking) };
            self.registered.borrow_mut().push(handle);
        }
    }

    fn finish(&self) {
        // SAFETY: the slots check each access.
        while let Some(entry) = unsafe { self.registry.pop() } {
            self.ran.borrow_mut().extend(entry.function.map(|_| entry.handle));
        }
    }

    fn finalize(&self, wanted: impl Fn(usize) -> bool) {
        let mut cursor = Cursor::default();
        // SAFETY: the slots check each access.
        while let Some(entry) = unsafe { self.registry.take(&wanted, &mut cursor) } {
            self.ran.borrow_mut().push(entry.handle);
        }
    }

    /// Returns the handlers in the order that they ran.
    fn expect_each_ran_once(&self, count: usize) -> Vec<usize> {
        let ran = self.ran.take();
        let [mut registered, mut sorted] = [self.registered.take(), ran.clone()];
        registered.sort_unstable();
        sorted.sort_unstable();
        assert_eq!((sorted.len(), sorted), (count, registered));
        ran
    }
}

#[test]
fn the_finish_runs_each_handler_once_and_newest_first() {
    explore(3, || {
        let program = Program::new(4);
        let grid = launch(&[1, 1], &program, |program, thread| {
            program.register(thread, false);
            program.register(thread + 2, false);
            if program.left_main.arrive(2) {
                program.finish();
            }
        });
        grid.wait();
        let ran = program.expect_each_ran_once(4);
        let turn = |handle| ran.iter().position(|&other| other == handle);
        assert!(turn(2) < turn(0) && turn(3) < turn(1), "{ran:?}");
    });
}

#[test]
fn lanes_that_register_together_get_a_slot_each() {
    explore(1, || {
        let program = Program::new(3);
        let grid = launch(&[2, 1], &program, |program, thread| {
            program.register(thread, false);
            if program.left_main.arrive(3) {
                program.finish();
            }
        });
        grid.wait();
        program.expect_each_ran_once(3);
    });
}

#[test]
fn a_race_for_the_last_slots_fills_them_and_no_more() {
    explore(3, || {
        let program = Program::new(2);
        launch(&[1, 1, 1], &program, |program, thread| program.register(thread, false)).wait();
        program.finish();
        program.expect_each_ran_once(2);
    });
}

#[test]
fn finalizing_while_a_wave_registers_loses_nothing() {
    explore(1, || {
        let program = Program::new(2);
        let grid = launch(&[2, 1], &program, |program, thread| match thread {
            2 => program.finalize(|handle| handle == 0),
            _ => program.register(thread, true),
        });
        grid.wait();
        assert!(!program.ran.borrow().contains(&1));
        program.finish();
        program.expect_each_ran_once(2);
    });
}

#[test]
fn a_wave_can_take_the_slots_that_a_finalize_has_freed() {
    explore(1, || {
        let program = Program::new(4);
        (0..2).for_each(|_| program.register(7, true));
        let grid = launch(&[2, 1], &program, |program, thread| match thread {
            2 => program.finalize(|handle| handle == 7),
            _ => program.register(thread, true),
        });
        grid.wait();
        program.finish();
        assert_eq!(program.expect_each_ran_once(4), [7, 7, 1, 0]);
    });
}

#[test]
fn two_threads_never_finalize_the_same_handler() {
    explore(2, || {
        let program = Program::new(2);
        let grid = launch(&[1, 1], &program, |program, thread| {
            program.register(thread, true);
            program.finalize(|_| true);
        });
        grid.wait();
        program.expect_each_ran_once(2);
    });
}
