//! Turns a load from one of two places into two conditional loads, as in an upwind scheme's `q(donor)`.
//!
//! Lanes that choose their own subscripts load one by one. Each of the two places is a row, which they load together.

use std::collections::HashMap;

use super::hints::is_forced;
use super::loops::{self, Access, Loop, Step, step_of_result};
use crate::llvm::{Builder, Module, Opcode, Session, Value};

/// Where a trip goes one of two ways.
struct Fork<'s> {
    /// A truth value, or a `phi` where two branches join.
    choice: Value<'s>,
    /// For each way, what the values that it decides then are.
    sides: [HashMap<Value<'s>, Value<'s>>; 2],
}

/// Only a loop whose accesses all become plain is changed. Returns how many loads are.
pub fn separate<'s>(module: &Module<'s>, function: Value<'s>) -> usize {
    let (session, mut plans) = (module.session, Vec::new());
    for found in loops::innermost(function).iter().filter(|found| is_forced(module, found)) {
        let steps = found.steps(module);
        let plan = |access: Access<'s>| {
            let address = access.instruction.operands()[0];
            let fork = Fork::new(
                session,
                found,
                first_choice(session, found, &steps, address).filter(|_| !access.is_store)?,
            );
            let is_plain = |side| {
                let step = step_on_side(module, &steps, side, address, &mut HashMap::new());
                Access { step, ..access }.is_plain()
            };
            (fork.sides.iter().all(is_plain) && matches!(access.bytes, 4 | 8))
                .then_some((access.instruction, fork))
        };
        let others = found.accesses(module).into_iter().filter(|access| !access.is_plain());
        let has_effects = |it: Value| it.callee().is_some() && !it.is_pure_call() && it.intrinsic().is_none();
        if let Some(loads) = others.map(plan).collect::<Option<Vec<_>>>()
            && !found.instructions().any(has_effects)
        {
            let carried = Vec::from_iter(found.carried());
            let trip = Vec::from_iter(found.instructions().filter(|it| !carried.contains(it)));
            plans.extend(
                loads.into_iter().map(|(load, fork)| (load, fork.condition(session), fork, trip.clone())),
            );
        }
    }
    for (load, condition, fork, trip) in &plans {
        let (block, before) = (load.block(), load.split_block(session));
        let sides = fork.sides.each_ref().map(|side| {
            let branch = block.new_block_before(session);
            let (builder, mut copies) = (Builder::at_end(session, branch), HashMap::new());
            let loaded = copy_on_side(&builder, trip, side, *load, &mut copies);
            builder.jump(block);
            (loaded, branch)
        });
        Builder::at_end(session, before).branch(*condition, sides[0].1, sides[1].1);
        load.replace_with(Builder::before(session, *load).phi(&sides));
    }
    plans.len()
}

impl<'s> Fork<'s> {
    fn new(session: &'s Session, found: &Loop<'s>, choice: Value<'s>) -> Fork<'s> {
        let is_join = choice.opcode() == Some(Opcode::LLVMPHI);
        let options = |value: Value<'s>| match (value.opcode()?, &value.operands()[..]) {
            (Opcode::LLVMPHI, &[one, other]) if is_join && value.block() == choice.block() => {
                Some(if value.incoming()[0].1 == choice.incoming()[0].1 {
                    [one, other]
                } else {
                    [other, one]
                })
            }
            _ if is_join => None,
            (Opcode::LLVMSelect, &[condition, then, otherwise]) if condition == choice => {
                Some([then, otherwise])
            }
            _ => (value == choice).then(|| truths(session)),
        };
        let side =
            |side: usize| found.instructions().filter_map(|it| Some((it, options(it)?[side]))).collect();
        Fork { choice, sides: [0, 1].map(side) }
    }

    /// It holds on the first side.
    fn condition(&self, session: &'s Session) -> Value<'s> {
        if self.choice.opcode() != Some(Opcode::LLVMPHI) {
            return self.choice;
        }
        let ways = self.choice.incoming().into_iter().map(|(_, branch)| branch.block());
        Builder::before(session, self.choice).phi(&Vec::from_iter(truths(session).into_iter().zip(ways)))
    }
}

fn truths(session: &Session) -> [Value<'_>; 2] {
    [1, 0].map(|truth| session.integer(1).constant(truth))
}

/// The nearest choice that keeps `value` from having a fixed step.
fn first_choice<'s>(
    session: &'s Session,
    found: &Loop<'s>,
    steps: &HashMap<Value<'s>, Step>,
    mut value: Value<'s>,
) -> Option<Value<'s>> {
    loop {
        match value.opcode()? {
            Opcode::LLVMPHI => {
                return (value.block() != found.blocks[0] && value.operands().len() == 2).then_some(value);
            }
            _ if value.type_of() == session.integer(1) => return Some(value),
            _ if !value.is_arithmetic() => return None,
            _ => {
                let is_loose =
                    |operand: &Value| matches!(steps.get(operand), Some(Step::Erratic | Step::Unknown));
                value = value.operands().into_iter().find(is_loose)?;
            }
        }
    }
}

fn step_on_side<'s>(
    module: &Module<'s>,
    steps: &HashMap<Value<'s>, Step>,
    side: &HashMap<Value<'s>, Value<'s>>,
    value: Value<'s>,
    known: &mut HashMap<Value<'s>, Step>,
) -> Step {
    let step = match (known.get(&value), side.get(&value), steps.get(&value)) {
        (Some(&step), ..) => return step,
        (_, Some(&chosen), _) => step_on_side(module, steps, side, chosen, known),
        (.., Some(Step::Erratic | Step::Unknown)) if value.is_arithmetic() => {
            value
                .operands()
                .into_iter()
                .for_each(|operand| _ = step_on_side(module, steps, side, operand, known));
            step_of_result(module, value, |operand| known[&operand])
        }
        (.., step) => step.copied().unwrap_or(Step::Fixed(0)),
    };
    known.insert(value, step);
    step
}

/// Works `value` out again from what the trip starts with, since a side's own values are not known after it.
fn copy_on_side<'s>(
    builder: &Builder<'s>,
    trip: &[Value<'s>],
    side: &HashMap<Value<'s>, Value<'s>>,
    value: Value<'s>,
    copies: &mut HashMap<Value<'s>, Value<'s>>,
) -> Value<'s> {
    let copy = match (copies.get(&value), side.get(&value)) {
        (Some(&copy), _) => copy,
        (_, Some(&chosen)) => copy_on_side(builder, trip, side, chosen, copies),
        _ if trip.contains(&value) => {
            value
                .operands()
                .into_iter()
                .for_each(|operand| _ = copy_on_side(builder, trip, side, operand, copies));
            builder.copy(value, copies)
        }
        _ => value,
    };
    copies.insert(value, copy);
    copy
}
