//! Puts any instructions into a real code object, then prints and runs them.

#![no_main]

use std::fmt::Write;

use gpu_rt_fuzz::{code_object, run_briefly};
use gpu_rt_sim::{Lanes, check_amdgpu_listing};

const ROOM: &[u8] = [0xbf80_0007_u32.to_le_bytes(); 64].as_flattened();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choice, threads, code @ ..] = input else { return };
    let code = &code[..code.len().min(ROOM.len())];
    let mut image = code_object(*choice);
    let start = image.windows(ROOM.len()).position(|bytes| bytes == ROOM).unwrap();
    image[start..][..code.len()].copy_from_slice(code);
    assert!(run_briefly(&image, u32::from(threads % 70) + 1, Lanes::Lockstep));

    // This prints the instructions that no run reaches. The linker loads code one page further on.
    let mut listing = String::new();
    for offset in (start..start + code.len()).step_by(4) {
        writeln!(listing, "\t? // {:x}: 0", offset + 0x1000).unwrap();
    }
    let differences = check_amdgpu_listing(&image, &listing).unwrap_err();
    assert!(!differences.contains("the image has none"));
});
