//! `--defsym`: names that stand for another symbol or for a number.

use crate::llvm::{Module, space};
use crate::symbols::Symbols;
use anyhow::{Context, Result};

struct Definition<'a> {
    name: &'a str,
    symbol: Option<&'a str>,
    offset: u64,
}

pub struct Definitions<'a>(Vec<Definition<'a>>);

impl<'a> Definitions<'a> {
    pub fn parse(given: &'a [(String, String)]) -> Result<Self> {
        let parsed = given.iter().map(|(name, value)| {
            let (symbol, offset) = parse_value(value).with_context(|| {
                format!(
                    "in `--defsym {name}={value}`, the value is not NUMBER, SYMBOL or SYMBOL+NUMBER"
                )
            })?;
            Ok(Definition { name, symbol, offset })
        });
        parsed.collect::<Result<_>>().map(Self)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.0.iter().any(|definition| definition.name == name)
    }

    /// The symbols that must be linked.
    pub fn targets(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|definition| definition.symbol)
    }

    /// Makes each an alias beside its symbol. That of a number goes in `anywhere`.
    pub fn apply(&self, anywhere: Module, symbols: &mut Symbols) -> Result<()> {
        let context = anywhere.context();
        for &Definition { name, symbol, offset } in &self.0 {
            let find = |symbol| {
                symbols.get(symbol).with_context(|| {
                    format!("undefined symbol `{symbol}`, used by `--defsym {name}`")
                })
            };
            let (module, ty, address) = match symbol.map(find).transpose()? {
                Some(target) => (target.module(), target.content_type(), target.offset(offset)),
                None => {
                    let address = context
                        .integer(64)
                        .number(offset)
                        .as_address(context.pointer(space::GENERIC));
                    (anywhere, context.integer(8), address)
                }
            };
            let same_name = module.globals().find(|global| global.name() == name);
            same_name.inspect(|old| old.set_name(""));
            let alias = module.define_alias(name, ty, address);
            if let Some(old) = same_name {
                old.replace_uses(alias.cast(old.ty()));
                if old.is_defined() {
                    old.make_local();
                }
            }
            symbols.insert(alias);
        }
        Ok(())
    }
}

fn parse_value(value: &str) -> Option<(Option<&str>, u64)> {
    if value.starts_with(|first: char| first.is_ascii_digit()) {
        return Some((None, parse_number(value)?));
    }
    let (symbol, offset) = value.split_once('+').unwrap_or((value, "0"));
    Some((Some(symbol.trim()), parse_number(offset.trim())?))
}

/// As GNU ld reads one.
fn parse_number(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(['K', 'M']);
    let unit = match &text[digits.len()..] {
        "" => 1,
        "K" => 1 << 10,
        "M" => 1 << 20,
        _ => return None,
    };
    let number = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    number.ok()?.checked_mul(unit)
}
