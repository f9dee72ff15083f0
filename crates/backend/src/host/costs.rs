//! What SIMD would cost and save in a loop.

use super::loops::{Access, Loop, Step};
use crate::llvm::{Opcode, Value};

/// In elements. LLVM loads whole vectors for a step of up to this, and picks its lanes from them.
const LONGEST_SHUFFLED_STEP: u64 = 8;
/// In operations, what it takes to fill a lane with a load of its own, or to store one.
const COST_OF_A_LONE_ACCESS: usize = 3;
const COST_OF_SLOW_ARITHMETIC: usize = 8;
const LIGHT_COST: usize = 16;
/// Enough to hide the additions. More would spill their subscripts, and leave more of a short row to a scalar loop.
pub const LANES_OF_A_SPARSE_SUM: u64 = 4;

/// Whether lanes would lose more by making their accesses one by one than they would save.
pub fn is_better_scalar(found: &Loop, accesses: &[Access]) -> bool {
    lone_accesses(accesses) * COST_OF_A_LONE_ACCESS > saving(found, accesses)
}

/// Whether a sum in the loop would wait for its own additions.
pub fn is_light(found: &Loop, accesses: &[Access]) -> bool {
    saving(found, accesses) <= LIGHT_COST && !found.instructions().any(is_slow)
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
        Some(Opcode::LLVMLoad | Opcode::LLVMPHI) => 0,
        _ if is_slow(instruction) => COST_OF_SLOW_ARITHMETIC,
        _ => 1,
    };
    let arithmetic: usize = found.instructions().filter(|it| it.type_of().is_real()).map(cost).sum();
    arithmetic + accesses.iter().filter(|access| access.is_plain() && access.step != Step::Fixed(0)).count()
}

fn is_slow(instruction: Value) -> bool {
    const QUICK: [&str; 5] = ["fmuladd", "fabs", "copysign", "minimumnum", "maximumnum"];
    match instruction.opcode() {
        Some(Opcode::LLVMCall) => !instruction.intrinsic().is_some_and(|name| QUICK.contains(&name.as_str())),
        opcode => opcode == Some(Opcode::LLVMFDiv),
    }
}
