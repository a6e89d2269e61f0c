//! Finds what a function needs and calls, from one quick pass over its body.

use super::declaration::{Declaration, Header};
use super::lexer::{Lexer, Parsed, Token};
use super::module::{Module, Symbol};
use super::source;
use super::types::Space;
use super::variable::GRANULE;
use crate::limits;

/// The stack that a call takes besides the callee's variables. The stack stays aligned to it.
pub const CALL_COST: u64 = 16;

/// Where a function's variables lie in its part of the stack.
#[derive(Clone, Copy, Debug)]
pub struct FrameLayout {
    pub size: u64,
    pub align: u64,
}

impl Default for FrameLayout {
    fn default() -> Self {
        Self { size: 0, align: CALL_COST }
    }
}

impl FrameLayout {
    /// Returns the variable's offset.
    pub fn place(&mut self, variable: &Declaration) -> u64 {
        let offset = self.size.next_multiple_of(variable.align);
        self.size = offset + variable.size().next_multiple_of(GRANULE);
        self.align = self.align.max(variable.align);
        offset
    }

    pub fn most_stack(self) -> u64 {
        self.align + self.size.next_multiple_of(CALL_COST)
    }
}

#[derive(Default)]
pub struct Survey {
    pub frame: FrameLayout,
    /// The start of the frame, before the copies of parameters.
    pub locals: FrameLayout,
    pub callees: Vec<u32>,
    pub calls_indirectly: bool,
    pub allocates: bool,
    /// The addresses of the shared variables that the body declares, in order.
    pub own_shared: Vec<u64>,
    /// The addresses of the module's shared variables that it names.
    used_shared: Vec<u64>,
    /// The parameters whose address it takes, by number. They get a copy on the stack.
    pub addressed: Vec<usize>,
}

impl Survey {
    /// The addresses of the shared variables that the body can reach without a call.
    pub fn shared(&self) -> impl Iterator<Item = u64> {
        self.own_shared.iter().chain(&self.used_shared).copied()
    }

    /// Reads a body, with its braces.
    pub fn take(
        lexer: &mut Lexer,
        header: &Header,
        is_kernel: bool,
        module: &mut Module,
    ) -> Parsed<Self> {
        let mut survey = Self::default();
        let mut moved = rustc_hash::FxHashSet::default();
        lexer.expect(b'{')?;
        let (mut depth, mut registers) = (1, 0u64);
        while depth > 0 {
            if Declaration::is_next(lexer) {
                Declaration::parse_each(lexer, |lexer, variable| {
                    registers = registers.saturating_add(variable.slots());
                    let limit = limits::PTX_REGISTERS;
                    match variable.space {
                        _ if registers > limit.into() => {
                            return lexer
                                .fail(format_args!("registers exceed the limit of {limit}"));
                        }
                        Space::Local => _ = survey.frame.place(&variable),
                        Space::Shared => {
                            survey.own_shared.push(module.place_shared(lexer, &variable)?)
                        }
                        _ => {}
                    }
                    Ok(())
                })?;
                continue;
            }
            match lexer.next() {
                Token::Mark(b'{') if depth == limits::PTX_NESTING => {
                    return lexer
                        .fail(format_args!("scopes nest deeper than the limit of {depth}"));
                }
                Token::Mark(b'{') => depth += 1,
                Token::Mark(b'}') => depth -= 1,
                Token::Mark(b';') => {}
                Token::Directive(".loc") => _ = source::location(lexer)?,
                Token::Word(_) if lexer.eat(b':') => {}
                Token::Word(opcode) => {
                    survey.instruction(lexer, opcode, module, |name| _ = moved.insert(name))?;
                }
                Token::Mark(b'@') => {
                    lexer.eat(b'!');
                    lexer.word()?;
                }
                Token::Directive(_) => lexer.skip_past(b';')?,
                Token::End => return lexer.expected(&format!("the end of `{}`", header.name)),
                other => return lexer.fail(format_args!("expected a statement, found {other}")),
            }
        }
        survey.locals = survey.frame;
        for (number, parameter) in header.parameters.iter().enumerate() {
            if !is_kernel && parameter.space == Space::Param && moved.contains(parameter.name) {
                survey.addressed.push(number);
                survey.frame.place(&as_copy(*parameter));
            }
        }
        Ok(survey)
    }

    /// Reads an instruction's operands, and reports the names whose address it takes.
    fn instruction<'a>(
        &mut self,
        lexer: &mut Lexer<'a>,
        opcode: &str,
        module: &Module,
        mut takes_address: impl FnMut(&'a str),
    ) -> Parsed<()> {
        let is =
            |name| opcode.strip_prefix(name).is_some_and(|r| r.is_empty() || r.starts_with('.'));
        self.allocates |= is("alloca");
        if is("call") {
            if lexer.eat(b'(') {
                lexer.skip_past(b',')?;
            }
            match module.symbols.get(lexer.word()?) {
                Some(&Symbol::Function(callee)) => self.callees.push(callee),
                _ => self.calls_indirectly = true,
            }
        }
        let moves = is("mov") || is("cvta");
        loop {
            match lexer.next() {
                Token::Mark(b';') => return Ok(()),
                Token::End => return lexer.expected("`;`"),
                Token::Word(name) if !name.starts_with('%') => {
                    if moves {
                        takes_address(name);
                    }
                    if !module.shared.is_empty()
                        && let Some(&Symbol::Variable { space: Space::Shared, address, .. }) =
                            module.symbols.get(name)
                    {
                        self.used_shared.push(address);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The stack variable that holds a copy of a parameter's registers.
pub fn as_copy(parameter: Declaration) -> Declaration {
    let extent = super::declaration::Extent::Array(parameter.shape().slots().into());
    let element = super::types::Type::U64;
    Declaration { element, extent, align: parameter.align.max(8), ..parameter }
}
