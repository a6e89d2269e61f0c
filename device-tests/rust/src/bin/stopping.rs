//! `exit`, a panic and `abort` from each phase. The arguments are a phase and what to do there.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering};
use gpu_rt::sync::{Mutex, Once};
use gpu_rt::{at_exit, ctor, dtor, entry, env, object, println, thread};

fn stop_if(phase: &str) {
    let mut arguments = env::args().skip(1);
    while let Some((here, action)) = arguments.next().zip(arguments.next()) {
        match action {
            _ if here != phase => {}
            "panic" => panic!("in {phase}"),
            "abort" => gpu_rt::abort(),
            status => gpu_rt::exit(status.parse().unwrap()),
        }
    }
}

fn trace(phase: &str) {
    println!("{phase}");
    stop_if(phase);
}

struct Traced;

impl Drop for Traced {
    fn drop(&mut self) {
        trace("drop");
    }
}

#[object]
static OBJECT: Traced = Traced;

#[ctor]
fn constructor() {
    at_exit(|| trace("handler")).unwrap();
    trace("init");
}

#[ctor]
fn later() {
    println!("later init");
}

#[dtor]
fn last() {
    println!("last fini");
}

#[dtor]
fn destructor() {
    trace("fini");
    if env::args().any(|argument| argument == "relock") {
        LOCK.lock(|_| println!("locked"));
    }
}

static LOCK: Mutex<u32> = Mutex::new(0);
static ONCE: Once = Once::new();
static TICKETS: AtomicU32 = AtomicU32::new(0);

#[entry]
fn main() {
    if thread::index() == thread::count() / 2 {
        stop_if("main");
    }
    ONCE.call_once(|| stop_if("once"));
    LOCK.lock(|_| {
        if u64::from(TICKETS.fetch_add(1, Ordering::Relaxed)) == thread::count() / 2 {
            stop_if("lock");
        }
    });
}
