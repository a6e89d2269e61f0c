//! A virtual table holds `__cxa_pure_virtual` in place of a method of any signature, and PTX calls
//! a function only with its own. So each call through a pointer first looks for it.

use crate::llvm::{Builder, Value, space};
use crate::program::Program;
use gpu_rt_abi::Vendor;

pub fn call_by_name(program: &Program) {
    if program.vendor() != Vendor::Nvidia {
        return;
    }
    let (module, context) = (program.module, program.module.context());
    let signature = context.void().function(&[context.pointer(space::GENERIC)]);
    for name in ["__cxa_pure_virtual", "__cxa_deleted_virtual"] {
        let in_table = |stand_in: &Value| stand_in.users().any(Value::is_constant);
        let Some(stand_in) = module.function(name).filter(in_table) else { continue };
        let calls = Vec::from_iter(module.instructions().filter(|call| call.calls_pointer()));
        let check =
            module.define_function("__gpu_rt_check_virtual", signature, |builder, callee| {
                let is_stand_in = builder.are_equal(callee[0], stand_in);
                let [found, other] = [(); 2].map(|()| Builder::new_block(is_stand_in.function()));
                builder.branch(is_stand_in, &found, &other);
                found.finish_with(found.call(stand_in, &[]));
                other.finish();
            });
        for call in calls {
            Builder::before(call).call(check, call.callee().as_slice());
        }
        check.always_inline();
    }
}
