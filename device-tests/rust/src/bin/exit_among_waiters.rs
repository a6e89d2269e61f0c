//! One thread ends the program while the others wait, its own wave's lanes among them. The
//! arguments are how they wait and how it ends.

#![no_std]
#![no_main]

use core::hint::{black_box, spin_loop};
use core::sync::atomic::{AtomicBool, Ordering};
use gpu_rt::sync::{Mutex, Once, barrier};
use gpu_rt::{env, println, thread};

static READY: AtomicBool = AtomicBool::new(false);
static LOCK: Mutex<()> = Mutex::new(());
static ONCE: Once = Once::new();

#[gpu_rt::dtor]
fn last() {
    println!("destructor");
}

#[inline(always)]
fn end_if(condition: bool, how: &str) {
    if condition {
        println!("ending");
        match how {
            "exit" => gpu_rt::exit(3),
            "success" => gpu_rt::exit(0),
            "abort" => gpu_rt::abort(),
            _ => panic!("on purpose"),
        }
    }
}

#[gpu_rt::entry]
fn main() {
    let [wait, how] = [1, 2].map(|index| env::args().nth(index).unwrap());
    let chosen = thread::index() == 5;
    // A wave that had yet to start would not enter `main`, and leave none to wait.
    // SAFETY: no thread has branched.
    unsafe { barrier() };
    match wait {
        "for-ever" => {
            end_if(chosen, how);
            loop {
                spin_loop();
            }
        }
        "flag" => {
            end_if(chosen, how);
            READY.fetch_or(black_box(chosen), Ordering::Relaxed);
            while !READY.load(Ordering::Relaxed) {
                spin_loop();
            }
        }
        "in-loop" => {
            let mut rounds = 0u8;
            while !READY.load(Ordering::Relaxed) {
                rounds = black_box(rounds.saturating_add(1));
                end_if(chosen && rounds == 3, how);
            }
        }
        "index" => {
            let found = black_box([false; 4])[black_box(usize::from(chosen) * 4)];
            while READY.load(Ordering::Relaxed) == found {
                spin_loop();
            }
        }
        "barrier" => {
            end_if(chosen, how);
            // SAFETY: each thread that has not ended is here.
            unsafe { barrier() };
        }
        "lock" => LOCK.lock(|()| end_if(true, how)),
        _ => ONCE.call_once(|| end_if(true, how)),
    }
}
