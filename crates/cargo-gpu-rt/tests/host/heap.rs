//! The heap of a kernel library, under each kind of host.

use gpu_rt_host::{Error, Failure, Grid, LibraryOptions, Memory, ring};

use crate::doubles::{Cudarc, PlainHip};
use crate::support::*;

#[test]
fn a_library_outlives_a_full_heap() {
    for target in [SIM_PTX, SIM_AMD] {
        let memory = Memory { heap: 4 << 20, ..Memory::default() };
        let options = LibraryOptions { memory, ..Default::default() };
        let mut library = target.library(&image("heap", target.gpu), options);
        let mut reserve = |threads, bytes: u64| {
            // SAFETY: the kernel takes a size.
            unsafe { library.launch("reserve", Grid::linear(1, threads), &[&bytes]) }?;
            library.wait()
        };
        for _ in 0..2 {
            reserve(100, 30_000).unwrap();
            let full = reserve(3, 5 << 20);
            assert!(matches!(full, Err(Error::Stopped(Some(Failure { status: 134, .. })))));
        }
        let message = "out of memory: no room for 5242880 bytes in a heap of 4194304; \
                       raise the host's `Memory::heap`\n";
        assert_eq!(text(&library.output().stderr), message.repeat(2));
    }
}

#[test]
fn under_another_host_the_heap_is_one_mebibyte() {
    let [ran] = isolated([CUDA], |target| {
        let cuda = Cudarc::load(&image("heap", target.gpu));
        cuda.launch("nvptx$device$init", 1, &[]);
        cuda.launch("reserve", 100, &[9000]);
        cuda.stream.synchronize().unwrap();
        cuda.launch("reserve", 1, &[1 << 20]);
        assert!(cuda.stream.synchronize().is_err());
    });
    assert_has(ran.stdout, &["in a heap of 1048576", "gpu-rt-host"]);
    isolated([HIP], |target| {
        let hip = PlainHip::load(&image("heap", target.gpu));
        hip.launch("reserve", 100, &[9000]);
        let mut output = gpu_rt_host::Captured::default();
        ring::read_log(&hip.read("__gpu_rt_log"), &mut output);
        assert_eq!(text(&output.stderr), "");
    });
}

#[test]
fn small_allocations_take_locks_by_the_wave() {
    for (target, lanes) in [(SIM_PTX, 32), (SIM_AMD, 64)] {
        let mut library = target.library(&image("heap", target.gpu), Default::default());
        // SAFETY: the kernel takes a size.
        unsafe { library.launch("reserve", Grid::linear(16, 256), &[&100_u64]) }.unwrap();
        library.wait().unwrap();
        // Two allocations and two frees. Each takes a lock, and at worst makes or frees a slab.
        let atomics = library.device().stats().executed.unwrap().lane_atomics;
        assert!(atomics < 16 * (16 * 256 / lanes), "{atomics} on {}", target.gpu);
    }
}
