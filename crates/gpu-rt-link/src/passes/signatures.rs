//! Calls whose signature is not their callee's, as of `main` with fewer parameters. A CPU passes
//! the registers anyway; PTX refuses the call, and the optimiser takes it for unreachable.

use crate::llvm::{Builder, Value};
use crate::names::demangled;
use crate::program::Program;
use anyhow::{Context, Result};

pub fn adapt_calls(program: &Program) -> Result<()> {
    for function in program.module.functions().filter(|function| function.is_defined()) {
        for call in function
            .calls()
            .into_iter()
            .filter(|call| call.called_type() != function.content_type())
        {
            let mut arguments = Vec::from_iter(call.operands());
            arguments.pop();
            let builder = Builder::before(call);
            let result = call_adapted(&builder, function, &arguments)?;
            let wanted = call.ty();
            call.replace_instruction(match (wanted.is_void(), result.ty().is_void()) {
                (true, _) => result,
                (false, true) => wanted.zero(),
                (false, false) => {
                    builder.convert(result, wanted).with_context(|| mismatch(function))?
                }
            });
        }
    }
    Ok(())
}

/// Calls `function` with as many of `arguments` as it takes, and zero for any more.
pub fn call_adapted(builder: &Builder, function: Value, arguments: &[Value]) -> Result<Value> {
    let types = function.content_type().parameters();
    let adapted = types.iter().enumerate().map(|(index, &ty)| match arguments.get(index) {
        Some(&argument) => builder.convert(argument, ty).with_context(|| mismatch(function)),
        None => Ok(ty.zero()),
    });
    Ok(builder.call(function, &adapted.collect::<Result<Vec<_>>>()?))
}

fn mismatch(function: Value) -> String {
    format!("`{}` is called with other types than it is defined with", demangled(&function.name()))
}
