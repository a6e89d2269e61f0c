#![no_std]
#![no_main]

#[gpu_rt::tests]
mod tests {
    use core::hint::black_box;

    #[test]
    #[grid(threads = 64, after = refuse)]
    fn after() {}

    fn refuse() -> Result<(), &'static str> {
        Err("the check failed")
    }

    #[test]
    #[grid(threads = 2000)]
    fn impossible() {}

    #[test]
    #[grid(blocks = 2, threads = 40)]
    fn one_lane() -> i32 {
        if gpu_rt::thread::index() == 77 { 3 } else { 0 }
    }

    #[test]
    #[timeout(0.2)]
    fn slow() {
        (0..u64::MAX).for_each(|round| _ = black_box(round));
    }

    #[test]
    fn still_runs() {}
}
