//! Rust's atomics and fences reach the whole system, which flushes caches on both vendors. Where
//! only the device or one block can see the memory, they need reach no further.

use crate::llvm::{Builder, Opcode, Ordering, Value, space};
use crate::program::Program;
use anyhow::Result;
use gpu_rt_abi::Vendor;

/// The section of the runtime's statics, which the host touches only between kernels.
pub const DEVICE_ONLY: &str = ".bss.gpu_rt";

/// LLVM's names for the scopes of a block and of the device.
pub fn names(vendor: Vendor) -> [&'static str; 2] {
    match vendor {
        Vendor::Nvidia => ["block", "device"],
        Vendor::Amd => ["workgroup", "agent"],
    }
}

/// The fences around AMD's barrier order memory only within the block.
pub fn narrow_barrier(program: &Program) {
    let Some(barrier) = program.module.function("__gpu_rt_barrier") else { return };
    let block = barrier.context().scope_id(names(program.vendor())[0]);
    let instruction = program.module.intrinsic("llvm.amdgcn.s.barrier", barrier.content_type());
    program.redefine(&barrier.name(), |builder, _| {
        builder.fence(Ordering::LLVMAtomicOrderingRelease, block);
        builder.call(instruction, &[]);
        builder.fence(Ordering::LLVMAtomicOrderingAcquire, block);
        builder.finish();
    });
}

/// The output's counter is one of two, so an address may be a choice.
fn is_device_only(base: Value) -> bool {
    let is_own = |base: Value| base.is_variable() && base.section() == DEVICE_ONLY;
    match base.opcode() {
        Some(Opcode::LLVMSelect) => base.operands().skip(1).map(Value::base).all(is_own),
        Some(Opcode::LLVMPHI) => base.operands().map(Value::base).all(is_own),
        _ => is_own(base),
    }
}

/// AMDGPU wraps an update of one address in code that combines the lanes' values. Where the runtime
/// uses the result, it has already chosen one lane, so the address is made to look like a lane's own.
fn keep_uncombined(update: Value) {
    update.set_operand(0, Builder::before(update).in_vector_register(update.operand(0)));
}

pub fn narrow(program: &Program) -> Result<()> {
    program.run("function(infer-address-spaces)")?;
    let context = program.module.context();
    let [block, device] = names(program.vendor()).map(|name| context.scope_id(name));
    let system = context.scope_id("");
    for atomic in program.module.instructions() {
        let Some(base) =
            atomic.atomic_address().filter(|_| atomic.scope() == system).map(Value::base)
        else {
            continue;
        };
        if is_device_only(base) {
            atomic.set_scope(device);
            // Without these, AMDGPU expands most operations to loops, in case they cross PCIe.
            if program.vendor() == Vendor::Amd && atomic.opcode() == Some(Opcode::LLVMAtomicRMW) {
                atomic.mark("amdgpu.no.fine.grained.memory");
                atomic.mark("amdgpu.no.remote.memory");
                if atomic.is_used() {
                    keep_uncombined(atomic);
                }
            }
        } else if base.ty().space() == Some(space::SHARED)
            // These take part in one order with those of other blocks.
            && !atomic.orderings().contains(&Ordering::LLVMAtomicOrderingSequentiallyConsistent)
        {
            atomic.set_scope(block);
        }
    }
    program
        .module
        .variables()
        .filter(|variable| variable.section() == DEVICE_ONLY)
        .for_each(|own| own.set_section(""));
    Ok(())
}
