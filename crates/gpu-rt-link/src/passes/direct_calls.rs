//! Calls a function by name where a pointer can only point to it.
//!
//! `core::fmt` writes through a pointer that, in most programs, has one target. On AMDGPU such a
//! call is a loop over the lanes' targets, and its function saves every register.

use crate::llvm::{Type, Value};
use crate::program::Program;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn make(program: &Program) {
    let module = program.module;
    let pointed_to = Vec::from_iter(module.functions().filter(|&function| is_pointed_to(function)));
    // Rust calls a function only with its own signature. C programs cast their pointers.
    if !pointed_to.iter().all(|function| function.name().starts_with("_R")) {
        return;
    }
    let mut targets = FxHashMap::<Type, Vec<Value>>::default();
    for &function in &pointed_to {
        targets.entry(function.content_type()).or_default().push(function);
    }

    let mut still_called = FxHashSet::default();
    for call in module.instructions().filter(|call| call.calls_pointer()) {
        match targets.get(&call.called_type()).map(Vec::as_slice) {
            Some(&[only]) => call.set_callee(only),
            _ => drop(still_called.insert(call.called_type())),
        }
    }

    // A pointer that nothing calls needs no code behind it, but stays unlike any other.
    for function in pointed_to {
        if !still_called.contains(&function.content_type()) && function.is_local() {
            let calls = function.calls();
            let signature = module.context().void().function(&[]);
            let stub =
                module.define_function("__gpu_rt_uncalled", signature, |body, _| body.finish());
            function.replace_uses(stub);
            calls.into_iter().for_each(|call| call.set_callee(function));
        }
    }
}

fn is_pointed_to(function: Value) -> bool {
    let only_calls = |user: Value| {
        user.callee() == Some(function)
            && user.operands().filter(|&operand| operand == function).count() == 1
    };
    !function.is_kernel() && !function.users().all(only_calls)
}
