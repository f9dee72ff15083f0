//! Makes loads early. NVIDIA's assembler moves no load above a branch, and divisions and square roots branch on
//! rare cases, so a thread would otherwise wait for memory several times.

use std::collections::HashSet;

use super::motion::{Stretch, is_slow};
use crate::Error;
use crate::device::slots::Slot;
use crate::llvm::{Machine, Module, Opcode, Value};
use crate::memory::is_near;

/// What the loads that move to one place may hold in registers.
const MOST_BYTES: u64 = 128;
/// How many instructions ahead they may come from.
const REACH: usize = 1000;

/// Takes the loads of scalar globals, and what is worked out from them, out of loops that do not change them.
/// LLVM leaves a conditional one in place, as it cannot know that a slot always leads to its variable.
/// Returns how many such globals there are.
pub fn hoist_globals<'s>(module: &Module<'s>, slots: &[&Slot], machine: &Machine) -> Result<usize, Error> {
    let mut scalars = HashSet::new();
    for slot in slots {
        for address in module.variable(&slot.name).into_iter().flat_map(uses_through_casts) {
            let is_whole = |load: &Value<'s>| {
                load.opcode() == Some(Opcode::LLVMLoad) && module.size_of(load.type_of()) == slot.bytes
            };
            if address.opcode() == Some(Opcode::LLVMLoad)
                && let Some(load) = uses_through_casts(address).into_iter().find(is_whole)
            {
                address.mark_readable(module.session, slot.bytes, load.alignment());
                scalars.insert(&slot.name);
            }
        }
    }
    if !scalars.is_empty() {
        machine.run(module, "function(loop-mssa(licm))")?;
    }
    Ok(scalars.len())
}

/// Returns how many loads have moved.
pub fn load_early<'s>(module: &Module<'s>, kernel: Value<'s>) -> usize {
    let (mut served, mut moved) = (HashSet::new(), HashSet::new());
    for start in kernel.instructions() {
        if is_slow(start) && served.insert(start.block()) {
            move_loads(module, kernel, start, &mut moved);
        }
    }
    moved.len()
}

/// Moves loads that are certain to follow `start` to before it.
fn move_loads<'s>(module: &Module<'s>, kernel: Value<'s>, start: Value<'s>, moved: &mut HashSet<Value<'s>>) {
    let (code, certain) = code_from(start);
    let mut stretch = Stretch::new(module, &code);
    let (mut has_stored, mut bytes) = (false, 0);
    for instruction in code {
        match instruction.opcode() {
            _ if !instruction.is_plain_access() => return,
            Some(Opcode::LLVMCall) if !instruction.is_pure_call() => return,
            Some(Opcode::LLVMStore) => has_stored = true,
            Some(Opcode::LLVMLoad) if bytes < MOST_BYTES && certain.contains(&instruction.block()) => {
                let base = instruction.operands()[0].base();
                if is_far(base) && (!has_stored || is_constant_in(kernel, base)) && stretch.lift(instruction)
                {
                    bytes += module.size_of(instruction.type_of());
                    moved.insert(instruction);
                }
            }
            _ => {}
        }
    }
}

/// The code from `start` on, as far as its branches meet again, and those of its blocks that always run.
fn code_from(start: Value) -> (Vec<Value>, HashSet<Value>) {
    let mut code: Vec<Value> = start.rest_of_block().collect();
    let (mut certain, mut seen) = (HashSet::from([start.block()]), HashSet::from([start.block()]));
    let mut open: Vec<Value> = Vec::new();
    let mut last = start.block();
    while code.len() < REACH {
        let successors = last.successors();
        if successors.is_empty() || successors.iter().any(|block| seen.contains(block)) {
            break;
        }
        open.extend(successors);
        let is_ready = |block: &&Value| block.predecessors().iter().all(|before| seen.contains(before));
        let Some(&next) = open.iter().find(is_ready) else { break };
        open.retain(|&block| block != next);
        certain.extend(open.is_empty().then_some(next));
        seen.insert(next);
        code.extend(next.first_instruction().rest_of_block());
        last = next;
    }
    (code, certain)
}

fn uses_through_casts(address: Value) -> Vec<Value> {
    let through = |user| match Value::opcode(user) {
        Some(Opcode::LLVMAddrSpaceCast) => uses_through_casts(user),
        _ => vec![user],
    };
    address.users().into_iter().flat_map(through).collect()
}

/// Whether it may lead to global memory.
fn is_far(base: Value) -> bool {
    !is_near(base) && base.opcode() != Some(Opcode::LLVMAlloca)
}

fn is_constant_in(kernel: Value, base: Value) -> bool {
    let position = kernel.parameters().into_iter().position(|parameter| parameter == base);
    position.is_some_and(|position| {
        ["noalias", "readonly"].into_iter().all(|flag| kernel.has_parameter_flag(position, flag))
    })
}
