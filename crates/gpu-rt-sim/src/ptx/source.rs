//! Maps instructions back to source lines, from `.file`, `.loc` and `.debug_str`.

use rustc_hash::FxHashMap;

use super::lexer::{Bookmark, Lexer, Parsed, Token};
use super::module::{Body, Function, Module};
use crate::{Frame, SourceLine};

/// A file's number, a line and a column.
type Point = [u64; 3];

/// What a `.loc` says.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    point: Point,
    /// The label of the inlined function's name.
    name: Option<&'a str>,
    inlined_at: Option<Point>,
}

impl<'a> Location<'a> {
    /// Reads what follows `.loc`.
    pub fn parse(lexer: &mut Lexer<'a>) -> Parsed<Self> {
        let point = |lexer: &mut Lexer| Ok([lexer.integer()?, lexer.integer()?, lexer.integer()?]);
        let mut location = Self { point: point(lexer)?, name: None, inlined_at: None };
        while lexer.eat(b',') {
            if lexer.word()? == "inlined_at" {
                location.inlined_at = Some(point(lexer)?);
            } else if let Token::Word(label) = lexer.next() {
                location.name = Some(label).filter(|_| lexer.token != Token::Mark(b'+'));
                lexer.offset()?;
            } else {
                lexer.offset()?;
            }
        }
        Ok(location)
    }
}

#[derive(Default)]
pub struct Tables {
    files: FxHashMap<u64, String>,
    /// Where the bytes after each label of `.debug_str` start.
    strings: FxHashMap<Box<str>, Bookmark>,
}

impl Tables {
    /// Reads what follows `.file`.
    pub fn file(&mut self, lexer: &mut Lexer) -> Parsed<()> {
        let number = lexer.integer()?;
        let mut path = std::path::PathBuf::new();
        while let Token::Quoted(part) = lexer.token {
            path.push(unescape(part));
            lexer.next();
        }
        while lexer.eat(b',') {
            lexer.integer()?;
        }
        self.files.insert(number, path.display().to_string());
        Ok(())
    }

    /// Reads what follows `.section`.
    pub fn section(&mut self, lexer: &mut Lexer) -> Parsed<()> {
        let has_strings = lexer.next() == Token::Directive(".debug_str");
        lexer.expect(b'{')?;
        while has_strings && !matches!(lexer.token, Token::Mark(b'}') | Token::End) {
            if let Token::Word(label) = lexer.next()
                && lexer.eat(b':')
            {
                self.strings.insert(label.into(), lexer.bookmark());
            }
        }
        lexer.skip_past(b'}')
    }

    fn string(&self, text: &str, label: &str) -> Option<String> {
        let mut lexer = Lexer::resume(text, *self.strings.get(label)?);
        let bytes = std::iter::from_fn(|| {
            lexer.next();
            lexer.integer().ok().filter(|&byte| byte != 0).map(|byte| byte as u8)
        });
        Some(String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned())
    }

    fn line(&self, [file, line, column]: Point) -> Option<SourceLine> {
        let file = self.files.get(&file).filter(|_| line != 0)?.clone();
        Some(SourceLine { file, line: line as u32, column: column as u32 })
    }
}

/// Undoes the assembler's escapes, which spell bytes outside ASCII in octal.
fn unescape(quoted: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, after)
            }
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}

/// The frames of the instruction on a line of a function's text: one for each inlined call, and
/// then the function's own. Faults are rare, so this reads the text again.
pub fn frames(module: &Module, function: &Function, line: u32) -> Vec<Frame> {
    let mut earlier = Vec::new();
    if let Body::Text(start) = function.body {
        let mut lexer = Lexer::resume(&module.text, start);
        while lexer.line() <= line && lexer.token != Token::End {
            if lexer.next() == Token::Directive(".loc") {
                earlier.extend(Location::parse(&mut lexer));
            }
        }
    }
    let frame = |symbol, point: Option<Point>| Frame {
        symbol,
        position: format!("PTX line {line}"),
        source: point.and_then(|point| module.debug.line(point)),
    };
    let mut frames = Vec::new();
    let mut earlier = earlier.into_iter().rev();
    let mut location = earlier.next();
    while let Some(Location { point, name, inlined_at: Some(caller) }) = location {
        let name = name.and_then(|label| module.debug.string(&module.text, label));
        frames.push(frame(name.unwrap_or_else(|| "an inlined function".into()), Some(point)));
        let outermost = Location { point: caller, name: None, inlined_at: None };
        location = earlier.find(|location| location.point == caller).or(Some(outermost));
    }
    frames.push(frame(function.name.to_string(), location.map(|location| location.point)));
    frames
}
