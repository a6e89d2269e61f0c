//! HIP lets a `__constant__` object have a constructor and a destructor that write to it, which
//! constant memory does not allow. Such an object moves to global memory.

use crate::llvm::{Opcode, Value, space};
use crate::names::{CXA_ATEXIT, VARIABLE_INITIALISER};
use crate::program::Program;
use anyhow::Result;
use rustc_hash::FxHashSet;

pub fn move_written(program: &Program) -> Result<()> {
    let module = program.module;
    let initialisers = module.functions().filter(|function| {
        [VARIABLE_INITIALISER, "__cxx_global_array_dtor"]
            .iter()
            .any(|start| function.name().starts_with(start))
    });
    let mut candidates = Vec::new();
    for instruction in initialisers.flat_map(Value::instructions) {
        for operand in
            instruction.operands().filter(|operand| operand.ty().space() == Some(space::GENERIC))
        {
            let object = operand.base();
            if object.is_variable()
                && object.ty().space() == Some(space::CONSTANT)
                && object.is_written_by_host()
            {
                candidates.push((object, operand, instruction));
            }
        }
    }

    let mut written = Vec::new();
    for (object, pointer, user) in candidates {
        if !written.contains(&object) && may_write(program, user, pointer)? {
            written.push(object);
        }
    }
    for old in written {
        let new = module.define_variable("", old.operand(0), space::GLOBAL);
        new.set_alignment(module.alignment_of(old));
        new.set_written_by_host();
        if !old.is_local() {
            new.export();
        }
        old.replace_global(new);
    }
    Ok(())
}

/// False only if all that `user` does with `pointer`, in the functions that it calls too, is read.
fn may_write(program: &Program, user: Value, pointer: Value) -> Result<bool> {
    let (mut pending, mut seen) = (vec![(user, pointer)], FxHashSet::default());
    while let Some((user, pointer)) = pending.pop() {
        let derived = match (user.opcode(), user.callee()) {
            (Some(Opcode::LLVMLoad | Opcode::LLVMICmp | Opcode::LLVMPtrToInt), _) => vec![],
            (Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMPHI), _) => {
                vec![user]
            }
            (_, Some(callee)) => {
                let is_registration = callee.name() == CXA_ATEXIT;
                let callee = if is_registration { user.operand(0).without_casts() } else { callee };
                if !callee.is_function()
                    || !callee.is_defined()
                    || callee.name().starts_with(VARIABLE_INITIALISER)
                {
                    return Ok(true);
                }
                // Unoptimised code keeps each parameter on the stack.
                if seen.insert(callee) {
                    program.machine.run_on_function(callee, "sroa")?;
                }
                let arguments = user.operands().skip(is_registration.into());
                arguments
                    .zip(callee.parameters())
                    .filter(|&(argument, _)| argument == pointer)
                    .map(|(_, parameter)| parameter)
                    .collect()
            }
            _ => return Ok(true),
        };
        for derived in derived.into_iter().filter(|&derived| seen.insert(derived)) {
            pending.extend(derived.users().map(|user| (user, derived)));
        }
    }
    Ok(false)
}
