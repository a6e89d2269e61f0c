//! What `#[tests]` needs on every target.

use crate::Termination;

/// What a test, and the function that runs after it, may return.
#[diagnostic::on_unimplemented(
    message = "a test cannot return `{Self}`",
    label = "return `()`, `i32`, or a `Result` of those whose error is `Debug`"
)]
pub trait TestResult {
    /// 0 is success.
    fn status(self) -> i32;
}

#[diagnostic::do_not_recommend]
impl<T: Termination> TestResult for T {
    fn status(self) -> i32 {
        self.report()
    }
}

/// Refuses a constant of 0, which the linker would take for a test without a grid.
pub const fn grid_side(side: u32) -> u32 {
    assert!(side != 0, "a grid cannot be empty; write at least 1 for `blocks` and `threads`");
    side
}
