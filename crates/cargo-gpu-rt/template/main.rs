#![cfg_attr(not(test), no_std, no_main)]

use gpu_rt::{println, thread};

/// Built once, before any thread enters `main`.
#[gpu_rt::object]
static SQUARES: [u64; 16] = core::array::from_fn(|n| (n * n) as u64);

fn square(n: u64) -> u64 {
    SQUARES.get().get(n as usize).copied().unwrap_or(n * n)
}

/// Runs on every thread.
#[gpu_rt::entry]
fn main() {
    let me = thread::index();
    println!("Hello from thread {me}, whose square is {}", square(me));
}

#[cfg(test)]
mod tests {
    use super::square;

    #[test]
    fn squares_inside_and_outside_the_table() {
        assert_eq!([square(3), square(100)], [9, 10_000]);
    }
}
