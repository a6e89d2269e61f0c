//! Finds a module's constructors and destructors, in sections and in LLVM's own lists.

use crate::llvm::{Module, Value};
use crate::names::demangled;
use crate::symbols::Symbols;
use crate::test_list::SECTION as TESTS;
use anyhow::{Context, Result, bail, ensure};
use gpu_rt_abi::manifest::{Object, Space};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Array {
    Preinit,
    Init,
    Fini,
    /// One entry for each shared object.
    Block,
}

const SECTIONS: [(&str, Array); 4] = [
    (".preinit_array", Array::Preinit),
    (".init_array", Array::Init),
    (".fini_array", Array::Fini),
    (".gpu_rt.block_array", Array::Block),
];

#[derive(Clone)]
pub struct Entry {
    pub array: Array,
    pub priority: Option<u16>,
    /// The function or object, as the user knows it.
    pub name: String,
    /// For the entry of a Rust object.
    pub space: Option<Space>,
    /// Those of clang's objects that it builds.
    pub objects: Vec<Object>,
    place: Option<Place>,
}

/// Where an attribute stands in its crate.
#[derive(Clone)]
struct Place {
    turn: u64,
    file: String,
    line_and_column: (u32, u32),
}

impl Entry {
    pub fn new(array: Array, priority: Option<u16>, name: String) -> Self {
        Self { array, priority, name, space: None, objects: Vec::new(), place: None }
    }

    /// A stable sort by this puts entries in their arrays' order.
    pub fn order(&self) -> impl Ord + use<> {
        (self.array, self.priority.map_or(u32::MAX, u32::from))
    }
}

/// What a module wants linked although no code names it.
#[derive(Default)]
pub struct Unnamed {
    /// In definition order, each with its function.
    pub entries: Vec<(Entry, Value)>,
    /// The rest of what is marked as used.
    pub used: Vec<Value>,
}

/// Takes the lists and sections out of `module`.
pub fn take(module: Module, symbols: &Symbols) -> Result<Unnamed> {
    let mut found = Unnamed::default();
    let mut used = Vec::new();
    for variable in module.variables() {
        let items = variable.initializer().into_iter().flat_map(Value::operands);
        match &*variable.name() {
            "llvm.global_ctors" => found.entries.extend(listed(Array::Init, items, symbols)?),
            "llvm.global_dtors" => found.entries.extend(listed(Array::Fini, items, symbols)?),
            "llvm.used" | "llvm.compiler.used" => used.extend(items.map(Value::base)),
            _ => {
                // Of the copies of an inline variable, one counts.
                if symbols.meaning(variable) == Some(variable) {
                    in_section(variable, &mut found.entries)?;
                }
                continue;
            }
        }
        variable.erase();
    }
    let is_taken = |section: &str| array_of(section).is_some() || section.starts_with(TESTS);
    // HIP marks each file with a hash of its path, for a host runtime that is not there.
    used.retain(|global| !is_taken(&global.section()) && !global.name().starts_with("__hip_cuid_"));
    found.used = used;
    sort_by_source(&mut found.entries);
    Ok(found)
}

/// Each item is a priority, a function, and a global that must be linked for the item to count.
fn listed(
    array: Array,
    items: impl Iterator<Item = Value>,
    symbols: &Symbols,
) -> Result<Vec<(Entry, Value)>> {
    let mut entries = Vec::new();
    for item in items {
        let [priority, function, key] =
            item.operands().map(Value::without_casts).collect::<Vec<_>>()[..]
        else {
            continue;
        };
        if function.is_zero() || (key.is_global() && symbols.meaning(key) != Some(key)) {
            continue;
        }
        let name = demangled(&function.name());
        let priority = priority.as_number().and_then(|number| u16::try_from(number).ok());
        let priority =
            priority.with_context(|| format!("the priority of `{name}` is above 65535"))?;
        // This is what clang writes for no priority.
        let priority = (priority != u16::MAX).then_some(priority);
        entries.push((Entry::new(array, priority, name), function));
    }
    Ok(entries)
}

fn array_of(section: &str) -> Option<(Array, &str)> {
    SECTIONS.into_iter().find_map(|(start, array)| Some((array, section.strip_prefix(start)?)))
}

fn in_section(variable: Value, entries: &mut Vec<(Entry, Value)>) -> Result<()> {
    let section = variable.section();
    let name = || demangled(&variable.name());
    if section.starts_with(".ctors") || section.starts_with(".dtors") {
        bail!(
            "`{}` is in `{section}`, which nothing runs; use `.init_array` or `.fini_array`",
            name()
        );
    }
    let Some((array, suffix)) = array_of(&section) else { return Ok(()) };
    let entry = parse_suffix(array, suffix).with_context(|| {
        format!(
            "`{}` is in the unknown section `{section}`; write `.preinit_array`, `.init_array[.N]` or \
             `.fini_array[.N]`, with N up to 65535",
            name()
        )
    })?;
    let mut pending = Vec::from_iter(variable.initializer());
    while let Some(part) = pending.pop().map(Value::without_casts) {
        if part.is_function() {
            let name =
                if entry.place.is_some() { entry.name.clone() } else { demangled(&part.name()) };
            entries.push((Entry { name, ..entry.clone() }, part));
        } else if !part.is_zero() && variable.module().size_of(part.ty()) != 0 {
            let inner = Vec::from_iter(part.operands());
            let is_list =
                part.ty().space().is_none() && part.opcode().is_none() && !inner.is_empty();
            ensure!(is_list, "`{}` is in `{section}`, but does not hold function pointers", name());
            pending.extend(inner.into_iter().rev());
        }
    }
    Ok(())
}

/// Nothing, `.PRIORITY`, or the attributes' `.rust|TURN|LINE|COLUMN|WHAT|NAME|FILE.PRIORITY`.
fn parse_suffix(array: Array, suffix: &str) -> Option<Entry> {
    let plain = Entry::new(array, None, String::new());
    if suffix.is_empty() {
        return Some(plain);
    }
    let (label, digits) = suffix.rsplit_once('.').filter(|_| array != Array::Preinit)?;
    let priority: u32 = digits.parse().ok()?;
    if label.is_empty() {
        return Some(Entry { priority: Some(priority.try_into().ok()?), ..plain });
    }
    let [".rust", turn, line, column, what, name, file] =
        label.splitn(7, '|').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let space = match what {
        "global" => Some(Space::Global),
        "constant" => Some(Space::Constant),
        "shared" => Some(Space::Shared),
        _ => None,
    };
    let line_and_column = (line.parse().ok()?, column.parse().ok()?);
    let place = Some(Place { turn: turn.parse().ok()?, file: file.into(), line_and_column });
    Some(Entry { priority: priority.try_into().ok(), name: name.into(), space, place, ..plain })
}

/// rustc expands attributes in source order, unless one waits for an import. So their turns order
/// the files, and their lines order the entries of one file.
fn sort_by_source(entries: &mut [(Entry, Value)]) {
    entries.sort_by_key(|(entry, _)| entry.place.as_ref().map_or(u64::MAX, |place| place.turn));
    let mut files = FxHashMap::<String, Vec<usize>>::default();
    for (index, (entry, _)) in entries.iter().enumerate() {
        if let Some(place) = &entry.place {
            files.entry(place.file.clone()).or_default().push(index);
        }
    }
    for indices in files.into_values() {
        let mut of_file = Vec::from_iter(indices.iter().map(|&index| entries[index].clone()));
        of_file.sort_by_key(|(entry, _)| entry.place.as_ref().map(|place| place.line_and_column));
        indices.into_iter().zip(of_file).for_each(|(index, entry)| entries[index] = entry);
    }
}
