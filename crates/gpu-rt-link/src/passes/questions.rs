//! Answers the runtime's questions about the program, so that what it does not use folds away.
//! They are in the runtime's `linked.rs`.

use crate::llvm::Value;
use crate::names::{PREFIX, REGISTER_STATIC};
use crate::program::Program;
use anyhow::Result;
use gpu_rt_abi::manifest::Kind;
use gpu_rt_abi::symbols::PLAIN_INIT_FINI;
use gpu_rt_abi::{Features, HANDLER_BYTES};

/// The marker in the entry of a shared object that is dropped.
pub const SHARED_DROP: &str = "__gpu_rt_uses_shared_drop";

/// A part of the runtime. `has_NAME` is true if a call to `uses_NAME` is left.
#[derive(Clone, Copy)]
pub struct Part {
    name: &'static str,
    asks_of_host: Features,
}

const PARTS: [Part; 7] = [
    Part { name: "stop", asks_of_host: Features::empty() },
    Part { name: "registry", asks_of_host: Features::empty() },
    Part { name: "handles", asks_of_host: Features::empty() },
    Part { name: "shared_drop", asks_of_host: Features::empty() },
    Part { name: "handlers", asks_of_host: Features::HANDLERS },
    Part { name: "output", asks_of_host: Features::OUTPUT },
    Part { name: "heap", asks_of_host: Features::HEAP },
];

/// LLVM's encodings of the `memory` attribute.
const TOUCHES_NO_MEMORY: u64 = 0;
const TOUCHES_ONLY_ITS_OWN_MEMORY: u64 = 0b11 << 2;

impl Part {
    fn marker(self, program: &Program) -> Option<Value> {
        program
            .module
            .function(&format!("{PREFIX}uses_{}", self.name))
            .filter(|marker| marker.is_used())
    }

    fn question(self) -> String {
        format!("has_{}", self.name)
    }
}

pub fn answer(program: &Program, question: &str, answer: u64) {
    for call in
        program.module.function(&format!("{PREFIX}{question}")).into_iter().flat_map(Value::calls)
    {
        call.replace_instruction(call.ty().number(answer));
    }
}

/// Answers what is known before optimisation. Returns the parts that may yet prove to be unused.
pub fn answer_early(program: &Program) -> Result<Vec<Part>> {
    let kind = program.manifest.kind;
    answer(program, "is_split", (kind == Kind::Split).into());
    answer(program, "is_library", (kind == Kind::Library).into());
    answer(program, "is_test", program.manifest.tests.is_some().into());
    answer(program, "has_init", program.has_init.into());
    answer(program, "has_fini", program.has_fini.into());
    keep_slots_for_statics(program);
    drop_idle_kernels(program, &PARTS);

    let open = answer_unused(program, PARTS.into())?;
    for part in &open {
        let question = program.module.function(&format!("{PREFIX}{}", part.question()));
        question.inspect(|&question| make_opaque(question, TOUCHES_NO_MEMORY));
        part.marker(program).inspect(|&marker| make_opaque(marker, TOUCHES_ONLY_ITS_OWN_MEMORY));
    }
    Ok(open)
}

pub fn answer_the_rest(program: &mut Program, open: Vec<Part>) -> Result<()> {
    for part in answer_unused(program, open)? {
        answer(program, &part.question(), 1);
        part.marker(program).into_iter().flat_map(Value::calls).for_each(Value::erase);
        program.manifest.features |= part.asks_of_host;
    }
    Ok(())
}

/// Says no for each part without a marker. That may remove the code around another's.
fn answer_unused(program: &Program, mut open: Vec<Part>) -> Result<Vec<Part>> {
    loop {
        let unused = Vec::from_iter(open.extract_if(.., |part| part.marker(program).is_none()));
        if unused.is_empty() {
            return Ok(open);
        }
        unused.iter().for_each(|part| answer(program, &part.question(), 0));
        drop_idle_kernels(program, &open);
        program.run("function(instsimplify,simplifycfg),globaldce")?;
    }
}

/// A library has no init or fini kernel that would do nothing.
fn drop_idle_kernels(program: &Program, open: &[Part]) {
    let may_register = open.iter().any(|part| part.name == "registry");
    let needed = [program.has_init, program.has_fini || may_register];
    for (name, _) in PLAIN_INIT_FINI.into_iter().zip(needed).filter(|(_, needed)| !needed) {
        program.module.erase_unused(name);
    }
}

/// Each call that registers a static object runs at most once.
fn keep_slots_for_statics(program: &Program) {
    let module = program.module;
    let sites =
        module.function(REGISTER_STATIC).map_or(0, |register| register.calls().len() as u64);
    answer(program, "static_sites", sites);
    if let Some(old) = module.variable("__gpu_rt_slots") {
        let bytes = module
            .context()
            .integer(8)
            .array(module.size_of(old.content_type()) + sites * HANDLER_BYTES);
        let new = module.define_variable("", bytes.zero(), old.ty().space().unwrap_or_default());
        new.set_alignment(old.alignment());
        old.replace_global(new);
    }
}

/// Swaps a function for a declaration that hinders the optimiser as little as can be.
fn make_opaque(function: Value, memory: u64) {
    let declaration = function.module().declare_function("", function.content_type());
    for attribute in ["nounwind", "willreturn", "nosync", "nofree", "nocallback"] {
        declaration.add_attribute(attribute);
    }
    declaration.add_numbered_attribute("memory", memory);
    function.replace_global(declaration);
}
