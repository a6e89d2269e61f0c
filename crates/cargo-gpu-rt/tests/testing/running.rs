//! What a test finds, and how it passes or fails.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{CUDA, HIP, SIM_AMD, SIM_PTX, TARGETS, assert_has, run};
use crate::{shown, test, verdicts};

#[test]
fn ordinary_tests_each_find_fresh_globals() {
    let builds = TARGETS.map(|target| (target, "")).into_iter();
    for (target, flags) in builds.chain([(SIM_PTX, "--release"), (SIM_AMD, "--release")]) {
        let ran = run(&mut test(target, &format!("-p plain --lib {flags}"))).expect(0, &[]);
        let expected = [
            "tests::fresh_first ok",
            "tests::fresh_second ok",
            "tests::ignored ignored",
            "tests::ignored_with_reason ignored (it is slow)",
            "tests::panics ok",
            "tests::panics_with_text ok",
            "tests::prints ok",
        ];
        assert_eq!(verdicts(&ran), expected, "{target:?} {flags}");
        assert!(!ran.stdout.contains("twice") && !ran.stderr.contains("panicked"));
    }
}

#[test]
fn a_test_that_panics_faults_or_hangs_fails_alone() {
    for target in TARGETS {
        let ran = run(&mut test(target, "-p plain --test failures --timeout 2"));
        let ran = ran.expect(101, &["to rerun pass", "-p plain --test failures"]);
        assert_has(&ran.stdout, &["FAILED. 1 passed; 10 failed;"]);
        assert_eq!(verdicts(&ran).last().unwrap(), "z_passes ok");
        assert!(!ran.stdout.contains("not shown"));
        for (name, text) in [
            ("a_assertion", "captured\nthread 0 panicked at plain/tests/failures.rs:8:5:\nassert"),
            ("b_error", "Error: \"no luck\""),
            ("c_no_panic", "did not panic as expected"),
            ("d_other_panic", "panic did not contain expected string"),
            ("e_exit_is_no_panic", "failed with status 101"),
            ("f_fault", "before the fault\nerror: device fault"),
            ("g_hang", "timed out after 2s"),
            ("h_out_of_memory", "out of memory"),
            ("i_thread", "cannot spawn a thread"),
            ("j_catch", "`catch_unwind` does not catch this panic"),
        ] {
            assert_has(shown(&ran, name), &[text]);
        }
    }
}

#[test]
fn grid_tests_call_kernels_and_check_once() {
    for target in TARGETS {
        let ran = run(&mut test(target, "-p with-runtime --test grids -- --show-output"));
        let ran = ran.expect(0, &[]);
        let expected = [
            "tests::calls_a_kernel ok",
            "tests::has_its_shape ok",
            "tests::inner::made ignored (made so)",
            "tests::one_lane_panics ok",
            "with_std::each_lane_has_a_map ok",
        ];
        assert_eq!(verdicts(&ran), expected, "{target:?}");
        assert_eq!(shown(&ran, "tests::calls_a_kernel"), "checked");
    }
}

#[test]
fn grid_tests_fail_alone() {
    for target in [CUDA, SIM_AMD] {
        let ran = run(&mut test(target, "-p with-runtime --test grid_failures")).expect(101, &[]);
        assert_has(&ran.stdout, &["1 passed; 4 failed;"]);
        assert_has(shown(&ran, "tests::after"), &["the check failed"]);
        assert_has(shown(&ran, "tests::impossible"), &["impossible grid: 2000 threads"]);
        assert_eq!(shown(&ran, "tests::one_lane"), "note: thread 77 failed with status 3");
        assert_has(shown(&ran, "tests::slow"), &["timed out after 200ms"]);
    }
}

#[test]
fn constructors_and_destructors_run_around_each_test_of_a_program() {
    for (target, flags) in [(SIM_PTX, ""), (HIP, ""), (CUDA, "--startup split")] {
        let flags = format!("-p with-runtime --bins {flags} -- --show-output");
        let ran = run(&mut test(target, &flags)).expect(0, &[]);
        assert_eq!(shown(&ran, "one"), "constructor\nhandler\ndestructor");
        assert_eq!(shown(&ran, "zero"), "constructor\ntest\ndestructor");
    }
}

#[test]
fn a_panic_outside_the_test_does_not_satisfy_should_panic() {
    for variable in ["FAIL_FIRST", "FAIL_LAST"] {
        let ran = run(test(SIM_PTX, "-p with-runtime --bins two").env(variable, "1"));
        assert_has(shown(&ran.expect(101, &[]), "two"), &["in a constructor or a destructor"]);
    }
}

#[test]
fn a_whole_program_passes_by_its_status() {
    let mut command = test(SIM_PTX, "-p with-runtime --test program");
    assert_eq!(run(&mut command).expect(0, &[]).stdout, "a whole program\n");
    run(command.env("FAIL_PROGRAM", "1")).expect(101, &["--test program"]);
}

#[test]
fn targets_share_one_worker_and_a_test_costs_two_launches() {
    let trace = tempfile::NamedTempFile::new().unwrap();
    let mut command = test(CUDA, "-p plain --lib --test small_std");
    run(command.env("GPU_RT_DOUBLE_TRACE", trace.path())).expect(0, &[]);
    // Each process starts the file afresh.
    let trace = std::fs::read_to_string(trace).unwrap();
    let count = |call| trace.lines().filter(|line| line.starts_with(call)).count();
    let (images, tests) = (2, 11);
    assert_eq!(count("cuModuleLoad"), images, "{trace}");
    assert_eq!(count("cuMemcpy"), images);
    assert_eq!(count("cuLaunchKernel"), 2 * tests - images);

    let mut holders = 0;
    let changes = trace.lines().filter_map(|line| line.strip_prefix("cuDevicePrimaryCtx"));
    for change in changes {
        holders +=
            i32::from(change.starts_with("Retain")) - i32::from(change.starts_with("Release"));
        assert!(holders > 0, "the context was let go:\n{trace}");
    }
    assert_ne!(holders, 0);
}

#[test]
fn the_worker_does_not_outlive_a_killed_harness() {
    let mut command = test(CUDA, "-p plain --test failures --timeout 300 g_hang");
    let mut harness = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(harness.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "running 1 test"));
    harness.kill().unwrap();
    harness.wait().unwrap();
    // The worker has the pipe too, so it closes only when the worker ends.
    let (closed, is_closed) = mpsc::channel();
    std::thread::spawn(move || closed.send(lines.count()));
    is_closed.recv_timeout(Duration::from_secs(60)).expect("the worker is still running");
}
