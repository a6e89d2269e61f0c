//! Reads a module's top level. Function bodies are only surveyed, and lowered when first called.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::code::Code;
use super::declaration::{Declaration, Header, Signature};
use super::driver::{Heap, Service};
use super::lexer::{Bookmark, Lexer, Parsed, Token};
use super::survey::Survey;
use super::types::Space;
use super::{lower, source};
use crate::memory::{CODE_APERTURE, Memory};
use crate::{Parameter, limits};

/// The distance between the addresses of functions.
const FUNCTION_SPACING: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub enum Symbol {
    Function(u32),
    /// The address is that in the variable's own space.
    Variable {
        space: Space,
        address: u64,
        size: u64,
    },
}

impl Symbol {
    pub fn address(self) -> u64 {
        match self {
            Self::Function(index) => CODE_APERTURE + u64::from(index) * FUNCTION_SPACING,
            Self::Variable { address, .. } => address,
        }
    }
}

pub enum Body {
    Missing,
    /// The header starts at the bookmark.
    Text(Bookmark),
    Driver(Service),
    Alias(u32),
}

pub struct Function {
    pub name: Box<str>,
    pub signature: Signature,
    pub is_kernel: bool,
    pub never_returns: bool,
    pub body: Body,
    pub survey: Survey,
    code: OnceLock<Box<Code>>,
}

pub struct Entry {
    pub function: u32,
    pub parameters: Vec<Parameter>,
    pub max_threads: u32,
}

pub struct SharedVariable {
    pub name: Box<str>,
    /// `None` for the memory whose size the launch gives.
    pub size: Option<u32>,
    pub align: u32,
}

#[derive(Default)]
pub struct Module {
    pub text: String,
    pub symbols: FxHashMap<Box<str>, Symbol>,
    pub functions: Vec<Function>,
    pub entries: Vec<Entry>,
    pub shared: Vec<SharedVariable>,
    pub debug: source::Tables,
    pub heap: Mutex<Heap>,
    /// Variables that have been declared `.extern` and not yet defined, with their lines.
    pub undefined: FxHashMap<Box<str>, u32>,
}

impl Module {
    pub fn parse(text: String, memory: &mut Memory) -> Parsed<Self> {
        let mut module = Self::default();
        let mut lexer = Lexer::new(&text);
        if lexer.token != Token::Directive(".version") {
            return lexer.fail("it is neither PTX, which starts with `.version`, nor an ELF file");
        }
        while lexer.token != Token::End {
            module.statement(&mut lexer, memory)?;
        }
        module.resolve(&lexer)?;
        Ok(Self { text, ..module })
    }

    fn statement(&mut self, lexer: &mut Lexer, memory: &mut Memory) -> Parsed<()> {
        let mut is_extern = false;
        while let Token::Directive(linkage @ (".visible" | ".extern" | ".weak" | ".common")) =
            lexer.token
        {
            is_extern |= linkage == ".extern";
            lexer.next();
        }
        if Declaration::is_next(lexer) {
            return self.variable(lexer, is_extern, memory);
        }
        let before = lexer.clone();
        match lexer.next() {
            Token::Directive(".version") => _ = lexer.literal()?,
            Token::Directive(".target") => {
                lexer.word()?;
                while lexer.eat(b',') {
                    lexer.word()?;
                }
            }
            Token::Directive(".address_size") => {
                if lexer.integer()? != 64 {
                    return before.fail("only 64-bit addresses are supported");
                }
            }
            Token::Directive(".func") => self.function(lexer, false)?,
            Token::Directive(".entry") => self.function(lexer, true)?,
            Token::Directive(".alias") => self.alias(lexer)?,
            Token::Directive(".file") => self.debug.file(lexer)?,
            Token::Directive(".section") => self.debug.section(lexer)?,
            Token::Directive(".pragma") => lexer.skip_past(b';')?,
            _ => return before.expected("a function, a variable or a directive"),
        }
        Ok(())
    }

    fn function(&mut self, lexer: &mut Lexer, is_kernel: bool) -> Parsed<()> {
        let start = lexer.bookmark();
        let header = Header::parse(lexer)?;
        let index = self.declare_function(lexer, &header, is_kernel)?;
        let mut max_threads = limits::BLOCK_THREADS;
        while let Token::Directive(directive) = lexer.token {
            lexer.next();
            let mut product = 1u64;
            while matches!(lexer.token, Token::Number(_)) {
                product = product.saturating_mul(lexer.integer()?);
                lexer.eat(b',');
            }
            match directive {
                ".noreturn" => self.functions[index as usize].never_returns = true,
                ".maxntid" | ".reqntid" => max_threads = product.min(max_threads.into()) as u32,
                ".pragma" => lexer.skip_past(b';')?,
                _ => {}
            }
        }
        if lexer.eat(b';') {
            return Ok(());
        }
        if !matches!(self.functions[index as usize].body, Body::Missing) {
            return lexer.fail(format_args!("`{}` is defined twice", header.name));
        }
        let survey = Survey::take(lexer, &header, is_kernel, self)?;
        let function = &mut self.functions[index as usize];
        (function.body, function.survey) = (Body::Text(start), survey);
        if is_kernel {
            let parameters = kernel_parameters(&header).collect();
            self.entries.push(Entry { function: index, parameters, max_threads });
        }
        Ok(())
    }

    fn declare_function(&mut self, lexer: &Lexer, header: &Header, is_kernel: bool) -> Parsed<u32> {
        let (name, signature) = (header.name, header.signature());
        if let Some(&symbol) = self.symbols.get(name) {
            if let Symbol::Function(index) = symbol
                && let earlier = &self.functions[index as usize]
                && (&earlier.signature, earlier.is_kernel) == (&signature, is_kernel)
            {
                return Ok(index);
            }
            return lexer.fail(format_args!("`{name}` differs from its earlier declaration"));
        }
        let index = self.functions.len() as u32;
        self.symbols.insert(name.into(), Symbol::Function(index));
        self.functions.push(Function {
            name: name.into(),
            signature,
            is_kernel,
            never_returns: false,
            body: Body::Missing,
            survey: Survey::default(),
            code: OnceLock::new(),
        });
        Ok(index)
    }

    fn alias(&mut self, lexer: &mut Lexer) -> Parsed<()> {
        let alias = self.function_named(lexer)?;
        lexer.expect(b',')?;
        let target = self.function_named(lexer)?;
        let bodies = [alias, target].map(|index| &self.functions[index as usize].body);
        if !matches!(bodies, [Body::Missing, Body::Text(_)]) {
            return lexer.fail("an alias must have no body, and its target must have one");
        }
        let function = &mut self.functions[alias as usize];
        function.body = Body::Alias(target);
        function.survey.callees.push(target);
        lexer.expect(b';')
    }

    fn function_named(&self, lexer: &mut Lexer) -> Parsed<u32> {
        let name = lexer.word()?;
        match self.symbols.get(name) {
            Some(&Symbol::Function(index)) => Ok(index),
            _ => lexer.fail(format_args!("`{name}` is not a declared function")),
        }
    }

    /// Gives the driver's functions their bodies, and refuses whatever else has no definition.
    fn resolve(&mut self, lexer: &Lexer) -> Parsed<()> {
        for function in &mut self.functions {
            if matches!(function.body, Body::Missing) {
                let Some(service) = Service::find(&function.name, &function.signature) else {
                    return lexer.fail(format_args!("`{}` is never defined", function.name));
                };
                function.body = Body::Driver(service);
            }
        }
        match self.undefined.iter().min_by_key(|(_, line)| **line) {
            Some((name, _)) => lexer.fail(format_args!("`{name}` is never defined")),
            None => Ok(()),
        }
    }

    /// The function that a call to `address` runs.
    pub fn function_at(&self, address: u64) -> Option<u32> {
        let offset = address.checked_sub(CODE_APERTURE)?;
        let function = self.functions.get((offset / FUNCTION_SPACING) as usize)?;
        (offset % FUNCTION_SPACING == 0 && !function.is_kernel).then_some(match function.body {
            Body::Alias(target) => target,
            _ => (offset / FUNCTION_SPACING) as u32,
        })
    }

    #[inline]
    pub fn code(&self, function: u32) -> &Code {
        let function = &self.functions[function as usize];
        function.code.get_or_init(|| Box::new(lower::function(self, function)))
    }
}

pub fn kernel_parameters(header: &Header) -> impl Iterator<Item = Parameter> {
    header.parameters.iter().scan(0u32, |end, parameter| {
        let offset = end.next_multiple_of(parameter.align as u32);
        *end = offset + parameter.size() as u32;
        Some(Parameter { offset, size: parameter.size() as u32 })
    })
}
