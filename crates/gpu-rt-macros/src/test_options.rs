//! The attributes that stand beside `#[test]`.

use crate::Tokens;
use quote::{quote, quote_spanned};
use std::time::Duration;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Path, Result};

/// Each attribute's name, and how to write it.
const FORMS: [(&str, &str); 4] = [
    ("ignore", r#"write `#[ignore]` or `#[ignore = "reason"]`"#),
    ("should_panic", r#"write `#[should_panic]` or `#[should_panic(expected = "text")]`"#),
    ("timeout", "write `#[timeout(SECONDS)]`, with a number from 0.001, as in `#[timeout(10)]`"),
    (
        "grid",
        "write `#[grid(blocks = 4, threads = [16, 8], after = check)]`, with each option at most \
         once, and one to three numbers above 0 for a size",
    ),
];

#[derive(Default)]
pub struct Options {
    /// With its reason.
    pub ignore: Option<Option<LitStr>>,
    /// With the text that the message must contain.
    pub should_panic: Option<String>,
    /// In milliseconds.
    pub timeout: Option<u64>,
    /// A constant `[u32; 3]`.
    pub blocks: Option<Tokens>,
    /// Likewise.
    pub threads: Option<Tokens>,
    pub after: Option<Path>,
}

fn form(attribute: &Attribute) -> Option<(&'static str, &'static str)> {
    FORMS.into_iter().find(|(name, _)| attribute.path().is_ident(name))
}

pub fn is_option(attribute: &Attribute) -> bool {
    form(attribute).is_some()
}

impl Options {
    /// Removes the options from `attributes`.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let (mut options, mut seen) = (Self::default(), Vec::new());
        for attribute in attributes.iter() {
            let Some((name, advice)) = form(attribute) else { continue };
            if seen.contains(&name) {
                let advice = format!("`#[{name}]` is given twice; remove one");
                return Err(Error::new_spanned(attribute, advice));
            }
            seen.push(name);
            options.read(name, attribute).ok_or_else(|| Error::new_spanned(attribute, advice))?;
        }
        attributes.retain(|attribute| !is_option(attribute));
        Ok(options)
    }

    fn read(&mut self, name: &str, attribute: &Attribute) -> Option<()> {
        match (name, &attribute.meta) {
            ("ignore", Meta::Path(_)) => self.ignore = Some(None),
            ("ignore", meta) => self.ignore = Some(Some(text(meta)?)),
            ("should_panic", Meta::Path(_)) => self.should_panic = Some(String::new()),
            ("should_panic", Meta::List(list)) => {
                let inner = list.parse_args::<Meta>().ok()?;
                inner.path().is_ident("expected").then_some(())?;
                self.should_panic = Some(text(&inner)?.value());
            }
            ("should_panic", meta) => self.should_panic = Some(text(meta)?.value()),
            ("timeout", _) => self.timeout = Some(milliseconds(&attribute.parse_args().ok()?)?),
            _ => self.read_grid(attribute).ok()?,
        }
        Some(())
    }

    fn read_grid(&mut self, attribute: &Attribute) -> Result<()> {
        attribute.parse_nested_meta(|option| {
            let is_new = match &*option.path.require_ident()?.to_string() {
                "blocks" => self.blocks.replace(sides(option.value()?.parse()?)?).is_none(),
                "threads" => self.threads.replace(sides(option.value()?.parse()?)?).is_none(),
                "after" => self.after.replace(option.value()?.parse()?).is_none(),
                _ => false,
            };
            is_new.then_some(()).ok_or_else(|| option.error("unknown or repeated"))
        })
    }
}

/// The string of `name = "text"`.
fn text(meta: &Meta) -> Option<LitStr> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.clone()),
        _ => None,
    }
}

fn milliseconds(seconds: &Lit) -> Option<u64> {
    let seconds = match seconds {
        Lit::Int(number) if number.suffix().is_empty() => number.base10_parse(),
        Lit::Float(number) if number.suffix().is_empty() => number.base10_parse(),
        _ => return None,
    };
    let time = Duration::try_from_secs_f64(seconds.ok()?).ok()?;
    time.as_millis().try_into().ok().filter(|&milliseconds| milliseconds != 0)
}

fn sides(size: Expr) -> Result<Tokens> {
    let given = match size {
        Expr::Array(array) if (1..=3).contains(&array.elems.len()) => Vec::from_iter(array.elems),
        Expr::Array(array) => return Err(Error::new_spanned(array, "not one to three numbers")),
        one => vec![one],
    };
    let is_zero = |side: &&Expr| matches!(side, Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) if number.base10_digits() == "0");
    if let Some(zero) = given.iter().find(is_zero) {
        return Err(Error::new_spanned(zero, "an empty grid"));
    }
    let sides = (0..3).map(|axis| match given.get(axis) {
        Some(side) => quote_spanned!(side.span()=> ::gpu_rt::__private::grid_side(#side)),
        None => quote!(1),
    });
    Ok(quote!([#(#sides),*]))
}
