//! Keeps `$a * 2` meaning `($a) * 2` in an item that `macro_rules!` wrote.
//!
//! rustc wraps such a fragment in invisible delimiters, and ignores them in an attribute's output.

use crate::Tokens;
use proc_macro2::{Delimiter, Group, TokenTree};
use syn::Expr;

/// Turns those delimiters into parentheses where they matter.
pub fn keep(tokens: Tokens) -> Tokens {
    let visible = |tree| match tree {
        TokenTree::Group(old) => {
            let is_operation = old.delimiter() == Delimiter::None && is_operation(old.stream());
            let delimiter = if is_operation { Delimiter::Parenthesis } else { old.delimiter() };
            let mut new = Group::new(delimiter, keep(old.stream()));
            new.set_span(old.span());
            new.into()
        }
        other => other,
    };
    tokens.into_iter().map(visible).collect()
}

fn is_operation(tokens: Tokens) -> bool {
    match syn::parse2(tokens) {
        // A negative literal must still match `$x:literal`.
        Ok(Expr::Unary(unary)) => !matches!(*unary.expr, Expr::Lit(_)),
        Ok(
            Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Closure(_)
            | Expr::Range(_)
            | Expr::Reference(_),
        ) => true,
        _ => false,
    }
}
