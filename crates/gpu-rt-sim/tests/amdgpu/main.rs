//! Runs AMDGPU code objects from clang through the simulator's public interface.

#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod decoder;
mod faults;
mod generated;
mod instructions;
mod loading;
mod support;
mod waves;
