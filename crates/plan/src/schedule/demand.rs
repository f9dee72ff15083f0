//! Which parallel loops run together, and which of those further in want threads of their own.

use oxacc_ir::*;

use super::tuning;
use crate::analysis::cost::{cost, cost_without};
use crate::analysis::nests::*;
use crate::analysis::polynomial::Atom;
use crate::analysis::reduction::{is_same_reduction, reductions};
use crate::analysis::references::{IndexRange, References, Selector};
use crate::analysis::strides::{Stride, stride};
use crate::analysis::uses::{Uses, is_harmless, is_host_code};
use crate::context::Context;

/// What a kernel expects of the iterations of its outer loop, where only the launch knows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Rows {
    #[default]
    Many,
    Few,
    /// Each is best left to one thread, whatever the clauses inside it say.
    ForOneThread,
}

/// `outer` and the parallel loops tightly nested in it that share one space of iterations with it.
pub fn joined_loops<'a>(cx: &Context, references: &References, outer: &'a Loop) -> Vec<&'a Loop> {
    let is_covered = |inner: &Reduction| {
        let covers = |outer: &Reduction| {
            outer.item.var == inner.item.var && outer.op == inner.op && outer.item.section.is_empty()
        };
        reductions(outer).iter().any(|outer| covers(outer) || is_same_reduction(outer, inner))
    };
    let mut nest = rectangular_nest(cx.unit, outer);
    let joins = |inner: &&&Loop| cx.is_parallel(inner) && reductions(inner).iter().all(is_covered);
    nest.truncate(1 + nest[1..].iter().take_while(joins).count());
    while let [around @ .., last] = nest.as_slice()
        && !around.is_empty()
        && (!cx.decisions[&last.id].is_marked || takes_turns(cx.unit, last))
        && ((stays_in_thread(references, last, around)
            && !around.iter().all(|outer| is_short(references, outer)))
            || (has_vector_clause(around) && !coalesces_better(references, &[last], around)))
    {
        nest.pop();
    }
    nest
}

/// The outermost level that the code inside some joined loops asks for.
pub fn inner_demand(cx: &Context, references: &References, nest: &[&Loop], rows: Rows) -> Option<Level> {
    (rows != Rows::ForOneThread).then(|| demand(cx, references, &nest.last()?.body, nest, rows))?
}

/// The outermost level that clauses and routines in `body` name.
pub fn stated_demand(cx: &Context, body: &[Stmt]) -> Option<Level> {
    let mut level = Uses::of(cx.unit, body).routine_level;
    visit::each_stmt(body, &mut |stmt| {
        level = level.max(
            as_loop(stmt)
                .filter(|header| cx.is_parallel(header))
                .and_then(|header| stated_levels(header).pop()),
        );
    });
    level
}

/// Whether joined loops gain from threads of their own, when those `around` them are already shared out.
pub fn wants_threads(
    cx: &Context,
    references: &References,
    nest: &[&Loop],
    around: &[&Loop],
    rows: Rows,
) -> bool {
    if around.is_empty() || nest.iter().any(|header| !stated_levels(header).is_empty()) {
        return true;
    }
    let is_tiny = |loops: &[&Loop], limit| total_count(references, loops).is_some_and(|count| count <= limit);
    if has_vector_clause(around) || is_tiny(nest, tuning::LONGEST_LOOP_IN_A_THREAD) {
        return false;
    }
    if !is_tiny(around, tuning::TOO_FEW_THREADS)
        && (leaves_lanes_idle(cx, references, nest, around) || may_be_short(cx, references, nest, around))
    {
        return false;
    }
    let is_only_other_loop = around.len() == 1 && cx.decisions[&nest[0].id].is_marked;
    is_tiny(around, tuning::TOO_FEW_THREADS)
        || rows == Rows::Few && around.len() == 1
        || coalesces_better(references, nest, around)
        || (is_only_other_loop
            && least_leaps(references, nest[0], nest) == least_leaps(references, nest[0], around))
}

/// Whether an inner loop is too short for threads of its own, whatever lies around it.
pub fn stays_in_lane(cx: &Context, references: &References, header: &Loop) -> bool {
    let nest = joined_loops(cx, references, header);
    nest.iter().all(|header| stated_levels(header).is_empty())
        && total_count(references, &nest).is_some_and(|count| count <= tuning::LONGEST_LOOP_IN_A_THREAD)
}

pub fn total_count(references: &References, loops: &[&Loop]) -> Option<u64> {
    loops.iter().try_fold(1u64, |count, header| {
        Some(count.saturating_mul(references.range(header.id)?.constant_count()?))
    })
}

/// Host code for the iterations of joined loops, if the kernel that `uses` describes leaves that number alone.
pub fn host_count(unit: &Unit, loops: &[&Loop], uses: &Uses) -> Option<Expr> {
    let count = loops.iter().map(|header| header.count()).reduce(|outer, inner| outer * inner)?;
    is_known_at_launch(unit, &count, uses).then_some(count)
}

fn is_known_at_launch(unit: &Unit, value: &Expr, uses: &Uses) -> bool {
    is_host_code(unit, value) && Uses::of_exprs(unit, [value]).is_invariant_in(uses)
}

/// The same for loops that the device may never reach, so that working it out must not fail.
pub fn harmless_count(unit: &Unit, loops: &[&Loop], uses: &Uses) -> Option<Expr> {
    host_count(unit, loops, uses).filter(is_harmless)
}

/// Host code for how far apart the rows lie that a loop goes along. It seldom has more iterations than that.
pub fn room_in_a_row(unit: &Unit, references: &References, nest: &[&Loop], uses: &Uses) -> Option<Expr> {
    let [header] = nest else { return None };
    // A row that starts at a place loaded from memory is one of many in its dimension.
    references.range(header.id)?.first.as_ref()?;
    let mut pitches: Vec<Expr> = Vec::new();
    for reference in references.within(header.id).filter(|reference| reference.place.path.is_empty()) {
        let Some(Selector::Index(Some(subscript))) = reference.location.steps.first() else { continue };
        if stride(references, reference, header.index) != Stride::Contiguous {
            continue;
        }
        let of_loop = |outer: &IndexRange| {
            let (factor, _) = subscript.split(Atom::Index(outer.index))?;
            let leaps = matches!(stride(references, reference, outer.index), Stride::Leaping(_));
            references.expr(&factor).filter(|_| leaps && !factor.is_zero())
        };
        let of_array =
            unit.vars[reference.place.var].dims.get(1).map(|dim| dim.stride.clone().cast(Type::I64));
        let around =
            references.ranges_around(reference).into_iter().take_while(|range| range.id != header.id);
        for pitch in around.filter_map(of_loop).chain(of_array) {
            if is_known_at_launch(unit, &pitch, uses) && is_harmless(&pitch) && !pitches.contains(&pitch) {
                pitches.push(pitch);
            }
        }
    }
    pitches.into_iter().reduce(|one, other| Expr::binary(BinaryOp::Min, one, other))
}

fn demand(
    cx: &Context,
    references: &References,
    body: &[Stmt],
    around: &[&Loop],
    rows: Rows,
) -> Option<Level> {
    let of_loop = |header: &Loop| {
        let nest = cx.is_parallel(header).then(|| joined_loops(cx, references, header));
        let Some(nest) = nest.filter(|nest| wants_threads(cx, references, nest, around, rows)) else {
            return demand(cx, references, &header.body, around, rows);
        };
        let further_in = inner_demand(cx, references, &[around, &nest].concat(), rows);
        Some(if further_in.is_some() { Level::Worker } else { Level::Vector })
    };
    outermost_loops(body).into_iter().filter_map(of_loop).max().max(stated_demand(cx, body))
}

/// Whether loops with no directive have a length that the launch cannot know, and are not simply the rows of a
/// sparse matrix. They may go over a cell's few particles, and lanes would then be many times slower than one thread.
fn may_be_short(cx: &Context, references: &References, nest: &[&Loop], around: &[&Loop]) -> bool {
    let is_row = matches!(around, [only] if outermost_loops(&only.body).iter().any(|it| it.id == nest[0].id));
    let mut uses = Uses::of(cx.unit, &around[0].body);
    uses.declared.extend(around.iter().map(|outer| outer.index));
    !is_row
        && !cx.decisions[&nest[0].id].is_marked
        && total_count(references, nest).is_none()
        && harmless_count(cx.unit, nest, &uses).is_none()
}

/// Whether a third of an outer iteration's work is sequential. Lanes could then speed it up three times at most,
/// where one iteration for each lane would keep them all busy.
fn leaves_lanes_idle(cx: &Context, references: &References, nest: &[&Loop], around: &[&Loop]) -> bool {
    let Some(iteration) = around.last().map(|outer| &outer.body) else { return false };
    let is_shared = |header: &Loop| {
        let count = || total_count(references, &joined_loops(cx, references, header));
        cx.is_parallel(header) && count().is_none_or(|count| count > tuning::LONGEST_LOOP_IN_A_THREAD)
    };
    // A loop of unknown length may outweigh any code that is not itself such a loop.
    let is_comparable = total_count(references, nest).is_some()
        || outermost_loops(iteration)
            .into_iter()
            .any(|header| !cx.is_parallel(header) && total_count(references, &[header]).is_none());
    is_comparable && 3 * cost_without(cx.unit, iteration, &is_shared) >= cost(cx.unit, iteration)
}

/// Whether a loop that names no level has all its iterations make an atomic update of one place, of a kind that is
/// retried until it succeeds. In threads of their own they would only take turns.
fn takes_turns(unit: &Unit, header: &Loop) -> bool {
    let uses = Uses::of(unit, &header.body);
    let is_contended = |stmt: &Stmt| {
        let StmtKind::Atomic(atomic) = &stmt.kind else { return false };
        let subscripts = Uses::of_exprs(unit, atomic.target.indices());
        let is_retried = matches!(atomic.change, Some(AtomicChange::Update { .. }))
            && atomic.instruction(&unit.type_of(&atomic.target)).is_none();
        is_retried && subscripts.is_invariant_in(&uses) && !subscripts.mentions(header.index)
    };
    stated_levels(header).is_empty() && visit::any_stmt(&header.body, &is_contended)
}

fn has_vector_clause(loops: &[&Loop]) -> bool {
    loops.iter().any(|header| stated_levels(header).contains(&Level::Vector))
}

fn is_short(references: &References, header: &Loop) -> bool {
    total_count(references, &[header]).is_some_and(|count| count <= tuning::LONGEST_UNJOINED_LOOP)
}

fn stays_in_thread(references: &References, inner: &Loop, around: &[&Loop]) -> bool {
    let is_modest =
        total_count(references, &[inner]).is_some_and(|count| count <= tuning::LONGEST_LEAPING_UNJOINED_LOOP);
    is_short(references, inner) || is_modest && !coalesces_better(references, &[inner], around)
}

fn coalesces_better(references: &References, nest: &[&Loop], around: &[&Loop]) -> bool {
    least_leaps(references, nest[0], nest) < least_leaps(references, nest[0], around)
}

/// How many references within a loop fail to coalesce, if lanes run along the best of the candidates.
pub(super) fn least_leaps(references: &References, within: &Loop, candidates: &[&Loop]) -> Option<usize> {
    let leaps = |header: &&Loop| {
        let inside = references.within(within.id);
        inside
            .filter(|reference| matches!(stride(references, reference, header.index), Stride::Leaping(_)))
            .count()
    };
    candidates.iter().map(leaps).min()
}
