//! The few facts that the host reads from PTX text.

use std::collections::HashSet;

use super::{Kernel, unrecognised};
use crate::Result;

/// Removes what editors and C strings add, and the driver refuses.
pub fn normalise(text: &mut Vec<u8>) {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    if text.starts_with(BOM) {
        text.drain(..BOM.len());
    }
    text.pop_if(|last| *last == 0);
}

pub fn architecture(text: &[u8]) -> Result<String> {
    // PTX starts with `.version` and `.target`, in that order.
    let mut words = words(text);
    match [words.next(), words.next(), words.next(), words.next()] {
        [Some(b".version"), _, Some(b".target"), Some(name)] => {
            Ok(String::from_utf8_lossy(name).into_owned())
        }
        _ => Err(unrecognised("it does not start with `.version` and `.target`")),
    }
}

/// Whether it has functions besides its kernels. Without any, no kernel can recurse.
pub fn defines_functions(text: &[u8]) -> bool {
    let mut previous = &b""[..];
    words(text).any(|word| std::mem::replace(&mut previous, word) != b".extern" && word == b".func")
}

pub fn kernels(text: &[u8]) -> Vec<Kernel> {
    // A kernel that is declared before its definition stands twice.
    let (mut previous, mut seen) = (&b""[..], HashSet::new());
    words(text)
        .filter(|&word| std::mem::replace(&mut previous, word) == b".entry" && seen.insert(word))
        .map(|name| Kernel { name: String::from_utf8_lossy(name).into(), resources: None })
        .collect()
}

pub fn array_entries<'a>(text: &'a [u8], array: &str) -> Vec<&'a str> {
    // The names are `__init_array_object_FUNCTION_HASH_PRIORITY`.
    let prefix = format!("__{array}_array_object_");
    let mut seen = HashSet::new();
    let mut entries: Vec<(u32, &str)> = words(text)
        .filter(|word| word.starts_with(prefix.as_bytes()) && seen.insert(*word))
        .filter_map(|word| {
            let name = str::from_utf8(word).ok()?;
            Some((name.rsplit('_').next()?.parse().ok()?, name))
        })
        .collect();
    entries.sort_by_key(|&(priority, _)| priority);
    entries.into_iter().map(|(_, name)| name).collect()
}

/// The directives, names and numbers, without comments, strings and punctuation.
fn words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._$%".contains(byte);
    let after = |text: &[u8], end: &[u8]| {
        text.windows(end.len()).position(|at| at == end).map_or(text.len(), |at| at + end.len())
    };
    std::iter::from_fn(move || {
        loop {
            let skipped = match rest {
                [] => return None,
                [b'/', b'/', tail @ ..] => 2 + after(tail, b"\n"),
                [b'/', b'*', tail @ ..] => 2 + after(tail, b"*/"),
                [b'"', tail @ ..] => 1 + after(tail, b"\""),
                [first, ..] if in_word(first) => {
                    return rest.split_off(..rest.iter().take_while(|byte| in_word(byte)).count());
                }
                _ => 1,
            };
            rest = &rest[skipped..];
        }
    })
}
