//! Finds a crate's tests, and gives it the runtime's `main` that runs one of them.
//!
//! The descriptions are the `test` crate's, from rustc's harness or from `#[gpu_rt::tests]`.

use crate::input::Role;
use crate::llvm::{Bytes, Linkage, Value, space};
use crate::merge::list;
use crate::symbols::Unit;
use anyhow::{Context, Result, ensure};
use gpu_rt_abi::manifest::Test;

/// Holds the descriptions from `#[gpu_rt::tests]`. A longer name only marks a crate as one of tests.
pub const SECTION: &str = ".gpu_rt.tests";
/// rustc's harness passes its list to this function.
const LIST: &str = "__gpu_rt_list_tests";
const TEST_MAIN: &str = "__gpu_rt_test_main";
const FUNCTIONS: &str = "__gpu_rt_tests";

/// Gives the tests in the order of their names, or nothing if this is not a build of tests.
pub fn take(units: &[Unit]) -> Result<Option<Vec<Test>>> {
    let marks = |global: Value| global.section().starts_with(SECTION);
    let holds_tests = |unit: &&Unit| {
        unit.role == Role::Object
            && (unit.module.function(LIST).is_some() || unit.module.variables().any(marks))
    };
    let Some(unit) = units.iter().find(holds_tests) else {
        ensure!(
            units.iter().all(|unit| unit.module.function(LIST).is_none()),
            "rustc has left out its list of tests; run them with `cargo gpu-rt test`"
        );
        return Ok(None);
    };
    ensure!(
        units.iter().filter(holds_tests).count() == 1,
        "the tests are in several objects; remove the setting that gives `-Ccodegen-units`"
    );
    let mut tests = descriptions(unit).context("a test's description cannot be read")?;
    tests.sort_by(|(left, _), (right, _)| left.name.cmp(&right.name));
    let (tests, mut functions): (Vec<_>, Vec<_>) = tests.into_iter().unzip();
    // A spare element keeps an empty array a variable that PTX can declare.
    functions.push(unit.module.context().pointer(space::GENERIC).zero());
    list(unit.module, FUNCTIONS, &functions).set_read_only(true);

    let mains = units.iter().filter_map(|unit| unit.module.function("main"));
    mains.filter(|main| main.is_defined()).for_each(|main| main.set_name("main.replaced"));
    let (module, context) = (unit.module, unit.module.context());
    let (int, strings) = (context.integer(32), context.pointer(space::GENERIC));
    let test_main = module.declare_function(TEST_MAIN, int.function(&[int, strings, strings]));
    let main = module.define_function("main", test_main.content_type(), |builder, parameters| {
        builder.finish_with(builder.call(test_main, parameters));
    });
    main.set_linkage(Linkage::LLVMExternalLinkage);
    Ok(Some(tests))
}

fn descriptions(Unit { module, .. }: &Unit) -> Option<Vec<(Test, Value)>> {
    let mut tests = Vec::new();
    for variable in module.variables().filter(|variable| variable.section() == SECTION) {
        let (mut test, function) = describe(&Bytes::at(variable)?)?;
        // This name is from `module_path!`, which starts with the crate's.
        test.name = test.name.split_once("::")?.1.into();
        tests.push((test, function));
    }
    if let Some(list) = module.function(LIST) {
        // A call shows only once its function has been read.
        module.functions().for_each(|function| module.read_body(function));
        let call = list.calls().pop()?;
        let count = call.operand(1).as_number()? as usize;
        if count != 0 {
            let pointers = Bytes::at(call.operand(0))?;
            for index in 0..count {
                tests.push(describe(&Bytes::at(pointers.pointer(8 * index)?)?)?);
            }
        }
    }
    Some(tests)
}

/// The offsets are those of `TestDescAndFn`.
fn describe(bytes: &Bytes) -> Option<(Test, Value)> {
    let text = |at| match u64::from_le_bytes(bytes.array(at + 8)?) {
        0 => Some(String::new()),
        length => Bytes::at(bytes.pointer(at)?)?.text(length as usize),
    };
    let flag = |at| bytes.array(at) == Some([1]);
    let sides = |at: usize| {
        let side = |axis: usize| bytes.array(at + 4 * axis).map(u32::from_le_bytes);
        Some([side(0)?, side(1)?, side(2)?]).filter(|sides| sides[0] != 0)
    };
    let test = Test {
        timeout_milliseconds: Some(u64::from_le_bytes(bytes.array(8)?)).filter(|&time| time != 0),
        blocks: sides(16),
        threads: sides(28),
        name: text(40)?,
        should_panic: if flag(88) { Some(text(72)?) } else { None },
        ignore: flag(96).then(|| bytes.pointer(56).and_then(|_| text(56)).unwrap_or_default()),
    };
    Some((test, bytes.pointer(0)?.without_casts()))
}
