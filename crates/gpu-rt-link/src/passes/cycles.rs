//! PTX needs a variable declared before an initialiser names it, and LLVM gives up on a cycle. It can
//! be done, with an `.extern` declaration that the same file later defines.

use crate::llvm::Value;
use crate::program::Program;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// Ends the name of a definition whose uses have gone to a declaration.
const DEFINITION: &str = "$in_a_cycle";

/// Splits each variable in a cycle into a declaration and a definition.
pub fn split(program: &Program) {
    let module = program.module;
    let mut graph = DiGraphMap::<Value, ()>::new();
    for variable in module.variables() {
        if let Some(initializer) = variable.initializer() {
            initializer.for_each_global(&mut |named| _ = graph.add_edge(variable, named, ()));
        }
    }
    let is_cycle = |group: &Vec<Value>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    let cyclic = FxHashSet::from_iter(kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten());
    for variable in Vec::from_iter(module.variables().filter(|variable| cyclic.contains(variable)))
    {
        let name = variable.name().into_owned();
        variable.set_name(&format!("{name}{DEFINITION}"));
        variable.export();
        let declaration = module.declare_variable(
            &name,
            variable.content_type(),
            variable.ty().space().unwrap_or_default(),
        );
        declaration.set_alignment(module.alignment_of(variable));
        declaration.set_read_only(variable.is_read_only());
        variable.replace_uses(declaration);
    }
}

/// Makes the two one variable again. ptxas wants the same type in both, and the declaration first.
pub fn join(ptx: &str) -> Cow<'_, str> {
    if !ptx.contains(DEFINITION) {
        return ptx.into();
    }
    let definitions =
        ptx.lines().filter_map(|line| line.strip_prefix(".visible ")?.split_once(" = "));
    let heads =
        Vec::from_iter(definitions.map(|(head, _)| head).filter(|head| head.contains(DEFINITION)));
    let by_name = FxHashMap::from_iter(
        heads.iter().map(|head| (declared(head).trim_end_matches(DEFINITION), head)),
    );
    let mut joined = String::with_capacity(ptx.len());
    for line in ptx.split_inclusive('\n') {
        if !(line.starts_with(".extern ") && by_name.contains_key(declared(line))) {
            joined.push_str(line);
        }
        if line.starts_with(".address_size") {
            joined.extend(heads.iter().flat_map(|head| [".extern ", head, ";\n"]));
        }
    }
    joined.replace(DEFINITION, "").into()
}

/// The name in a variable's declaration.
fn declared(declaration: &str) -> &str {
    let before_size = declaration.split(['[', ';']).next().unwrap_or_default();
    before_size.rsplit(' ').next().unwrap_or_default()
}
