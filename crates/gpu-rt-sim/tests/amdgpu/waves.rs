//! What threads do together: exchanges within a wave, shared memory, atomics and their counts.

use gpu_rt_sim::{Lanes, Status};

use crate::support::{GFX942, GFX1100, GPUS, Gpu, Grid};

/// An expression, and its value on each lane.
type Case = (&'static str, fn(u64) -> u64);

/// Evaluates each expression on every lane of a wave, where `x` is 100 more than the lane.
fn assert_lanes(gpu: Gpu, cases: &[Case]) {
    let size = gpu.wave_size as usize;
    let store = |(at, (text, _))| format!("words[{at} * {size} + lane] = {text};\n");
    let stores: String = cases.iter().copied().enumerate().map(store).collect();
    let source = format!("u32 lane = thread(), x = lane + 100; {stores}");
    let image = gpu.kernel("#define A(name, ...) __builtin_amdgcn_##name(__VA_ARGS__)", &source);
    let found = Grid::new(1, gpu.wave_size).finish(&image, vec![0; size * cases.len()]);
    for ((text, expected), found) in cases.iter().zip(found.chunks(size)) {
        assert_eq!(found, Vec::from_iter((0..size as u64).map(expected)), "{gpu:?}: {text}");
    }
}

#[test]
fn lanes_exchange_values() {
    for gpu in GPUS {
        assert_lanes(
            gpu,
            &[
                ("A(mbcnt_hi, -1, A(mbcnt_lo, -1, 0))", |lane| lane),
                ("A(readlane, x, 7)", |_| 107),
                ("lane > 4 ? A(readfirstlane, x) : 0", |lane| if lane > 4 { 105 } else { 0 }),
                ("A(ballot_w64, lane == 3 || lane == 30)", |_| 1 << 3 | 1 << 30),
                ("A(ds_bpermute, (lane ^ 21) * 4, x)", |lane| 100 + (lane ^ 21)),
                ("A(ds_permute, (lane & ~7 | (lane + 1) % 8) * 4, x)", |lane| {
                    100 + (lane & !7) + (lane + 7) % 8
                }),
                ("A(ds_swizzle, x, 0x401f)", |lane| 100 + (lane ^ 16)),
                ("A(ds_swizzle, x, 0x801b)", |lane| 100 + (lane ^ 3)),
                ("A(update_dpp, 5u, x, 0x112, 15, 15, false)", |lane| {
                    if lane % 16 < 2 { 5 } else { 98 + lane }
                }),
                ("x + A(update_dpp, 0u, x, 0x101, 15, 15, true)", |lane| {
                    100 + lane + if lane % 16 < 15 { 101 + lane } else { 0 }
                }),
                (
                    "A(update_dpp, 5u, x, 0x140, 1, 3, false)",
                    |lane| {
                        if lane < 8 { 115 - lane } else { 5 }
                    },
                ),
                ("A(wave_reduce_min_u32, x ^ 5, 0)", |_| 96),
            ],
        );
    }
    assert_lanes(
        GFX942,
        &[
            ("A(ds_bpermute, (63 - lane) * 4, x)", |lane| 163 - lane),
            ("A(update_dpp, 5u, x, 0x138, 15, 15, false)", |l| if l == 0 { 5 } else { 99 + l }),
            ("A(update_dpp, 5u, x, 0x143, 12, 15, false)", |l| if l < 32 { 5 } else { 131 }),
        ],
    );
    assert_lanes(
        GFX1100,
        &[
            ("A(permlanex16, 0, x, 0x76543210, 0xfedcba98, false, false)", |l| 100 + (l ^ 16)),
            ("A(permlane16, 0, x, 0x22222222, 0x22222222, false, false)", |l| 102 + (l & 16)),
            ("A(mov_dpp8, x, 0x053977)", |lane| 100 + (lane ^ 7)),
        ],
    );
}

#[test]
fn a_block_sums_through_shared_memory() {
    let body = "parts[thread()] = me();
        for (u32 step = 128; step; step /= 2) {
            __builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\");
            __builtin_amdgcn_s_barrier();
            __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"workgroup\");
            if (thread() < step) add((u64 *)parts + thread(), parts[thread() + step]);
        }
        if (!thread()) words[block()] = parts[0];";
    let before = "SHARED u64 parts[256]; NOINLINE void add(u64 *to, u64 more) { *to += more; }";
    let sums = Vec::from_iter((0..9).map(|block| (256 * block..256 * (block + 1)).sum::<u64>()));
    for (gpu, seed) in GPUS.into_iter().zip(1..) {
        let grid = Grid::new(9, 256).with(Lanes::Lockstep, seed);
        assert_eq!(grid.finish(&gpu.kernel(before, body), vec![0; 9]), sums);
    }
}

#[test]
fn atomics_combine_every_thread_in_each_memory() {
    let header = include_str!("programs/atomics.cpp");
    // LLVM combines a wave's operands first, by one of two methods, or not at all.
    for strategy in ["Iterative", "DPP", "None"] {
        let option = format!("-amdgpu-atomic-optimizer-strategy={strategy}");
        for gpu in GPUS {
            let image = gpu.compile(header, &["-O2", "-mllvm", &option]);
            let words = Grid::new(1, 100).finish(&image, vec![0; 64]);
            assert_eq!(words[..2], [0, 24], "{gpu:?}, {strategy}: wrong results, and all rounds");
        }
    }
}

#[test]
fn instructions_and_atomics_are_counted_by_wave_and_by_lane() {
    let body =
        r#"if (thread() % 4 == 0) __atomic_fetch_add(words + thread(), 1, __ATOMIC_RELAXED);"#;
    for gpu in GPUS {
        let (status, device) = Grid::new(3, 128).run(&gpu.kernel("", body), &mut [0; 128]);
        let (counters, waves) = (device.counters(), u64::from(3 * 128 / gpu.wave_size));
        assert_eq!(
            (status, counters.wave_atomics, counters.lane_atomics),
            (Status::Done, waves, 96)
        );

        let straight = gpu.kernel("", "words[thread()] = 1;");
        let length = straight.listing.lines().filter(|line| line.contains("// "));
        let length = 1 + length.take_while(|line| !line.contains("s_endpgm")).count() as u64;
        let counters = Grid::new(3, 5).run(&straight, &mut [0; 5]).1.counters();
        assert_eq!(
            (counters.wave_instructions, counters.lane_instructions),
            (3 * length, 15 * length)
        );
    }
}

#[test]
fn the_seed_decides_the_order_and_repeats_it() {
    let image = GFX942.kernel("", "words[1 + __atomic_fetch_add(words, 1, 0)] = me();");
    let order = |seed| Grid::new(9, 70).with(Lanes::Lockstep, seed).finish(&image, vec![0; 631]);
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
}
