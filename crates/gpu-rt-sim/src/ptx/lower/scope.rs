//! What the names in a function stand for.

use rustc_hash::FxHashMap;

use crate::ptx::code::{Code, Kind, Slot};
use crate::ptx::declaration::Shape;
use crate::ptx::lexer::{Malformed, Parsed};
use crate::ptx::module::Symbol;
use crate::ptx::types::Type;

#[derive(Clone, Copy)]
pub enum Binding {
    Register {
        first: Slot,
        ty: Type,
    },
    Registers {
        first: Slot,
        count: u32,
        ty: Type,
    },
    /// Kept in registers, eight bytes to each. `copy` is its offset in the frame, if it has one.
    Parameter {
        first: Slot,
        shape: Shape,
        copy: Option<u64>,
    },
    /// At this offset among the kernel's parameters.
    KernelParameter(u32),
    /// At this offset in the frame.
    Local(u64),
    Symbol(Symbol),
    Table(u32),
}

/// The target of a jump, which may not have been read yet.
enum Target<'a> {
    Label { name: &'a str, scope: usize, line: u32 },
    Op(u32),
    Return,
}

struct Scope {
    parent: Option<usize>,
    /// The length of [`Scopes::hidden`] when it opened.
    hidden: usize,
}

/// A name, and whether it is the stem of numbered registers.
type Key<'a> = (&'a str, bool);

pub struct Scopes<'a> {
    names: FxHashMap<Key<'a>, Binding>,
    /// Each name bound in an open scope, with what it meant before.
    hidden: Vec<(Key<'a>, Option<Binding>)>,
    scopes: Vec<Scope>,
    current: Option<usize>,
    labels: FxHashMap<(usize, &'a str), u32>,
    /// Until [`Self::resolve_labels`], jumps hold indices into this.
    targets: Vec<Target<'a>>,
}

impl<'a> Scopes<'a> {
    /// The target that stands for the function's return.
    pub const RETURN: u32 = 0;

    pub fn new() -> Self {
        Self {
            names: FxHashMap::default(),
            hidden: Vec::new(),
            scopes: Vec::new(),
            current: None,
            labels: FxHashMap::default(),
            targets: vec![Target::Return],
        }
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    pub fn open(&mut self) {
        self.scopes.push(Scope { parent: self.current, hidden: self.hidden.len() });
        self.current = Some(self.scopes.len() - 1);
    }

    pub fn close(&mut self) {
        let Some(scope) = self.current.map(|index| &self.scopes[index]) else { return };
        self.current = scope.parent;
        for (name, earlier) in self.hidden.drain(scope.hidden..).rev() {
            match earlier {
                Some(binding) => self.names.insert(name, binding),
                None => self.names.remove(&name),
            };
        }
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding) {
        let key = (name, matches!(binding, Binding::Registers { .. }));
        self.hidden.push((key, self.names.insert(key, binding)));
    }

    pub fn find(&self, name: &str) -> Option<Binding> {
        if let Some(&binding) = self.names.get(&(name, false)) {
            return Some(binding);
        }
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if let Some(&Binding::Registers { first, count, ty }) = self.names.get(&(stem, true))
            && let Ok(number) = name[stem.len()..].parse::<u32>()
            && number < count
        {
            let slots = if ty == Type::B128 { 2 } else { 1 };
            return Some(Binding::Register { first: first + number * slots, ty });
        }
        None
    }

    /// Returns whether the label is new.
    pub fn define_label(&mut self, name: &'a str, op: u32) -> bool {
        self.labels.insert((self.current.unwrap_or(0), name), op).is_none()
    }

    pub fn refer(&mut self, name: &'a str, line: u32) -> u32 {
        self.targets.push(Target::Label { name, scope: self.current.unwrap_or(0), line });
        self.targets.len() as u32 - 1
    }

    pub fn refer_to_op(&mut self, op: u32) -> u32 {
        self.targets.push(Target::Op(op));
        self.targets.len() as u32 - 1
    }

    /// Points every jump at its op. The return is to be the next op.
    pub fn resolve_labels(&self, code: &mut Code) -> Parsed<()> {
        let end = code.ops.len() as u32;
        let jumps = code.ops.iter_mut().filter_map(|op| match &mut op.kind {
            Kind::Jump(target) | Kind::Branch { target, .. } => Some(target),
            _ => None,
        });
        for target in jumps.chain(code.tables.iter_mut().flatten()) {
            *target = match self.targets[*target as usize] {
                Target::Op(op) => op,
                Target::Return => end,
                Target::Label { name, scope, line } => {
                    let mut around = std::iter::successors(Some(scope), |&s| self.scopes[s].parent);
                    let cause = || format!("label `{name}` is never defined").into();
                    let found = around.find_map(|scope| self.labels.get(&(scope, name)));
                    *found.ok_or_else(|| Malformed { line, cause: cause() })?
                }
            };
        }
        Ok(())
    }
}
