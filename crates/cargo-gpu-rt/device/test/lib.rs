//! What `#[test]` expands to. The linker reads these descriptions, so their layout is its contract.

#![allow(non_snake_case, non_upper_case_globals)]

use std::process::Termination;

#[repr(C)]
pub struct TestDescAndFn {
    pub testfn: TestFn,
    pub desc: TestDesc,
}

/// A zero leaves the choice to the host.
#[repr(C)]
pub struct TestFn {
    pub run: fn() -> i32,
    pub timeout_milliseconds: u64,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
}

#[repr(C)]
pub struct TestDesc {
    pub name: &'static str,
    pub ignore_message: Option<&'static str>,
    pub should_panic: ShouldPanic,
    pub ignore: bool,
    // The linker reads no further.
    pub source_file: &'static str,
    pub start_line: usize,
    pub start_col: usize,
    pub end_line: usize,
    pub end_col: usize,
    pub compile_fail: bool,
    pub no_run: bool,
    pub test_type: TestType,
}

#[repr(C)]
pub struct ShouldPanic {
    expected: &'static str,
    panics: bool,
}

impl ShouldPanic {
    pub const No: Self = Self { expected: "", panics: false };
    pub const Yes: Self = Self::YesWithMessage("");

    pub const fn YesWithMessage(expected: &'static str) -> Self {
        Self { expected, panics: true }
    }
}

pub enum TestType {
    UnitTest,
    IntegrationTest,
    Unknown,
}

impl TestDesc {
    /// For `#[gpu_rt::tests]`, which sets only the fields that the linker reads.
    pub const BLANK: Self = Self {
        name: "",
        ignore_message: None,
        should_panic: ShouldPanic::No,
        ignore: false,
        source_file: "",
        start_line: 0,
        start_col: 0,
        end_line: 0,
        end_col: 0,
        compile_fail: false,
        no_run: false,
        test_type: TestType::Unknown,
    };
}

pub const fn StaticTestName(name: &'static str) -> &'static str {
    name
}

pub const fn StaticTestFn(run: fn() -> i32) -> TestFn {
    TestFn { run, timeout_milliseconds: 0, blocks: [0; 3], threads: [0; 3] }
}

pub fn assert_test_result(result: impl Termination) -> i32 {
    result.report().to_i32()
}

/// The linker takes the list from the call to this, and gives the image another `main`.
#[unsafe(export_name = "__gpu_rt_list_tests")]
#[inline(never)]
pub fn test_main_static(_tests: &[&TestDescAndFn]) {
    panic!("only `cargo gpu-rt test` runs these tests");
}
