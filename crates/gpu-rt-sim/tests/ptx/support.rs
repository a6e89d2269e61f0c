//! Builds the tests' kernels.

use gpu_rt_sim::Lanes;

pub use crate::common::*;

/// Compiles C++ that follows [`PRELUDE`].
pub fn compile(source: &str, flags: &[&str]) -> String {
    let target = ["--target=nvptx64-nvidia-cuda", "-march=sm_90", "--cuda-feature=+ptx78"];
    let source = format!("{PRELUDE}\n#line 1 \"test.cpp\"\n{source}");
    tool(clang(&target).args(flags).args(["-nogpulib", "-S", "-o-"]), &source)
}

/// A module with a hand-written kernel, in which `%words` is its parameter.
pub fn kernel(before: &str, body: &str) -> String {
    format!(
        ".version 8.3\n.target sm_90\n.address_size 64\n{before}
        .visible .entry test(.param .u64 words) {{
            .reg .pred %p, %p<4>; .reg .b16 %h, %h<4>; .reg .b32 %r, %r<4>;
            .reg .b64 %words, %d, %d<4>;
            ld.param.b64 %words, [words];
            {body}
        }}"
    )
}

pub const BOTH_MODES: [Lanes; 2] = [Lanes::Lockstep, Lanes::Independent];
