//! `tests`, and the `test` that it puts in place of Rust's own.

use crate::test_options::{self, Options};
use crate::{Tokens, signature};
use quote::{ToTokens, quote, quote_spanned};
use std::sync::atomic::{AtomicBool, Ordering};
use syn::spanned::Spanned;
use syn::{Error, Item, ItemFn, ItemMod, Result, parse_quote};

/// Whether rustc is making its own `main` for the crate's tests. No `cfg` tells, since a target
/// with `harness = false` has `cfg(test)` too.
pub fn has_harness() -> bool {
    std::env::args_os().any(|argument| argument == "--test")
}

pub fn tests(options: Tokens, item: Tokens) -> Result<Tokens> {
    static HAS_MAIN: AtomicBool = AtomicBool::new(false);

    if !options.is_empty() {
        let advice =
            "`#[tests]` takes no options; write `#[timeout(..)]` or `#[grid(..)]` on a test";
        return Err(Error::new_spanned(options, advice));
    }
    let mut module = match syn::parse2(item)? {
        Item::Mod(module) if module.content.is_some() => module,
        other => {
            let advice = "`#[tests]` goes on a module with a body; write `mod tests { .. }`";
            return Err(Error::new_spanned(other, advice));
        }
    };
    prepare(&mut module)?;
    // The host runs none of them, and says so once for the crate.
    let on_host = match (HAS_MAIN.swap(true, Ordering::Relaxed), has_harness()) {
        (true, _) => quote!(),
        (false, true) => quote!(harness),
        (false, false) => quote!(main),
    };
    Ok(quote!(#module ::gpu_rt::__tests!(#on_host);))
}

/// Each test is expanded by itself, once rustc has applied its `cfg` and `cfg_attr`.
fn prepare(module: &mut ItemMod) -> Result<()> {
    let Some((_, items)) = &mut module.content else { return Ok(()) };
    for item in items.iter_mut() {
        match item {
            Item::Mod(inner) => prepare(inner)?,
            Item::Fn(function) => put_test_first(function)?,
            _ => {}
        }
    }
    items.push(parse_quote! {
        #[allow(unused_imports)]
        use ::gpu_rt::__private::test;
    });
    Ok(())
}

/// rustc would not know an attribute of ours that it met before `#[test]`.
fn put_test_first(function: &mut ItemFn) -> Result<()> {
    let attributes = &mut function.attrs;
    attributes.sort_by_key(|attribute| !attribute.path().is_ident("test"));
    let may_be_test = attributes
        .iter()
        .any(|attribute| ["test", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name)));
    match attributes.iter().find(|attribute| test_options::is_option(attribute)) {
        Some(option) if !may_be_test => {
            Err(Error::new_spanned(option, "only a test takes this attribute; add `#[test]`"))
        }
        _ => Ok(()),
    }
}

pub fn test(options: Tokens, item: Tokens) -> Result<Tokens> {
    if !options.is_empty() {
        let advice =
            "`#[test]` takes no options; write `#[timeout(..)]` or `#[grid(..)]` beside it";
        return Err(Error::new_spanned(options, advice));
    }
    let mut function = signature::function("test", item)?;
    signature::takes_nothing("test", &function.sig)?;
    let Options { ignore, should_panic, timeout, blocks, threads, after } =
        Options::take(&mut function.attrs)?;
    if should_panic.is_some() {
        let advice = "a test with `#[should_panic]` returns nothing; call `unwrap` on the result";
        signature::returns_nothing(&function.sig, advice)?;
    }

    let name = &function.sig.ident;
    let status_of = |function: &dyn ToTokens, span| quote_spanned!(span=> ::gpu_rt::__private::TestResult::status(#function()));
    let mut body = if signature::never_returns(&function.sig) {
        quote!(#name())
    } else {
        status_of(name, function.sig.output.span())
    };
    if let Some(after) = after {
        let check = status_of(&after, after.span());
        body = quote! {
            let status = #body;
            let checked = if ::gpu_rt::__private::is_last_in_test() { #check } else { 0 };
            if status != 0 { status } else { checked }
        };
    }
    let ignored = ignore.is_some();
    let reason = match ignore.flatten() {
        Some(reason) => quote!(::core::option::Option::Some(#reason)),
        None => quote!(::core::option::Option::None),
    };
    let should_panic = should_panic.map_or(quote!(No), |text| quote!(YesWithMessage(#text)));
    let timeout = timeout.unwrap_or(0);
    let [blocks, threads] = [blocks, threads].map(|sides| sides.unwrap_or(quote!([0; 3])));
    Ok(quote! {
        #function
        const _: () = {
            const __GPU_RT_GRID: [[u32; 3]; 2] = [#blocks, #threads];
            fn __gpu_rt_run() -> i32 {
                #body
            }
            ::gpu_rt::__test!(
                #name, __gpu_rt_run, __GPU_RT_GRID, #timeout, #ignored, #reason, #should_panic
            );
        };
    })
}
