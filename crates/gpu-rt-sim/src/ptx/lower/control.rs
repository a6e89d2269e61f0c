//! Jumps, calls, barriers and what the lanes of a warp do together.

use super::instruction::{Instruction, Operand, Refusal, malformed};
use super::memory::{ORDERINGS, SCOPES};
use super::operand::{Value, extract, insert};
use super::scope::{Binding, Scopes};
use super::{Lowered, Lowerer};
use crate::ptx::alu::Alu;
use crate::ptx::code::{CONSTANT, Call, Collective, Kind, NOWHERE, Slot, Special};
use crate::ptx::declaration::{Shape, Signature};
use crate::ptx::types::Type;

impl<'a> Lowerer<'a> {
    pub(super) fn control(&mut self, instruction: &mut Instruction<'a>) -> Lowered {
        let label = instruction.branch_target();
        instruction.take("uni");
        let name = instruction.name;
        match name {
            "bra" => {
                let Some(label) = label else { return malformed("expected a label") };
                instruction.operand()?;
                let target = self.scopes.refer(label, self.line);
                self.emit(Kind::Jump(target), CONSTANT, []);
            }
            "brx" if instruction.take("idx") => {
                let index = self.input(instruction, Type::U32)?;
                let Operand::Name { name, .. } = instruction.operand()? else {
                    return malformed("expected a list of targets");
                };
                let Some(Binding::Table(table)) = self.scopes.find(name) else {
                    return malformed(format!("`{name}` is not a list of targets"));
                };
                self.emit(Kind::Switch { table, join: NOWHERE }, CONSTANT, [index]);
            }
            "ret" => self.emit(Kind::Jump(Scopes::RETURN), CONSTANT, []),
            "exit" => self.emit(Kind::Exit, CONSTANT, []),
            "trap" | "brkpt" => self.emit(Kind::Trap, CONSTANT, []),
            "activemask" => {
                instruction.take_type()?;
                self.emit(Kind::Special(Special::ActiveMask), self.output(instruction)?, []);
            }
            "nanosleep" => {
                let ty = instruction.take_type()?;
                self.input(instruction, ty)?;
                self.emit(Kind::Sleep, CONSTANT, []);
            }
            "fence" | "membar" => {
                instruction.ignore(|name| {
                    ORDERINGS.contains(&name) || SCOPES.contains(&name) || name == "gl"
                });
                self.emit(Kind::Nothing, CONSTANT, []);
            }
            "prefetch" | "prefetchu" => {
                instruction.ignore(|_| true);
                instruction.operand()?;
                self.emit(Kind::Nothing, CONSTANT, []);
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(())
    }

    /// Takes a call's list of results or arguments, if one comes next.
    fn passed(&self, instruction: &mut Instruction) -> Lowered<(Vec<Shape>, Vec<Slot>)> {
        let (mut shapes, mut slots) = (Vec::new(), Vec::new());
        if let [Operand::List(_), ..] = instruction.operands_left() {
            for item in instruction.operand()?.items() {
                let binding = match item {
                    Operand::Name { name, offset: 0 } => self.scopes.find(name),
                    _ => None,
                };
                let (first, shape) = match binding {
                    Some(Binding::Parameter { first, shape, .. }) => (first, shape),
                    Some(Binding::Register { first, ty }) => {
                        (first, Shape { size: ty.bytes().max(1) as u32, is_array: false })
                    }
                    _ => return malformed("only parameters and registers can be passed"),
                };
                shapes.push(shape);
                slots.extend(first..first + shape.slots());
                if slots.len() > crate::limits::PTX_PARAMETER_SIZE as usize {
                    return malformed("no function takes so much");
                }
            }
        }
        Ok((shapes, slots))
    }

    pub(super) fn call(&mut self, instruction: &mut Instruction) -> Lowered {
        instruction.take("uni");
        let (result_shapes, results) = self.passed(instruction)?;
        let callee = self.input(instruction, Type::U64)?;
        let (parameters, arguments) = self.passed(instruction)?;
        if !instruction.operands_left().is_empty() {
            // The prototype says no more than the lists do.
            instruction.operand()?;
        }
        let signature = Signature { results: result_shapes, parameters };
        self.emit(Kind::Call(self.code.calls.len() as u32), CONSTANT, [callee]);
        self.code.calls.push(Call { signature, results, arguments });
        if let Value::Constant(address) = callee
            && let Some(callee) = self.module.function_at(address)
            && self.module.functions[callee as usize].never_returns
        {
            self.emit(Kind::Unreachable, CONSTANT, []);
        }
        Ok(())
    }

    pub(super) fn barrier(&mut self, instruction: &mut Instruction) -> Lowered {
        if instruction.take("warp") {
            return self.collective(instruction);
        }
        instruction.take("cta");
        let aligned = instruction.take("aligned") || instruction.name == "bar";
        let action = instruction.take_any(&["sync", "arrive", "red"]);
        let reduction = match (action, instruction.take_any(&["popc", "and", "or"])) {
            ("sync" | "arrive", "") => None,
            ("red", "popc") => Some(extract(Type::U32, 0)),
            ("red", "and") => {
                Some(Alu::rare(Type::U32, |a, _, _, _| (a >> 32 == a & 0xffff_ffff).into()))
            }
            ("red", "or") => Some(Alu::rare(Type::U32, |a, _, _, _| (a as u32 != 0).into())),
            _ => return Err(Refusal::Unknown),
        };
        let result = reduction.map(|_| self.output(instruction)).transpose()?;
        let number = self.input(instruction, Type::U32)?;
        let [mut threads, mut vote] = [Value::Constant(0); 2];
        if instruction.operands_left().len() > usize::from(reduction.is_some()) {
            threads = self.input(instruction, Type::U32)?;
        }
        if reduction.is_some() {
            let ty = instruction.take_type()?;
            vote = self.input(instruction, ty)?;
        }
        let tally = self.temporary();
        self.emit(
            Kind::Barrier { aligned, waits: action != "arrive" },
            tally,
            [number, threads, vote],
        );
        if let Some((reduction, result)) = reduction.zip(result) {
            self.compute(reduction, result, [tally.into()]);
        }
        Ok(())
    }

    pub(super) fn collective(&mut self, instruction: &mut Instruction) -> Lowered {
        if !instruction.take("sync") {
            return Err(Refusal::Unknown);
        }
        let ty = instruction.take_type().unwrap_or(Type::U32);
        let (collective, count) = match (instruction.name, instruction.take_with(Some)) {
            ("bar", None) => (Collective::Sync, 0),
            ("elect", None) => (Collective::Elect, 0),
            ("vote", Some("ballot")) => (Collective::Ballot, 1),
            ("vote", Some("all")) => (Collective::All, 1),
            ("vote", Some("any")) => (Collective::Any, 1),
            ("vote", Some("uni")) => (Collective::Uniform, 1),
            ("shfl", Some("up")) => (Collective::ShuffleUp, 3),
            ("shfl", Some("down")) => (Collective::ShuffleDown, 3),
            ("shfl", Some("bfly")) => (Collective::ShuffleButterfly, 3),
            ("shfl", Some("idx")) => (Collective::ShuffleIndex, 3),
            ("match", Some("any")) => (Collective::MatchAny(ty), 1),
            ("match", Some("all")) => (Collective::MatchAll(ty), 1),
            ("redux", _) if ty.is_float() => return Err(Refusal::Unknown),
            ("redux", Some("add")) => (Collective::Add, 1),
            ("redux", Some("min")) => (Collective::Min(ty), 1),
            ("redux", Some("max")) => (Collective::Max(ty), 1),
            ("redux", Some("and")) => (Collective::And, 1),
            ("redux", Some("or")) => (Collective::Or, 1),
            ("redux", Some("xor")) => (Collective::Xor, 1),
            _ => return Err(Refusal::Unknown),
        };
        let results = match collective {
            Collective::Sync => Operand::List(Vec::new()),
            _ => instruction.operand()?,
        };
        let [value, mut lane, clamp] = self.inputs(instruction, ty, count)?;
        if count == 3 {
            lane = self.derive(insert(Type::U32, 32), [lane, clamp]);
        }
        let members = self.input(instruction, Type::U32)?;
        let kind = Kind::Collective(collective);
        match results.items() {
            [] => self.emit(kind, CONSTANT, [members]),
            [result] => self.emit(kind, self.target(result)?, [members, value, lane]),
            [result, predicate] => {
                let both = self.temporary();
                self.emit(kind, both, [members, value, lane]);
                self.copy(self.target(result)?, both.into());
                self.compute(extract(Type::PRED, 32), self.target(predicate)?, [both.into()]);
            }
            _ => return malformed("too many results"),
        }
        Ok(())
    }
}
