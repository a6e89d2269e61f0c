//! A kernel library.

#![no_std]

#[gpu_rt::object]
static SQUARES: [u32; 64] = core::array::from_fn(|index| (index * index) as u32);

/// # Safety
///
/// `values` has an element for each thread.
#[gpu_rt::kernel]
pub unsafe fn square(values: *mut u32) {
    let me = gpu_rt::thread::index() as usize;
    // SAFETY: the caller's promise.
    unsafe { values.add(me).write(SQUARES.get()[me % 64]) };
}

#[test]
fn ordinary() {
    assert_eq!(SQUARES.get()[3], 9);
}

#[cfg(test)]
#[gpu_rt::tests]
mod beside {
    #[test]
    #[grid(threads = 8)]
    fn has_a_grid() {
        assert_eq!(gpu_rt::thread::count(), 8);
    }
}
