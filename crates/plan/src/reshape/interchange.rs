//! Moves a sequential loop inside the parallel loops that it holds, so that each thread runs all of it.

use oxacc_ir::*;

use super::slabs::keeps_slabs;
use super::tighten::sink_prefix;
use crate::analysis::nests::*;
use crate::analysis::reduction::reductions;
use crate::analysis::uses::Vars;
use crate::context::Context;
use crate::edit::header_of;

pub fn interchange(cx: &mut Context, body: &mut [Stmt]) {
    interchange_in(cx, body, false);
}

fn interchange_in(cx: &mut Context, body: &mut [Stmt], has_threads: bool) {
    for stmt in body {
        if keeps_slabs(cx, stmt) {
            cx.remark(stmt.span, "Each core sweeps through whole slabs, which stay in its cache");
            continue;
        }
        let is_parallel = as_loop(stmt).is_some_and(|header| cx.is_parallel(header));
        stmt.bodies_mut().into_iter().for_each(|inner| interchange_in(cx, inner, has_threads || is_parallel));
        if !(has_threads && ends_in_unmarked_reduction(cx, stmt)) {
            sink_sequential_loop(cx, stmt);
        }
    }
}

/// Such a loop is likely to stay in its thread, where the user's order of the terms suits the cache best.
fn ends_in_unmarked_reduction(cx: &Context, stmt: &Stmt) -> bool {
    let inner = as_loop(stmt).and_then(|outer| as_loop(outer.body.last()?));
    inner.is_some_and(|inner| {
        cx.is_parallel(inner) && !cx.decisions[&inner.id].is_marked && !reductions(inner).is_empty()
    })
}

fn sink_sequential_loop(cx: &mut Context, stmt: &mut Stmt) {
    let Some(swapped) = swapped(cx, stmt) else { return };
    *stmt = swapped;
    let Some(parallel) = as_loop_mut(stmt) else { return };
    if let Some(sequential) = sole_loop(&parallel.body) {
        let text = format!(
            "Loop over {} moved inside the parallel loop over {}: each thread runs all of it",
            cx.name(sequential.index),
            cx.name(parallel.index)
        );
        cx.remark(parallel.body[0].span, text);
    }
    sink_sequential_loop(cx, &mut parallel.body[0]);
}

fn swapped(cx: &Context, stmt: &Stmt) -> Option<Stmt> {
    let outer = as_loop(stmt).filter(|outer| !cx.is_parallel(outer))?;
    as_loop(outer.body.last()?).filter(|inner| cx.is_always_parallel(inner))?;
    let mut outer = outer.clone();
    sink_prefix(cx, &mut outer);
    let inner = *rectangular_nest(cx.unit, &outer).get(1)?;
    let uses = iteration_uses(cx.unit, &outer);
    let mut sections = reductions(inner).iter().flat_map(|reduction| &reduction.item.section);
    if !has_invariant_bounds(cx.unit, &outer, &uses) || !uses.atomic.is_empty() || sections.next().is_some() {
        return None;
    }
    let reduced: Vars = reductions(inner).iter().map(|reduction| reduction.item.var).collect();
    let sequential =
        StmtKind::Loop(Box::new(Loop { body: inner.body.clone(), ..header_of(&outer) })).at(stmt.span);
    let mut swapped =
        StmtKind::Loop(Box::new(Loop { body: vec![sequential], ..header_of(inner) })).at(outer.body[0].span);
    cx.test_dependence(&swapped, &reduced).is_ok_and(|assumptions| assumptions.is_empty()).then_some(())?;
    guard_bounds(as_loop_mut(&mut swapped)?, &[outer.count()]);
    Some(swapped)
}
