//! One instruction as it is written: a name, modifiers and operands.

use super::Lowered;
use crate::ptx::lexer::{Lexer, Literal, Parsed, Token};
use crate::ptx::types::{Space, Type};

/// Why an instruction cannot be lowered.
pub enum Refusal {
    Unknown,
    Malformed(String),
}

pub fn malformed<T>(cause: impl Into<String>) -> Lowered<T> {
    Err(Refusal::Malformed(cause.into()))
}

#[derive(Clone)]
pub enum Operand<'a> {
    Name {
        name: &'a str,
        offset: u64,
    },
    /// `!name`
    Not(&'a str),
    Literal(Literal),
    /// `[base+offset]`
    Address {
        base: Option<&'a str>,
        offset: u64,
    },
    /// `{a, b}`, `(a, b)` or `a|b`
    List(Vec<Operand<'a>>),
}

impl<'a> Operand<'a> {
    fn parse(lexer: &mut Lexer<'a>) -> Parsed<Self> {
        let close = match lexer.token {
            Token::Mark(b'{') => b'}',
            Token::Mark(b'(') => b')',
            Token::Mark(b'[') => {
                lexer.next();
                let address = match lexer.token {
                    Token::Word(_) => {
                        Self::Address { base: Some(lexer.word()?), offset: lexer.offset()? }
                    }
                    _ => Self::Address { base: None, offset: lexer.integer()? },
                };
                return lexer.expect(b']').map(|()| address);
            }
            _ => {
                let first = Self::parse_simple(lexer)?;
                let is_pair = lexer.eat(b'|');
                return Ok(if is_pair {
                    Self::List(vec![first, Self::parse_simple(lexer)?])
                } else {
                    first
                });
            }
        };
        lexer.next();
        let mut items = Vec::new();
        lexer.list(close, |lexer| Self::parse_simple(lexer).map(|item| items.push(item)))?;
        Ok(Self::List(items))
    }

    fn parse_simple(lexer: &mut Lexer<'a>) -> Parsed<Self> {
        Ok(match lexer.token {
            Token::Word(_) => Self::Name { name: lexer.word()?, offset: lexer.offset()? },
            Token::Mark(b'!') => {
                lexer.next();
                Self::Not(lexer.word()?)
            }
            _ => Self::Literal(lexer.literal()?),
        })
    }

    /// The items of a list, or else the operand alone.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }
}

/// Lowering takes modifiers and operands from it, and must leave none.
pub struct Instruction<'a> {
    pub name: &'a str,
    modifiers: Vec<&'a str>,
    operands: std::vec::IntoIter<Operand<'a>>,
}

impl<'a> Instruction<'a> {
    /// Reads the operands and the semicolon.
    pub fn parse(lexer: &mut Lexer<'a>, opcode: &'a str) -> Parsed<Self> {
        let mut parts = opcode.split('.');
        let name = parts.next().unwrap_or(opcode);
        let mut operands = Vec::with_capacity(4);
        lexer.list(b';', |lexer| Operand::parse(lexer).map(|operand| operands.push(operand)))?;
        Ok(Self { name, modifiers: parts.collect(), operands: operands.into_iter() })
    }

    /// The label, if this is a `bra`.
    pub fn branch_target(&self) -> Option<&'a str> {
        match (self.name, &self.modifiers[..], self.operands.as_slice()) {
            ("bra", [] | ["uni"], &[Operand::Name { name, offset: 0 }]) => Some(name),
            _ => None,
        }
    }

    pub fn is_on_floats(&self) -> bool {
        let ty =
            self.modifiers.last().and_then(|name| Type::parse(name).or(Type::parse_pair(name)));
        ty.is_some_and(Type::is_float)
    }

    /// Takes the first modifier that `meaning` knows.
    pub fn take_with<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let mut modifiers = self.modifiers.iter().enumerate();
        let (index, found) = modifiers.find_map(|(index, name)| Some((index, meaning(name)?)))?;
        self.modifiers.remove(index);
        Some(found)
    }

    /// Takes the first modifier that is one of `names`, or returns the empty string.
    pub fn take_any(&mut self, names: &[&str]) -> &'a str {
        self.take_with(|name| names.contains(&name).then_some(name)).unwrap_or("")
    }

    pub fn take(&mut self, name: &str) -> bool {
        !self.take_any(&[name]).is_empty()
    }

    /// Drops the modifiers that change nothing here.
    pub fn ignore(&mut self, is_idle: impl Fn(&str) -> bool) {
        self.modifiers.retain(|name| !is_idle(name));
    }

    /// Takes a type that fits a register.
    pub fn take_type(&mut self) -> Lowered<Type> {
        let fitting = |name| Type::parse(name).filter(|ty| ty.bits <= 64);
        self.take_with(fitting).ok_or(Refusal::Unknown)
    }

    /// Takes a type, and also says whether it is that of each half of a pair.
    pub fn take_type_or_pair(&mut self) -> Lowered<(Type, bool)> {
        match self.take_with(Type::parse_pair) {
            Some(half) => Ok((half, true)),
            None => Ok((self.take_type()?, false)),
        }
    }

    pub fn take_space(&mut self) -> Space {
        let in_memory = |name| Space::parse(name).filter(|&space| space != Space::Reg);
        self.take_with(in_memory).unwrap_or(Space::Generic)
    }

    pub fn operands_left(&self) -> &[Operand<'a>] {
        self.operands.as_slice()
    }

    pub fn operand(&mut self) -> Lowered<Operand<'a>> {
        self.operands.next().map_or_else(|| malformed("too few operands"), Ok)
    }

    pub fn finish(&self) -> Lowered {
        if !self.modifiers.is_empty() {
            return Err(Refusal::Unknown);
        }
        if self.operands.len() == 0 { Ok(()) } else { malformed("too many operands") }
    }
}
