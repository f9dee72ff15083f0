//! Small changes to statements that several passes make.

use std::collections::HashMap;

use oxacc_ir::visit::{Part, each_part_mut, each_stmt_mut};
use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::nests::as_loop_mut;
use crate::analysis::uses::{Uses, dim_exprs};

pub type Renaming = HashMap<VarId, VarId>;

/// Replaces variables everywhere in `body`: in loop clauses too, and in the dimensions of what it declares.
pub fn rename(unit: &mut Unit, body: &mut [Stmt], mut renaming: Renaming) {
    if renaming.is_empty() {
        return;
    }
    each_stmt_mut(body, &mut |stmt| {
        match &mut stmt.kind {
            StmtKind::Declare(var, _) => *var = redeclare(unit, *var, &mut renaming),
            StmtKind::Loop(header) => {
                rename_var(&mut header.index, &renaming);
                header.directive.iter_mut().flat_map(items_mut).for_each(|item| rename_item(item, &renaming));
            }
            _ => {}
        }
        stmt.parts_mut().into_iter().for_each(|part| rename_part(part, &renaming));
    });
}

pub fn rename_item(item: &mut DataRef, renaming: &Renaming) {
    rename_var(&mut item.var, renaming);
    for Range { first, count, step } in &mut item.section {
        [first, count, step].into_iter().for_each(|bound| rename_part(Part::Expr(bound), renaming));
    }
}

/// Visits each statement list, after those inside it.
pub fn each_list(body: &mut Vec<Stmt>, visit: &mut impl FnMut(&mut Vec<Stmt>)) {
    body.iter_mut().flat_map(Stmt::bodies_mut).for_each(|inner| each_list(inner, visit));
    visit(body);
}

/// Drops blocks that mean nothing and declarations that nothing uses, which would hide tight nests.
pub fn tidy(unit: &Unit, body: &mut Vec<Stmt>) {
    let uses = Uses::of(unit, body);
    each_list(body, &mut |list| {
        let count = list.len();
        for (position, stmt) in std::mem::take(list).into_iter().enumerate() {
            match stmt.kind {
                StmtKind::Block(None, inner)
                    if position + 1 == count || !inner.iter().any(|stmt| needs_scope(unit, stmt)) =>
                {
                    list.extend(inner)
                }
                StmtKind::Declare(var, None) if !uses.mentions(var) && !needs_scope(unit, &stmt) => {}
                _ => list.push(stmt),
            }
        }
    });
}

pub fn declare(var: VarId, value: Option<Expr>, span: Span) -> Stmt {
    StmtKind::Declare(var, value).at(span)
}

pub fn assign(var: VarId, value: Expr, span: Span) -> Stmt {
    StmtKind::Assign(var.into(), value).at(span)
}

pub fn when(condition: Expr, then: Vec<Stmt>, span: Span) -> Stmt {
    StmtKind::If { condition, then, otherwise: Vec::new() }.at(span)
}

/// A loop with its directive and without its body.
pub fn header_of(header: &Loop) -> Loop {
    Loop { directive: header.directive.clone(), ..header.clone_without_body() }
}

/// Takes from a loop's directive the levels that a routine of this level lacks, and gives the outermost of them.
pub fn drop_levels_above(most: Option<Level>, stmt: &mut Stmt) -> Option<Level> {
    let LoopDirective { vector, worker, gang, .. } = as_loop_mut(stmt)?.directive.as_mut()?;
    let clauses = [(Level::Vector, vector), (Level::Worker, worker), (Level::Gang, gang)];
    let above = clauses.into_iter().filter(|(level, _)| Some(*level) > most);
    above.filter_map(|(level, clause)| clause.take().map(|_| level)).max()
}

/// A C++ object may do something when it is made and when its scope ends.
fn needs_scope(unit: &Unit, stmt: &Stmt) -> bool {
    let StmtKind::Declare(var, _) = stmt.kind else { return false };
    unit.language == Language::Cxx && !unit.vars[var].ty.is_primitive()
}

/// Another version of the code may share a variable, so one whose dimensions change becomes a new one.
fn redeclare(unit: &mut Unit, var: VarId, renaming: &mut Renaming) -> VarId {
    let declared = renaming.get(&var).copied().unwrap_or(var);
    let dims = Uses::of_exprs(unit, dim_exprs(&unit.vars[declared]));
    if !dims.read.iter().any(|var| renaming.contains_key(var)) {
        return declared;
    }
    let mut changed = unit.vars[declared].clone();
    for Dim { lower, extent, stride } in &mut changed.dims {
        [lower, stride].into_iter().chain(extent).for_each(|expr| rename_part(Part::Expr(expr), renaming));
    }
    let changed = unit.vars.push(changed);
    renaming.insert(var, changed);
    changed
}

fn items_mut(directive: &mut LoopDirective) -> impl Iterator<Item = &mut DataRef> {
    let reduced = directive.reductions.iter_mut().map(|reduction| &mut reduction.item);
    directive.privates.iter_mut().chain(&mut directive.initialized_privates).chain(reduced)
}

fn rename_part(part: Part<&mut Expr, &mut Place>, renaming: &Renaming) {
    each_part_mut(part, &mut |part| {
        if let Part::Place(place, _) = part {
            rename_var(&mut place.var, renaming);
        }
    });
}

fn rename_var(var: &mut VarId, renaming: &Renaming) {
    *var = renaming.get(var).copied().unwrap_or(*var);
}
