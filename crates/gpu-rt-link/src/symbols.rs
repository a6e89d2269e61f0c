//! Decides which archive members are linked, and which definition each name means.

use crate::Options;
use crate::definitions::Definitions;
use crate::input::Role;
use crate::llvm::{Linkage, Module, Value};
use crate::names::demangled;
use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cmp::Reverse;

/// One input's module, whose functions have not been read.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub name: &'a str,
    pub role: Role,
    pub module: Module,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// The runtime's C names and the compiler's builtins, which a port may replace.
    Fallback,
    Weak,
    Strong,
}

#[derive(Clone, Copy)]
struct Definition {
    value: Value,
    strength: Strength,
    unit: usize,
}

#[derive(Default)]
pub struct Symbols(FxHashMap<String, Definition>);

impl Symbols {
    /// Also gives the units that are linked, in their order.
    pub fn resolve<'a>(units: &[Unit<'a>], options: &Options) -> Result<(Self, Vec<Unit<'a>>)> {
        let mut symbols = Self::default();
        let mut offered = FxHashMap::default();
        let mut linked = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            if unit.role == Role::Member {
                for global in definitions(unit.module) {
                    offered.entry(global.name()).or_insert(index);
                }
            } else {
                symbols.add(units, index)?;
                linked.push(index);
            }
        }

        let given = Definitions::parse(&options.definitions)?;
        let mut wanted = Vec::from_iter(
            options.wanted.iter().map(String::as_str).chain(given.targets()).map(Cow::from),
        );
        let mut searched = 0;
        while !offered.is_empty() {
            for name in wanted.drain(..).filter(|name| !given.defines(name)) {
                let missing =
                    symbols.0.get(&*name).is_none_or(|found| found.strength == Strength::Fallback);
                if let (true, Some(&member)) = (missing, offered.get(&name)) {
                    symbols.add(units, member)?;
                    linked.push(member);
                }
            }
            let Some(&index) = linked.get(searched) else { break };
            searched += 1;
            let is_wanted = |global: &Value| {
                !global.is_defined() && global.linkage() != Linkage::LLVMExternalWeakLinkage
            };
            wanted.extend(units[index].module.globals().filter(is_wanted).map(Value::name));
        }
        if let Some(&unit) = linked.first() {
            given.apply(units[unit].module, &mut symbols)?;
        }
        linked.sort_unstable();
        Ok((symbols, linked.into_iter().map(|index| units[index]).collect()))
    }

    fn add(&mut self, units: &[Unit], unit: usize) -> Result<()> {
        for value in definitions(units[unit].module) {
            let strength = match (value.linkage(), units[unit].role) {
                (Linkage::LLVMExternalLinkage, _) => Strength::Strong,
                (_, Role::Crate) => Strength::Fallback,
                _ => Strength::Weak,
            };
            let new = Definition { value, strength, unit };
            let best = self.0.entry(value.name().into()).or_insert(new);
            if best.unit != unit
                && best.strength == Strength::Strong
                && strength == Strength::Strong
            {
                let (name, first, second) =
                    (demangled(&value.name()), units[best.unit].name, units[unit].name);
                bail!("`{name}` is defined twice: in {first} and in {second}");
            }
            if (strength, Reverse(unit)) > (best.strength, Reverse(best.unit)) {
                *best = new;
            }
        }
        Ok(())
    }

    /// Gives a name a definition that beats all others.
    pub fn insert(&mut self, value: Value) {
        self.0
            .insert(value.name().into(), Definition { value, strength: Strength::Strong, unit: 0 });
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.0.get(name).map(|definition| definition.value)
    }

    /// The definition that a module's use of `global` means.
    pub fn meaning(&self, global: Value) -> Option<Value> {
        if global.is_local() { Some(global) } else { self.get(&global.name()) }
    }

    /// Whether a name is defined by the program itself.
    pub fn is_users(&self, name: &str) -> bool {
        let own = |found: &Definition| found.strength != Strength::Fallback;
        self.0.get(name).is_some_and(own) && !name.starts_with(crate::names::PREFIX)
    }

    /// HIP's `__device__` and `__constant__` variables, which a host may look up. In no order.
    pub fn host_variables(&self) -> impl Iterator<Item = &String> {
        let is_for_host = |value: Value| value.is_variable() && value.is_written_by_host();
        self.0.iter().filter(move |(_, found)| is_for_host(found.value)).map(|(name, _)| name)
    }

    /// In no order.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, found)| found.value.is_kernel()).map(|(name, _)| name.as_str())
    }
}

/// Those that other modules can name.
pub fn definitions(module: Module) -> impl Iterator<Item = Value> {
    module.globals().filter(|global| {
        global.is_defined()
            && !global.is_local()
            && global.linkage() != Linkage::LLVMAppendingLinkage
    })
}
