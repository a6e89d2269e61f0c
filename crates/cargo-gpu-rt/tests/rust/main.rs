//! What `build` and `run` make of Rust programs. The device suite checks what the programs do.

mod errors;
mod images;
mod stock_linker;
#[path = "../host/support.rs"]
#[allow(dead_code, reason = "other tests use the rest")]
mod support;

use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
