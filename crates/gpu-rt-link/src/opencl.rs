//! Finds the objects of C++ for OpenCL, whose destructors clang registers with a null pointer.
//!
//! This looks at each file by itself, before an object that no code names is dropped. A pointer
//! that cannot be found for certain stays null, and the `thunks` pass refuses it.

use crate::llvm::{Builder, Module, Value, space};
use crate::names::{CXA_ATEXIT, DSO_HANDLE, VARIABLE_INITIALISER, is_destructor};
use rustc_hash::FxHashSet;

/// With `-fno-use-cxa-atexit`, which `cc` passes, `atexit` gets a stub of this name and the object's.
const STUB: &str = "__dtor_";

pub fn find_objects(module: Module) {
    if !module.has_metadata("opencl.cxx.version") {
        return;
    }
    module.functions().for_each(|function| module.read_body(function));
    let mut misused = FxHashSet::default();
    module.functions().for_each(|function| replace_stubs(function, &mut misused));

    for call in module.function(CXA_ATEXIT).into_iter().flat_map(Value::calls) {
        let destructor = call.operand(0).without_casts();
        if call.operand(1).is_zero() && is_destructor(&destructor.name()) {
            let found = by_guard(call)
                .or_else(|| by_constructor(call, destructor))
                .or_else(|| only_constant(destructor));
            found.inspect(|object| call.set_operand(1, object.cast(call.operand(1).ty())));
        }
    }
}

/// Turns `atexit(stub)` into the usual `__cxa_atexit(destructor, object, &__dso_handle)`.
///
/// The temporaries that an object keeps alive get stubs of its name too, and LLVM tells those apart
/// by a number. On NVPTX that can take another object's name; `misused` holds such names.
fn replace_stubs(function: Value, misused: &mut FxHashSet<String>) {
    let module = function.module();
    let mut owner: Option<String> = None;
    for call in Vec::from_iter(
        function
            .instructions()
            .filter(|call| call.callee().is_some_and(|callee| callee.name() == "atexit")),
    ) {
        let stub = call.operand(0);
        let Some(mut name) = stub.name().strip_prefix(STUB).map(String::from) else { continue };
        let [inner, _] = Vec::from_iter(stub.instructions())[..] else { continue };
        let Some(destructor) = inner.callee() else { continue };

        let is_doubtful = (1..name.len()).any(|end| {
            name.get(..end)
                .is_some_and(|start| misused.contains(start) && is_numbered(&name, start))
        });
        if let Some(owner) = owner.as_ref().filter(|owner| is_numbered(&name, owner)) {
            let taken = std::mem::replace(&mut name, owner.clone());
            misused.extend(module.variable(&taken).map(|_| taken));
        }
        let named =
            module.variable(&name).filter(|_| !is_doubtful && is_destructor(&destructor.name()));
        let object = named.filter(|_| inner.operand(0).is_zero()).unwrap_or(inner.operand(0));
        owner = Some(name);

        let context = module.context();
        let pointer = context.pointer(space::GENERIC);
        let signature = context.integer(32).function(&[pointer; 3]);
        let handle = module.variable(DSO_HANDLE).unwrap_or_else(|| {
            module.declare_variable(DSO_HANDLE, context.integer(8), space::GLOBAL)
        });
        let arguments = [destructor, object, handle].map(|argument| argument.cast(pointer));
        let register = module.intrinsic(CXA_ATEXIT, signature);
        call.replace_instruction(Builder::before(call).call_as(signature, register, &arguments));
    }
}

fn is_numbered(name: &str, start: &str) -> bool {
    name.strip_prefix(start).is_some_and(|rest| rest.trim_start_matches('.').parse::<u32>().is_ok())
}

/// A local static's guard is set next, and bears the object's name.
fn by_guard(call: Value) -> Option<Value> {
    let next = call.following().next()?;
    let mut guards =
        next.operands().map(Value::without_casts).filter(|operand| operand.is_variable());
    let name = guards
        .find_map(|guard| guard.name().strip_prefix("_ZGVZ").map(|rest| format!("_ZZ{rest}")))?;
    // Once it is optimised, the function may hold other objects' registrations.
    let alone =
        call.block().contents().filter(|other| other.callee() == call.callee()).count() == 1;
    call.function().module().variable(&name).filter(|_| alone)
}

/// Each object has an initialiser of its own, which builds it just before it registers it.
fn by_constructor(call: Value, destructor: Value) -> Option<Value> {
    let name = destructor.name();
    let constructor = format!("{}C", name.strip_suffix("D1Ev").or(name.strip_suffix("D2Ev"))?);
    let before = call.block().contents().take_while(|&other| other != call).last()?;
    let object = before
        .callee()?
        .name()
        .starts_with(&constructor)
        .then(|| before.operand(0).without_casts())?;
    (object.is_variable() && call.function().name().starts_with(VARIABLE_INITIALISER))
        .then_some(object)
}

/// Nothing builds a constant, but only one with a destructor is not marked as read-only.
fn only_constant(destructor: Value) -> Option<Value> {
    let is_constant = |pointer: Value| pointer.ty().space() == Some(space::CONSTANT);
    let variables = destructor.module().variables();
    let candidates = variables.filter(|&variable| {
        is_constant(variable) && variable.is_defined() && !variable.is_read_only()
    });
    let [only] = Vec::from_iter(candidates)[..] else { return None };
    (destructor.users().count() == 1 && is_constant(*destructor.parameters().first()?))
        .then_some(only)
}
