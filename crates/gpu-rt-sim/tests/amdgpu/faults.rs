//! Each mistake of a kernel is named, with its thread, its calls and its source line.

use gpu_rt_sim::{Access, FaultKind, Frame, Status, Waiting};

use crate::support::{GFX942, GPUS, Grid, deadlock, fault_of, waiting};

fn places(stack: &[Frame]) -> Vec<(String, u32)> {
    let line = |frame: &Frame| frame.source.as_ref().map_or(0, |source| source.line);
    stack.iter().map(|frame| (frame.function(), line(frame))).collect()
}

/// Has thread 77 alone, and then every thread, make a mistake two calls deep, on both GPUs.
#[track_caller]
fn assert_diagnosed(before: &str, mistake: &str, text: &str) {
    let source = format!(
        "{before} namespace deep {{ NOINLINE void poke(volatile u64 *words) {{
            {mistake}; words[3] = 1;
        }} }}
        KERNEL {{
            if (me() == 77 || __builtin_amdgcn_grid_size_x() == 64) deep::poke(words);
        }}"
    );
    let poke = "deep::poke(unsigned long volatile*)";
    for gpu in GPUS {
        let image = gpu.compile(&source, &["-O1", "-g"]);
        let [one, all] = [3, 1].map(|blocks| fault_of(&image, Grid::new(blocks, 64)));
        assert_eq!((one.thread.index, one.thread.block[0], one.thread.thread[0]), (77, 1, 13));
        for fault in [one, all] {
            assert!(fault.to_string().contains(text), "{gpu:?}: {fault}");
            assert!(fault.to_string().contains("test.cpp:5:"), "{gpu:?}: {fault}");
            let expected = [(poke.into(), 2), ("test".into(), 5)];
            assert!(places(&fault.stack).ends_with(&expected), "{gpu:?}: {fault}");
        }
    }
}

#[test]
fn out_of_bounds() {
    assert_diagnosed("", "words[4] = 0", "offset 32 of an allocation (32 bytes)");
    assert_diagnosed("", "words[0] = words[-1]", "out-of-bounds 8-byte read");
    assert_diagnosed("volatile int table[10];", "table[words[0] + 999] = 0", "of table (40 bytes)");
    let shared = "SHARED volatile int near[4];";
    assert_diagnosed(shared, "near[words[0] + 20] = 0", "offset 80 of shared memory (80 bytes)");
    assert_diagnosed("", "volatile int own[4]; own[words[0] + 999] = 0", "of the stack");
}

#[test]
fn fresh_memory_is_poisoned() {
    let text = "uninitialised memory";
    assert_diagnosed("", "volatile int *volatile own; *own = 0", text);
    assert_diagnosed("volatile int *SHARED volatile near;", "*near = 0", text);
}

#[test]
fn null_misaligned_and_constant() {
    assert_diagnosed("", "((volatile int *)words[0])[2] = 0", "write through a null pointer");
    let atomic = "__atomic_fetch_add((u32 *)((char *)words + words[0] + 2), 1, __ATOMIC_RELAXED)";
    assert_diagnosed("", atomic, "misaligned 4-byte write");
    let write = "((volatile int *)fixed)[words[0] + 1] = 0";
    assert_diagnosed("extern const int fixed[] = {1, 2};", write, "offset 4 of fixed (8 bytes)");
    let write = "*(volatile int *)((u64)other + words[0]) = 0";
    assert_diagnosed("void other() {}", write, "write to constant memory");
}

#[test]
fn a_misaligned_scalar_load_is_not_rounded_down() {
    let image = GFX942.kernel("", "words[1] = *(CONSTANT u32 *)((char *)words + block() + 2);");
    let kind = fault_of(&image, Grid::new(1, 1)).kind;
    assert!(matches!(kind, FaultKind::Misaligned { access: Access::Read, size: 4, .. }), "{kind}");
}

#[test]
fn stack_overflow() {
    let text = "stack overflow (the stack is 16384 bytes)";
    let again =
        "NOINLINE void again(volatile u64 *words) { if (!*words) again(words); *words = 1; }";
    assert_diagnosed(again, "again(words)", text);
    assert_diagnosed("", "((volatile char *)__builtin_alloca(*words + 20000))[19999] = 0", text);
}

#[test]
fn bad_calls() {
    let call = |address| format!("((void (*)())({address} + words[0]))()");
    assert_diagnosed("", &call("0"), "no function is at 0x0");
    assert_diagnosed("", &call("(u64)words"), "call through a bad pointer");
    assert_diagnosed("void other() {}", &call("(u64)other + 4"), "call through a bad pointer");
    assert_diagnosed("KERNEL;", &call("(u64)test"), "call through a bad pointer");
}

#[test]
fn traps() {
    assert_diagnosed("", "if (!*words) __builtin_trap()", "trap");
}

#[test]
fn an_unknown_instruction_is_named_when_it_is_reached() {
    let source = r#"KERNEL { if (words[0]) asm volatile("v_cubeid_f32 v0, v0, v0, v0"); }"#;
    let image = GFX942.build(source, &["-O1"]);
    Grid::new(1, 1).finish(&image, vec![0]);
    let Status::Fault(fault) = Grid::new(1, 1).run(&image, &mut [1]).0 else { panic!() };
    assert_eq!(fault.kind.to_string(), "unknown instruction `VOP3 opcode 452: d1c40000 04020100`");
    let error = gpu_rt_sim::check_amdgpu_listing(&image.bytes, &image.listing).unwrap_err();
    assert!(error.contains("`v_cubeid_f32 v0, v0, v0, v0` is unknown"), "{error}");
}

#[test]
fn inlined_calls_have_frames_of_their_own() {
    let source = "namespace a { inline void b(volatile u64 *words) {
            words[9] = 0;
        } }
        KERNEL { a::b(words); }";
    let stack = fault_of(&GFX942.compile(source, &["-O2", "-g"]), Grid::new(1, 1)).stack;
    assert_eq!(places(&stack), [("a::b(unsigned long volatile*)".into(), 2), ("test".into(), 4)]);
    let stack = fault_of(&GFX942.compile(source, &["-O2"]), Grid::new(1, 1)).stack;
    assert_eq!(places(&stack), [("test".into(), 0)]);
}

#[test]
fn divergent_barriers() {
    let barrier = "NOINLINE void meet() { __builtin_amdgcn_s_barrier(); }";
    for gpu in GPUS {
        let image = gpu.kernel(barrier, "if (thread() < 5) meet(); words[0] = 1;");
        let fault = fault_of(&image, Grid::new(1, gpu.wave_size));
        assert_eq!((&fault.kind, fault.thread.index), (&FaultKind::DivergentBarrier, 5));
        assert_eq!(places(&fault.stack), [("meet()".into(), 1), ("test".into(), 2)]);

        let apart = "if (thread() < 64) meet(); else __builtin_amdgcn_s_barrier();";
        let fault = fault_of(&gpu.kernel(barrier, apart), Grid::new(1, 128));
        assert_eq!(fault.kind, FaultKind::DivergentBarrier);

        // Threads that have ended are not waited for.
        let image = gpu.kernel(barrier, "if (thread() >= 70) return; meet(); words[0] = 1;");
        assert_eq!(Grid::new(1, 256).finish(&image, vec![0]), [1]);
    }
}

#[test]
fn a_spin_lock_hangs_the_lanes_of_a_wave() {
    let lock =
        "NOINLINE void lock(u64 *word) { while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE)); }";
    for gpu in GPUS {
        let image = gpu.kernel(lock, "lock(words); words[1]++; __atomic_store_n(words, 0, 3);");
        assert_eq!(Grid::new(9, 1).finish(&image, vec![0; 2]), [0, 9]);
        let found = deadlock(&image, Grid::new(1, 32));
        assert_eq!(waiting(&found), [(Waiting::ForItsWave, 1), (Waiting::Spinning, 31)]);
        let expected = [("lock(unsigned long*)".into(), 1), ("test".into(), 2)];
        assert_eq!(places(&found.waiters[1].stack), expected);
    }
}

#[test]
fn a_deadlock_says_who_waits_at_a_barrier() {
    let body = "while (thread() < 64 && !*(volatile u64 *)words) __builtin_amdgcn_s_sleep(1);
        __builtin_amdgcn_s_barrier();";
    for gpu in GPUS {
        let found = deadlock(&gpu.kernel("", body), Grid::new(5, 192));
        assert_eq!(waiting(&found), [(Waiting::Spinning, 4 * 64), (Waiting::AtBarrier, 4 * 128)]);
        assert_eq!(found.blocks_not_started, 1);
    }
}

#[test]
fn a_loop_that_ends_by_itself_is_no_deadlock() {
    for body in [
        "for (int i = 0; i < 3000; i++) *(volatile u64 *)words;",
        "for (volatile int i = 0; i < 3000; i = i + 1) __builtin_amdgcn_s_sleep(1);",
        "while (__builtin_readsteadycounter() >> 16 == 0) *(volatile u64 *)words;",
    ] {
        for gpu in GPUS {
            Grid::new(1, 65).finish(&gpu.kernel("", body), vec![0]);
        }
    }
}
