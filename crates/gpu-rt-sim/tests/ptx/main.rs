//! Runs PTX, from clang and written by hand, through the simulator's public interface.

#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod faults;
mod instructions;
mod loading;
mod progress;
mod support;
mod tangled;
mod warps;
