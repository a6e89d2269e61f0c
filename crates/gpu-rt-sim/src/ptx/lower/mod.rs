//! Turns a function's text into ops.
//!
//! What cannot be lowered becomes an op that faults, so it matters only to a thread that gets there.

mod control;
mod convert;
mod float;
mod instruction;
mod integer;
mod memory;
mod operand;
mod scope;

use self::instruction::{Instruction, Refusal};
use self::operand::Value;
use self::scope::{Binding, Scopes};
use super::alu::{Alu, common};
use super::code::*;
use super::declaration::{Declaration, Extent, Header};
use super::flow::{self, Blocks};
use super::lexer::{Lexer, Malformed, Parsed, Token};
use super::module::{Body, Function, Module, Symbol, kernel_parameters};
use super::slots;
use super::source;
use super::survey::{FrameLayout, as_copy};
use super::types::{Space, Type};
use crate::FaultKind;

type Lowered<T = ()> = Result<T, Refusal>;

struct Lowerer<'a> {
    module: &'a Module,
    function: &'a Function,
    code: Code,
    scopes: Scopes<'a>,
    frame: FrameLayout,
    own_shared: std::slice::Iter<'a, u64>,
    /// The slots that calls and returns know by number end here.
    fixed_slots: Slot,
    carry: Slot,
    line: u32,
    /// Whether the next op starts an instruction.
    is_first: bool,
}

pub fn function(module: &Module, function: &Function) -> Code {
    let new = || Lowerer {
        module,
        function,
        code: Code { slots: FIRST_RESULT, ..Code::default() },
        scopes: Scopes::new(),
        frame: FrameLayout::default(),
        own_shared: function.survey.own_shared.iter(),
        fixed_slots: FIRST_RESULT,
        carry: CONSTANT,
        line: 0,
        is_first: false,
    };
    let mut lowerer = new();
    if let Err(malformed) = lowerer.body() {
        lowerer = new();
        lowerer.reserve_signature();
        lowerer.line = malformed.line;
        lowerer.refuse(FaultKind::Illegal(malformed.cause.into()));
    }
    let Lowerer { mut code, fixed_slots, .. } = lowerer;
    let blocks = Blocks::new(&code);
    flow::find_joins(&mut code, &blocks);
    slots::pack(&mut code, &blocks, fixed_slots);
    code.ops.shrink_to_fit();
    code
}

impl<'a> Lowerer<'a> {
    fn reserve_signature(&mut self) {
        let signature = &self.function.signature;
        let shapes = signature.results.iter().chain(&signature.parameters);
        self.code.slots += shapes.map(|shape| shape.slots()).sum::<u32>();
        self.fixed_slots = self.code.slots;
        self.carry = self.temporary();
    }

    fn body(&mut self) -> Parsed<()> {
        self.reserve_signature();
        match self.function.body {
            Body::Text(start) => self.text(&mut Lexer::resume(&self.module.text, start))?,
            Body::Driver(service) => self.emit(Kind::Driver(service), CONSTANT, []),
            Body::Missing | Body::Alias(_) => unreachable!("calls resolve these"),
        }
        self.scopes.resolve_labels(&mut self.code)?;
        self.emit(Kind::Return, CONSTANT, []);
        Ok(())
    }

    fn text(&mut self, lexer: &mut Lexer<'a>) -> Parsed<()> {
        self.line = lexer.line();
        self.header(&Header::parse(lexer)?);
        lexer.skip_past(b'{')?;
        self.scopes.open();
        while self.scopes.is_open() {
            self.statement(lexer)?;
        }
        Ok(())
    }

    fn header(&mut self, header: &Header<'a>) {
        if self.function.is_kernel {
            for (declared, placed) in header.parameters.iter().zip(kernel_parameters(header)) {
                self.scopes.bind(declared.name, Binding::KernelParameter(placed.offset));
            }
            return;
        }
        let mut first = FIRST_RESULT;
        let mut addressed = self.function.survey.addressed.iter().peekable();
        let mut end_of_frame = self.function.survey.locals;
        for (number, declared) in header.results.iter().chain(&header.parameters).enumerate() {
            let mut copy = None;
            if addressed.next_if(|&&parameter| header.results.len() + parameter == number).is_some()
            {
                let offset = end_of_frame.place(&as_copy(*declared));
                for word in 0..declared.shape().slots() {
                    let offset = (offset + 8 * u64::from(word)) as i32;
                    let (space, ty, order) = (Space::Local, Type::U64, Order::Weak);
                    let store = Kind::Store(Transfer { space, ty, align: 8, order, offset });
                    self.emit(store, CONSTANT, [FRAME_POINTER.into(), (first + word).into()]);
                }
                copy = Some(offset);
            }
            let binding = match declared.space {
                Space::Reg => Binding::Register { first, ty: declared.element },
                _ => Binding::Parameter { first, shape: declared.shape(), copy },
            };
            self.scopes.bind(declared.name, binding);
            first += declared.shape().slots();
        }
    }

    fn statement(&mut self, lexer: &mut Lexer<'a>) -> Parsed<()> {
        if Declaration::is_next(lexer) {
            return Declaration::parse_each(lexer, |lexer, found| self.declare(lexer, found));
        }
        self.line = lexer.line();
        match lexer.next() {
            Token::Mark(b'{') => self.scopes.open(),
            Token::Mark(b'}') => self.scopes.close(),
            Token::Mark(b';') => {}
            Token::Directive(".loc") => _ = source::location(lexer)?,
            Token::Directive(".pragma") => lexer.skip_past(b';')?,
            Token::Word(label) if lexer.eat(b':') => self.label(lexer, label)?,
            Token::Word(opcode) => self.instruction(lexer, opcode, None)?,
            Token::Mark(b'@') => {
                let guard = (!lexer.eat(b'!'), lexer.word()?);
                let opcode = lexer.word()?;
                self.instruction(lexer, opcode, Some(guard))?;
            }
            other => return lexer.fail(format_args!("expected a statement, found {other}")),
        }
        Ok(())
    }

    fn declare(&mut self, lexer: &Lexer, declared: Declaration<'a>) -> Parsed<()> {
        let (name, shape, ty) = (declared.name, declared.shape(), declared.element);
        let first = self.code.slots;
        self.code.slots += declared.slots() as u32;
        let binding = match (declared.space, declared.extent) {
            (Space::Reg, Extent::Numbered(count)) => {
                Binding::Registers { first, count: count as u32, ty }
            }
            (Space::Reg, _) => Binding::Register { first, ty },
            (Space::Param, _) => Binding::Parameter { first, shape, copy: None },
            (Space::Local, _) => Binding::Local(self.frame.place(&declared)),
            (Space::Shared, _) => {
                let address = self.own_shared.next().copied().unwrap_or(0);
                Binding::Symbol(Symbol::Variable { space: Space::Shared, address, size: 0 })
            }
            _ => return lexer.fail(format_args!("`{name}` cannot be declared in a function")),
        };
        self.scopes.bind(name, binding);
        Ok(())
    }

    fn label(&mut self, lexer: &mut Lexer<'a>, name: &'a str) -> Parsed<()> {
        match lexer.token {
            Token::Directive(".branchtargets") => {
                lexer.next();
                let mut table = Vec::new();
                lexer.list(b';', |lexer| {
                    table.push(self.scopes.refer(lexer.word()?, self.line));
                    Ok(())
                })?;
                self.scopes.bind(name, Binding::Table(self.code.tables.len() as u32));
                self.code.tables.push(table);
            }
            // A call is checked by what it passes.
            Token::Directive(".callprototype" | ".calltargets") => lexer.skip_past(b';')?,
            _ if self.scopes.define_label(name, self.code.ops.len() as u32) => {}
            _ => return lexer.fail(format_args!("label `{name}` is defined twice")),
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        lexer: &mut Lexer<'a>,
        opcode: &'a str,
        guard: Option<(bool, &'a str)>,
    ) -> Parsed<()> {
        let parsed = Instruction::parse(lexer, opcode);
        if parsed.is_err() {
            lexer.skip_past(b';')?;
        }
        self.is_first = true;
        let mut skip = None;
        if let Some((when, name)) = guard {
            let Some(Binding::Register { first, .. }) = self.scopes.find(name) else {
                let cause = format!("`{name}` is not a declared register").into();
                return Err(Malformed { line: self.line, cause });
            };
            let direct = parsed.as_ref().ok().and_then(Instruction::branch_target);
            let target = direct.map_or(0, |label| self.scopes.refer(label, self.line));
            skip = Some(self.code.ops.len());
            let when = when == direct.is_some();
            self.emit(Kind::Branch { target, when, join: NOWHERE }, CONSTANT, [first.into()]);
            if direct.is_some() {
                return Ok(());
            }
        }
        let start = self.code.ops.len();
        let lowered = parsed.map_err(|malformed| Refusal::Malformed(malformed.cause.into()));
        if let Err(refusal) = lowered.and_then(|mut instruction| self.lower(&mut instruction)) {
            self.code.ops.truncate(start);
            self.code.lines.truncate(start);
            self.refuse(match refusal {
                Refusal::Unknown => FaultKind::UnknownInstruction(opcode.into()),
                Refusal::Malformed(cause) => FaultKind::Illegal(format!("`{opcode}`: {cause}")),
            });
        }
        let next = self.code.ops.len() as u32;
        if let Some(Kind::Branch { target, .. }) = skip.map(|op| &mut self.code.ops[op].kind) {
            *target = self.scopes.refer_to_op(next);
        }
        Ok(())
    }

    fn lower(&mut self, instruction: &mut Instruction<'a>) -> Lowered {
        match instruction.name {
            "mov" => self.mov(instruction),
            "cvt" => self.convert(instruction),
            "ld" | "ldu" | "st" => self.load_or_store(instruction),
            "atom" | "red" => self.atomic(instruction),
            "cvta" | "isspacep" => self.address_space(instruction),
            "alloca" | "stacksave" | "stackrestore" => self.stack(instruction),
            "setp" | "set" => self.compare(instruction),
            "selp" | "slct" => self.select(instruction),
            "call" => self.call(instruction),
            "bar" | "barrier" => self.barrier(instruction),
            "vote" | "shfl" | "match" | "redux" | "elect" => self.collective(instruction),
            "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" | "activemask" | "nanosleep"
            | "fence" | "membar" | "prefetch" | "prefetchu" => self.control(instruction),
            _ if instruction.is_on_floats() => self.float(instruction),
            _ => self.integer(instruction),
        }?;
        instruction.finish()
    }

    fn temporary(&mut self) -> Slot {
        self.code.slots += 1;
        self.code.slots - 1
    }

    fn emit<const N: usize>(&mut self, kind: Kind, result: Slot, values: [Value; N]) {
        let (mut inputs, mut constant) = ([CONSTANT; 3], None);
        for (input, value) in inputs.iter_mut().zip(values) {
            match value {
                Value::Slot(slot) => *input = slot,
                Value::Constant(value) if *constant.get_or_insert(value) == value => {}
                Value::Constant(_) => {
                    *input = self.temporary();
                    self.copy(*input, value);
                }
            }
        }
        let (has_constant, constant) = (constant.is_some(), constant.unwrap_or(0));
        let is_first = std::mem::take(&mut self.is_first);
        self.code.ops.push(Op { kind, result, inputs, constant, has_constant, is_first });
        self.code.lines.push(self.line);
    }

    fn compute<const N: usize>(&mut self, alu: Alu, result: Slot, values: [Value; N]) {
        self.emit(Kind::Compute(alu), result, values);
    }

    /// Computes into a new register.
    fn derive<const N: usize>(&mut self, alu: Alu, values: [Value; N]) -> Value {
        let result = self.temporary();
        self.compute(alu, result, values);
        result.into()
    }

    fn copy(&mut self, result: Slot, value: Value) {
        self.compute(common!(Type::U64, |a, _, _, _| a), result, [value]);
    }

    fn refuse(&mut self, kind: FaultKind) {
        self.emit(Kind::Refused(self.code.faults.len() as u32), CONSTANT, []);
        self.code.faults.push(kind);
    }
}
