//! `object`.

use crate::array::{Priority, next_turn};
use crate::{Tokens, signature};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, Result, Token, Type, Visibility};

const OPTIONS: &str = "write `constant`, `shared`, `init = FUNCTION` or `priority = N`";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Space {
    #[default]
    Global,
    Constant,
    Shared,
}

#[derive(Default)]
struct Options {
    space: Space,
    init: Option<Expr>,
    priority: Priority,
}

impl Options {
    fn parse(tokens: Tokens) -> Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            let space = match option.path.get_ident().map(Ident::to_string).as_deref() {
                Some("priority") => return options.priority.parse(&option),
                Some("init") if options.init.is_some() => {
                    return Err(option.error("`init` is given twice; remove one"));
                }
                Some("init") => {
                    let value = option.value().and_then(|value| value.parse());
                    options.init =
                        Some(value.map_err(|_| option.error("write `init = FUNCTION`"))?);
                    return Ok(());
                }
                Some("constant" | "shared")
                    if !(option.input.is_empty() || option.input.peek(Token![,])) =>
                {
                    return Err(
                        option.error("write the address space alone, as in `#[object(shared)]`")
                    );
                }
                Some("constant") => Space::Constant,
                Some("shared") => Space::Shared,
                _ => return Err(option.error(OPTIONS)),
            };
            match std::mem::replace(&mut options.space, space) {
                Space::Global => Ok(()),
                _ => Err(option.error(
                    "an object lives in one address space; write either `constant` or `shared`",
                )),
            }
        });
        parser.parse2(tokens).map_err(|error| signature::advise(error, OPTIONS))?;
        Ok(options)
    }
}

/// A static, whose value may be left out.
struct Static {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    ty: Type,
    value: Option<Expr>,
}

impl Parse for Static {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![static]>>()?.is_none() {
            return Err(
                input.error("`#[object]` goes on a static, such as `static NAME: Type = value;`")
            );
        }
        if input.peek(Token![mut]) {
            return Err(input.error("every thread sees an object; remove `mut`, and wrap the value in `gpu_rt::sync::Mutex` or an atomic"));
        }
        let name: Ident = input.parse()?;
        if input.parse::<Option<Token![:]>>()?.is_none() {
            let advice = format!("an object needs a type; write `static {name}: Type`");
            return Err(Error::new_spanned(name, advice));
        }
        let ty = input.parse()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, visibility, name, ty, value })
    }
}

pub fn object(options: Tokens, item: Tokens) -> Result<Tokens> {
    let Options { space, init, priority } = Options::parse(options)?;
    let Static { attributes, visibility, name, ty, value } = syn::parse2(item)?;
    let maybe_uninit = quote!(::core::mem::MaybeUninit);
    let build = match (&init, &value) {
        (Some(init), _) if space == Space::Constant => {
            let advice =
                "a constant object is built at compile time; remove `init`, and write `= value`";
            return Err(Error::new_spanned(init, advice));
        }
        (Some(_), Some(value)) => {
            let advice =
                format!("`init` builds this object; write `static {name}: Type;`, without a value");
            return Err(Error::new_spanned(value, advice));
        }
        (None, None) => {
            let advice =
                "this object has no value; write `= value`, or `#[object(init = FUNCTION)]`";
            return Err(Error::new_spanned(name, advice));
        }
        (Some(init), None) => quote!(#init),
        (None, Some(value)) => {
            quote!(|__gpu_rt_place| #maybe_uninit::write(__gpu_rt_place, #value))
        }
    };
    // An item of its own keeps the user's code out of the `unsafe` blocks below. In a constant's
    // type, as in a static's, a lifetime that is left out is `'static`.
    let init = quote!(const __GPU_RT_INIT: ::gpu_rt::__private::Init<#ty> = #build;);
    let direct_call = quote!(|__gpu_rt_place| __GPU_RT_INIT(__gpu_rt_place));

    let private = quote!(::gpu_rt::__private);
    let (turn, priority) = (next_turn(), priority.suffix());
    let init_entry = |what: &str, build: Tokens, destroy: Tokens| {
        quote! {
            unsafe extern "C" fn __gpu_rt_thunk(_: #maybe_uninit<*mut ::core::ffi::c_void>) {
                unsafe { #destroy }
            }
            extern "C" fn __gpu_rt_build() {
                #build
                if const { ::core::mem::needs_drop::<#ty>() } {
                    unsafe { #private::register_static(__gpu_rt_thunk, #maybe_uninit::uninit(), 0) }
                }
            }
            ::gpu_rt::__array_entry!(".init_array", #turn, #what, #name, #priority, __gpu_rt_build: extern "C" fn());
        }
    };
    let at_type = ty.span();
    let (wrapper, new, rest) = match space {
        Space::Global => {
            let build = quote!(unsafe { #name.__slot().build(#direct_call) };);
            let entry = init_entry("global", build, quote!(#name.__slot().destroy()));
            (
                quote_spanned!(at_type=> ::gpu_rt::Object<#ty>),
                quote!(::gpu_rt::Object::__new()),
                quote!(#init #entry),
            )
        }
        Space::Constant => {
            let construct = quote_spanned!(at_type=> ::gpu_rt::Constant::<#ty>::__new(&__GPU_RT_VALUE, &__GPU_RT_STAGE));
            let new = quote!({
                ::gpu_rt::__placed!(".gpu_rt.constant", static __GPU_RT_VALUE: #ty = #value;);
                static __GPU_RT_STAGE: #private::Stage = #private::Stage::live();
                #construct
            });
            (
                quote!(::gpu_rt::Constant<#ty>),
                new,
                init_entry("constant", quote!(), quote!(#name.__destroy())),
            )
        }
        Space::Shared => {
            let new = quote!({
                ::gpu_rt::__placed!(
                    ".gpu_rt.shared",
                    #[inline(never)]
                    extern "C" fn __gpu_rt_slot() -> *mut () {
                        static mut __GPU_RT_SLOT: #private::Slot<#ty> = #private::Slot::new();
                        (&raw mut __GPU_RT_SLOT).cast()
                    }
                );
                unsafe { ::gpu_rt::Shared::<#ty>::__new(__gpu_rt_slot) }
            });
            let rest = quote! {
                #init
                extern "C" fn __gpu_rt_step(step: #private::SharedStep) {
                    if const { ::core::mem::needs_drop::<#ty>() } {
                        #private::uses_shared_drop();
                    }
                    unsafe { #name.__step(step, #direct_call) }
                }
                ::gpu_rt::__shared_entry!(#turn, #name, #priority, __gpu_rt_step);
            };
            (quote!(::gpu_rt::Shared<#ty>), new, rest)
        }
    };
    let check_send = quote_spanned! {at_type=>
        ::core::assert!(
            !::core::mem::needs_drop::<#ty>() || ::gpu_rt::__private::IsSend::<#ty>::YES,
            "another thread may drop this object, so its type must be `Send`; or wrap it in `ManuallyDrop`"
        );
    };
    Ok(quote! {
        #(#attributes)*
        #visibility static #name: #wrapper = #new;
        const _: () = {
            #[allow(unused_imports)]
            use #private::NotSend as _;
            #check_send
            #rest
        };
    })
}
