//! Ascending priority, entries without one last, and destructors in reverse.
// host: yes

#![no_std]
#![no_main]

use gpu_rt::{ctor, dtor, entry, println};

macro_rules! traced {
    ($($attribute:meta, $name:ident;)*) => {$(
        #[$attribute]
        fn $name() {
            println!("{}", stringify!($name));
        }
    )*};
}

traced! {
    ctor, init_plain;
    ctor(priority = 65535), init_65535;
    ctor(priority = 1000), init_1000;
    ctor(priority = 0), init_0;
    ctor(priority = 200), init_200;
    dtor(priority = 200), fini_200;
    dtor, fini_plain;
    dtor(priority = 0), fini_0;
    dtor(priority = 65535), fini_65535;
    dtor(priority = 1000), fini_1000;
}

extern "C" fn preinit(argc: i32) {
    println!("preinit with {argc} argument");
}

#[used]
#[unsafe(link_section = ".preinit_array")]
static PREINIT: extern "C" fn(i32) = preinit;

extern "C" fn by_section() {
    println!("section 300");
}

#[used]
#[unsafe(link_section = ".init_array.00300")]
static BY_SECTION: [extern "C" fn(); 2] = [by_section, by_section];

#[entry]
fn main() {
    println!("main");
}
