//! The whole program, as the passes see it.

use crate::Options;
use crate::entries::Entry;
use crate::llvm::{Builder, Machine, Module, Value};
use anyhow::Result;
use gpu_rt_abi::Vendor;
use gpu_rt_abi::manifest::Manifest;
use rustc_hash::FxHashMap;

pub struct Program<'a> {
    pub module: Module,
    pub machine: Machine,
    pub options: &'a Options,
    pub manifest: Manifest,
    /// In their arrays' order, until the `arrays` pass takes them.
    pub entries: Vec<Entry>,
    /// Whether the init arrays have work to do, once the `arrays` pass has run.
    pub has_init: bool,
    /// Likewise for the fini array.
    pub has_fini: bool,
    /// The names that the image shows its host.
    pub exported: Vec<String>,
    /// The runtime's C names that passes know, and that the program defines itself.
    pub replaced: Vec<&'static str>,
    /// For each name without a definition, a place that uses it.
    pub wanted_by: FxHashMap<String, String>,
}

impl Program<'_> {
    /// The array that holds each entry's function, so that a pass may replace one.
    pub const ENTRY_FUNCTIONS: &'static str = "__gpu_rt_entries";

    /// One for each of [`entries`](Self::entries).
    pub fn entry_functions(&self) -> Vec<Value> {
        let list = self.module.variable(Self::ENTRY_FUNCTIONS).and_then(Value::initializer);
        list.into_iter().flat_map(Value::operands).map(Value::without_casts).collect()
    }

    /// Adds an entry that comes before all others.
    pub fn prepend_entry(&mut self, entry: Entry, function: Value) {
        let functions = [vec![function], self.entry_functions()].concat();
        self.module.erase_unused(Self::ENTRY_FUNCTIONS);
        crate::merge::list(self.module, Self::ENTRY_FUNCTIONS, &functions);
        self.entries.insert(0, entry);
    }

    pub fn vendor(&self) -> Vendor {
        self.options.gpu.vendor()
    }

    /// Runs LLVM's own passes, which leave no handle valid.
    pub fn run(&self, passes: &str) -> Result<()> {
        self.machine.run(self.module, passes)
    }

    /// Gives a function a new body, if the program has it. The optimiser will inline it.
    pub fn redefine(&self, name: &str, body: impl FnOnce(&Builder, &[Value])) {
        if let Some(old) = self.module.function(name) {
            let new = self.module.define_function("", old.content_type(), body);
            old.replace_global(new);
            new.always_inline();
        }
    }
}
