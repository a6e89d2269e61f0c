//! The few facts that the host reads from PTX text.

use super::unrecognised;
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
