//! Changes any bytes of a real code object, then loads and runs it.

#![no_main]

use gpu_rt_fuzz::{code_object, run_briefly};
use gpu_rt_sim::Lanes;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, mut changes)) = input.split_first() else { return };
    let mut image = code_object(choice);
    // Each change is an offset, a length and that many bytes.
    while let [low, high, length, rest @ ..] = changes {
        let bytes;
        (bytes, changes) = rest.split_at(rest.len().min(usize::from(length % 8 + 1)));
        let offset = usize::from(u16::from_le_bytes([*low, *high])) % image.len();
        image[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    }
    run_briefly(&image, 3, Lanes::Lockstep);
});
