//! Long lines stay whole, and a print or a panic inside formatting loses nothing.

#![no_std]
#![no_main]

use core::fmt::{self, Display};
use gpu_rt::{env, println, thread};

struct Nested(&'static str);

impl Display for Nested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            "print" => println!("inner"),
            "panic" => panic!("inner"),
            _ => panic!("{self}"),
        }
        f.write_str("outer")
    }
}

#[gpu_rt::entry]
fn main() {
    match env::args().nth(1).unwrap() {
        "long" => println!("{0:03}{0:->20000}{0:03}", thread::index() + 100),
        "panic-in-panic" => panic!("{}", Nested("again")),
        what => {
            println!("before");
            println!("{}", Nested(what));
        }
    }
}
