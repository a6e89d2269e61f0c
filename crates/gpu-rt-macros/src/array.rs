//! An entry's place in the init or fini array.

use proc_macro2::Literal;
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::meta::ParseNestedMeta;

/// The `priority` option.
#[derive(Clone, Copy, Default)]
pub struct Priority(Option<u16>);

impl Priority {
    pub fn parse(&mut self, option: &ParseNestedMeta) -> syn::Result<()> {
        if self.0.is_some() {
            return Err(option.error("`priority` is given twice; remove one"));
        }
        let value = option.value().and_then(|value| value.parse::<syn::LitInt>()?.base10_parse());
        let advice = "write `priority = N`, with a number from 0 to 65535";
        self.0 = Some(value.map_err(|error| syn::Error::new(error.span(), advice))?);
        Ok(())
    }

    /// The end of the section's name. Linkers take an entry without a priority for 65536.
    pub fn suffix(self) -> Literal {
        Literal::string(&format!("{:05}", self.0.map_or(65536, u32::from)))
    }
}

/// A number that grows through the crate's source, which orders entries of different files.
pub fn next_turn() -> Literal {
    static TURNS: AtomicUsize = AtomicUsize::new(0);
    Literal::usize_unsuffixed(TURNS.fetch_add(1, Ordering::Relaxed))
}
