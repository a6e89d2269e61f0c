//! Defines the init and fini arrays, and in optimised builds turns their walks into direct calls.

use super::questions::{self, SHARED_DROP};
use super::signatures::call_adapted;
use crate::entries::{Array, Entry};
use crate::llvm::{Opcode, Type, Value, space};
use crate::program::Program;
use crate::{Level, names};
use anyhow::Result;
use gpu_rt_abi::manifest::{self, Manifest};

/// The most calls in one function. The optimiser's time grows faster than a function's size.
const CALLS_IN_ONE_FUNCTION: usize = 256;

pub fn build(program: &mut Program) -> Result<()> {
    let entries = Vec::from_iter(
        std::mem::take(&mut program.entries).into_iter().zip(program.entry_functions()),
    );
    program.module.erase_unused(Program::ENTRY_FUNCTIONS);
    describe(&mut program.manifest, &entries);

    // A constant object without a drop has an entry that does nothing, and should cost nothing.
    let [preinit, init, fini, block] = [Array::Preinit, Array::Init, Array::Fini, Array::Block]
        .map(|array| {
            let of_array = entries
                .iter()
                .filter(|(entry, function)| entry.array == array && !is_empty(*function));
            Vec::from_iter(of_array.map(|&(_, function)| function))
        });
    program.has_init = !preinit.is_empty() || !init.is_empty();
    program.has_fini = !fini.is_empty();
    questions::answer(program, "has_shared", (!block.is_empty()).into());

    let backward = |functions: &[Value]| Vec::from_iter(functions.iter().rev().copied());
    call_directly(program, "__gpu_rt_walk_shared", &block)?;
    call_directly(program, "__gpu_rt_walk_shared_backward", &backward(&block))?;
    if program.options.level != Level::Debug {
        call_directly(program, "__gpu_rt_walk_init", &[&preinit[..], &init].concat())?;
        call_directly(program, "__gpu_rt_walk_fini", &backward(&fini))?;
    }

    let context = program.module.context();
    let strings = context.pointer(space::GENERIC);
    let with_arguments = context.void().function(&[context.integer(32), strings, strings]);
    define_bounds(program, "preinit", with_arguments, &preinit)?;
    define_bounds(program, "init", with_arguments, &init)?;
    define_bounds(program, "fini", context.void().function(&[]), &fini)
}

fn describe(manifest: &mut Manifest, entries: &[(Entry, Value)]) {
    let local_statics = std::mem::take(&mut manifest.objects);
    for (Entry { array, priority, name, space, objects, .. }, function) in entries {
        manifest.objects.extend_from_slice(objects);
        let listed = manifest::Entry { name: name.clone(), priority: *priority };
        match array {
            Array::Preinit | Array::Init => manifest.constructors.push(listed),
            Array::Fini => manifest.destructors.push(listed),
            Array::Block => {}
        }
        if let Some(space) = *space {
            let mut callees = function.instructions().filter_map(Value::callee);
            let destroyed = callees
                .any(|callee| [names::REGISTER_STATIC, SHARED_DROP].contains(&&*callee.name()));
            manifest.objects.push(manifest::Object { name: name.clone(), space, destroyed });
        }
    }
    manifest.objects.extend(local_statics);
    manifest.destructors.reverse();
}

fn is_empty(function: Value) -> bool {
    let mut work =
        function.instructions().filter(|instruction| instruction.opcode() != Some(Opcode::LLVMBr));
    work.next().is_some_and(|first| first.opcode() == Some(Opcode::LLVMRet))
        && work.next().is_none()
}

fn call_directly(program: &Program, walk: &str, functions: &[Value]) -> Result<()> {
    let Some(old) = program.module.function(walk) else { return Ok(()) };
    let new = caller(program, old.content_type(), functions)?;
    old.replace_global(new);
    new.always_inline();
    Ok(())
}

/// A function that passes its parameters to each of `functions` in turn.
fn caller(program: &Program, signature: Type, functions: &[Value]) -> Result<Value> {
    if functions.len() > CALLS_IN_ONE_FUNCTION {
        let parts =
            functions.chunks(CALLS_IN_ONE_FUNCTION).map(|part| caller(program, signature, part));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        parts.iter().for_each(|part| part.add_attribute("noinline"));
        return caller(program, signature, &parts);
    }
    let mut result = Ok(());
    let caller =
        program.module.define_function("__gpu_rt_entry", signature, |builder, parameters| {
            result = functions
                .iter()
                .try_for_each(|&function| call_adapted(builder, function, parameters).map(drop));
            builder.finish();
        });
    result.map(|()| caller)
}

/// Only if something still reads the array. PTX needs each entry to have the walk's exact signature.
fn define_bounds(
    program: &Program,
    array: &str,
    signature: Type,
    functions: &[Value],
) -> Result<()> {
    let module = program.module;
    let bounds = ["start", "end"].map(|side| module.variable(&format!("__{array}_array_{side}")));
    let bounds = bounds.map(|bound| bound.filter(|bound| !bound.is_defined()));
    let is_read = |value: Value| {
        value.users().any(|user| !user.is_constant() || user.is_global() || user.is_used())
    };
    if !bounds.into_iter().flatten().any(is_read) {
        return Ok(());
    }
    let exact = functions.iter().map(|&function| match function.content_type() == signature {
        true => Ok(function),
        false => caller(program, signature, &[function]),
    });
    let pointer = module.context().pointer(space::GENERIC);
    // A spare element keeps an empty array a variable that PTX can declare.
    let content = pointer.array_of(&exact.chain([Ok(pointer.zero())]).collect::<Result<Vec<_>>>()?);
    let variable = module.define_variable(&format!("__{array}_array"), content, space::GLOBAL);
    variable.set_read_only(true);
    for (bound, index) in bounds.into_iter().zip([0, functions.len() as u64]) {
        if let Some(bound) = bound {
            bound.replace_uses(variable.offset(index * module.size_of(pointer)).cast(bound.ty()));
        }
    }
    Ok(())
}
