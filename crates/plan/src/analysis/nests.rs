//! The shape of loop nests.

use oxacc_ir::*;

use super::jumps::exits;
use super::uses::{Uses, bounds, is_harmless};

pub fn as_loop(stmt: &Stmt) -> Option<&Loop> {
    if let StmtKind::Loop(header) = &stmt.kind { Some(header) } else { None }
}

pub fn as_loop_mut(stmt: &mut Stmt) -> Option<&mut Loop> {
    if let StmtKind::Loop(header) = &mut stmt.kind { Some(header) } else { None }
}

pub fn sole_loop(body: &[Stmt]) -> Option<&Loop> {
    if let [stmt] = body { as_loop(stmt) } else { None }
}

pub fn tight_nest(outer: &Loop) -> impl Iterator<Item = &Loop> {
    std::iter::successors(Some(outer), |header| sole_loop(&header.body))
}

/// The loops in `body` that no other loop in it holds.
pub fn outermost_loops(body: &[Stmt]) -> Vec<&Loop> {
    (body.iter())
        .flat_map(|stmt| match as_loop(stmt) {
            Some(header) => vec![header],
            None => stmt.bodies().into_iter().flat_map(|inner| outermost_loops(inner)).collect(),
        })
        .collect()
}

/// What one iteration uses, with the index as something that it declares.
pub fn iteration_uses(unit: &Unit, header: &Loop) -> Uses {
    let mut uses = Uses::of(unit, &header.body);
    uses.declared.insert(header.index);
    uses
}

pub fn has_invariant_bounds(unit: &Unit, header: &Loop, within: &Uses) -> bool {
    Uses::of_exprs(unit, bounds(header)).is_invariant_in(within)
}

/// `outer` and the loops tightly nested in it whose bounds it does not change and which nothing leaves early.
pub fn rectangular_nest<'a>(unit: &Unit, outer: &'a Loop) -> Vec<&'a Loop> {
    let uses = iteration_uses(unit, outer);
    let fits = |inner: &&Loop| has_invariant_bounds(unit, inner, &uses) && exits(&inner.body).is_empty();
    std::iter::successors(Some(outer), |header| sole_loop(&header.body).filter(fits)).collect()
}

/// Keeps a bound that may fail, as `n / blocks` may, from being worked out unless the loop would be reached. `around`
/// are the counts of the loops that it has been taken out of.
pub fn guard_bounds(inner: &mut Loop, around: &[Expr]) {
    let has_trips = |count: &Expr| Expr::binary(BinaryOp::Greater, count.clone(), Expr::int(0, Type::I64));
    let doubtful = around.iter().filter(|count| count.as_int().is_none_or(|count| count == 0));
    let Some(is_reached) = Expr::all_of(doubtful.map(has_trips)) else { return };
    for bound in [&mut inner.first, &mut inner.last, &mut inner.step] {
        if !is_harmless(bound) {
            *bound = Expr::select(is_reached.clone(), bound.clone(), Expr::int(1, bound.ty.clone()));
        }
    }
}

/// The body of the loop that is `depth` tight loops inside `outer`.
pub fn body_at(outer: &mut Loop, depth: usize) -> &mut Vec<Stmt> {
    if depth == 0 || sole_loop(&outer.body).is_none() {
        return &mut outer.body;
    }
    match &mut outer.body[0].kind {
        StmtKind::Loop(inner) => body_at(inner, depth - 1),
        _ => unreachable!("the body is one loop"),
    }
}

/// The index after `count` iterations.
pub fn index_after(unit: &Unit, header: &Loop, count: Expr) -> Expr {
    (header.first.clone() + count * header.step.clone()).cast(unit.vars[header.index].ty.clone())
}

/// The levels that the user named on a loop, innermost first.
pub fn stated_levels(header: &Loop) -> Vec<Level> {
    let Some(directive) = &header.directive else { return Vec::new() };
    let clauses = [
        (Level::Vector, &directive.vector),
        (Level::Worker, &directive.worker),
        (Level::Gang, &directive.gang),
    ];
    clauses.into_iter().filter(|(_, clause)| clause.is_some()).map(|(level, _)| level).collect()
}

/// Whether each gang runs its iterations one by one, and the same ones as in other such loops. A gang's own
/// scalars can then carry values from one loop to the next.
pub fn has_static_gangs(header: &Loop) -> bool {
    static_chunk(header).is_some() && stated_levels(header) == [Level::Gang]
}

pub fn static_chunk(header: &Loop) -> Option<&Chunk> {
    header.directive.as_ref()?.gang.as_ref()?.chunk.as_ref()
}

pub fn gang_dimension(header: &Loop) -> u8 {
    header.directive.as_ref().map_or(0, |directive| directive.gang_dimension)
}

/// The directive, if it stands for something that the user said of this loop.
pub fn users_directive(header: &Loop) -> Option<&LoopDirective> {
    header.directive.as_ref().filter(|directive| directive.origin == LoopOrigin::Directive)
}
