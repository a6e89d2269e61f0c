//! 100 objects with destructors, a handler and output.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

static LIVE: AtomicU32 = AtomicU32::new(0);

struct Counted(u32);

impl Drop for Counted {
    #[inline(never)]
    fn drop(&mut self) {
        if self.0 == 0 {
            gpu_rt::println!("the first is dropped");
        }
    }
}

macro_rules! objects {
    ($($group:ident)*) => {$(
        mod $group {
            objects!(@ A B C D E F G H I J);
        }
    )*};
    (@ $($name:ident)*) => {$(
        #[gpu_rt::object]
        static $name: crate::Counted = crate::Counted(crate::LIVE.fetch_add(1, crate::Relaxed));
    )*};
}

objects!(a b c d e f g h i j);

#[gpu_rt::entry]
fn main() {
    if gpu_rt::thread::index() == 0 {
        gpu_rt::at_exit(|| gpu_rt::println!("{} objects", LIVE.load(Relaxed))).unwrap();
    }
}
