//! A run repeats from its seed, and stalls exactly when no thread can go on.

use std::ptr::NonNull;

use gpu_rt_sim::{Config, Device, Lanes, Launch, Status, Waiting};

use crate::support::{BOTH_MODES, Grid, compile, deadlock, kernel, waiting};

const SPIN_LOCK: &str = "L: atom.cas.b32 %r, [%words], 0, 1; setp.ne.b32 %p, %r, 0; @%p bra L;
    ld.b64 %d, [%words+8]; add.s64 %d, %d, 1; st.b64 [%words+8], %d; st.release.gpu.b32 [%words], 0;";

#[test]
fn a_spin_lock_hangs_lanes_in_lockstep_but_not_independent_ones() {
    let ptx = kernel("", SPIN_LOCK);
    let found = deadlock(&ptx, Grid::new(1, 32));
    assert_eq!(waiting(&found), [(Waiting::ForItsWave, 1), (Waiting::Spinning, 31)]);
    for seed in 0..8 {
        let grid = Grid::new(5, 70).with(Lanes::Independent, seed);
        assert_eq!(grid.finish(&ptx, vec![0; 2]), [0, 350]);
    }
}

#[test]
fn a_loop_that_changes_nothing_is_a_deadlock() {
    for body in [
        "L: bra L;",
        "L: nanosleep.u32 100; bra L;",
        "mov.b32 %r, %tid.x; L: add.s32 %r, %r, 1; and.b32 %r, %r, 7; st.b32 [%words], 0; bra L;",
        "mov.b32 %r, %tid.x; and.b32 %r, %r, 1; T: .branchtargets A, B; brx.idx %r, T;
        A: ld.volatile.b32 %r, [%words]; bra A; B: atom.or.b32 %r, [%words], 0; call f; bra B;",
        "L: bar.warp.sync -1; bra L;",
    ] {
        for (lanes, threads) in BOTH_MODES.into_iter().flat_map(|mode| [(mode, 1), (mode, 96)]) {
            let grid = Grid::new(6, threads).with(lanes, 1);
            let found = deadlock(&kernel(".func f() { }", body), grid);
            let stuck: u32 = found.waiters.iter().map(|waiter| waiter.threads).sum();
            assert_eq!((stuck, found.blocks_not_started), (4 * threads, 2), "{body}");
        }
    }
}

#[test]
fn a_deadlock_says_who_waits_at_a_barrier() {
    let body = "mov.b32 %r, %tid.x; setp.lt.u32 %p, %r, 32; L: @%p bra L; bar.sync 0;";
    let found = deadlock(&kernel("", body), Grid::new(1, 96));
    assert_eq!(waiting(&found), [(Waiting::Spinning, 32), (Waiting::AtBarrier, 64)]);
    assert!(found.to_string().contains("thread 32 (block 0,0,0, thread 32,0,0) and 63 more"));
}

#[test]
fn a_loop_that_ends_by_itself_is_no_deadlock() {
    for count in [
        "add.s32 %r, %r, 1; nanosleep.u32 1;",
        "ld.local.b32 %r, [own]; add.s32 %r, %r, 1; st.local.b32 [own], %r; setp.lt.u32 %p, %r, 3000;
        mov.b32 %r, 0; ld.volatile.b32 %r1, [%words]; @%p bra L; ret;",
        "mov.b32 %r, %clock; shr.u32 %r, %r, 4;",
        "add.s32 %r, %r, 1; barrier.sync 0;",
    ] {
        let body = format!(
            ".local .b32 own; st.local.b32 [own], 0; mov.b32 %r, 0;
            L: ld.volatile.b32 %r1, [%words]; {count} setp.lt.u32 %p, %r, 3000; @%p bra L;"
        );
        for lanes in BOTH_MODES {
            let (status, _) = Grid::new(1, 33).with(lanes, 2).run(&kernel("", &body), &mut [0]);
            assert_eq!(status, Status::Done, "{count}");
        }
    }
}

#[test]
fn a_thread_that_waits_for_the_host_goes_on_when_the_host_writes() {
    let body = "L: ld.acquire.sys.b32 %r, [%words]; setp.eq.b32 %p, %r, 0; @%p bra L;";
    for (lanes, seed) in BOTH_MODES.into_iter().zip(0..) {
        let mut flag = 0u32;
        let flag = NonNull::from(&mut flag);
        let mut device = Device::new(Config { lanes, seed, ..Config::default() });
        let module = device.load(kernel("", body).as_bytes()).unwrap();
        // SAFETY: the flag outlives the device, and is written only between calls to it.
        let address = unsafe { device.map_host(flag.cast(), 4) }.to_le_bytes();
        let launch = Launch { block: [64, 1, 1], parameters: &address, ..Launch::default() };
        device.launch(device.kernel(module, "test").unwrap(), &launch).unwrap();
        for _ in 0..2 {
            assert!(matches!(device.run(1), Status::Stalled(_)));
        }
        // SAFETY: the device is not running.
        unsafe { flag.write(1) };
        assert_eq!(device.run(1), Status::Done);
    }
}

#[test]
fn a_run_returns_soon_when_every_wave_waits_for_the_host() {
    let body = "red.add.u64 [%words+8], 1; L: ld.acquire.sys.b32 %r, [%words]; bra L;";
    let mut device = Device::new(Config::default());
    let module = device.load(kernel("", body).as_bytes()).unwrap();
    let words = device.alloc(16).unwrap().to_le_bytes();
    let launch =
        Launch { grid: [4, 1, 1], block: [256, 1, 1], parameters: &words, ..Launch::default() };
    device.launch(device.kernel(module, "test").unwrap(), &launch).unwrap();
    // The host hears of what has changed before any time goes into a diagnosis.
    assert_eq!(device.run(1), Status::Running);
    assert!(device.counters().wave_instructions < 32 * 100, "{:?}", device.counters());
    assert!(matches!(device.run(1), Status::Stalled(_)));
}

#[test]
fn waves_that_wait_leave_the_time_to_the_one_that_works() {
    let source = "KERNEL {
        auto *shared = (volatile u64 *)words;
        if (thread() < 32 && __atomic_fetch_add(words, 1, __ATOMIC_RELAXED) < 32) {
            for (int i = 0; i < 50000; i++) shared[1] = i;
            shared[2] = 1;
        }
        while (!shared[2]) {}
    }";
    let ptx = compile(source, &["-O1"]);
    let cost = |grid: Grid| {
        let (status, device) = grid.run(&ptx, &mut [0; 3]);
        assert_eq!(status, Status::Done);
        device.counters().wave_instructions
    };
    let (alone, crowded) = (cost(Grid::new(1, 32)), cost(Grid::new(4, 1024)));
    assert!(crowded < alone * 3 / 2, "{crowded} instructions in a crowd, and {alone} alone");
}

#[test]
fn the_seed_decides_the_order_and_repeats_it() {
    let source = "KERNEL { words[1 + __atomic_fetch_add(words, 1, __ATOMIC_RELAXED)] = me(); }";
    let ptx = compile(source, &["-O0"]);
    for lanes in BOTH_MODES {
        let order = |seed| Grid::new(9, 70).with(lanes, seed).finish(&ptx, vec![0; 631]);
        assert_eq!(order(1), order(1));
        assert_ne!(order(1), order(2));
    }
}
