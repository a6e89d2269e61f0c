//! Makes each guarded initialiser a function, which the lanes of a wave try in turn.
//!
//! With library calls alone, the optimiser is free to move a release to where the winner has to wait
//! for the lanes that are waiting for it. The runtime's `c/guard.rs` shows the loop.

use super::outline::{Outlined, Region};
use crate::llvm::{Builder, Opcode, Value, space};
use crate::names::{GUARD_ACQUIRE, VARIABLE_INITIALISER, demangled};
use crate::program::Program;
use anyhow::{Result, bail, ensure};
use gpu_rt_abi::Vendor;
use rustc_hash::FxHashSet;

/// How the name of a local static's guard starts.
pub const OF_LOCAL: &str = "_ZGVZ";
pub const GUARDED_INITIALISER: &str = "__gpu_rt_initialise";

const RELEASE: &str = "__cxa_guard_release";
const ABORT: &str = "__cxa_guard_abort";
pub const RUNTIME: [&str; 4] = [
    "__gpu_rt_guard_turn",
    "__gpu_rt_guard_try",
    "__gpu_rt_guard_rejoin",
    "__gpu_rt___cxa_guard_release",
];

/// A test of a guard, and the branch on it.
struct Site {
    guard: Value,
    test: Value,
    won: Value,
    lost: Value,
}

pub fn outline(program: &Program) -> Result<()> {
    let module = program.module;
    let acquire =
        module.function(GUARD_ACQUIRE).filter(|_| !program.replaced.contains(&GUARD_ACQUIRE));
    let mut tests = Vec::new();
    for call in acquire.into_iter().flat_map(Value::calls) {
        let guard = call.operand(0).without_casts();
        if call.function().name().starts_with(VARIABLE_INITIALISER)
            && is_compilers(guard)
            && !guard.name().starts_with(OF_LOCAL)
        {
            on_one_thread(call, guard);
        } else if guard.is_constant() {
            tests.push(call);
        }
    }
    for flag in Vec::from_iter(module.variables().filter(|&variable| is_plain_flag(variable))) {
        tests.extend(
            accesses(widen(flag))
                .into_iter()
                .filter(|user| user.opcode() == Some(Opcode::LLVMLoad)),
        );
    }

    let mut prepared = FxHashSet::default();
    for function in
        tests.iter().map(|test| test.function()).filter(|&function| prepared.insert(function))
    {
        prepare(program, function)?;
    }
    for test in tests {
        let guard = test.operand(0).without_casts();
        let found = Site::of(test, guard).and_then(|site| {
            let is_last = |block: Value| {
                block.contents().any(|instruction| ended_guard(instruction) == Some(guard))
            };
            Some((Region::find(test.block(), site.won, is_last)?, site))
        });
        match found {
            Some((region, site)) => rewrite(program, &site, region)?,
            None => ensure!(
                !is_compilers(guard),
                "the code under the {} is too far optimised to be made safe for a wave; compile its file with `cargo gpu-rt cc`",
                demangled(&guard.name()).trim_matches(['{', '}']),
            ),
        }
    }
    Ok(())
}

fn is_compilers(guard: Value) -> bool {
    guard.name().starts_with("_ZGV")
}

/// OpenCL and `-fno-threadsafe-statics` give a local static a byte, which any thread could set.
fn is_plain_flag(variable: Value) -> bool {
    variable.name().starts_with(OF_LOCAL)
        && variable.is_defined()
        && accesses(variable).into_iter().all(|user| user.callee().is_none())
}

/// The instructions that name a global, with or without a cast.
fn accesses(global: Value) -> Vec<Value> {
    global
        .users()
        .flat_map(|user| {
            if user.is_instruction() {
                vec![user]
            } else if user.opcode().is_some() {
                accesses(user)
            } else {
                vec![]
            }
        })
        .collect()
}

fn widen(flag: Value) -> Value {
    let wide = flag.module().define_variable("", flag.context().integer(64).zero(), space::GLOBAL);
    flag.replace_global(wide);
    wide
}

/// An inline variable has a guard because several files may build it. Only constructors test that.
fn on_one_thread(acquire: Value, guard: Value) {
    for release in acquire
        .function()
        .instructions()
        .filter(|&instruction| ended_guard(instruction) == Some(guard))
    {
        Builder::before(release).store(guard.context().integer(8).number(1), guard);
        release.erase();
    }
    acquire.replace_instruction(acquire.ty().number(1));
}

/// The guard that an instruction releases or gives up.
fn ended_guard(instruction: Value) -> Option<Value> {
    match instruction.callee() {
        Some(callee) => [RELEASE, ABORT]
            .contains(&&*callee.name())
            .then(|| instruction.operand(0).without_casts()),
        None if instruction.opcode() == Some(Opcode::LLVMStore) => {
            Some(instruction.operand(1).without_casts())
                .filter(|flag| flag.name().starts_with(OF_LOCAL))
        }
        None => None,
    }
}

/// Makes each release the end of its block, and leaves no value that crosses blocks.
fn prepare(program: &Program, function: Value) -> Result<()> {
    program.machine.run_on_function(function, "sroa<preserve-cfg>,reg2mem")?;
    for release in Vec::from_iter(
        function.instructions().filter(|&instruction| ended_guard(instruction).is_some()),
    ) {
        release.split_after();
    }
    program.machine.run_on_function(function, "reg2mem")
}

impl Site {
    fn of(test: Value, guard: Value) -> Option<Self> {
        let branch = test.block().terminator();
        let [if_true, if_false] = Vec::from_iter(test.block().successors())[..] else {
            return None;
        };
        let condition = branch.operand(0);
        let true_for_zero = match Vec::from_iter(test.users())[..] {
            _ if branch.opcode() != Some(Opcode::LLVMBr) => return None,
            [user] if user == branch => false,
            [user] if user == condition && condition.users().count() == 1 => {
                condition.is_true_for_zero()?
            }
            _ => return None,
        };
        // A call gives non-zero to the winner, and a flag is zero for it.
        let wins_if_true = true_for_zero != test.callee().is_some();
        let (won, lost) = if wins_if_true { (if_true, if_false) } else { (if_false, if_true) };
        Some(Self { guard, test, won, lost })
    }
}

fn rewrite(program: &Program, site: &Site, region: Region) -> Result<()> {
    let (module, context) = (program.module, program.module.context());
    let [Some(next_turn), Some(attempt), Some(rejoin), Some(release)] =
        RUNTIME.map(|name| module.function(name))
    else {
        bail!("the runtime has no guards");
    };
    let (function, number, pointer) =
        (site.test.function(), context.integer(32), context.pointer(space::GENERIC));
    let guard = site.guard.cast(pointer);

    let ends = region
        .last
        .iter()
        .flat_map(|block| block.contents())
        .filter(|&instruction| ended_guard(instruction).is_some());
    for store in Vec::from_iter(ends.filter(|end| end.callee().is_none())) {
        store.replace_instruction(Builder::before(store).call(release, &[guard]));
    }

    let [again, leave] = [(); 2].map(|()| Builder::new_block(function));
    let before = site.test.block();
    let round = again.phi(number);
    round.add_incoming(number.zero(), before);
    again.locate_like(site.test);
    let turn = again.call(next_turn, &[round]);
    round.add_incoming(turn, again.block());

    // A program can reset a guard of its own, so what is under that may run more than once.
    let name = if is_compilers(site.guard) { GUARDED_INITIALISER } else { "__gpu_rt_guarded" };
    let Outlined { function: initialiser, arguments, exits } =
        region.outline(name, &[turn], |builder, extra| builder.call(attempt, &[guard, extra[0]]));
    // Inlined, an `exit` would be a way out of the loop, and wait there for the other lanes.
    if program.vendor() == Vendor::Amd {
        initialiser.add_attribute("noinline");
    }
    let exit = again.call(initialiser, &arguments);
    again.branch(again.call(rejoin, &[guard, exit]), &leave, &again);
    leave.switch(exit, site.lost, &exits);

    let branch = before.terminator();
    let condition = branch.operand(0);
    branch.erase();
    if condition != site.test {
        condition.erase();
    }
    let builder = Builder::at_end(before);
    builder.locate_like(site.test);
    if site.test.callee().is_some() {
        builder.jump(again.block());
    } else {
        // Before a call, clang has a quick test of its own.
        builder.branch(
            builder.call(rejoin, &[guard, number.zero()]),
            &Builder::at_end(site.lost),
            &again,
        );
    }
    site.test.erase();
    Ok(())
}
