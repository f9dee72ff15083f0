//! Speeds up double-precision division. Results keep every bit.
//!
//! NVIDIA's assembler works out the divisor's reciprocal anew each time, and follows each division with a branch to
//! a slow routine, which also takes every zero dividend. Here divisions by one value share its reciprocal, and
//! independent ones run side by side and share the branch.

use std::collections::{HashMap, HashSet};

use super::motion::Stretch;
use crate::Error;
use crate::llvm::{Builder, Machine, Module, Opcode, Value};
use crate::memory::LOCAL_SPACE;

/// Enough to hide the latency of the arithmetic. Each holds four registers until the branch.
const LARGEST_GROUP: usize = 4;
/// How many instructions ahead a division looks for company.
const REACH: usize = 128;
/// The bytes of local memory for each slow division. Gaps keep the assembler from joining stores, which would tie
/// registers together in fours.
const SPACING: usize = 32;

/// How many of a kernel's divisions gain in each way.
#[derive(Default)]
pub struct Gains {
    pub sharing: usize,
    pub grouped: usize,
}

/// The new code is PTX of its own, since LLVM would sink other work into any branches that it saw.
pub fn expand(module: &Module, machine: &Machine) -> Result<Gains, Error> {
    let is_division = |value: &Value| value.opcode() == Some(Opcode::LLVMFDiv) && value.type_of().is_double();
    let divisions: Vec<Value> = module.instructions().filter(is_division).collect();
    let Some(double) = divisions.first().map(|division| division.type_of()) else {
        return Ok(Gains::default());
    };
    let [reciprocal, divide] = [("ox_reciprocal", 1), ("ox_divide", 3)].map(|(name, count)| {
        module.declare_function(name, double.function(&vec![double; count])).declare_pure()
    });
    reciprocal.add_flag("speculatable");
    for division in divisions {
        let (builder, mut operands) = (Builder::before(module.session, division), division.operands());
        operands.push(match operands[1].as_real() {
            Some(divisor) => double.real(divisor.recip()),
            None => builder.call(reciprocal, &operands[1..]),
        });
        division.replace_with(builder.call(divide, &operands));
    }
    machine.run(module, "function(loop-mssa(licm),early-cse)")?;

    let calls: Vec<Value> = module.instructions().filter(|call| call.callee() == Some(divide)).collect();
    let sharing = calls.iter().filter(|&&call| !has_own_reciprocal(call)).count();
    let (mut done, mut grouped, mut memories) = (HashSet::new(), 0, HashMap::new());
    for call in calls {
        if !done.contains(&call) {
            let group = gather_group(module, call);
            match group[..] {
                // It never divides zero, so the assembler's own code is as fast, and needs fewer registers.
                [alone] if alone.operands()[0].is_constant() && has_own_reciprocal(alone) => {
                    restore(module, alone)
                }
                [_] => divide_together(module, &group, None),
                _ => {
                    let memory =
                        memories.entry(call.function()).or_insert_with(|| local_memory(module, call));
                    divide_together(module, &group, Some(*memory));
                }
            }
            grouped += if group.len() > 1 { group.len() } else { 0 };
            done.extend(group);
        }
    }
    divide.calls().into_iter().for_each(Value::delete);
    let ptx = without_comments(include_str!("reciprocal.ptx"));
    for call in reciprocal.calls() {
        let builder = Builder::before(module.session, call);
        call.replace_with(builder.assembly(double, &ptx, "=d,d", &call.operands()[..1]));
    }
    Ok(Gains { sharing, grouped })
}

/// `first` and the next divisions that do not depend on it. Their operands are moved ahead of it.
fn gather_group<'s>(module: &Module<'s>, first: Value<'s>) -> Vec<Value<'s>> {
    let rest: Vec<Value> = first.rest_of_block().take(REACH).collect();
    let mut stretch = Stretch::new(module, &rest);
    let is_waiting = |call: &Value| call.callee() == first.callee() && !call.users().is_empty();
    let others = (rest[1..].iter().copied()).filter(|&call| is_waiting(&call) && stretch.lift_operands(call));
    std::iter::once(first).chain(others).take(LARGEST_GROUP).collect()
}

fn has_own_reciprocal(call: Value) -> bool {
    let reciprocal = call.operands()[2];
    reciprocal.opcode().is_some() && reciprocal.users() == [call] && reciprocal.block() == call.block()
}

/// Leaves the call unused.
fn restore<'s>(module: &Module<'s>, call: Value<'s>) {
    let operands = call.operands();
    call.replace_uses(Builder::before(module.session, call).binary(
        Opcode::LLVMFDiv,
        operands[0],
        operands[1],
    ));
}

/// Room for the operands of any group in the function that makes `call`.
fn local_memory<'s>(module: &Module<'s>, call: Value<'s>) -> Value<'s> {
    let builder = Builder::at_start(module.session, call.function());
    let room = module.session.structure(&[call.type_of().zero(); LARGEST_GROUP * SPACING / 8]).type_of();
    builder.cast(Opcode::LLVMAddrSpaceCast, builder.local(room), module.session.pointer_into(LOCAL_SPACE))
}

/// Leaves the calls unused. More than one need `memory`.
fn divide_together<'s>(module: &Module<'s>, group: &[Value<'s>], memory: Option<Value<'s>>) {
    let count = group.len();
    let (mut quick, mut inputs) = (String::new(), Vec::new());
    for (position, call) in group.iter().enumerate() {
        let operands = &call.operands()[..3];
        let is_positive = operands[1].as_real().is_some_and(|divisor| divisor > 0.0);
        let fill = |template| with_operands(template, position, count);
        if !group[..position].iter().any(|earlier| earlier.operands()[1] == operands[1]) {
            quick.insert_str(0, &fill(include_str!("divisor.ptx")));
        }
        quick += &fill(include_str!("divide.ptx"))
            .replace("$unless_positive", if is_positive { "//" } else { "" });
        inputs.extend_from_slice(operands);
    }
    let plain = divide_slowly(count);
    let ptx = format!(
        "{{\n.reg .pred is_exact;\nmov.pred is_exact, 1;\n{quick}@is_exact bra divided;\n{plain}divided:\n}}"
    );
    let mut constraints = [vec!["=&d"; count], vec!["d"; inputs.len()]].concat();
    constraints.extend(memory.map(|_| "l"));
    inputs.extend(memory);
    let (builder, double) = (Builder::before(module.session, group[0]), group[0].type_of());
    let result =
        if count == 1 { double } else { module.session.structure(&vec![double.zero(); count]).type_of() };
    let quotients = builder.assembly(result, &without_comments(&ptx), &constraints.join(","), &inputs);
    for (position, call) in (0..).zip(group) {
        call.replace_uses(if count == 1 { quotients } else { builder.field(quotients, position) });
    }
}

/// NVIDIA's own divisions, for the rare group whose operands are near the ends of the range.
fn divide_slowly(count: usize) -> String {
    if count == 1 {
        return with_operands("div.rn.f64 $quotient, $dividend, $divisor;\n", 0, count);
    }
    let for_each = |template: &str| -> String {
        let line = |position| {
            with_operands(template, position, count).replace("$at", &(SPACING * position).to_string())
        };
        (0..count).map(line).collect()
    };
    include_str!("divide_slowly.ptx")
        .replace(
            "$stores",
            &for_each(
                "st.local.f64 [$operands+$at], $dividend;\nst.local.f64 [$operands+$at+16], $divisor;\n",
            ),
        )
        .replace("$loads", &for_each("ld.local.f64 $quotient, [$operands+$at];\n"))
        .replace("$bytes", &(SPACING * count).to_string())
        .replace("$operands", &format!("${}", 4 * count))
}

/// Gives the names in `template` the numbers that they have for one of `count` divisions.
fn with_operands(template: &str, position: usize, count: usize) -> String {
    let inputs = ["$dividend", "$divisor", "$reciprocal"].into_iter().zip(count + 3 * position..);
    let names = inputs.chain([("$quotient", position)]);
    names.fold(template.to_owned(), |text, (name, number)| text.replace(name, &format!("${number}")))
}

fn without_comments(ptx: &str) -> String {
    let lines: Vec<&str> = ptx.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect();
    lines.join("\n\t")
}
