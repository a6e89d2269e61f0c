//! Safe code cannot reach an object before it is built or after it is dropped.

#![no_std]
#![no_main]

use gpu_rt::{ctor, dtor, entry, env, object, println};

struct Traced(&'static str);

impl Drop for Traced {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn use_if(phase: &str) {
    match (env::args().nth(1) == Some(phase)).then(|| env::args().nth(2)).flatten() {
        Some("global") => GLOBAL.with(|object| println!("{}", object.0)),
        Some("constant") => CONSTANT.with(|object| println!("{}", object.0)),
        Some("shared") => OUTER.with(|object| println!("{}", object.0)),
        Some(_) => gpu_rt::exit(3),
        None => {}
    }
}

#[ctor]
fn early() {
    use_if("early");
}

#[dtor]
fn late() {
    use_if("late");
}

#[object]
static GLOBAL: Traced = Traced("global");

#[object(constant)]
static CONSTANT: Traced = Traced("constant");

#[object(shared)]
static OUTER: Traced = Traced("outer shared");

#[object(shared)]
static INNER: Traced = OUTER.with(|outer| Traced(&outer.0[6..]));

#[entry]
fn main() {
    use_if("main");
}
