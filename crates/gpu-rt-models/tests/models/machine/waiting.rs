//! Waiting that orders no memory.
//!
//! loom tries each round of a spin loop, and with two threads spinning there is no end to them. So a
//! waiter parks. Waking it passes on all that the waker has seen, so a thread that sees nothing
//! does that.

use loom::thread::{self, Thread};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

type Waiter = (Thread, Box<dyn Fn() -> bool>);

thread_local! {
    static WAITERS: RefCell<Vec<Waiter>> = const { RefCell::new(Vec::new()) };
}

pub fn until(condition: impl Fn() -> bool + 'static) {
    if !condition() {
        WAITERS.with_borrow_mut(|waiters| waiters.push((thread::current(), Box::new(condition))));
        thread::park();
    }
}

/// Runs `model`. If it deadlocks, loom reports too many branches.
pub fn with_waker(model: impl Fn()) {
    let finished = Rc::new(Cell::new(false));
    let is_finished = finished.clone();
    thread::spawn(move || {
        while !is_finished.get() {
            let mut waiters = WAITERS.take();
            waiters.extract_if(.., |(_, condition)| condition()).for_each(|(it, _)| it.unpark());
            WAITERS.set(waiters);
            thread::yield_now();
        }
    });
    model();
    finished.set(true);
}
