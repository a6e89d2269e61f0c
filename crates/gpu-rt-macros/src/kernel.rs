//! `kernel`.

use crate::{Tokens, signature};
use quote::{format_ident, quote, quote_spanned};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{AngleBracketedGenericArguments, Error, FnArg, GenericArgument, GenericParam, Ident};
use syn::{Result, Signature, Token};

const INSTANCES: &str =
    "write `#[kernel(NAME = <ARGUMENTS>, ..)]`, as in `#[kernel(sum_f32 = <f32>)]`";

/// One exported kernel.
struct Instance {
    name: Ident,
    arguments: Vec<GenericArgument>,
}

impl Parse for Instance {
    fn parse(input: ParseStream) -> Result<Self> {
        let (name, _) = (input.parse()?, input.parse::<Token![=]>()?);
        let arguments = input.parse::<AngleBracketedGenericArguments>()?.args;
        Ok(Self { name, arguments: arguments.into_iter().collect() })
    }
}

pub fn kernel(options: Tokens, item: Tokens) -> Result<Tokens> {
    let listed = Punctuated::<Instance, Token![,]>::parse_terminated.parse2(options);
    let mut instances =
        Vec::from_iter(listed.map_err(|error| Error::new(error.span(), INSTANCES))?);
    let function = signature::function("kernel", item)?;
    signature::returns_nothing(
        &function.sig,
        "a kernel returns nothing; write its result through a pointer",
    )?;
    if instances.is_empty() {
        instances.push(Instance { name: function.sig.ident.clone(), arguments: Vec::new() });
    }
    let mut names = HashSet::new();
    if let Some(Instance { name, .. }) = instances.iter().find(|it| !names.insert(&it.name)) {
        return Err(Error::new_spanned(name, "two kernels have this name; rename one"));
    }
    let exports = instances.iter().map(|instance| export(&function.sig, instance));
    let exports = exports.collect::<Result<Vec<_>>>()?;
    Ok(signature::with_items(&function, quote!(#(#exports)*)))
}

fn export(signature: &Signature, Instance { name, arguments }: &Instance) -> Result<Tokens> {
    let exported = name.unraw().to_string();
    if !exported.is_ascii() {
        return Err(Error::new_spanned(
            name,
            "PTX allows only ASCII in a kernel's name; rename it",
        ));
    }
    if ["main", "_start", "_begin", "_end"].contains(&&*exported)
        || exported.starts_with("__gpu_rt")
    {
        let advice =
            "the runtime has this name; rename the kernel, or for a program write `#[entry]`";
        return Err(Error::new_spanned(name, advice));
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        let advice = "a kernel borrows nothing; remove the lifetime, and take a raw pointer";
        return Err(Error::new_spanned(lifetime, advice));
    }
    let generics = &signature.generics.params;
    if generics.len() != arguments.len() {
        let count = generics.len();
        let advice =
            format!("each kernel of this function needs {count} generic argument(s); {INSTANCES}");
        return Err(Error::new_spanned(name, advice));
    }
    // With the generic parameters defined as items, the parameters' types mean the instance's.
    let bindings = generics.iter().zip(arguments).map(|(generic, argument)| match generic {
        GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(type #ident = #argument;),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
            quote!(const #ident: #ty = #argument;)
        }
        GenericParam::Lifetime(_) => Tokens::new(),
    });

    let types = Vec::from_iter(signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(&parameter.ty),
        FnArg::Receiver(_) => None,
    }));
    if let Some(ty) = types.iter().find(|ty| matches!(****ty, syn::Type::ImplTrait(_))) {
        return Err(Error::new_spanned(ty, format!("name this type `T`, and {INSTANCES}")));
    }
    let checks = types
        .iter()
        .map(|ty| quote_spanned!(ty.span()=> ::gpu_rt::__private::is_kernel_parameter::<#ty>();));
    let names = Vec::from_iter((0..types.len()).map(|index| format_ident!("__gpu_rt_{index}")));
    let (function, unsafety) = (&signature.ident, signature.unsafety);
    Ok(quote! {
        #[allow(dead_code, improper_ctypes_definitions)]
        const _: () = {
            #(#bindings)*
            #(#checks)*
            ::gpu_rt::__kernel!(
                #exported,
                (#(#names: #types),*),
                #unsafety { #function::<#(#arguments),*>(#(#names),*) }
            );
        };
    })
}
