//! A function's innermost loops, and how their accesses move through memory.

use std::collections::{HashMap, HashSet};

use crate::llvm::{Module, Opcode, Value};

pub struct Loop<'s> {
    /// The header is first, and each block comes before those that it leads to in a trip.
    pub blocks: Vec<Value<'s>>,
    /// The branch back to the header.
    pub latch: Value<'s>,
}

#[derive(Clone, Copy)]
pub struct Access<'s> {
    pub instruction: Value<'s>,
    pub is_store: bool,
    pub base: Value<'s>,
    pub bytes: u64,
    pub step: Step,
}

/// How a value changes from one trip to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Fixed(i64),
    /// It depends on what the trip loads.
    Erratic,
    Unknown,
}

/// Those that have one branch back.
pub fn innermost(function: Value) -> Vec<Loop> {
    let order = function.blocks_in_order();
    let position: HashMap<_, _> = order.iter().copied().zip(0..).collect();
    let ways_back = |block: Value<'_>| {
        block.successors().iter().filter(|next| position[next] <= position[&block]).count()
    };
    let closed_by = |last: Value<'_>| {
        let header = last.successors().into_iter().find(|next| position[next] <= position[&last])?;
        let (mut inside, mut waiting) = (HashSet::from([header]), vec![last]);
        while let Some(block) = waiting.pop() {
            if *position.get(&block)? < position[&header] || ways_back(block) != usize::from(block == last) {
                return None;
            }
            if inside.insert(block) {
                waiting.extend(block.predecessors());
            }
        }
        let latches =
            header.predecessors().into_iter().filter(|from| position.get(from) >= position.get(&header));
        let mut numbers: Vec<usize> = inside.iter().map(|block| position[block]).collect();
        numbers.sort_unstable();
        (latches.count() == 1).then_some(numbers)
    };
    let found = |&last| {
        let blocks = closed_by(last)?.into_iter().map(|number| order[number]).collect();
        Some(Loop { blocks, latch: Value::terminator(last) })
    };
    order.iter().filter_map(found).collect()
}

impl<'s> Loop<'s> {
    pub fn instructions(&self) -> impl Iterator<Item = Value<'s>> {
        self.blocks.iter().flat_map(|block| block.first_instruction().rest_of_block())
    }

    /// The `phi`s that pass a value from each trip to the next.
    pub fn carried(&self) -> impl Iterator<Item = Value<'s>> {
        self.instructions().take_while(|instruction| instruction.opcode() == Some(Opcode::LLVMPHI))
    }

    pub fn is_simd(&self) -> bool {
        self.instructions().any(|instruction| instruction.type_of().lanes() > 1)
    }

    /// Whether a trip may go past the block.
    pub fn may_skip(&self, block: Value<'s>) -> bool {
        let Some(position) = self.blocks.iter().position(|&own| own == block) else { return false };
        let later = &self.blocks[position + 1..];
        self.blocks[..position]
            .iter()
            .flat_map(|earlier| earlier.successors())
            .any(|next| later.contains(&next))
    }

    /// A trip's loads and stores, in order.
    pub fn accesses(&self, module: &Module<'s>) -> Vec<Access<'s>> {
        let steps = self.steps(module);
        let access = |instruction: Value<'s>| {
            let (is_store, address, data) = match (instruction.opcode()?, &instruction.operands()[..]) {
                (Opcode::LLVMLoad, &[address]) => (false, address, instruction),
                (Opcode::LLVMStore, &[data, address]) => (true, address, data),
                _ => return None,
            };
            let step = steps.get(&address).copied().unwrap_or(Step::Fixed(0));
            Some(Access {
                instruction,
                is_store,
                base: address.base(),
                bytes: module.size_of(data.type_of()),
                step,
            })
        };
        self.instructions().filter_map(access).collect()
    }

    /// For each instruction in the loop.
    pub fn steps(&self, module: &Module<'s>) -> HashMap<Value<'s>, Step> {
        let of_phi = |phi| (phi, self.step_in_bytes(module, phi).map_or(Step::Unknown, Step::Fixed));
        let mut steps: HashMap<_, _> = self.carried().map(of_phi).collect();
        for instruction in self.instructions().skip(steps.len()) {
            let step_of = |value| steps.get(&value).copied().unwrap_or(Step::Fixed(0));
            steps.insert(instruction, step_of_result(module, instruction, step_of));
        }
        steps
    }

    /// The constant that each trip adds to a carried value, in units of what it counts.
    pub fn step_of(&self, phi: Value<'s>) -> Option<i64> {
        let next = self.next(phi)?;
        match (next.opcode()?, &next.operands()[..]) {
            (Opcode::LLVMAdd | Opcode::LLVMGetElementPtr, &[old, step]) if old == phi => step.as_signed(),
            _ => None,
        }
    }

    fn step_in_bytes(&self, module: &Module<'s>, phi: Value<'s>) -> Option<i64> {
        let address = self.next(phi).filter(|next| next.opcode() == Some(Opcode::LLVMGetElementPtr));
        self.step_of(phi)?.checked_mul(address.map_or(1, |next| module.size_of(next.indexed_type()) as i64))
    }

    /// What a carried value becomes in the next trip.
    pub fn next(&self, phi: Value<'s>) -> Option<Value<'s>> {
        phi.incoming().into_iter().find(|(_, branch)| *branch == self.latch).map(|(next, _)| next)
    }
}

impl Access<'_> {
    /// Whether it stays in one place, or goes on to the next element.
    pub fn is_plain(&self) -> bool {
        matches!(self.step, Step::Fixed(step) if step == 0 || step.unsigned_abs() == self.bytes)
    }
}

/// `step_of` gives the step of each operand.
pub fn step_of_result<'s>(
    module: &Module<'s>,
    instruction: Value<'s>,
    step_of: impl Fn(Value<'s>) -> Step,
) -> Step {
    use Opcode::*;
    let operands = instruction.operands();
    let steps: Vec<_> = operands.iter().map(|&operand| step_of(operand)).collect();
    if instruction.opcode() == Some(LLVMLoad) || steps.contains(&Step::Erratic) {
        return Step::Erratic;
    }
    let fixed = |step: &Step| if let Step::Fixed(step) = step { Some(*step) } else { None };
    let Some(steps) = steps.iter().map(fixed).collect::<Option<Vec<_>>>() else { return Step::Unknown };
    let constant = operands.get(1).and_then(|second| second.as_signed());
    let power = constant.and_then(|bits| 1i64.checked_shl(bits.try_into().ok()?));
    let step = match (instruction.opcode(), &steps[..]) {
        _ if instruction.is_arithmetic() && steps.iter().all(|&step| step == 0) => Some(0),
        (Some(LLVMSExt | LLVMZExt | LLVMTrunc), &[step]) => Some(step),
        (Some(LLVMAdd), &[left, right]) => left.checked_add(right),
        (Some(LLVMOr), &[left, right]) if instruction.is_disjoint() => left.checked_add(right),
        (Some(LLVMSub), &[left, right]) => left.checked_sub(right),
        (Some(LLVMXor), &[step, _]) if constant == Some(-1) => step.checked_neg(),
        (Some(LLVMAnd), &[step, _]) if constant == Some(u32::MAX.into()) => Some(step),
        (Some(LLVMMul), &[step, _]) => constant.and_then(|factor| step.checked_mul(factor)),
        (Some(LLVMShl), &[step, _]) => power.and_then(|factor| step.checked_mul(factor)),
        (Some(LLVMAShr), &[step, _]) => power.filter(|&power| step % power == 0).map(|power| step / power),
        (Some(LLVMGetElementPtr), [base, indices @ ..]) => indices
            .iter()
            .zip(module.index_sizes(instruction))
            .filter(|(step, _)| **step != 0)
            .try_fold(*base, |sum, (step, size)| sum.checked_add(step.checked_mul(size?)?)),
        _ => None,
    };
    step.map_or(Step::Unknown, Step::Fixed)
}
