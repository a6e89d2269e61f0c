//! Each class with a virtual function has a `type_info`, which points to a table in libc++abi. Only
//! that library's own functions read the table, so without the library it can be empty.

use crate::llvm::space;
use crate::program::Program;

const TABLES: &str = "_ZTVN10__cxxabiv1";

pub fn define_classes(program: &Program) {
    let module = program.module;
    for table in Vec::from_iter(
        module
            .variables()
            .filter(|variable| !variable.is_defined() && variable.name().starts_with(TABLES)),
    ) {
        let empty = module.context().integer(64).array(3).zero();
        table.replace_global(module.define_variable("", empty, space::GLOBAL));
    }
}
