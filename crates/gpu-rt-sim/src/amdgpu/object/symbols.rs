//! Names the places of an image.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use object::{Object, ObjectSymbol, SymbolIndex, SymbolKind};

use super::Elf;
use super::lines::Lines;
use crate::Frame;
use crate::fault::demangle;

struct Symbol {
    offsets: Range<u64>,
    index: SymbolIndex,
}

/// Each list is in order of offset.
#[derive(Default)]
struct Tables {
    functions: Vec<Symbol>,
    variables: Vec<Symbol>,
    /// Whether only the exported symbols are left.
    stripped: bool,
}

pub struct Symbols {
    file: Box<[u8]>,
    tables: OnceLock<Tables>,
    /// A program that waits for its host is described each time it stalls.
    frames: Mutex<HashMap<u64, Vec<Frame>>>,
}

/// The last symbol that starts at or before `offset`.
fn preceding(symbols: &[Symbol], offset: u64) -> Option<&Symbol> {
    symbols[..symbols.partition_point(|symbol| symbol.offsets.start <= offset)].last()
}

impl Symbols {
    pub fn new(file: &[u8]) -> Self {
        Self { file: file.into(), tables: OnceLock::new(), frames: Mutex::default() }
    }

    pub fn file(&self) -> &[u8] {
        &self.file
    }

    fn elf(&self) -> Elf<'_> {
        Elf::parse(&self.file).expect("the loader has parsed the same bytes")
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let elf = self.elf();
            let mut tables = Tables { stripped: elf.symbol_table().is_none(), ..Tables::default() };
            let symbols = if tables.stripped { elf.dynamic_symbols() } else { elf.symbols() };
            for symbol in symbols.filter(|symbol| symbol.section_index().is_some()) {
                let offsets = symbol.address()..symbol.address().saturating_add(symbol.size());
                match symbol.kind() {
                    SymbolKind::Text => &mut tables.functions,
                    SymbolKind::Data => &mut tables.variables,
                    _ => continue,
                }
                .push(Symbol { offsets, index: symbol.index() });
            }
            for list in [&mut tables.functions, &mut tables.variables] {
                list.sort_by_key(|symbol| (symbol.offsets.start, symbol.offsets.end));
            }
            tables
        })
    }

    fn name(&self, symbol: &Symbol) -> String {
        use object::ObjectSymbolTable;
        let elf = self.elf();
        let table = elf.symbol_table().or(elf.dynamic_symbol_table());
        let name =
            table.and_then(|table| table.symbol_by_index(symbol.index).ok()?.name_bytes().ok());
        String::from_utf8_lossy(name.unwrap_or(b"?")).into()
    }

    fn function_at(&self, offset: u64) -> Option<&Symbol> {
        preceding(&self.tables().functions, offset).filter(|f| f.offsets.contains(&offset))
    }

    /// False only if the symbols show that no function starts there. A private function has no
    /// symbol, so that means the middle of another.
    pub fn may_start_function(&self, offset: u64) -> bool {
        self.function_at(offset).is_none_or(|function| function.offsets.start == offset)
    }

    pub fn in_one_function(&self, a: u64, b: u64) -> bool {
        self.function_at(a).is_some_and(|function| function.offsets.contains(&b))
    }

    /// The calls at some offsets, with the inlined ones first at each.
    pub fn frames(&self, offsets: &[u64]) -> Vec<Frame> {
        let mut known = self.frames.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = LazyCell::new(|| Lines::read(&self.elf()));
        let mut frames = Vec::new();
        for &offset in offsets {
            let find = || self.frames_at(offset, lines.as_ref());
            frames.extend_from_slice(known.entry(offset).or_insert_with(find));
        }
        frames
    }

    fn frames_at(&self, offset: u64, lines: Option<&Lines>) -> Vec<Frame> {
        let function = self.function_at(offset);
        let position = match function {
            Some(function) => format!("+{:#x}", offset - function.offsets.start),
            None => format!("{offset:#x}"),
        };
        let mut calls = lines.map(|lines| lines.calls_at(offset)).unwrap_or_default();
        let (name, source) = calls.pop().unwrap_or_default();
        calls.push((function.map(|function| self.name(function)).or(name), source));
        let frame = |(name, source): (Option<String>, _)| Frame {
            symbol: name.unwrap_or_else(|| "?".into()),
            position: position.clone(),
            source,
        };
        calls.into_iter().map(frame).collect()
    }

    /// Says which variable or function an offset lies in, or has run out of.
    pub fn describe(&self, offset: u64) -> Option<String> {
        let tables = self.tables();
        if let Some(function) = self.function_at(offset) {
            return Some(format!("in the code of {}", demangle(&self.name(function))));
        }
        let variable = preceding(&tables.variables, offset)?;
        let last = std::ptr::eq(variable, tables.variables.last()?);
        let Range { start, end } = variable.offsets;
        (offset < end || last).then(|| {
            let name = demangle(&self.name(variable));
            format!("offset {} of {name} ({} bytes)", offset - start, end - start)
        })
    }
}
