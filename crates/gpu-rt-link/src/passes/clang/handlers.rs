//! C programs cast a function to the type that `atexit` or `__cxa_atexit` wants. A CPU does not
//! mind; PTX lets no call differ from its callee.

use crate::llvm::{Type, Value, space};
use crate::names::{CXA_ATEXIT, PREFIX};
use crate::passes::signatures::call_adapted;
use crate::program::Program;
use anyhow::Result;

pub fn adapt(program: &Program) -> Result<()> {
    let (module, context) = (program.module, program.module.context());
    let plain = context.void().function(&[]);
    let with_argument = context.void().function(&[context.pointer(space::GENERIC)]);
    for (name, signature) in
        [("atexit", plain), ("at_quick_exit", plain), (CXA_ATEXIT, with_argument)]
    {
        let registrars = [name, &format!("{PREFIX}{name}")].map(|name| module.function(name));
        for call in registrars.into_iter().flatten().flat_map(Value::calls) {
            let handler = call.operand(0).without_casts();
            if handler.is_function() && handler.content_type() != signature {
                call.set_operand(0, adapter(handler, signature)?);
            }
        }
    }
    Ok(())
}

fn adapter(handler: Value, signature: Type) -> Result<Value> {
    let mut result = Ok(handler);
    let adapter =
        handler.module().define_function("__gpu_rt_handler", signature, |builder, parameters| {
            result = call_adapted(builder, handler, parameters);
            builder.finish();
        });
    result.map(|_| adapter)
}
