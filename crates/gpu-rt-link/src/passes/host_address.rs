//! Tells the optimiser that the host's memory is global memory and stays in place. Its atomics then
//! need no check for the stack, and a kernel reads the pointer once.

use crate::llvm::space;
use crate::program::Program;

pub fn define(program: &Program) {
    let Some(host) = program.module.variable(gpu_rt_abi::symbols::HOST) else { return };
    let [global, generic] =
        [space::GLOBAL, space::GENERIC].map(|space| host.context().pointer(space));
    program.redefine("__gpu_rt_host_address", |builder, _| {
        let address = builder.load(global, host);
        address.mark("invariant.load");
        builder.finish_with(builder.convert(address, generic).expect("both are pointers"));
    });
}
