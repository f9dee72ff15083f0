//! Shortens the chains of operations in vectorised reductions.

use std::collections::HashSet;

use llvm_sys::{LLVMFastMathAllowReassoc, LLVMFastMathNoNaNs, LLVMRealPredicate::*};

use crate::llvm::{Builder, Opcode, Session, Value};

/// `function` is as the vectoriser left it. Returns how many reductions of reals it has.
pub fn shorten<'s>(session: &'s Session, function: Value<'s>) -> usize {
    function.instructions().into_iter().for_each(|instruction| _ = add_last(instruction));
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
    function
        .instructions()
        .iter()
        .filter_map(|call| call.intrinsic())
        .filter(|name| name.starts_with("vector.reduce.f"))
        .count()
}

/// If `seed` puts the sum so far in a loop's first lane, it is added after the loop instead. A row then need not
/// wait for the one before it.
fn add_last(seed: Value) -> Option<()> {
    let (Opcode::LLVMInsertElement, &[zeros, so_far, lane]) = (seed.opcode()?, &seed.operands()[..]) else {
        return None;
    };
    let is_carried = seed.users().iter().all(|user| user.opcode() == Some(Opcode::LLVMPHI));
    (is_carried && zeros.is_negative_zeros() && lane.as_integer() == Some(0)).then_some(())?;
    let (mut lanes, mut waiting, mut ends) = (HashSet::from([seed]), seed.users(), Vec::new());
    while let Some(user) = waiting.pop() {
        if user.type_of() != seed.type_of() {
            ends.push(user);
        } else if lanes.insert(user) {
            waiting.extend(user.users());
        }
    }
    let [end] = ends[..] else { return None };
    (end.intrinsic()? == "vector.reduce.fadd" && end.operands()[0].is_negative_zeros()).then(|| {
        end.set_operand(0, so_far);
        seed.replace_uses(zeros);
    })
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
