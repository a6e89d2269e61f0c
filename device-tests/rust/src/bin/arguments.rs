//! The arguments and the environment, in a constructor and in `main`.
// host: yes
// run: -- one "two words" "" grüße --seed

#![no_std]
#![no_main]

use gpu_rt::{env, eprintln, print, println};

#[gpu_rt::ctor]
fn early() {
    println!("{} arguments", env::args().len());
}

#[gpu_rt::entry]
fn main() {
    for argument in env::args().skip(1) {
        print!("<{argument}>");
    }
    println!();
    println!("{:?}", env::var("STARTUP_CASE"));
    println!("{:?}", env::var("STARTUP_CAS"));
    eprintln!("{}", env::vars_bytes().filter(|(name, _)| name == b"STARTUP_CASE").count());
}
