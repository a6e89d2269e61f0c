//! Checks that the function attributes share. Each message says what to write instead.

use crate::Tokens;
use quote::quote;
use syn::{Error, Item, ItemFn, Result, ReturnType, Signature, Type};

/// The plain function that `#[attribute]` stands on.
pub fn function(attribute: &str, item: Tokens) -> Result<ItemFn> {
    let function = match syn::parse2(item)? {
        Item::Fn(function) => function,
        Item::Static(item) => {
            let advice =
                format!("`#[{attribute}]` goes on a function; for a static, write `#[object]`");
            return Err(Error::new_spanned(item.static_token, advice));
        }
        other => {
            let advice =
                format!("`#[{attribute}]` goes on a function, such as `fn name() {{ .. }}`");
            return Err(Error::new_spanned(other, advice));
        }
    };
    if let Some(token) = function.sig.asyncness {
        return Err(Error::new_spanned(
            token,
            format!("nothing would poll a `#[{attribute}]` function; remove `async`"),
        ));
    }
    if let Some(receiver) = function.sig.receiver() {
        return Err(Error::new_spanned(
            receiver,
            format!("`#[{attribute}]` cannot go on a method; write a free function"),
        ));
    }
    Ok(function)
}

/// Puts `advice` in place of a message that is only the parser's.
pub fn advise(error: Error, advice: &str) -> Error {
    let message = error.to_string();
    let is_ours =
        !["expected", "unexpected", "unsupported"].iter().any(|it| message.starts_with(it));
    if is_ours { error } else { Error::new(error.span(), advice) }
}

/// `function`, with `rest` beside it. A macro cannot tell that it stands in an `impl`, but there
/// rustc refuses the empty import, and says to move it to a module.
pub fn with_items(function: &ItemFn, rest: Tokens) -> Tokens {
    quote!(#function #[allow(unused_imports)] use {}; #rest)
}

/// For functions that the runtime calls by itself.
pub fn takes_nothing(attribute: &str, signature: &Signature) -> Result<()> {
    if let Some(token) = signature.unsafety {
        let advice = format!(
            "nobody could uphold the contract of a `#[{attribute}]` function; \
             remove `unsafe`, and write an `unsafe` block inside"
        );
        return Err(Error::new_spanned(token, advice));
    }
    if !signature.generics.params.is_empty() {
        let advice = format!(
            "a `#[{attribute}]` function cannot be generic; call the instance that you want from a plain one"
        );
        return Err(Error::new_spanned(&signature.generics, advice));
    }
    if !signature.inputs.is_empty() {
        let advice = format!(
            "a `#[{attribute}]` function takes no parameters; call `gpu_rt::env::args()` for the arguments"
        );
        return Err(Error::new_spanned(&signature.inputs, advice));
    }
    Ok(())
}

pub fn never_returns(signature: &Signature) -> bool {
    matches!(&signature.output, ReturnType::Type(_, output) if matches!(**output, Type::Never(_)))
}

pub fn returns_nothing(signature: &Signature, advice: &str) -> Result<()> {
    match &signature.output {
        ReturnType::Default => Ok(()),
        ReturnType::Type(_, output) => match &**output {
            Type::Tuple(unit) if unit.elems.is_empty() => Ok(()),
            Type::Never(_) => Ok(()),
            other => Err(Error::new_spanned(other, advice)),
        },
    }
}
