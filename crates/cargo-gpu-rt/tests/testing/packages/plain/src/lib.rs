//! A crate that knows nothing of gpu-rt.

#![cfg_attr(not(test), no_std)]

pub fn double(number: u32) -> u32 {
    2 * number
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, AtomicU8, Ordering::Relaxed};

    static ZERO: AtomicU32 = AtomicU32::new(0);
    static ODD: [AtomicU8; 11] = [const { AtomicU8::new(7) }; 11];
    static mut POINTER: &AtomicU32 = &ZERO;

    /// Several tests do this, so all but one follow a test that has changed everything.
    fn finds_globals_fresh() {
        static OTHER: AtomicU32 = AtomicU32::new(9);
        // SAFETY: the test has one thread.
        assert_eq!(unsafe { (&raw mut POINTER).replace(&OTHER) }.fetch_add(1, Relaxed), 0);
        assert!(ODD.iter().all(|byte| byte.fetch_add(1, Relaxed) == 7));
        // The heap has room for one of these.
        std::hint::black_box(Vec::<u8>::with_capacity(40 << 20)).leak();
    }

    #[test]
    fn fresh_first() {
        finds_globals_fresh();
    }

    #[test]
    fn fresh_second() {
        finds_globals_fresh();
    }

    #[test]
    fn prints() -> Result<(), std::num::ParseIntError> {
        println!("twice 21 is {}", super::double("21".parse()?));
        Ok(())
    }

    #[test]
    #[should_panic]
    fn panics() {
        let _ = vec![1][std::hint::black_box(1)];
    }

    #[test]
    #[should_panic(expected = "grüße 3")]
    fn panics_with_text() {
        panic!("viele grüße {}", std::hint::black_box(3));
    }

    #[test]
    #[ignore]
    fn ignored() {
        panic!("the ignored test ran");
    }

    #[test]
    #[ignore = "it is slow"]
    fn ignored_with_reason() {}
}
