//! Shortens the chains of operations in vectorised reductions.

use std::collections::HashSet;

use llvm_sys::{LLVMFastMathAllowReassoc, LLVMFastMathNoNaNs, LLVMRealPredicate::*};

use crate::llvm::{Builder, Opcode, Session, Value};

/// `function` is as the vectoriser left it.
pub fn shorten<'s>(session: &'s Session, function: Value<'s>) {
    let numbers = never_nan(function);
    let is_number = |value: Value| numbers.contains(&value) || value.is_constant_number();
    let mut extremes = Vec::new();
    for call in function.instructions() {
        let operands = call.operands();
        match call.intrinsic().as_deref() {
            // The lanes' order is already not the loop's, so they may be combined as a tree.
            Some("vector.reduce.fadd" | "vector.reduce.fmul") => {
                call.change_math_flags(|flags| flags | LLVMFastMathAllowReassoc)
            }
            Some("vector.reduce.fmin" | "vector.reduce.fmax") if is_number(operands[0]) => {
                call.change_math_flags(|flags| flags | LLVMFastMathNoNaNs)
            }
            Some(name @ ("minimumnum" | "maximumnum")) => {
                let test = if name == "minimumnum" { LLVMRealOLT } else { LLVMRealOGT };
                extremes
                    .extend((0..2).find(|&side| is_number(operands[side])).map(|side| (call, test, side)));
            }
            _ => {}
        }
    }
    // The processor's own instruction is right if only one operand may be a NaN. Otherwise it takes three.
    for (call, test, side) in extremes {
        let (builder, number, other) =
            (Builder::before(session, call), call.operands()[side], call.operands()[1 - side]);
        call.replace_with(builder.select(builder.compare_reals(test, other, number), other, number));
    }
}

/// The results that cannot be NaNs, such as a running maximum that starts at a constant.
fn never_nan(function: Value) -> HashSet<Value> {
    let mut numbers = HashSet::from_iter(function.instructions());
    let mut waiting = function.instructions();
    while let Some(instruction) = waiting.pop() {
        let is_number = |value: &Value| numbers.contains(value) || value.is_constant_number();
        let operands = instruction.operands();
        let holds = match (instruction.opcode(), instruction.intrinsic().as_deref()) {
            (Some(Opcode::LLVMPHI), _) => operands.iter().all(is_number),
            (Some(Opcode::LLVMSelect), _) => operands[1..].iter().all(is_number),
            (Some(Opcode::LLVMInsertElement | Opcode::LLVMShuffleVector), _) => {
                operands[..2].iter().all(is_number)
            }
            (_, Some("minimumnum" | "maximumnum")) => operands[..2].iter().any(is_number),
            (_, Some("vector.reduce.fmin" | "vector.reduce.fmax")) => is_number(&operands[0]),
            _ => false,
        };
        if !holds && numbers.remove(&instruction) {
            waiting.extend(instruction.users());
        }
    }
    numbers
}
