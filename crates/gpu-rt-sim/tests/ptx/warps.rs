//! Lanes part, meet and work together as PTX says, in lockstep and independently.

use gpu_rt_sim::Lanes;

use crate::support::{BOTH_MODES, Grid, compile, kernel};

/// Runs a body in which `%r1` is the thread's number, and compares what it leaves in `%r`.
#[track_caller]
fn each_thread_gets(modes: &[Lanes], threads: u32, body: &str, expected: impl Fn(u32) -> u32) {
    let body = format!(
        "mov.b32 %r1, %tid.x; mad.wide.u32 %words, %r1, 8, %words; and.b32 %r2, %r1, 1;
        setp.eq.b32 %p, %r2, 1; mov.b32 %r, 0; {body} st.b32 [%words], %r;"
    );
    let ptx = kernel(".func stop() { exit; } .func f() { } .func g() { }", &body);
    let expected: Vec<u64> = (0..threads).map(|thread| expected(thread).into()).collect();
    for (&lanes, seed) in modes.iter().flat_map(|mode| (0..8).map(move |seed| (mode, seed))) {
        let found = Grid::new(1, threads).with(lanes, seed).finish(&ptx, vec![0; threads as usize]);
        assert_eq!(found, expected, "{lanes:?}, seed {seed}");
    }
}

const ODD: u32 = 0xaaaa_aaaa;

#[test]
fn lanes_in_lockstep_meet_where_their_paths_do() {
    let check = |body: &str, mask: fn(u32) -> u32| {
        each_thread_gets(&[Lanes::Lockstep], 32, &format!("{body} activemask.b32 %r;"), mask);
    };
    check("@%p bra B; call f; bra C; B: call g; C:", |_| !0);
    check("L: add.s32 %r, %r, 1; setp.lt.u32 %p, %r, %r1; @%p bra L;", |_| !0);
    check("T: .branchtargets A, B; brx.idx %r2, T; A: call f; B:", |_| !0);
    check("mov.b64 %d1, f; mov.b64 %d2, g; selp.b64 %d, %d1, %d2, %p; call %d, (), p;", |_| !0);
    // A path that never comes back does not keep the others apart.
    check("@%p bra C; setp.gt.u32 %p, %r1, 99; @!%p bra C; trap; C:", |_| !0);
    check("@%p call stop;", |lane| if lane % 2 == 0 { !ODD } else { 0 });
    let body = "@%p bra C; setp.gt.u32 %p, %r1, 99; @!%p bra C; trap; C: activemask.b32 %r;
        bra D; D: st.b32 [%words], %r; exit;";
    each_thread_gets(&[Lanes::Lockstep], 32, body, |_| !0);
}

#[test]
fn votes_and_reductions() {
    let check = |body, expected: fn(u32) -> u32| each_thread_gets(&BOTH_MODES, 32, body, expected);
    check("vote.sync.ballot.b32 %r, !%p, -1;", |_| !ODD);
    check("vote.sync.all.pred %p, %p, -1; selp.b32 %r, 1, 2, %p;", |_| 2);
    check("vote.sync.any.pred %p, %p, -1; selp.b32 %r, 1, 2, %p;", |_| 1);
    check("@%p vote.sync.uni.pred %p, %p, 0xaaaaaaaa; selp.b32 %r, 1, 2, %p;", |n| 2 - n % 2);
    check("match.any.sync.b32 %r, %r2, -1;", |n| if n % 2 == 1 { ODD } else { !ODD });
    check("match.all.sync.b32 %r|%p, 7, -1; @!%p trap;", |_| !0);
    check("selp.b32 %r3, 0xaaaaaaaa, 0x55555555, %p; redux.sync.add.u32 %r, %r1, %r3;", |n| {
        240 + n % 2 * 16
    });
    check("sub.s32 %r, %r1, 5; redux.sync.min.s32 %r, %r, -1;", |_| -5i32 as u32);
    check("elect.sync _|%p, -1; selp.b32 %r, 1, 0, %p;", |n| (n == 0).into());
    check("mov.b32 %r, %lanemask_le;", |n| u32::MAX >> (31 - n));
}

#[test]
fn shuffles() {
    let check = |body, expected: fn(u32) -> u32| each_thread_gets(&BOTH_MODES, 32, body, expected);
    check("shfl.sync.idx.b32 %r, %r1, 3, 0x181f, -1;", |n| n / 8 * 8 + 3);
    check("shfl.sync.bfly.b32 %r, %r1, 5, 31, -1;", |n| n ^ 5);
    check("shfl.sync.up.b32 %r, %r1, 2, 0, -1;", |n| if n < 2 { n } else { n - 2 });
    check("shfl.sync.down.b32 %r|%p, %r1, 2, 31, -1; @!%p mov.b32 %r, 99;", |n| {
        if n < 30 { n + 2 } else { 99 }
    });
    // The two sides of a branch meet in different instructions.
    let body =
        "@%p shfl.sync.bfly.b32 %r, 100, 1, 31, -1; @!%p shfl.sync.bfly.b32 %r, %r1, 1, 31, -1;";
    check(body, |n| if n % 2 == 0 { 100 } else { n - 1 });
}

#[test]
fn barriers_count_threads_and_do_not_wait_for_those_that_have_ended() {
    let check = |body, expected: fn(u32) -> u32| each_thread_gets(&BOTH_MODES, 70, body, expected);
    check("bar.red.popc.u32 %r, 0, %p;", |_| 35);
    check("bar.red.and.pred %p, 1, %p; selp.b32 %r, 1, 2, %p;", |_| 2);
    check("bar.red.or.pred %p, 1, !%p; selp.b32 %r, 1, 2, %p;", |_| 1);
    check("@%p call stop; bar.red.popc.u32 %r, 0, !%p;", |n| if n % 2 == 0 { 35 } else { 0 });
    check("@%p barrier.red.popc.u32 %r, 0, %p; @!%p barrier.red.popc.u32 %r, 0, %p;", |_| 35);
    check("@%p exit; bar.warp.sync -1; mov.b32 %r, 1;", |n| 1 - n % 2);
    check("setp.ge.u32 %p, %r1, 64; @%p ret; bar.red.popc.u32 %r, 3, 64, !%p;", |n| {
        if n < 64 { 64 } else { 0 }
    });
}

#[test]
fn one_access_can_go_to_another_space_in_each_lane() {
    let body = ".shared .b32 near[32]; .local .b32 own[32];
        cvta.shared.u64 %d1, near; cvta.local.u64 %d2, own; selp.b64 %d, %d1, %d2, %p;
        mad.wide.u32 %d, %r1, 4, %d; setp.gt.u32 %p, %r1, 20; selp.b64 %d, %words, %d, %p;
        st.b32 [%d], %r1; ld.b32 %r, [%d]; add.s32 %r, %r, 1;";
    each_thread_gets(&BOTH_MODES, 32, body, |n| n + 1);
}

#[test]
fn a_block_sums_through_shared_memory() {
    let source = "SHARED u64 partial[128];
        KERNEL {
            partial[thread()] = me();
            for (u32 half = 64; half; half /= 2) {
                __syncthreads();
                if (thread() < half) partial[thread()] += partial[thread() + half];
            }
            if (thread() == 0) __atomic_fetch_add(words, partial[0], __ATOMIC_RELAXED);
            __atomic_fetch_add((u8 *)(words + 1) + me() % 2, 1, __ATOMIC_SEQ_CST);
        }";
    let ptx = compile(source, &["-O2"]);
    for lanes in BOTH_MODES {
        let sums = Grid::new(7, 128).with(lanes, 5).finish(&ptx, vec![0; 2]);
        assert_eq!(sums, [(0..7 * 128).sum(), 0xc0c0]);
    }
}

#[test]
fn counters_count_each_instruction_for_its_wave_and_for_its_active_lanes() {
    let body =
        "mov.b32 %r, %tid.x; setp.lt.u32 %p, %r, 5; @!%p bra end; red.add.u64 [%words], 1; end:";
    let counters = Grid::new(1, 32).run(&kernel("", body), &mut [0]).1.counters();
    assert_eq!((counters.wave_instructions, counters.lane_instructions), (5, 4 * 32 + 5));
    assert_eq!((counters.wave_atomics, counters.lane_atomics), (1, 5));
}
