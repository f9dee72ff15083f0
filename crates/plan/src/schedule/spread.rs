//! Finds nests like `x(:, i) = x(:, i) + v(:, i)`, whose contiguous dimension is a short loop inside each iteration.

use std::collections::BTreeMap;

use oxacc_ir::visit::{Part, any_stmt, each_part_in};
use oxacc_ir::*;

use super::tuning;
use crate::analysis::uses::Uses;

/// Whether `body` is one short loop whose trips touch different elements, unless arrays overlap.
/// A block's threads can then deal those trips out among them, so that their accesses coalesce.
pub fn can_spread(unit: &Unit, body: &[Stmt]) -> bool {
    let Some((Stmt { kind: StmtKind::Loop(inner), .. }, before)) = body.split_last() else { return false };
    let is_short = inner
        .count()
        .as_int()
        .is_some_and(|count| (2..=tuning::LONGEST_UNJOINED_LOOP as i64).contains(&count));
    let is_irregular = |stmt: &Stmt| {
        !matches!(stmt.kind, StmtKind::Declare(..) | StmtKind::Assign(..) | StmtKind::If { .. })
    };
    let uses = Uses::of(unit, &inner.body);
    let mut places = BTreeMap::new();
    let mut trips_are_apart = true;
    each_part_in(&inner.body, &mut |part| match part {
        Part::Place(place, _) if unit.is_unnamed(place) => trips_are_apart = false,
        Part::Place(place, _) if uses.written.contains(&place.var) && !uses.declared.contains(&place.var) => {
            trips_are_apart &= unit.vars[place.var].host().is_some()
                && place.subscripts.first().is_some_and(|first| follows(unit, first, inner.index, &uses))
                && place.path.is_empty()
                && places.entry(place.var).or_insert_with(|| place.clone()) == place;
        }
        _ => {}
    });
    is_short
        && trips_are_apart
        && !places.is_empty()
        && uses.reach == Reach::Nothing
        && !any_stmt(&inner.body, &is_irregular)
        && before.iter().all(|stmt| matches!(stmt.kind, StmtKind::Declare(var, None) if var == inner.index || !uses.written.contains(&var)))
}

/// Whether a subscript is the index, plus or minus what its loop leaves alone, as in `5 * cell + index`.
fn follows(unit: &Unit, subscript: &Expr, index: VarId, in_loop: &Uses) -> bool {
    let is_offset = |term: &Expr| Uses::of_exprs(unit, [term]).is_invariant_in(in_loop);
    (subscript.as_shift_of(index))
        .is_some_and(|shift| !shift.is_reversed && shift.terms.iter().all(|(term, _)| is_offset(term)))
}
