//! How a symbol is spelled in PTX.

use std::format;
use std::string::String;

/// What ptxas reserves, and what LLVM calls things within a function, each less its number.
const TAKEN: [&str; 10] = [
    "_",
    "WARP_SZ",
    "function_name",
    "inlined_at",
    "func_retval",
    "param",
    "retval",
    "prototype_",
    "temp_param_reg",
    "__local_depot",
];

/// The name of a kernel or a variable in PTX, which allows only ASCII letters, digits, `_` and `$`.
///
/// A dot becomes `_$_`, as in LLVM, and any other byte `$XX`. A name that is taken, or that does not
/// start with a letter or `_`, gets `_$` in front.
pub fn ptx_name(name: &str) -> String {
    let mut spelled = String::new();
    for byte in name.bytes() {
        match byte {
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'$' => spelled.push(byte.into()),
            b'.' => spelled.push_str("_$_"),
            _ => spelled.push_str(&format!("${byte:02x}")),
        }
    }
    let stem = spelled.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_taken = TAKEN.contains(&stem) || stem.ends_with("_param_") || spelled == "A7";
    let starts_well = stem.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && !is_taken { spelled } else { format!("_${spelled}") }
}
