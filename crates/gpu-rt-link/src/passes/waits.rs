//! Finds the code from which a thread may come to wait for another, other than in the runtime.

use super::atomic_scopes::DEVICE_ONLY;
use crate::llvm::{Module, Opcode, Value};
use gpu_rt_abi::symbols::HOST;
use rustc_hash::FxHashSet;

pub type Blocks = FxHashSet<Value>;

/// The blocks that lead to a barrier, an endless loop, or a look at memory that may be polled.
pub fn blocks(module: Module) -> Blocks {
    let all = Vec::from_iter(module.functions().flat_map(Value::blocks));
    let can_end = leading_to(all.iter().copied().filter(|block| block.successors().count() == 0));
    let is_wait = |block: &Value| !can_end.contains(block) || block.contents().any(may_wait);
    let mut pending = Vec::from_iter(all.iter().copied().filter(is_wait));

    let is_indirect = |call: &Value| call.callee().is_some_and(Value::is_computed);
    let mut indirect_calls = Vec::from_iter(module.instructions().filter(is_indirect));
    let mut found = Blocks::default();
    while let Some(block) = pending.pop() {
        if !found.insert(block) {
            continue;
        }
        pending.extend(block.predecessors());
        let function = block.terminator().function();
        // A panic marks the program as stopping before it runs anything that could wait.
        let is_panic = function.has_attribute("cold") && function.has_attribute("noreturn");
        if function.blocks().next() == Some(block) && !is_panic {
            let mut calls = function.calls();
            if calls.len() < function.users().count() {
                calls.append(&mut indirect_calls);
            }
            pending.extend(calls.into_iter().map(Value::block));
        }
    }
    found
}

/// These blocks, and all that can reach one in its own function.
pub fn leading_to(blocks: impl Iterator<Item = Value>) -> Blocks {
    reach(blocks, |block| block.predecessors().collect()).into_iter().collect()
}

/// `start` and all that `next` leads to from there, in a fixed order.
pub fn reach(start: impl Iterator<Item = Value>, next: impl Fn(Value) -> Vec<Value>) -> Vec<Value> {
    let (mut pending, mut seen, mut order) = (Vec::from_iter(start), Blocks::default(), Vec::new());
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            order.push(value);
            pending.extend(next(value));
        }
    }
    order
}

fn may_wait(instruction: Value) -> bool {
    if let Some(callee) = instruction.callee() {
        return callee.name().starts_with("llvm.amdgcn.s.barrier");
    }
    let polled = instruction.atomic_address().or_else(|| instruction.volatile_source());
    instruction.is_used() && polled.is_some_and(|address| !is_the_runtimes(address))
}

/// No wait of the runtime's depends on a lane that is on its way to end the program.
fn is_the_runtimes(address: Value) -> bool {
    let sources = |pointer: Value| match pointer.opcode() {
        Some(Opcode::LLVMPHI | Opcode::LLVMSelect | Opcode::LLVMLoad) => {
            pointer.operands().map(Value::base).collect()
        }
        _ => Vec::new(),
    };
    let mut variables = reach([address.base()].into_iter(), sources).into_iter();
    variables
        .any(|base| base.is_variable() && (base.section() == DEVICE_ONLY || base.name() == HOST))
}
