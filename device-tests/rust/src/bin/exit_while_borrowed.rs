//! `exit` does not unwind, so a value under a lock can be left half changed: here, a sort has one
//! element in two places. No destructor may see that value.

#![no_std]
#![no_main]

use gpu_rt::sync::Mutex;
use gpu_rt::{env, println};

struct Owner(u32);

impl Drop for Owner {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

struct Report(Mutex<[Owner; 3]>);

impl Drop for Report {
    fn drop(&mut self) {
        if env::args().any(|argument| argument == "look") {
            println!("first {}", self.0.get_mut()[0].0);
        }
    }
}

#[gpu_rt::object]
static OTHER: Mutex<Owner> = Mutex::new(Owner(9));

#[gpu_rt::object]
static SORTED: Report = Report(Mutex::new([Owner(2), Owner(3), Owner(1)]));

#[gpu_rt::entry]
fn main() {
    let exits = env::args().any(|argument| argument == "exit");
    OTHER.with(|other| other.lock(|owner| owner.0 -= 1));
    let compare = |a: &Owner, b: &Owner| match (a.0, b.0) {
        (1, 2) if exits => gpu_rt::exit(3),
        (a, b) => a.cmp(&b),
    };
    SORTED.with(|report| report.0.lock(|owners| owners.sort_unstable_by(compare)));
}
