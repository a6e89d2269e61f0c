//! `entry`, `ctor` and `dtor`.

use crate::array::{Priority, next_turn};
use crate::{Tokens, signature};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, Result};

pub fn entry(options: Tokens, item: Tokens) -> Result<Tokens> {
    if !options.is_empty() {
        let advice = "`#[entry]` takes no options; give the grid to `cargo gpu-rt run`, as `--blocks` and `--threads`";
        return Err(Error::new_spanned(options, advice));
    }
    let function = signature::function("entry", item)?;
    signature::takes_nothing("entry", &function.sig)?;
    let name = &function.sig.ident;
    let status = if signature::never_returns(&function.sig) {
        quote!(#name())
    } else {
        quote_spanned!(function.sig.output.span()=> ::gpu_rt::Termination::report(#name()))
    };
    let mut main = quote! {
        #[unsafe(export_name = "main")]
        extern "C" fn __gpu_rt_main(_: i32, _: *const *const u8, _: *const *const u8) -> i32 {
            #status
        }
    };
    if crate::tests::has_harness() {
        main = quote!(::gpu_rt::__main_beside_tests!(#name, #main););
    }
    // rustc names the first symbol that two items share, so this one carries the advice.
    let only_one = quote! {
        #[unsafe(export_name = "a_program_has_one_entry__remove_the_other")]
        extern "C" fn __gpu_rt_only_one() {}
    };
    Ok(signature::with_items(&function, quote!(const _: () = { #main #only_one };)))
}

pub fn ctor(options: Tokens, item: Tokens) -> Result<Tokens> {
    array_entry("ctor", ".init_array", options, item)
}

pub fn dtor(options: Tokens, item: Tokens) -> Result<Tokens> {
    array_entry("dtor", ".fini_array", options, item)
}

fn array_entry(attribute: &str, array: &str, options: Tokens, item: Tokens) -> Result<Tokens> {
    let mut priority = Priority::default();
    let usage = format!("write `#[{attribute}]` or `#[{attribute}(priority = N)]`");
    let parser = syn::meta::parser(|option| match option.path.is_ident("priority") {
        true => priority.parse(&option),
        false => Err(option.error(&usage)),
    });
    parser.parse2(options).map_err(|error| signature::advise(error, &usage))?;
    let function = signature::function(attribute, item)?;
    signature::takes_nothing(attribute, &function.sig)?;
    let advice = format!(
        "a `#[{attribute}]` function returns nothing; to fail, panic or call `gpu_rt::exit`"
    );
    signature::returns_nothing(&function.sig, &advice)?;

    let (name, turn, priority) = (&function.sig.ident, next_turn(), priority.suffix());
    let entry = quote! {
        const _: () = {
            extern "C" fn __gpu_rt_call() {
                #name()
            }
            ::gpu_rt::__array_entry!(#array, #turn, "function", #name, #priority, __gpu_rt_call: extern "C" fn());
        };
    };
    Ok(signature::with_items(&function, entry))
}
