//! Tells LLVM's vectoriser how to treat each loop, by how its accesses move.

use super::loops::{self, Access, Loop, Step};
use crate::llvm::{Module, Opcode, Value};

const PARALLEL: &str = "llvm.loop.parallel_accesses";
const FORCED: &str = "llvm.loop.vectorize.enable";
const MASKED: &str = "llvm.loop.vectorize.predicate.enable";
const LANES: &str = "llvm.loop.vectorize.width";
/// The emitter puts this on a loop whose iterations may have variables on the stack, which lanes would share.
const NEEDS_REGISTERS: &str = "llvm.loop.distribute.enable";

/// In elements. LLVM loads whole vectors for a step of up to this, and picks its lanes from them.
const LONGEST_SHUFFLED_STEP: u64 = 8;
/// In operations, what it takes to fill a lane with a load of its own, or to store one.
const COST_OF_A_LONE_ACCESS: usize = 3;
const COST_OF_SLOW_ARITHMETIC: usize = 8;

/// `function` has been simplified, and the vectoriser is next.
pub fn advise<'s>(module: &Module<'s>, function: Value<'s>) {
    let session = module.session;
    let uses_stack = function.instructions().iter().any(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    let mut unvetted = Vec::from_iter(function.blocks().into_iter().map(Value::terminator));
    for found in loops::innermost(function) {
        let (latch, accesses) = (found.latch, found.accesses(module));
        let shares_stack = uses_stack && latch.has_hint(session, NEEDS_REGISTERS);
        if !shares_stack && !may_be_reordered(function, &accesses) {
            unvetted.retain(|&branch| branch != latch);
        }
        // LLVM reorders a sum only in a loop that must be SIMD.
        let may_sum = found.carried().any(|phi| phi.type_of().is_real());
        if accesses.iter().all(Access::is_plain) {
            if function.has_feature("avx2") && masks_cheaply(&found, &accesses) {
                latch.add_hint(session, MASKED, Some(session.integer(1).constant(1)));
            }
        } else if !(may_sum && latch.has_hint(session, FORCED)) {
            latch.remove_hint(session, FORCED);
            if lone_accesses(&accesses) * COST_OF_A_LONE_ACCESS > saving(&found, &accesses) {
                latch.add_hint(session, LANES, Some(session.integer(32).constant(1)));
            }
        }
    }
    unvetted.into_iter().for_each(|branch| branch.remove_hint(session, PARALLEL));
}

/// How many accesses each lane would make for itself. LLVM takes them for cheaper than they are.
fn lone_accesses(accesses: &[Access]) -> usize {
    let is_lone = |access: &&Access| match access.step {
        _ if access.is_plain() => false,
        Step::Fixed(step) if access.is_store => {
            let beside =
                accesses.iter().filter(|it| it.is_store && (it.base, it.step) == (access.base, access.step));
            beside.map(|store| store.bytes).sum::<u64>() < step.unsigned_abs()
        }
        Step::Fixed(step) => step.unsigned_abs() > LONGEST_SHUFFLED_STEP * access.bytes,
        Step::Erratic | Step::Unknown => true,
    };
    accesses.iter().filter(is_lone).count()
}

/// The operations that lanes would share: those on reals, and accesses to neighbouring elements.
fn saving(found: &Loop, accesses: &[Access]) -> usize {
    let cost = |instruction: Value| match instruction.opcode() {
        Some(Opcode::LLVMFDiv) => COST_OF_SLOW_ARITHMETIC,
        Some(Opcode::LLVMCall) if !instruction.intrinsic().is_some_and(|name| is_quick(&name)) => {
            COST_OF_SLOW_ARITHMETIC
        }
        Some(Opcode::LLVMLoad | Opcode::LLVMPHI) => 0,
        _ => 1,
    };
    let arithmetic: usize = found.instructions().filter(|it| it.type_of().is_real()).map(cost).sum();
    arithmetic + accesses.iter().filter(|access| access.is_plain() && access.step != Step::Fixed(0)).count()
}

fn is_quick(intrinsic: &str) -> bool {
    matches!(intrinsic, "fmuladd" | "fabs" | "copysign" | "minimumnum" | "maximumnum")
}

/// LLVM turns strided accesses to neighbouring places into one, which moves loads up and stores down. In a loop
/// that is marked parallel it does not look at what they pass, even within a trip.
fn may_be_reordered<'s>(function: Value<'s>, accesses: &[Access<'s>]) -> bool {
    let parameters = function.parameters();
    let parameter = |access: &Access| parameters.iter().position(|parameter| *parameter == access.base);
    let are_apart = |one, other| match [one, other].map(parameter) {
        [Some(one), Some(other)] => {
            one != other && [one, other].iter().any(|&number| function.has_parameter_flag(number, "noalias"))
        }
        _ => false,
    };
    let may_move = |access: &Access| !access.is_plain() && access.step != Step::Erratic;
    accesses.iter().enumerate().filter(|(_, first)| first.is_store).any(|(position, store)| {
        let mut later = accesses[position + 1..].iter();
        later.any(|later| (may_move(store) || may_move(later)) && !are_apart(store, later))
    })
}

/// AVX2 masks no smaller elements, and lanes that might trap would take a branch each.
fn masks_cheaply(found: &Loop, accesses: &[Access]) -> bool {
    use Opcode::*;
    let may_trap = |instruction: Value| {
        matches!(instruction.opcode(), Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem))
            && !instruction.operands()[1].is_constant()
    };
    let is_maskable = |access: &Access| {
        if access.step == Step::Fixed(0) { !access.is_store } else { matches!(access.bytes, 4 | 8) }
    };
    accesses.iter().all(is_maskable) && !found.instructions().any(may_trap)
}
