//! libtest's flags, and the ways to reach them: `test`, `exec` and nextest.

use crate::support::{SIM_PTX, assert_has, run};
use crate::{test, tool, verdicts};

#[test]
fn filters_choose_as_libtest_s_do() {
    for (flags, expected) in [
        ("prints", &["tests::prints ok"][..]),
        ("first -- prints", &["tests::fresh_first ok", "tests::prints ok"]),
        ("-- fresh prints --skip second", &["tests::fresh_first ok", "tests::prints ok"]),
        ("-- --exact tests::panics prints", &["tests::panics ok"]),
        ("-- --ignored reason", &["tests::ignored_with_reason ok"]),
        ("-- --test-threads 2 --exact tests::prints", &["tests::prints ok"]),
    ] {
        let ran = run(&mut test(SIM_PTX, &format!("-p plain --lib {flags}"))).expect(0, &[]);
        assert_eq!(verdicts(&ran), expected, "{flags}");
        assert_has(&ran.stdout, &[&format!("{} filtered out", 7 - expected.len())]);
    }
    let ran = run(&mut test(SIM_PTX, "-p plain --lib -- --include-ignored")).expect(101, &[]);
    assert_has(&ran.stdout, &["the ignored test ran", "6 passed; 1 failed"]);
    run(&mut test(SIM_PTX, "-p plain --lib -- --no-such")).expect(125, &["--no-such"]);
}

#[test]
fn nocapture_keeps_the_streams_apart() {
    for flag in ["--nocapture", "--no-capture"] {
        let ran = run(&mut test(SIM_PTX, &format!("-p plain --lib -- {flag}")));
        assert_has(ran.expect(0, &["viele grüße 3"]).stdout, &["twice 21 is 42\n"]);
    }
}

#[test]
fn listing_needs_no_device() {
    let missing = "test --gpu sm_90 --device cuda:7 -p with-runtime --lib";
    let ran = run(&mut tool(&format!("{missing} -- --list"))).expect(0, &[]);
    assert_eq!(ran.stdout, "beside::has_a_grid: test\nordinary: test\n");
    assert_eq!(run(&mut tool(missing)).expect(125, &["there is no cuda:7"]).stdout, "");
}

#[test]
fn a_failure_stops_at_its_target_unless_told_otherwise() {
    let flags = "-p plain --gpu gfx942 -- a_assertion floats";
    let ran = run(&mut test(SIM_PTX, flags)).expect(101, &["Doc-tests plain: not run"]);
    assert_eq!(verdicts(&ran), ["a_assertion FAILED"]);
    let ran = run(&mut test(SIM_PTX, &format!("--no-fail-fast {flags}")));
    let ran = ran.expect(101, &["`--gpu sm_90 -p plain --test", "`--gpu gfx942 -p plain --test"]);
    assert_eq!(verdicts(&ran), ["a_assertion FAILED", "floats ok"].repeat(2));
}

#[test]
fn exec_runs_a_built_test_image() {
    let built = run(&mut test(SIM_PTX, "-p plain --lib --no-run")).expect(0, &[]);
    assert_eq!(built.stdout, "");
    let image = built.stderr.trim_end().rsplit_once(" (").unwrap().1.trim_end_matches(')');
    let ran = run(tool("exec").args([image, "--exact", "tests::prints"])).expect(0, &[]);
    assert_eq!(verdicts(&ran), ["tests::prints ok"]);
}

#[test]
fn nextest_s_partitions_cover_the_suite() {
    let mut passed = Vec::new();
    for part in ["1/2", "2/2"] {
        let flags = format!("nextest run --gpu sm_90 -p plain --lib --partition count:{part}");
        let ran = run(&mut tool(&flags)).expect(0, &[]);
        let lines = ran.stderr.lines().filter(|line| line.trim_start().starts_with("PASS"));
        let names = Vec::from_iter(lines.map(|line| line.rsplit("::").next().unwrap().to_owned()));
        assert!(names.len() >= 2, "{}", ran.stderr);
        passed.extend(names);
    }
    passed.sort();
    assert_eq!(passed, ["fresh_first", "fresh_second", "panics", "panics_with_text", "prints"]);
    let failing = "nextest run --gpu gfx942 -p plain --test failures a_assertion";
    run(&mut tool(failing)).expect(100, &["captured", "right: 5"]);
}
