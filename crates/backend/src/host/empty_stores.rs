//! Skips the stores at a vector loop's end when no lane makes them.
//!
//! A masked store takes its cache line from the other cores, and has it written back, even if its mask is empty.

use super::loops;
use crate::llvm::{Builder, Opcode, Session, Value};

/// Returns how many there are.
pub fn skip<'s>(session: &'s Session, function: Value<'s>) -> usize {
    let mut skipped = 0;
    for found in loops::innermost(function).iter().filter(|found| found.blocks.len() == 1) {
        let effects: Vec<_> =
            found.instructions().filter(|it| !it.is_arithmetic() && *it != found.latch).collect();
        let mask_of = |store: &Value<'s>| {
            store.intrinsic().filter(|name| name.starts_with("masked.store")).map(|_| store.operands()[2])
        };
        let differs = |mask: &Value| {
            mask.opcode().is_some_and(|it| it != Opcode::LLVMPHI) && mask.block() == found.blocks[0]
        };
        let Some(mask) = effects.last().and_then(mask_of).filter(differs) else { continue };
        let others =
            effects.iter().rposition(|effect| mask_of(effect) != Some(mask)).map_or(0, |last| last + 1);
        let is_wanted = Builder::before(session, found.latch).any(session, mask);
        Builder::make_conditional(session, &effects[others..], is_wanted);
        skipped += effects.len() - others;
    }
    skipped
}
