//! What the environment says about the pretended machine.

use std::fmt;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

use crate::broken_rule;
use crate::gpu::Gpu;

pub fn gpus(variable: &str, default: &str) -> Vec<Gpu> {
    let list = std::env::var(variable).unwrap_or(default.into());
    list.split(',').filter(|name| !name.is_empty()).map(Gpu::new).collect()
}

pub fn version(variable: &str, default: i32) -> i32 {
    let parse = |text: String| {
        text.parse().unwrap_or_else(|_| broken_rule(format_args!("{variable} is not a number")))
    };
    std::env::var(variable).map_or(default, parse)
}

pub fn trace(call: &str, arguments: &[&dyn fmt::Debug]) {
    static FILE: LazyLock<Option<File>> = LazyLock::new(|| {
        let file = File::create(std::env::var_os("GPU_RT_DOUBLE_TRACE")?);
        Some(file.unwrap_or_else(|error| broken_rule(format_args!("cannot trace: {error}"))))
    });
    if let Some(mut file) = FILE.as_ref() {
        let arguments: String = arguments.iter().map(|value| format!(" {value:?}")).collect();
        file.write_all(format!("{call}{arguments}\n").as_bytes()).expect("the trace is writable");
    }
}
