//! 100 constructors, and nothing else that calls through a pointer.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

static RUN: AtomicI32 = AtomicI32::new(0);

macro_rules! constructors {
    ($($tens:literal)*) => {$(constructors!($tens: 0 1 2 3 4 5 6 7 8 9);)*};
    ($tens:literal: $($ones:literal)*) => {$(
        const _: () = {
            #[gpu_rt::ctor]
            fn count_if_in_order() {
                let number = const { [$tens, $ones] };
                let _ = RUN.compare_exchange(number[0] * 10 + number[1], RUN.load(Relaxed) + 1, Relaxed, Relaxed);
            }
        };
    )*};
}

constructors!(0 1 2 3 4 5 6 7 8 9);

#[gpu_rt::entry]
fn main() -> i32 {
    RUN.load(Relaxed)
}
