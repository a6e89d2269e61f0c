//! Lets a lane reach its `exit` or its panic while the rest of its wave waits for it.
//!
//! AMDGPU holds back a path that never rejoins the others until they have all returned. If
//! they spin or stand at a barrier, the program hangs. So each such path gets a jump, which is never
//! taken, to where the others go on. It is then one arm of an `if`, and runs before what follows.

use super::waits::{self, leading_to, reach};
use crate::llvm::{Builder, Opcode, Value};
use crate::program::Program;
use anyhow::Result;
use rustc_hash::FxHashMap;

/// Branches that share a path each need a copy of it. This bounds a function's growth.
const COPIES_OF_A_FUNCTION: usize = 8;

pub fn rejoin(program: &Program) -> Result<()> {
    let mut functions = Vec::from_iter(branches(program).iter().map(Branch::function));
    functions.dedup();
    if functions.is_empty() {
        return Ok(());
    }
    let run = |pass| functions.iter().try_for_each(|&f| program.machine.run_on_function(f, pass));
    run("lower-switch")?;
    for branches in branches(program).chunk_by(|a, b| a.function() == b.function()) {
        let mut budget = COPIES_OF_A_FUNCTION * branches[0].function().blocks().count();
        // Last first, so that a path is usually complete before it is copied.
        for branch in branches.iter().rev().filter(|branch| branch.from.successors().count() == 2) {
            let path = reach([branch.ending].into_iter(), |block| block.successors().collect());
            let Some(left) = budget.checked_sub(path.len()) else { break };
            budget = left;
            branch.rejoin(&path);
        }
    }
    run("unreachableblockelim")
}

/// A choice between a path that ends the thread and one that may wait.
struct Branch {
    from: Value,
    ending: Value,
    other: Value,
}

fn branches(program: &Program) -> Vec<Branch> {
    let blocks = || program.module.functions().flat_map(Value::blocks);
    let ends_in = |opcode| move |block: &Value| block.terminator().opcode() == Some(opcode);
    let calls = |block: &Value| block.contents().any(|instruction| instruction.callee().is_some());
    let waits = waits::blocks(program.module);
    let returns = leading_to(blocks().filter(ends_in(Opcode::LLVMRet)));
    let ends = leading_to(blocks().filter(ends_in(Opcode::LLVMUnreachable)).filter(calls));
    let branch = |from: Value| {
        let endings = from.successors().filter(|to| ends.contains(to) && !returns.contains(to));
        let mut endings = endings.filter(|to| returns.contains(&from) || !waits.contains(to));
        let ending = endings.next()?;
        let other = from.successors().find(|to| *to != ending && waits.contains(to))?;
        Some(Branch { from, ending, other })
    };
    blocks().filter_map(branch).collect()
}

impl Branch {
    fn function(&self) -> Value {
        self.from.terminator().function()
    }

    /// `path` is all that `self.ending` leads to.
    fn rejoin(&self, path: &[Value]) {
        let Self { from, ending, other } = *self;
        let join = Builder::new_block(self.function());
        join.jump(other);

        let mut copies = FxHashMap::default();
        let mut instructions = Vec::new();
        for &block in path {
            let builder = Builder::new_block(self.function());
            copies.insert(block, builder.block());
            for old in block.contents() {
                let new = match old.opcode() {
                    Some(Opcode::LLVMPHI) => builder.phi(old.ty()),
                    Some(Opcode::LLVMUnreachable) => {
                        builder.jump(join.block());
                        break;
                    }
                    _ => builder.duplicate(old),
                };
                copies.insert(old, new);
                instructions.push((old, new));
            }
        }
        let copy_of = |value| copies.get(&value).copied().unwrap_or(value);
        for (old, new) in instructions {
            if old.opcode() != Some(Opcode::LLVMPHI) {
                new.replace_operands(copy_of);
                continue;
            }
            for (value, block) in old.incoming() {
                if block == from && old.block() == ending {
                    new.add_incoming(value, from);
                } else if let Some(&block) = copies.get(&block) {
                    new.add_incoming(copy_of(value), block);
                }
            }
        }

        from.terminator().replace_operands(|operand| match operand {
            _ if operand == ending => copy_of(ending),
            _ if operand == other => join.block(),
            _ => operand,
        });
        ending.replace_predecessor(from, None);
        other.replace_predecessor(from, Some(join.block()));
    }
}
