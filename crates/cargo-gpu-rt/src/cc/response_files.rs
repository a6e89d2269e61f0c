//! `@FILE`: more arguments, quoted as for a shell.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Replaces each `@FILE` by the file's words. One that cannot be read, or that names itself, stays.
pub fn expand(words: Vec<OsString>) -> Vec<OsString> {
    expand_within(words, &[])
}

fn expand_within(words: Vec<OsString>, open: &[&OsStr]) -> Vec<OsString> {
    let expand_one = |word: OsString| match read(&word).filter(|_| !open.contains(&&*word)) {
        Some(inner) => expand_within(inner, &[open, &[&word]].concat()),
        None => vec![word],
    };
    words.into_iter().flat_map(expand_one).collect()
}

fn read(word: &OsStr) -> Option<Vec<OsString>> {
    let mut text = fs::read(OsStr::from_bytes(word.as_bytes().strip_prefix(b"@")?)).ok()?;
    text.retain(|&byte| byte != b'\r');
    let words = shlex::bytes::split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text))?;
    Some(words.into_iter().map(OsString::from_vec).collect())
}
