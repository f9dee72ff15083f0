//! Makes privacy explicit and decides which loops are parallel.
//!
//! Afterwards each loop has an index of its own that nothing declares, each private copy is a declared
//! local, each loop has a [`crate::context::Decision`], and its directive lists all of its reductions.

mod arrays;
pub mod classify;
pub mod collapse;
mod counters;
pub mod indices;
mod lone;
pub mod nesting;
pub mod privates;
mod scalars;

use oxacc_ir::{Stmt, StmtKind, Type, visit};
use oxacc_source::Code;

use crate::analysis::references::views_in;
use crate::analysis::uses::Vars;
use crate::context::Context;
use crate::edit::tidy;
use crate::reshape::tighten::tighten;
use classify::Rules;

/// Runs the passes that follow [`privates::privatize_loops`]. `live` is what is read after `body`.
pub fn decide_loops(cx: &mut Context, body: &mut Vec<Stmt>, rules: &Rules, live: &Vars) {
    indices::own_indices(cx, body, live);
    tidy(cx.unit, body);
    nesting::check_nesting(cx, body, rules);
    check_atomics(cx, body);
    collapse::spread_collapse(cx, body);
    counters::derive_counters(cx, body, rules, live);
    cx.views = views_in(cx.unit, body);
    classify::classify(cx, body, rules, live);
    tidy(cx.unit, body);
    tighten(cx, body);
    collapse::check_collapse(cx, body);
    cx.views = views_in(cx.unit, body);
}

/// No instruction covers both parts of a complex number, so it can only take updates that work part by part.
fn check_atomics(cx: &mut Context, body: &[Stmt]) {
    visit::each_stmt(body, &mut |stmt| {
        if let StmtKind::Atomic(atomic) = &stmt.kind
            && matches!(cx.unit.type_of(&atomic.target), Type::Complex(_))
            && atomic.as_sum().is_none()
        {
            let message =
                "`atomic` can only add to or subtract from a complex variable, and cannot capture it";
            cx.error(Code::ATOMIC_FORM, stmt.span, message, "use a reduction, or two real variables");
        }
    });
}
