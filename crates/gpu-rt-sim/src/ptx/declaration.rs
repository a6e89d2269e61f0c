//! Reads the declarations of variables, registers and parameters.

use std::fmt;

use super::lexer::{Lexer, Parsed, Token};
use super::types::{Space, Type};
use crate::limits;

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub space: Space,
    pub element: Type,
    pub align: u64,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Scalar,
    /// With this many elements.
    Array(u64),
    /// `name[]`
    Unsized,
    /// `name<count>`, which declares `name0`, `name1` and so on.
    Numbered(u64),
}

impl<'a> Declaration<'a> {
    /// Whether a declaration comes next.
    pub fn is_next(lexer: &Lexer) -> bool {
        matches!(lexer.token, Token::Directive(name) if Space::parse(&name[1..]).is_some())
    }

    /// Reads from the state space to the end of the first name.
    pub fn parse(lexer: &mut Lexer<'a>) -> Parsed<Self> {
        const MAX_ALIGN: u64 = 1 << 31;
        let (mut space, mut element, mut align, mut is_pointer) = (None, None, None, false);
        while let Token::Directive(directive) = lexer.token {
            let name = &directive[1..];
            let pair = || Type::parse_pair(name).map(|half| Type::unsigned(half.bits * 2));
            if let Some(found) = Type::parse(name).or_else(pair) {
                element = Some(found);
            } else if let Some(found) = Space::parse(name) {
                space = space.or(Some(found));
            } else if !matches!(name, "align" | "ptr" | "attribute") {
                return lexer.expected("a type");
            }
            lexer.next();
            match name {
                // What follows describes the memory pointed to.
                "ptr" => is_pointer = true,
                "align" if is_pointer => _ = lexer.integer()?,
                "align" => align = Some(lexer.integer()?),
                "attribute" => lexer.skip_past(b')')?,
                _ => {}
            }
        }
        let (Some(space), Some(element)) = (space, element) else {
            return lexer.expected("a state space and a type");
        };
        if element == Type::PRED && space != Space::Reg {
            return lexer.fail("only a register can be a predicate");
        }
        let align = align.unwrap_or(element.bytes().max(1));
        if !align.is_power_of_two() || align > MAX_ALIGN {
            return lexer.fail(format_args!("{align} is not a possible alignment"));
        }
        Self { name: "", space, element, align, extent: Extent::Scalar }.named(lexer)
    }

    /// Reads another name of the same type.
    fn named(mut self, lexer: &mut Lexer<'a>) -> Parsed<Self> {
        (self.name, self.extent) = (lexer.word()?, Extent::Scalar);
        if self.space == Space::Reg && lexer.eat(b'<') {
            self.extent = Extent::Numbered(lexer.integer()?);
            lexer.expect(b'>')?;
        }
        while self.space != Space::Reg && lexer.eat(b'[') {
            if lexer.eat(b']') {
                self.extent = Extent::Unsized;
                break;
            }
            let outer = if let Extent::Array(length) = self.extent { length } else { 1 };
            self.extent = Extent::Array(outer.saturating_mul(lexer.integer()?));
            lexer.expect(b']')?;
        }
        let limit = match self.space {
            Space::Shared => limits::SHARED_SIZE.into(),
            Space::Local => limits::STACK_SIZE.into(),
            Space::Param => limits::PTX_PARAMETER_SIZE.into(),
            _ => limits::ALLOCATION_SIZE,
        };
        let (name, size) = (self.name, self.size());
        if size > limit {
            return lexer.fail(format_args!("`{name}` is {size} bytes, but the limit is {limit}"));
        }
        Ok(self)
    }

    /// Reads a whole statement, which may declare several names, without initialisers.
    pub fn parse_each(
        lexer: &mut Lexer<'a>,
        mut declare: impl FnMut(&Lexer<'a>, Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let first = Self::parse(lexer)?;
        declare(lexer, first)?;
        while lexer.eat(b',') {
            let next = first.named(lexer)?;
            declare(lexer, next)?;
        }
        lexer.expect(b';')
    }

    pub fn size(&self) -> u64 {
        match self.extent {
            Extent::Scalar | Extent::Numbered(_) => self.element.bytes().max(1),
            Extent::Array(length) => self.element.bytes().saturating_mul(length),
            Extent::Unsized => 0,
        }
    }

    /// The registers that it takes.
    pub fn slots(&self) -> u64 {
        let count = if let Extent::Numbered(count) = self.extent { count } else { 1 };
        let in_registers = matches!(self.space, Space::Reg | Space::Param);
        if in_registers { count.saturating_mul(self.shape().slots().into()) } else { 0 }
    }

    pub fn shape(&self) -> Shape {
        Shape { size: self.size() as u32, is_array: self.extent != Extent::Scalar }
    }
}

/// A function's name, with what it returns and takes.
pub struct Header<'a> {
    pub name: &'a str,
    pub results: Vec<Declaration<'a>>,
    pub parameters: Vec<Declaration<'a>>,
}

impl<'a> Header<'a> {
    /// Reads what follows `.func` or `.entry`.
    pub fn parse(lexer: &mut Lexer<'a>) -> Parsed<Self> {
        let results = Self::parse_list(lexer)?;
        Ok(Self { results, name: lexer.word()?, parameters: Self::parse_list(lexer)? })
    }

    fn parse_list(lexer: &mut Lexer<'a>) -> Parsed<Vec<Declaration<'a>>> {
        let (mut list, mut size) = (Vec::new(), 0);
        if lexer.eat(b'(') {
            lexer.list(b')', |lexer| {
                let item = Declaration::parse(lexer)?;
                let is_numbered = matches!(item.extent, Extent::Numbered(_));
                if !matches!(item.space, Space::Param | Space::Reg) || is_numbered {
                    return lexer.fail(format_args!("`{}` cannot be a parameter", item.name));
                }
                size += item.size() + item.align - 1;
                let limit = limits::PTX_PARAMETER_SIZE;
                if size > limit.into() {
                    return lexer
                        .fail(format_args!("parameters exceed the limit of {limit} bytes"));
                }
                list.push(item);
                Ok(())
            })?;
        }
        Ok(list)
    }

    pub fn signature(&self) -> Signature {
        let shapes = |list: &[Declaration]| list.iter().map(Declaration::shape).collect();
        Signature { results: shapes(&self.results), parameters: shapes(&self.parameters) }
    }
}

/// How one value is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: u32,
    pub is_array: bool,
}

impl Shape {
    /// The registers that hold it.
    pub fn slots(self) -> u32 {
        self.size.div_ceil(8)
    }
}

/// What a call and its callee must agree on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub results: Vec<Shape>,
    pub parameters: Vec<Shape>,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |&Shape { size, is_array }: &Shape| {
            if is_array { format!("b8[{size}]") } else { format!("b{}", size * 8) }
        };
        let list = |shapes: &[Shape]| shapes.iter().map(show).collect::<Vec<_>>().join(", ");
        write!(f, "({}) -> ({})", list(&self.parameters), list(&self.results))
    }
}
