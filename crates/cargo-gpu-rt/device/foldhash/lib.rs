//! Takes the place of hashbrown's default hasher, which seeds itself under a spin lock and so
//! deadlocks a wave. This one's key is fixed, so a test also repeats exactly.

#![no_std]

pub mod fast {
    #[derive(Clone, Debug, Default)]
    #[allow(deprecated)]
    pub struct DefaultHasher(core::hash::SipHasher);

    impl DefaultHasher {
        pub fn new() -> Self {
            Self::default()
        }
    }

    impl core::hash::Hasher for DefaultHasher {
        fn write(&mut self, bytes: &[u8]) {
            self.0.write(bytes);
        }

        fn finish(&self) -> u64 {
            self.0.finish()
        }
    }

    pub type RandomState = core::hash::BuildHasherDefault<DefaultHasher>;
}
