//! Moves blocks into a function of their own.

use crate::llvm::{Builder, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Blocks of a function that has been through `reg2mem`, so that no value leaves them but through
/// the stack.
pub struct Region {
    /// The way in comes first.
    pub blocks: Vec<Value>,
    /// Those whose one successor is outside.
    pub last: Vec<Value>,
}

/// A region's new function. It returns 0 if it did not enter the region, and otherwise one more
/// than the index of the block to go on at.
pub struct Outlined {
    pub function: Value,
    pub arguments: Vec<Value>,
    pub exits: Vec<Value>,
}

impl Region {
    /// The blocks from `first` up to those that are `is_last`, if the only way in is from `before`
    /// and there is no other way out.
    pub fn find(before: Value, first: Value, is_last: impl Fn(Value) -> bool) -> Option<Self> {
        let (mut blocks, mut last, mut inside) =
            (vec![first], Vec::new(), FxHashSet::from_iter([first]));
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            next += 1;
            if is_last(block) {
                last.push(block);
            } else {
                blocks.extend(block.successors().filter(|&after| inside.insert(after)));
            }
        }
        let is_closed = |&block: &Value| {
            let from_inside = |branch: Value| {
                branch.is_instruction()
                    && (inside.contains(&branch.block())
                        || (block == first && branch.block() == before))
            };
            block.users().all(from_inside) && block.terminator().opcode() != Some(Opcode::LLVMRet)
        };
        let leaves = |block: &Value| block.successors().all(|after| !inside.contains(&after));
        (!inside.contains(&before) && blocks.iter().all(is_closed) && last.iter().all(leaves))
            .then_some(Self { blocks, last })
    }

    /// The function takes `extra` first, and enters the region if `enters` gives true for them.
    pub fn outline(
        self,
        name: &str,
        extra: &[Value],
        enters: impl FnOnce(&Builder, &[Value]) -> Value,
    ) -> Outlined {
        let inside = FxHashSet::from_iter(self.blocks.iter().copied());
        let is_inside = |value: Value| value.is_instruction() && inside.contains(&value.block());
        let instructions = || self.blocks.iter().flat_map(|block| block.contents());
        let is_local =
            |value: &Value| value.is_parameter() || (value.is_instruction() && !is_inside(*value));
        let mut seen = FxHashSet::default();
        let used = instructions()
            .flat_map(Value::operands)
            .filter(is_local)
            .filter(|&value| seen.insert(value));
        let (own_slots, inputs): (Vec<_>, Vec<_>) = used.partition(|value| {
            value.opcode() == Some(Opcode::LLVMAlloca)
                && value.operand(0).is_constant()
                && value.users().all(is_inside)
        });

        let module = self.blocks[0].terminator().function().module();
        let number = module.context().integer(32);
        let arguments = [extra, &inputs].concat();
        let signature =
            number.function(&Vec::from_iter(arguments.iter().map(|argument| argument.ty())));
        let function = module.define_function(name, signature, |builder, parameters| {
            own_slots.into_iter().for_each(|slot| builder.adopt(slot));
            let condition = enters(builder, &parameters[..extra.len()]);
            let skip = Builder::new_block(condition.function());
            skip.finish_with(number.zero());
            builder.branch(condition, &Builder::at_end(self.blocks[0]), &skip);
        });

        let parameters = FxHashMap::from_iter(
            inputs.into_iter().zip(function.parameters().split_off(extra.len())),
        );
        for instruction in Vec::from_iter(instructions()) {
            let marks_lifetime = instruction
                .callee()
                .is_some_and(|callee| callee.name().starts_with("llvm.lifetime."));
            // Such a mark must name a slot of its own function.
            if marks_lifetime && parameters.contains_key(&instruction.operand(0)) {
                instruction.erase();
                continue;
            }
            for (index, operand) in (0..).zip(instruction.operands()) {
                parameters
                    .get(&operand)
                    .inspect(|&&parameter| instruction.set_operand(index, parameter));
            }
        }
        let exits = Vec::from_iter(self.last.iter().flat_map(|block| block.successors()));
        for (index, block) in (1..).zip(self.last) {
            block.terminator().erase();
            Builder::at_end(block).finish_with(number.number(index));
        }
        self.blocks.into_iter().for_each(|block| block.move_to(function));
        Outlined { function, arguments, exits }
    }
}
