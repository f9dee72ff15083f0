//! Tells LLVM's vectoriser how to treat each loop, by how its accesses move.

use super::loops::{self, Access, Loop, Step};
use super::widths::vector_bytes;
use super::{costs, guarded_loads, prefetch};
use crate::llvm::{Module, Opcode, Value};

const PARALLEL: &str = "llvm.loop.parallel_accesses";
const FORCED: &str = "llvm.loop.vectorize.enable";
const MASKED: &str = "llvm.loop.vectorize.predicate.enable";
const LANES: &str = "llvm.loop.vectorize.width";
const VECTORS_IN_A_TRIP: &str = "llvm.loop.interleave.count";
const ROLLED: &str = "llvm.loop.unroll.disable";
/// The emitter puts this on a loop whose iterations may have variables on the stack, which lanes would share.
const NEEDS_REGISTERS: &str = "llvm.loop.distribute.enable";

/// `function` has been simplified, and the vectoriser is next. Returns how many parallel loops it is to leave alone.
pub fn give<'s>(module: &Module<'s>, function: Value<'s>) -> usize {
    let (session, mut left_scalar) = (module.session, 0);
    let uses_stack = function.instructions().iter().any(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    let mut unvetted = Vec::from_iter(function.blocks().into_iter().map(Value::terminator));
    for found in loops::innermost(function) {
        let (latch, accesses) = (found.latch, found.accesses(module));
        let shares_stack = uses_stack && latch.has_hint(session, NEEDS_REGISTERS);
        let is_parallel =
            latch.has_hint(session, PARALLEL) && !shares_stack && !may_be_reordered(function, &accesses);
        if is_parallel {
            unvetted.retain(|&branch| branch != latch);
        }
        // That is how the emitter marks such a loop, but the vectoriser takes it off.
        if latch.has_hint(session, VECTORS_IN_A_TRIP) {
            latch.add_hint(session, prefetch::UNWANTED, None);
        }
        let is_batch = latch.has_hint(session, FORCED) && latch.has_hint(session, ROLLED);
        if is_batch {
            // Its lanes come out even, so this only keeps LLVM from leaving some of them to a scalar copy.
            latch.add_hint(session, MASKED, Some(session.integer(1).constant(1)));
            latch.remove_hint(session, ROLLED);
        }
        match accesses.iter().all(Access::is_plain) {
            true => advise_plain(module, &found, &accesses),
            false if free_sum(module, &found).is_none() && costs::is_better_scalar(&found, &accesses) => {
                left_scalar += usize::from(latch.has_hint(session, FORCED));
                latch.remove_hint(session, FORCED);
                set_count(module, &found, LANES, 1);
                set_count(module, &found, VECTORS_IN_A_TRIP, 1);
            }
            false => advise_strided(module, &found, &accesses),
        }
        for load in accesses.iter().filter(|access| !access.is_store && access.step == Step::Fixed(0)) {
            let is_unwritten =
                || accesses.iter().all(|other| !other.is_store || are_apart(function, load, other));
            if found.may_skip(load.instruction.block()) && (is_parallel || is_unwritten()) {
                guarded_loads::hide(module, load);
            }
        }
    }
    unvetted.into_iter().for_each(|branch| branch.remove_hint(session, PARALLEL));
    left_scalar
}

/// Whether the loop must be SIMD, in a function that has masks.
pub fn is_forced<'s>(module: &Module<'s>, found: &Loop<'s>) -> bool {
    found.latch.has_hint(module.session, FORCED) && vector_bytes(found.latch.function()).is_some()
}

fn advise_plain<'s>(module: &Module<'s>, found: &Loop<'s>, accesses: &[Access]) {
    let Some(vector_bytes) = vector_bytes(found.latch.function()).filter(|_| masks_cheaply(found, accesses))
    else {
        return;
    };
    found.latch.add_hint(module.session, MASKED, Some(module.session.integer(1).constant(1)));
    // A masked loop has one vector in a trip, which may be as wide as two.
    if let Some(sum) = free_sum(module, found)
        && costs::is_light(found, accesses)
    {
        set_count(module, found, LANES, 2 * vector_bytes / module.size_of(sum.type_of()));
    }
}

fn advise_strided<'s>(module: &Module<'s>, found: &Loop<'s>, accesses: &[Access]) {
    set_count(module, found, VECTORS_IN_A_TRIP, 1);
    // LLVM groups strided accesses only if it sees that their addresses cannot wrap around, and it often forgets.
    for access in accesses.iter().filter(|access| matches!(access.step, Step::Fixed(_))) {
        access.instruction.operands()[usize::from(access.is_store)].rule_out_wrapping();
    }
    if free_sum(module, found).is_none() {
        found.latch.remove_hint(module.session, FORCED);
    } else if costs::is_light(found, accesses) && accesses.iter().any(|access| access.step == Step::Erratic) {
        set_count(module, found, LANES, costs::LANES_OF_A_SPARSE_SUM);
    }
}

/// A real that the loop may reduce in any order. LLVM allows that only in a loop that must be SIMD.
fn free_sum<'s>(module: &Module<'s>, found: &Loop<'s>) -> Option<Value<'s>> {
    found
        .carried()
        .find(|phi| phi.type_of().is_real())
        .filter(|_| found.latch.has_hint(module.session, FORCED))
}

/// The user's own pragma has the last word.
fn set_count<'s>(module: &Module<'s>, found: &Loop<'s>, hint: &str, count: u64) {
    if !found.latch.has_hint(module.session, hint) {
        found.latch.add_hint(module.session, hint, Some(module.session.integer(32).constant(count)));
    }
}

/// LLVM turns strided accesses to neighbouring places into one, which moves loads up and stores down. In a loop
/// that is marked parallel it does not look at what they pass, even within a trip.
fn may_be_reordered<'s>(function: Value<'s>, accesses: &[Access<'s>]) -> bool {
    let may_move = |access: &Access| !access.is_plain() && access.step != Step::Erratic;
    accesses.iter().enumerate().filter(|(_, first)| first.is_store).any(|(position, store)| {
        let mut later = accesses[position + 1..].iter();
        later.any(|later| (may_move(store) || may_move(later)) && !are_apart(function, store, later))
    })
}

fn are_apart<'s>(function: Value<'s>, one: &Access<'s>, other: &Access<'s>) -> bool {
    let parameters = function.parameters();
    let number = |base| parameters.iter().position(|&parameter| parameter == base);
    let is_local = |base: Value| base.opcode() == Some(Opcode::LLVMAlloca);
    let is_known = |base: Value<'s>| is_local(base) || base.is_variable() || number(base).is_some();
    let is_alone = |base: Value<'s>| {
        is_local(base) || number(base).is_some_and(|it| function.has_parameter_flag(it, "noalias"))
    };
    let bases = [one.base, other.base];
    one.base != other.base && bases.into_iter().all(is_known) && bases.into_iter().any(is_alone)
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
