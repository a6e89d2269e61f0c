//! 48 globals with a constructor and a destructor each.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// Atomic, so that the compiler cannot evaluate the objects away.
static LIVE: AtomicI32 = AtomicI32::new(0);

struct Object<const N: u32> {
    order: i32,
}

impl<const N: u32> Object<N> {
    fn new() -> Self {
        let order = LIVE.load(Relaxed);
        LIVE.store(order + 1, Relaxed);
        Self { order }
    }
}

impl<const N: u32> Drop for Object<N> {
    fn drop(&mut self) {
        LIVE.store(if LIVE.load(Relaxed) == self.order + 1 { self.order } else { -1000 }, Relaxed);
    }
}

macro_rules! objects {
    ($($number:literal)*) => {$(
        const _: () = {
            #[gpu_rt::object]
            static OBJECT: Object<$number> = Object::new();
        };
    )*};
}

objects!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
objects!(24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47);

#[gpu_rt::dtor]
fn check_all_destroyed() {
    if LIVE.load(Relaxed) != 0 {
        gpu_rt::abort();
    }
}

#[gpu_rt::entry]
fn main() -> i32 {
    (LIVE.load(Relaxed) != 48).into()
}
