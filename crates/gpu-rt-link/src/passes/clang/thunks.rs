//! Gives each of clang's static objects a thunk, which calls its destructor with its address in its
//! own address space, and a slot in the registry that nothing else can take.

use super::guards::GUARDED_INITIALISER;
use crate::llvm::{Builder, Value, space};
use crate::names::{
    CXA_ATEXIT, DSO_HANDLE, REGISTER_STATIC, THUNK, VARIABLE_INITIALISER, demangled, is_destructor,
};
use crate::passes::signatures::call_adapted;
use crate::program::Program;
use anyhow::{Result, ensure};
use gpu_rt_abi::manifest::{Object, Space};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// How the names of functions start that run at most once.
const INITIALISERS: [&str; 4] =
    [VARIABLE_INITIALISER, GUARDED_INITIALISER, "_GLOBAL__sub_I_", "_GLOBAL__I_"];

pub fn make(program: &mut Program) -> Result<()> {
    let module = program.module;
    let Some(atexit) = module.function(CXA_ATEXIT) else { return Ok(()) };
    let register =
        module.function(REGISTER_STATIC).filter(|_| !program.replaced.contains(&CXA_ATEXIT));
    let (mut objects, mut loops) = (FxHashMap::default(), FxHashMap::default());
    for call in atexit.calls() {
        let [destructor, object, handle, _] =
            Vec::from_iter(call.operands().map(Value::without_casts))[..]
        else {
            continue;
        };
        if !destructor.is_function() || !object.is_constant() || handle.name() != DSO_HANDLE {
            continue;
        }
        ensure!(
            !object.is_zero() || !is_destructor(&destructor.name()),
            "clang registered the destructor `{}` without its object, and the bitcode does not show \
             which that is; compile its file with `cargo gpu-rt cc`",
            demangled(&destructor.name()),
        );
        // The runtime refuses this when it is reached.
        if object.base().ty().space() == Some(space::SHARED) {
            continue;
        }
        // An array's destructor is a thunk already.
        let thunk = if object.is_zero() { destructor } else { thunk(destructor, object)? };
        let function = call.function();
        let runs_once = is_initialiser(function)
            && !loops
                .entry(function)
                .or_insert_with(|| blocks_in_loops(function))
                .contains(&call.block());
        let site = if let Some(register) = register.filter(|_| runs_once) {
            let site = call_adapted(
                &Builder::before(call),
                register,
                &[thunk, object.ty().zero(), handle],
            )?;
            call.replace_instruction(call.ty().zero());
            site
        } else {
            call.set_operand(0, thunk);
            call
        };
        if let Some(variable) = variable_of(destructor, object) {
            let is_constant = variable.ty().space() == Some(space::CONSTANT);
            // clang takes any object with a destructor for writable. Those that are have moved.
            if is_constant {
                variable.set_read_only(true);
            }
            let space = if is_constant { Space::Constant } else { Space::Global };
            objects
                .insert(site, Object { name: demangled(&variable.name()), space, destroyed: true });
        }
    }

    let functions = program.entry_functions();
    for (entry, function) in program.entries.iter_mut().zip(functions) {
        take_in_order(function, &mut objects, &mut entry.objects);
    }
    // The local statics are left.
    let sites = module.instructions().filter(|instruction| instruction.callee().is_some());
    program.manifest.objects.extend(sites.filter_map(|site| objects.remove(&site)));
    Ok(())
}

fn is_initialiser(function: Value) -> bool {
    function.is_function() && INITIALISERS.iter().any(|start| function.name().starts_with(start))
}

fn thunk(destructor: Value, object: Value) -> Result<Value> {
    let (module, context) = (destructor.module(), destructor.context());
    let signature = context.void().function(&[context.pointer(space::GENERIC)]);
    let mut result = Ok(destructor);
    let thunk = module.define_function(
        &format!("{THUNK}{}", object.base().name()),
        signature,
        |builder, _| {
            result = call_adapted(builder, destructor, &[object]);
            builder.finish();
        },
    );
    result.map(|_| thunk)
}

fn blocks_in_loops(function: Value) -> FxHashSet<Value> {
    let edges =
        function.blocks().flat_map(|block| block.successors().map(move |next| (block, next)));
    let graph = DiGraphMap::<_, ()>::from_edges(edges);
    let is_loop =
        |blocks: &Vec<Value>| blocks.len() > 1 || graph.contains_edge(blocks[0], blocks[0]);
    kosaraju_scc(&graph).into_iter().filter(is_loop).flatten().collect()
}

/// An array shows only in its destructor.
fn variable_of(destructor: Value, object: Value) -> Option<Value> {
    let in_destructor = destructor.instructions().flat_map(Value::operands);
    [object].into_iter().chain(in_destructor).map(Value::base).find(|base| base.is_variable())
}

/// Moves the objects that `function` builds to `built`.
fn take_in_order(function: Value, objects: &mut FxHashMap<Value, Object>, built: &mut Vec<Object>) {
    for instruction in function.instructions() {
        built.extend(objects.remove(&instruction));
        if let Some(callee) =
            instruction.callee().filter(|callee| callee.name().starts_with(VARIABLE_INITIALISER))
        {
            take_in_order(callee, objects, built);
        }
    }
}
