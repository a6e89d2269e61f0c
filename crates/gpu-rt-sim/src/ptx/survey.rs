//! Finds what a kernel needs, from one quick pass over each function's body.

use super::declaration::{Declaration, Header};
use super::lexer::{Lexer, Parsed, Token};
use super::module::{Module, Symbol};
use super::source::Location;
use super::types::Space;
use super::variable::{GRANULE, shared_index};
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

    fn most_stack(self) -> u64 {
        self.align + self.size.next_multiple_of(CALL_COST)
    }
}

#[derive(Default)]
pub struct Survey {
    pub frame: FrameLayout,
    /// The start of the frame, before the copies of parameters.
    pub locals: FrameLayout,
    pub callees: Vec<u32>,
    calls_indirectly: bool,
    allocates: bool,
    /// The addresses of the shared variables that the body declares, in order.
    pub own_shared: Vec<u64>,
    /// The addresses of the module's shared variables that it names.
    used_shared: Vec<u64>,
    /// The parameters whose address it takes, by number. They get a copy on the stack.
    pub addressed: Vec<usize>,
}

impl Survey {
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
                Token::Directive(".loc") => _ = Location::parse(lexer)?,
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

/// The stack that a call of a function takes, with all that it calls.
#[derive(Clone, Copy, Default)]
pub struct StackNeed {
    pub bytes: u64,
    /// Whether it may take more.
    pub dynamic: bool,
}

pub fn stack_needs(module: &Module) -> Vec<StackNeed> {
    // A function that is met while its own callees are being visited is recursive.
    const UNFINISHED: StackNeed = StackNeed { bytes: 0, dynamic: true };
    let mut needs = vec![None; module.functions.len()];
    let mut path: Vec<_> = module.entries.iter().map(|entry| (entry.function, false)).collect();
    while let Some((function, callees_done)) = path.pop() {
        let survey = &module.functions[function as usize].survey;
        if callees_done {
            let callees = survey.callees.iter().filter_map(|&callee| needs[callee as usize]);
            let deepest = callees.clone().map(|need: StackNeed| need.bytes).max().unwrap_or(0);
            let dynamic =
                survey.calls_indirectly || survey.allocates || callees.clone().any(|n| n.dynamic);
            let bytes = deepest.saturating_add(survey.frame.most_stack());
            needs[function as usize] = Some(StackNeed { bytes, dynamic });
        } else if needs[function as usize].is_none() {
            needs[function as usize] = Some(UNFINISHED);
            path.push((function, true));
            path.extend(survey.callees.iter().map(|&callee| (callee, false)));
        }
    }
    needs.into_iter().map(Option::unwrap_or_default).collect()
}

/// Where the shared variables that a kernel can reach lie in its block's memory.
#[derive(Default)]
pub struct SharedLayout {
    /// Pairs of an index into [`Module::shared`] and an offset.
    pub offsets: Vec<(usize, u64)>,
    pub size: u64,
}

impl SharedLayout {
    pub fn of(kernel: u32, module: &Module) -> Self {
        let mut layout = Self::default();
        if module.shared.is_empty() {
            return layout;
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let mut used = std::collections::BTreeSet::new();
        let (mut pending, mut reaches_all) = (vec![kernel], false);
        while let Some(function) = pending.pop() {
            if !seen.insert(function) {
                continue;
            }
            let survey = &module.functions[function as usize].survey;
            let addresses = survey.own_shared.iter().chain(&survey.used_shared);
            used.extend(addresses.map(|&address| shared_index(address)));
            pending.extend(&survey.callees);
            if survey.calls_indirectly && !std::mem::replace(&mut reaches_all, true) {
                let functions = (0..).zip(&module.functions);
                pending.extend(functions.filter(|(_, f)| !f.is_kernel).map(|(index, _)| index));
            }
        }
        for index in used {
            let variable = &module.shared[index];
            if let Some(size) = variable.size {
                let offset = layout.size.next_multiple_of(variable.align.into());
                layout.size = offset + u64::from(size).next_multiple_of(GRANULE);
                layout.offsets.push((index, offset));
            }
        }
        layout
    }
}
