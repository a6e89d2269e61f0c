//! Refuses bitcode that cannot work on this GPU or with this LLVM.

use crate::input::Role;
use crate::llvm::Value;
use crate::names::demangled;
use crate::symbols::Unit;
use anyhow::{Result, ensure};
use gpu_rt_abi::Gpu;

const LLVM_MAJOR: u32 = 22;

/// LLVM reads newer bitcode until it meets something unknown, and may misread it before that.
pub fn check_producer(name: &str, bitcode: &[u8]) -> Result<()> {
    let major = producer_major(bitcode).unwrap_or(LLVM_MAJOR);
    ensure!(
        major <= LLVM_MAJOR,
        "{name} was made by LLVM {major}, and only LLVM {LLVM_MAJOR} or older can be linked; use clang {LLVM_MAJOR}"
    );
    Ok(())
}

/// A file starts with its producer, such as `LLVM22.1.8`. After the headers come an abbreviation, its
/// number and a length, and then six bits for each character.
fn producer_major(bitcode: &[u8]) -> Option<u32> {
    const ALPHABET: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    let bits = u128::from_le_bytes(*bitcode.get(12..)?.first_chunk()?) >> (27 + 5 + 6);
    let text = String::from_iter(
        (0..8).map(|index| char::from(ALPHABET[(bits >> (6 * index)) as usize % 64])),
    );
    text.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
}

/// The preprocessor has seen a file's GPU. A later NVIDIA one can do all that an earlier one can.
pub fn check_gpu(unit: &Unit, gpu: Gpu) -> Result<()> {
    let mut functions = unit
        .module
        .functions()
        .filter(|function| unit.role != Role::Crate && function.is_defined());
    let own = functions
        .next()
        .and_then(|function| function.text_attribute("target-cpu")?.parse::<Gpu>().ok());
    if let Some(own) = own {
        let is_older = own.compute_capability().is_some()
            && own.compute_capability() < gpu.compute_capability();
        ensure!(
            own == gpu || is_older,
            "{} was compiled for {own}, and cannot be linked for {gpu}; give both steps the same `--gpu`",
            unit.name
        );
    }
    Ok(())
}

pub fn check_variable(variable: Value, file: &str) -> Result<()> {
    ensure!(
        !variable.is_thread_local(),
        "`{}` in {file} is thread-local, and a GPU has no thread-local storage",
        demangled(&variable.name()),
    );
    Ok(())
}
