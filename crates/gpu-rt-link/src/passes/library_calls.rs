//! Operations that a CPU's back end turns into calls of the compiler's builtins. The GPU back ends
//! make no such calls: they abort, or compute a rough answer, as NVPTX does for `x % y`.

use crate::llvm::{Builder, Opcode, Type, TypeKind, Value};
use crate::program::Program;

/// The `llvm.NAME` intrinsics that C's library has under the same name.
const MATHS: [&str; 16] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2",
    "log", "log2", "log10", "pow",
];

/// The function that does this instruction's work exactly, if it needs one.
pub fn replacement(instruction: Value) -> Option<String> {
    let is_wide = |ty: Type| ty.bits() == Some(128);
    let by_width = |ty: Type, [single, double]: [&'static str; 2]| match ty.kind() {
        TypeKind::LLVMFloatTypeKind => Some(single),
        TypeKind::LLVMDoubleTypeKind => Some(double),
        _ => None,
    };
    let (result, operand) = (instruction.ty(), || instruction.operand(0).ty());
    let maths = |name| Some(format!("{name}{}", by_width(result, ["f", ""])?));
    let to_float = |sign| Some(format!("__float{sign}ti{}", by_width(result, ["sf", "df"])?));
    // These saturate, as the intrinsics do.
    let from_float = |sign| Some(format!("__fix{sign}{}ti", by_width(operand(), ["sf", "df"])?));
    match instruction.opcode()? {
        Opcode::LLVMFRem => maths("fmod"),
        Opcode::LLVMSIToFP if is_wide(operand()) => to_float(""),
        Opcode::LLVMUIToFP if is_wide(operand()) => to_float("un"),
        Opcode::LLVMFPToSI if is_wide(result) => from_float(""),
        Opcode::LLVMFPToUI if is_wide(result) => from_float("uns"),
        Opcode::LLVMCall => {
            match instruction.callee()?.name().strip_prefix("llvm.")?.split('.').next()? {
                "fptosi" if is_wide(result) => from_float(""),
                "fptoui" if is_wide(result) => from_float("uns"),
                "powi" => Some(format!("__powi{}2", by_width(result, ["sf", "df"])?)),
                name => maths(MATHS.into_iter().find(|&known| known == name)?),
            }
        }
        _ => None,
    }
}

pub fn call(program: &Program) {
    for instruction in program.module.instructions() {
        let function = replacement(instruction).and_then(|name| program.module.function(&name));
        // A port's own `fmod` may be nothing but this instruction.
        if let Some(function) = function.filter(|&function| function != instruction.function()) {
            let arguments =
                Vec::from_iter(instruction.operands().filter(|operand| !operand.is_intrinsic()));
            let call = Builder::before(instruction).call(function, &arguments);
            call.add_attribute("nobuiltin");
            instruction.replace_instruction(call);
        }
    }
}
