//! CRC-32, as zlib computes it, with a piece of the input for each thread.

#![no_std]

use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// The CRC's polynomials have their constant term in the highest bit.
const ONE: u32 = 1 << 31;

fn times_x(value: u32) -> u32 {
    value >> 1 ^ if value & 1 == 0 { 0 } else { 0xedb8_8320 }
}

fn product(left: u32, right: u32) -> u32 {
    (0..32).fold(0, |sum, bit| times_x(sum) ^ if left >> bit & 1 == 0 { 0 } else { right })
}

/// What each byte adds to a CRC. A constructor builds it, once.
#[gpu_rt::object]
static BYTES: [u32; 256] =
    core::array::from_fn(|byte| (0..8).fold(byte as u32, |value, _| times_x(value)));

/// The factors that move a CRC past 1, 2, 4 and so on bytes.
#[gpu_rt::object]
static SHIFTS: [u32; 64] = {
    let mut next = ONE >> 8;
    core::array::from_fn(|_| {
        let factor = next;
        next = product(factor, factor);
        factor
    })
};

static TOTAL: AtomicU64 = AtomicU64::new(0);

#[gpu_rt::dtor]
fn report() {
    gpu_rt::eprintln!("the GPU read {} bytes", TOTAL.load(Relaxed));
}

/// Adds the CRC of `len` bytes to `sum`, which starts at 0.
///
/// # Safety
/// Both pointers are to device memory of those sizes.
#[gpu_rt::kernel]
pub unsafe fn crc32(bytes: *const u8, len: usize, piece: usize, sum: *mut u32) {
    let threads = gpu_rt::thread::count() as usize;
    assert!(threads * piece >= len, "{threads} threads cannot read {len} bytes");
    // SAFETY: the caller's promise.
    let (bytes, sum) =
        unsafe { (core::slice::from_raw_parts(bytes, len), AtomicU32::from_ptr(sum)) };
    let me = gpu_rt::thread::index() as usize;
    let Some(mine) = bytes.chunks(piece).nth(me) else { return };

    let table = BYTES.get();
    let crc =
        !mine.iter().fold(!0, |crc: u32, byte| crc >> 8 ^ table[usize::from(crc as u8 ^ byte)]);
    let after = len - me * piece - mine.len();
    let factors = SHIFTS.get().iter().enumerate().filter(|(bit, _)| after >> bit & 1 != 0);
    sum.fetch_xor(factors.fold(crc, |crc, (_, &factor)| product(crc, factor)), Relaxed);
    TOTAL.fetch_add(mine.len() as u64, Relaxed);
}
