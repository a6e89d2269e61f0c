//! Makes `environ` for a program that names it, and sets it before any constructor runs.

use crate::entries::{Array, Entry};
use crate::llvm::space;
use crate::program::Program;

pub fn define(program: &mut Program) {
    let (module, context) = (program.module, program.module.context());
    let named =
        ["environ", "__gpu_rt_environ"].into_iter().filter_map(|name| module.variable(name));
    let named = Vec::from_iter(named.filter(|variable| !variable.is_defined()));
    if named.is_empty() {
        return;
    }
    let pointer = context.pointer(space::GENERIC);
    let environ = module.define_variable("", pointer.zero(), space::GLOBAL);
    named.into_iter().for_each(|declaration| declaration.replace_global(environ));
    program.redefine("__gpu_rt_environment", |builder, _| {
        builder.finish_with(builder.load(pointer, environ))
    });

    let signature = context.void().function(&[context.integer(32), pointer, pointer]);
    let set = module.define_function("__gpu_rt_set_environ", signature, |builder, parameters| {
        builder.store(parameters[2], environ);
        builder.finish();
    });
    program.prepend_entry(Entry::new(Array::Preinit, None, set.name().into()), set);
}
