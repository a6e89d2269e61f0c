#![no_std]
#![no_main]

#[gpu_rt::tests]
mod tests {
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
    use gpu_rt::thread;

    const THREADS: u32 = 128;
    static VALUES: [AtomicU32; 512] = [const { AtomicU32::new(0) }; _];

    #[grid(blocks = 4, threads = THREADS, after = all_are_squares)]
    #[test]
    fn calls_a_kernel() {
        // SAFETY: each thread writes an element of its own.
        unsafe { with_runtime::square(VALUES.as_ptr().cast_mut().cast()) };
    }

    fn all_are_squares() {
        assert!((0..).zip(&VALUES).all(|(me, value)| value.load(Relaxed) == (me % 64u32).pow(2)));
        gpu_rt::println!("checked");
    }

    #[test]
    #[grid(blocks = [2, 3], threads = [4, 2, 2])]
    #[timeout(30)]
    fn has_its_shape() -> Result<(), ()> {
        assert_eq!((thread::grid_shape(), thread::block_shape()), ([2, 3, 1], [4, 2, 2]));
        assert_eq!(VALUES[thread::index() as usize].load(Relaxed), 0);
        Ok(())
    }

    #[test]
    #[grid(threads = 70)]
    #[should_panic(expected = "lane 65")]
    fn one_lane_panics() {
        assert!(thread::index() != 65, "lane {}", thread::index());
    }

    #[test]
    #[cfg(any())]
    fn absent() {}

    mod inner {
        macro_rules! make {
            ($name:ident) => {
                #[test]
                #[cfg_attr(all(), ignore = "made so")]
                fn $name() {}
            };
        }
        make!(made);
    }
}

#[gpu_rt::tests]
mod with_std {
    extern crate std;

    #[test]
    #[grid(threads = 64)]
    fn each_lane_has_a_map() {
        let me = gpu_rt::thread::index();
        assert_eq!(std::collections::HashMap::from([(me, 1)])[&me], 1);
    }
}
