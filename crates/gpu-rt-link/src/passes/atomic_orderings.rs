//! NVPTX emits every read-modify-write but compare-exchange as relaxed and for this GPU alone,
//! whatever was asked. So these are written as assembly.

use super::atomic_scopes;
use crate::llvm::{AtomicOperation as Operation, Builder, Ordering, TypeKind, Value, space};
use crate::program::Program;
use anyhow::Result;
use gpu_rt_abi::Vendor;

pub fn keep(program: &Program) -> Result<()> {
    let updates = || {
        program.module.instructions().filter(|instruction| instruction.atomic_operation().is_some())
    };
    if updates().next().is_none() {
        return Ok(());
    }
    // What PTX has no instruction for becomes a loop of compare-exchanges.
    program.run("require<libcall-lowering-info>,function(atomic-expand)")?;
    let context = program.module.context();
    let [block, device] = atomic_scopes::names(Vendor::Nvidia).map(|name| context.scope_id(name));
    for update in Vec::from_iter(updates()) {
        let scope = match update.scope() {
            scope if scope == block => "cta",
            scope if scope == device => "gpu",
            _ => "sys",
        };
        rewrite(update, scope);
    }
    Ok(())
}

fn rewrite(update: Value, scope: &str) {
    let builder = Builder::before(update);
    let (address, mut value) = (update.operand(0), update.operand(1));
    let operation = match update.atomic_operation() {
        Some(Operation::LLVMAtomicRMWBinOpSub) => {
            value = builder.negate(value);
            "add.u"
        }
        Some(Operation::LLVMAtomicRMWBinOpAdd) => "add.u",
        Some(Operation::LLVMAtomicRMWBinOpAnd) => "and.b",
        Some(Operation::LLVMAtomicRMWBinOpOr) => "or.b",
        Some(Operation::LLVMAtomicRMWBinOpXor) => "xor.b",
        Some(Operation::LLVMAtomicRMWBinOpMax) => "max.s",
        Some(Operation::LLVMAtomicRMWBinOpMin) => "min.s",
        Some(Operation::LLVMAtomicRMWBinOpUMax) => "max.u",
        Some(Operation::LLVMAtomicRMWBinOpUMin) => "min.u",
        Some(Operation::LLVMAtomicRMWBinOpUIncWrap) => "inc.u",
        Some(Operation::LLVMAtomicRMWBinOpUDecWrap) => "dec.u",
        Some(Operation::LLVMAtomicRMWBinOpFAdd) => "add.f",
        _ => "exch.b",
    };
    let (width, register) = match (value.ty().kind(), value.ty().bits()) {
        (TypeKind::LLVMFloatTypeKind, _) => ("32", 'f'),
        (TypeKind::LLVMDoubleTypeKind, _) => ("64", 'd'),
        (TypeKind::LLVMHalfTypeKind, _) => ("16", 'h'),
        (TypeKind::LLVMBFloatTypeKind, _) => ("bf16", 'h'),
        (_, Some(32)) => ("32", 'r'),
        (_, Some(128)) => ("128", 'q'),
        _ => ("64", 'l'),
    };
    let operation = match width {
        "16" => "add.noftz.f16".into(),
        "bf16" => "add.noftz.bf16".into(),
        _ => format!("{operation}{width}"),
    };
    // This is the mapping of C++ orderings that PTX's ABI gives.
    let (fence, ordering) = match update.orderings()[0] {
        Ordering::LLVMAtomicOrderingAcquire => (String::new(), "acquire"),
        Ordering::LLVMAtomicOrderingRelease => (String::new(), "release"),
        Ordering::LLVMAtomicOrderingAcquireRelease => (String::new(), "acq_rel"),
        Ordering::LLVMAtomicOrderingSequentiallyConsistent => {
            (format!("fence.sc.{scope};\n\t"), "acq_rel")
        }
        _ => (String::new(), "relaxed"),
    };
    let space = match address.ty().space() {
        Some(space::GLOBAL) => ".global",
        Some(space::SHARED) => ".shared",
        _ => "",
    };
    let text = format!("{fence}atom.{ordering}.{scope}{space}.{operation} $0, [$1], $2;");
    let signature = value.ty().function(&[address.ty(), value.ty()]);
    let assembly = signature.assembly(&text, &format!("={register},l,{register},~{{memory}}"));
    update.replace_instruction(builder.call_as(signature, assembly, &[address, value]));
}
