//! The limits that a program meets while it runs. `errors` has those that are checked before.

use crate::support::{Ran, TOOL, c_program, run, with_doubles};

/// Runs `limits.c` on each vendor's simulator, with 20 s of processor time and 1 GiB.
fn reach(flags: &str, limit: &str, check: impl Fn(Ran)) {
    for gpu in ["sm_90", "gfx942"] {
        let image = c_program("limits.c", gpu, &[]);
        let mut limited = with_doubles("prlimit");
        limited.args(["--cpu=20", "--as=1073741824", TOOL, "exec", "--device=sim"]);
        check(run(limited.args(flags.split(' ')).arg(&image).arg(limit)));
    }
}

#[test]
fn atexit_fails_at_the_limit_and_the_oldest_handler_still_runs() {
    reach("--blocks 3 --threads 100", "atexit", |ran| {
        assert_eq!(ran.expect(0, &[]).stdout, "full\n")
    });
}

#[test]
fn cxa_atexit_ends_the_program_at_the_limit() {
    reach("--threads 64", "cxa_atexit", |ran| drop(ran.expect(134, &["too many exit handlers"])));
}

#[test]
fn a_print_of_the_stated_size_arrives_whole() {
    let [a, b] = ["a", "b"].map(|letter| letter.repeat(1 << 20));
    reach("--threads 2", "whole", |ran| {
        let stdout = ran.expect(0, &[]).stdout;
        assert!([[&*a, &b], [&b, &a]].iter().any(|calls| stdout.starts_with(&calls.concat())));
    });
}

#[test]
fn a_longer_print_arrives_complete() {
    reach("--threads 2", "longer", |ran| {
        let stdout = ran.expect(0, &[]).stdout;
        let text = stdout.strip_suffix("not at the limit\n").unwrap();
        assert_eq!((text.len(), text.matches('a').count()), (6 << 20, 3 << 20));
    });
}

#[test]
fn endless_recursion_is_a_stack_overflow() {
    for flags in ["--blocks 8 --threads 1024", "--stack 4M"] {
        reach(flags, "stack", |ran| {
            let stderr = ran.expect(125, &["stack overflow", "recurse"]).stderr;
            assert!(stderr.lines().count() < 100, "the calls are not cut short");
        });
    }
}
