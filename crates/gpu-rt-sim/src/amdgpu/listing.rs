//! Checks the decoder against an independent disassembler.

use super::decode::decode;
use super::exec::code::Code;
use super::object::CodeObject;

/// How many disagreements an error quotes.
const SHOWN: usize = 20;

/// Checks that the simulator reads every instruction of an AMDGPU code object as `listing` does,
/// and that it can execute each. `listing` is the output of `llvm-objdump -d` for the same file.
///
/// Address, length, mnemonic, operands and modifiers must agree. Operands are not compared for
/// hints such as `s_waitcnt`, nor where LLVM names a hardware register, message or swizzle,
/// nor for the code of a trap, a sleep or a mode.
///
/// Returns the number of instructions, or a text that quotes those that differ.
pub fn check_amdgpu_listing(image: &[u8], listing: &str) -> Result<usize, String> {
    let CodeObject { target, text, .. } = CodeObject::parse(image).map_err(|e| e.to_string())?;
    let (mut count, mut faults) = (0, Vec::new());
    for (theirs, address, size) in listing.lines().filter_map(parse_line) {
        count += 1;
        let Some(word) = text.word_at(address) else {
            return Err(format!("the listing has code at {address:#x}, but the image has none"));
        };
        let bytes = &image[text.bytes.clone()][4 * word..];
        let fault = match decode(target, bytes) {
            Err(unknown) => format!("is unknown ({unknown})"),
            Ok(ours) if usize::from(ours.size) != size => format!("is read as {} bytes", ours.size),
            Ok(ours) if !agree(&ours.to_string(), theirs, ours.spells_operands()) => {
                format!("is read as `{ours}`")
            }
            Ok(_) if !Code::implements(target, bytes) => "is not implemented".into(),
            Ok(_) => continue,
        };
        faults.push(format!("{address:#x}: `{theirs}` {fault}"));
    }
    match (faults.len(), count) {
        (0, 0) if !text.bytes.is_empty() => Err("the listing has no instructions".into()),
        (0, _) => Ok(count),
        (differing, _) => {
            faults.truncate(SHOWN);
            Err(format!("{differing} of {count} instructions differ:\n{}", faults.join("\n")))
        }
    }
}

/// Splits `TEXT // ADDRESS: WORDS <TARGET>` into text, address and size.
fn parse_line(line: &str) -> Option<(&str, u64, usize)> {
    let (text, comment) = line.strip_prefix('\t')?.split_once("// ")?;
    let (address, rest) = comment.split_once(':')?;
    let words = rest.split_whitespace().take_while(|word| u32::from_str_radix(word, 16).is_ok());
    Some((text.trim(), u64::from_str_radix(address, 16).ok()?, 4 * words.count()))
}

fn agree(ours: &str, theirs: &str, with_operands: bool) -> bool {
    let count = if with_operands { usize::MAX } else { 1 };
    tokens(ours).take(count).eq(tokens(theirs).take(count))
}

/// The words of an instruction, without what only says how it is encoded.
fn tokens(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().filter(|&token| token != "offset:0x0").map(|mut token| {
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            token = token.strip_suffix(suffix).unwrap_or(token);
        }
        match token.split_once("lit(") {
            Some((before, after)) => format!("{before}{}", after.replacen(')', "", 1)),
            None => token.into(),
        }
    })
}
