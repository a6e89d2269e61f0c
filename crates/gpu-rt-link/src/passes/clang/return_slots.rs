//! On AMDGPU, clang has a function build its result through a pointer into the stack. It passes one
//! even where the result belongs in a static object or on the heap, by cutting the address short.
//! The functions that return such a class get a generic pointer instead.

use crate::llvm::{Builder, Module, Opcode, Type, Value, space};
use crate::program::Program;
use gpu_rt_abi::Vendor;
use rustc_hash::FxHashSet;

pub fn widen(program: &Program) {
    let module = program.module;
    // A function may hand a part of its result to another, which shows once it has been changed.
    while program.vendor() == Vendor::Amd {
        let cut = narrow_calls(module)
            .filter(|(call, _)| call.operand(0).base().ty().space() != Some(space::PRIVATE));
        let classes = FxHashSet::from_iter(cut.map(|(_, class)| class));
        if classes.is_empty() {
            return;
        }
        for function in Vec::from_iter(module.functions()) {
            let is_narrow =
                || function.content_type().parameters()[0].space() == Some(space::PRIVATE);
            if function
                .returned_in_memory()
                .is_some_and(|class| classes.contains(&class) && is_narrow())
            {
                widen_function(function);
            }
        }
        for (call, _) in
            Vec::from_iter(narrow_calls(module).filter(|(_, class)| classes.contains(class)))
        {
            widen_call(call);
        }
    }
}

/// Each with the class that it returns.
fn narrow_calls(module: Module) -> impl Iterator<Item = (Value, Type)> {
    let calls = module.instructions().filter(|instruction| instruction.callee().is_some());
    let narrow = calls.filter(|call| call.operand(0).ty().space() == Some(space::PRIVATE));
    narrow.filter_map(|call| Some((call, call.returned_in_memory()?)))
}

fn widened(signature: Type) -> Type {
    let mut parameters = signature.parameters();
    parameters[0] = signature.context().pointer(space::GENERIC);
    signature.with_parameters(&parameters)
}

/// The address that a pointer into the stack was cut from, or else that pointer as a generic one.
fn generic(builder: &Builder, pointer: Value) -> Value {
    let is_cast = pointer.opcode() == Some(Opcode::LLVMAddrSpaceCast);
    let whole = if is_cast { pointer.operand(0) } else { pointer };
    builder.convert(whole, pointer.context().pointer(space::GENERIC)).expect("both are pointers")
}

fn widen_call(old: Value) {
    let (builder, mut arguments) = (Builder::before(old), Vec::from_iter(old.operands()));
    let callee = arguments.pop().expect("a call has a callee");
    arguments[0] = generic(&builder, arguments[0]);
    let new = builder.call_as(widened(old.called_type()), callee, &arguments);
    new.imitate(old);
    old.replace_instruction(new);
}

fn widen_function(old: Value) {
    let new = old.module().declare_function("", widened(old.content_type()));
    new.imitate(old);
    Vec::from_iter(old.blocks()).into_iter().for_each(|block| block.move_to(new));
    let pairs = Vec::from_iter(old.parameters().into_iter().zip(new.parameters()));
    pairs[1..].iter().for_each(|&(old, new)| old.replace_uses(new));
    if let Some(first) = new.instructions().next() {
        widen_uses(pairs[0].0, pairs[0].1, first);
    }
    old.replace_global(new);
}

/// Has the users of `narrow` use `wide`, which is defined before `place`.
fn widen_uses(narrow: Value, wide: Value, place: Value) {
    // Whatever is not known below keeps a short address, which this cast shows to be one.
    let cut = Builder::before(place).convert(wide, narrow.ty()).expect("both are pointers");
    narrow.replace_uses(cut);
    let mut done = FxHashSet::default();
    while let Some(user) = cut.users().find(|&user| done.insert(user)) {
        let builder = Builder::before(user);
        match user.opcode() {
            Some(Opcode::LLVMLoad) => user.set_operand(0, wide),
            Some(Opcode::LLVMStore) if user.operand(1) == cut => user.set_operand(1, wide),
            Some(Opcode::LLVMAddrSpaceCast) if user.ty() == wide.ty() => user.replace_uses(wide),
            Some(Opcode::LLVMGetElementPtr) => {
                widen_uses(user, builder.offset_like(user, wide), user)
            }
            Some(Opcode::LLVMPHI) if user.is_used() => widen_phi(user),
            Some(Opcode::LLVMCall) => {
                let [to, from] = [0, 1].map(|index| user.operand(index));
                let widen = |pointer: Value| if pointer == cut { wide } else { pointer };
                if builder.copy_or_fill_like(user, widen(to), widen(from)) {
                    user.erase();
                }
            }
            _ => {}
        }
    }
}

/// The loop that builds an array has one. Each value's cast goes when that value is widened.
fn widen_phi(old: Value) {
    let new = Builder::before(old).phi(old.context().pointer(space::GENERIC));
    for (value, from) in old.incoming() {
        new.add_incoming(generic(&Builder::before(from.terminator()), value), from);
    }
    let place = old.following().find(|later| later.opcode() != Some(Opcode::LLVMPHI));
    widen_uses(old, new, place.expect("a block has a terminator"));
}
