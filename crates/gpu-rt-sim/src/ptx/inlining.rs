//! Finds inlined calls in the DWARF that PTX carries as text. An address is a line of that text.

use std::ops::Range;

use addr2line::gimli::{self, AttributeValue, Dwarf, EndianSlice, LittleEndian, SectionId};
use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token};
use super::source::Point;
use super::types::Type;

/// A function's body, or a call that was inlined into it.
pub struct Scope {
    pub name: Option<String>,
    /// From its first instruction to its last. Those of other scopes may lie between.
    pub lines: Range<u32>,
    /// The scope that it was called from, and where.
    pub caller: Option<(usize, Point)>,
}

/// The bytes of a section, from just after its opening brace.
pub fn assemble(mut lexer: Lexer, labels: &FxHashMap<&str, u32>) -> Vec<u8> {
    let (mut bytes, mut size) = (Vec::new(), 0);
    loop {
        let value = match lexer.token {
            Token::Mark(b'}') | Token::End => return bytes,
            Token::Number(_) | Token::Mark(b'-') => match lexer.integer() {
                Ok(number) => number,
                Err(_) => return bytes,
            },
            _ => match lexer.next() {
                Token::Directive(name) if let Some(ty) = Type::parse(&name[1..]) => {
                    size = ty.bytes().min(8) as usize;
                    continue;
                }
                Token::Directive(_section) => lexer.offset().unwrap_or(0),
                Token::Word(label) if !lexer.eat(b':') => {
                    let line = labels.get(label).copied().unwrap_or(0);
                    lexer.offset().unwrap_or(0).wrapping_add(line.into())
                }
                _ => continue,
            },
        };
        bytes.extend_from_slice(&value.to_le_bytes()[..size]);
    }
}

/// Each scope comes after its caller.
pub fn scopes(abbreviations: &[u8], information: &[u8]) -> gimli::Result<Vec<Scope>> {
    let dwarf = Dwarf::load(|section| {
        let bytes = match section {
            SectionId::DebugAbbrev => abbreviations,
            SectionId::DebugInfo => information,
            _ => &[],
        };
        gimli::Result::Ok(EndianSlice::new(bytes, LittleEndian))
    })?;
    // By offset, since an entry can refer to one in a later unit.
    let (mut names, mut origins) = (FxHashMap::default(), Vec::new());
    let (mut scopes, mut headers) = (Vec::new(), dwarf.units());
    while let Some(unit) = headers.next()? {
        let abbreviations = dwarf.abbreviations(&unit)?;
        let mut entries = unit.entries(&abbreviations);
        let (mut depth, mut open) = (0, Vec::new());
        while let Some((step, entry)) = entries.next_dfs()? {
            depth += step;
            while open.pop_if(|&mut (level, _)| level >= depth).is_some() {}
            let is_inlined = entry.tag() == gimli::DW_TAG_inlined_subroutine;
            if !is_inlined && entry.tag() != gimli::DW_TAG_subprogram {
                continue;
            }
            let value = |attribute| entry.attr_value(attribute).ok().flatten();
            let number = |attribute| match value(attribute)? {
                AttributeValue::Addr(number) | AttributeValue::FileIndex(number) => Some(number),
                other => other.udata_value(),
            };
            let name =
                [gimli::DW_AT_MIPS_linkage_name, gimli::DW_AT_name].into_iter().find_map(value);
            if let Some(AttributeValue::String(name)) = name {
                names.insert(entry.offset().to_debug_info_offset(&unit), name);
            }
            let [Some(low), Some(high)] = [gimli::DW_AT_low_pc, gimli::DW_AT_high_pc].map(number)
            else {
                continue;
            };
            origins.push(match value(gimli::DW_AT_abstract_origin) {
                Some(AttributeValue::UnitRef(offset)) => offset.to_debug_info_offset(&unit),
                Some(AttributeValue::DebugInfoRef(offset)) => Some(offset),
                _ => None,
            });
            let call = [gimli::DW_AT_call_file, gimli::DW_AT_call_line, gimli::DW_AT_call_column];
            let call = call.map(|attribute| number(attribute).unwrap_or(0));
            let caller = open.last().filter(|_| is_inlined).map(|&(_, caller)| (caller, call));
            open.push((depth, scopes.len()));
            scopes.push(Scope { name: None, lines: low as u32..high as u32, caller });
        }
    }
    for (scope, origin) in scopes.iter_mut().zip(origins) {
        scope.name = names.get(&origin).map(|name| name.to_string_lossy().into_owned());
    }
    Ok(scopes)
}
