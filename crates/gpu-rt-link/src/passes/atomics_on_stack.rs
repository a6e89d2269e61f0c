//! PTX has no atomics on the stack, and safe Rust can put one there. No other thread can reach a
//! stack, so an atomic whose address may be on it checks, and there does the plain operation.

use crate::llvm::{Builder, Type, Value, space};
use crate::program::Program;
use anyhow::Result;
use rustc_hash::FxHashMap;

pub fn guard(program: &Program) -> Result<()> {
    let may_be_on_stack = |address: Value| {
        let base = address.base();
        !base.is_global() && !matches!(base.ty().space(), Some(space::GLOBAL | space::SHARED))
    };
    let atomics = program
        .module
        .instructions()
        .filter(|atomic| atomic.atomic_address().is_some_and(may_be_on_stack));
    let mut guards = FxHashMap::default();
    for atomic in Vec::from_iter(atomics) {
        let operands = Vec::from_iter(atomic.operands());
        let signature =
            atomic.ty().function(&Vec::from_iter(operands.iter().map(|operand| operand.ty())));
        let operation = atomic.atomic_operation().map(|operation| operation as u32);
        let key = (
            signature,
            operation,
            atomic.orderings().map(|ordering| ordering as u32),
            atomic.scope(),
        );
        let guard = match guards.get(&key) {
            Some(&guard) => guard,
            None => *guards.entry(key).or_insert(guarded(program, atomic, signature)?),
        };
        atomic.replace_instruction(Builder::before(atomic).call(guard, &operands));
    }
    if !guards.is_empty() {
        program.run("always-inline,globaldce")?;
    }
    Ok(())
}

/// A function that does what `atomic` does, at any address.
fn guarded(program: &Program, atomic: Value, signature: Type) -> Result<Value> {
    let (module, context) = (program.module, program.module.context());
    let plain = module.define_function("", signature, |builder, operands| {
        builder.finish_with(builder.copy(atomic, operands));
    });
    program.machine.run_on_function(plain, "lower-atomic")?;

    let generic = context.pointer(space::GENERIC);
    let is_local =
        module.intrinsic("llvm.nvvm.isspacep.local", context.integer(1).function(&[generic]));
    let guard = module.define_function("", signature, |builder, operands| {
        let address = operands[usize::from(atomic.ty().is_void())];
        let local =
            builder.call(is_local, &[builder.convert(address, generic).expect("it is a pointer")]);
        let [on_stack, elsewhere] = [(); 2].map(|()| Builder::new_block(local.function()));
        builder.branch(local, &on_stack, &elsewhere);
        on_stack.finish_with(on_stack.call(plain, operands));
        elsewhere.finish_with(elsewhere.copy(atomic, operands));
    });
    for function in [plain, guard] {
        function.always_inline();
    }
    Ok(guard)
}
