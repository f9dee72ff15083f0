//! Splits a parallel loop that holds several nests, so that each gets a thread for every element.

use oxacc_ir::*;

use super::slabs::keeps_slabs;
use crate::analysis::jumps::exits;
use crate::analysis::nests::*;
use crate::analysis::uses::Uses;
use crate::context::Context;
use crate::edit::{header_of, rename};
use crate::schedule::demand::{Rows, inner_demand};

pub fn distribute(cx: &mut Context, body: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(body) {
        match pieces(cx, &stmt) {
            Some(mut pieces) => {
                let text =
                    format!("Loop split into {} loops, so that those inside it can join it", pieces.len());
                cx.remark(stmt.span, text);
                distribute(cx, &mut pieces);
                body.extend(pieces);
            }
            None => {
                if !as_loop(&stmt).is_some_and(|header| cx.is_parallel(header)) {
                    stmt.bodies_mut().into_iter().for_each(|inner| distribute(cx, inner));
                }
                body.push(stmt);
            }
        }
    }
}

fn pieces(cx: &mut Context, stmt: &Stmt) -> Option<Vec<Stmt>> {
    let outer = as_loop(stmt).filter(|outer| cx.is_always_parallel(outer) && !keeps_slabs(cx, stmt))?;
    let nest: Vec<&Loop> = rectangular_nest(cx.unit, outer)
        .into_iter()
        .take_while(|header| cx.is_always_parallel(header))
        .collect();
    let body = &nest.last()?.body;
    let uses = iteration_uses(cx.unit, outer);
    let joins = |stmt: &Stmt| {
        as_loop(stmt)
            .is_some_and(|inner| cx.is_parallel(inner) && has_invariant_bounds(cx.unit, inner, &uses))
    };
    // A user who names the gang level knows that the loop has work for all the gangs.
    let is_users_choice = nest.iter().any(|header| stated_levels(header).contains(&Level::Gang));
    let groups: Vec<&[Stmt]> = body.chunk_by(|a, b| !joins(a) && !joins(b)).collect();
    if is_users_choice
        || groups.len() < 2
        || !body.iter().any(joins)
        || !has_invariant_bounds(cx.unit, outer, &uses)
    {
        return None;
    }
    let group_uses: Vec<Uses> = groups.iter().map(|group| Uses::of(cx.unit, group)).collect();
    let declared = Uses::of(cx.unit, body).declared;
    let is_separate = group_uses.iter().all(|uses| !uses.free().any(|var| declared.contains(&var)));
    let has_gotos = groups.iter().any(|group| !exits(group).is_empty());
    if !is_separate
        || has_gotos
        || uses.routine_level.is_some()
        || inner_demand(cx, &cx.references(stmt), &nest, Rows::Many).is_none()
    {
        return None;
    }
    Some(groups.into_iter().map(|group| wrap(cx, &nest, group.to_vec())).collect())
}

/// Puts `body` in a copy of the nest.
fn wrap(cx: &mut Context, nest: &[&Loop], mut body: Vec<Stmt>) -> Stmt {
    for original in nest.iter().rev() {
        let decision = cx.decisions[&original.id].clone();
        let mut header = Loop {
            id: cx.unit.new_loop(),
            index: cx.local_like(original.index),
            body,
            ..header_of(original)
        };
        rename(cx.unit, &mut header.body, [(original.index, header.index)].into());
        let span = decision.span;
        cx.decisions.insert(header.id, decision);
        body = vec![StmtKind::Loop(Box::new(header)).at(span)];
    }
    body.swap_remove(0)
}
