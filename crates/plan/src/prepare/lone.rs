//! Copies of gang, worker and vector routines that one thread runs alone, for calls where their level is taken.

use oxacc_ir::visit::{Part, each_part_mut, each_stmt_mut};
use oxacc_ir::*;

use crate::context::Context;
use crate::edit::drop_levels_above;

/// Turns the statement's own calls of such routines into calls of copies, where this file has their bodies.
pub fn call_lone_copies(cx: &mut Context, stmt: &mut Stmt) {
    for part in stmt.parts_mut() {
        each_part_mut(part, &mut |part| {
            if let Part::Expr(Expr { kind: ExprKind::Call(Callee::Function(id), _), .. }) = part {
                *id = lone_copy(cx, *id).unwrap_or(*id);
            }
        });
    }
}

fn lone_copy(cx: &mut Context, original: FunctionId) -> Option<FunctionId> {
    if let Some(&copy) = cx.lone_copies.get(&original) {
        return Some(copy);
    }
    let function = &cx.unit.functions[original];
    let mut body = function.level.and(function.body.as_ref())?.clone();
    let symbol = format!("{}_alone", function.symbol);
    let copy = Function { symbol, is_public: false, level: None, body: None, ..function.clone() };
    let copy = cx.unit.functions.push(copy);
    cx.lone_copies.insert(original, copy);
    each_stmt_mut(&mut body, &mut |stmt| {
        call_lone_copies(cx, stmt);
        drop_levels_above(None, stmt);
    });
    cx.unit.functions[copy].body = Some(body);
    Some(copy)
}
