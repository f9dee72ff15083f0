//! OpenACC's rules for which levels may stand inside which.

use oxacc_ir::*;
use oxacc_source::{Code, Diagnostic};

use super::classify::Rules;
use super::lone::call_lone_copies;
use crate::analysis::jumps::exits;
use crate::analysis::nests::{as_loop, gang_dimension, stated_levels, users_directive};
use crate::analysis::uses::Uses;
use crate::context::Context;
use crate::edit::drop_levels_above;
use crate::explain::level_name;

/// A level, and for gangs the dimension. Greater ranks go outside.
type Rank = (Level, u8);

#[derive(Clone, Copy)]
enum Limit {
    None,
    /// That of the routine, which may use its own level.
    Routine(Option<Level>),
    /// The innermost rank of an enclosing loop.
    Loop(Rank),
}

pub fn check_nesting(cx: &mut Context, body: &mut [Stmt], rules: &Rules) {
    match *rules {
        Rules::Compute { construct: Construct::Serial, .. } => {}
        Rules::Compute { .. } => check(cx, body, rules, Limit::None, false),
        Rules::Routine(level) => check(cx, body, rules, Limit::Routine(level), false),
    }
}

fn check(cx: &mut Context, body: &mut [Stmt], rules: &Rules, limit: Limit, is_in_marked_loop: bool) {
    for stmt in body {
        check_calls(cx, stmt, limit);
        if let Rules::Routine(level) = *rules {
            fit_to_routine(cx, stmt, level);
        }
        let marked = as_loop(stmt).filter(|header| is_marked_parallel(header));
        let inner = marked.map_or(limit, |header| check_loop(cx, header, rules, limit, is_in_marked_loop));
        let is_in_marked_loop = is_in_marked_loop || marked.is_some();
        stmt.bodies_mut().into_iter().for_each(|body| check(cx, body, rules, inner, is_in_marked_loop));
    }
}

/// NVIDIA's compilers ignore a level that is above the routine's.
fn fit_to_routine(cx: &mut Context, stmt: &mut Stmt, level: Option<Level>) -> Option<()> {
    let span = as_loop(stmt)?.directive.as_ref()?.span;
    let (dropped, level) = (level_name(drop_levels_above(level, stmt)?), level.map_or("seq", level_name));
    let message =
        format!("`{dropped}` has no effect in a `{level}` routine, so each caller runs all of this loop");
    let help = format!("make it a `{dropped}` routine, or remove the clause");
    cx.diagnostics.push(Diagnostic::warning(span, message).with_help(help));
    Some(())
}

/// NVIDIA's compilers let a `vector` routine be called in a `vector` loop.
fn check_calls(cx: &mut Context, stmt: &mut Stmt, limit: Limit) -> Option<()> {
    let refusal = |cx: &Context, stmt: &Stmt| {
        let level = Uses::of_own_parts(cx.unit, stmt).routine_level?;
        Some((level_name(level), limit.refuses((level, 0))?))
    };
    let help = "call it outside, or give the routine a lower level";
    let (level, obstacle) = refusal(cx, stmt)?;
    call_lone_copies(cx, stmt);
    if let Some((level, obstacle)) = refusal(cx, stmt) {
        let message = format!("a `{level}` routine of another file cannot be called in {obstacle}");
        cx.error(Code::LOOP_LEVEL, stmt.span, message, help);
    } else {
        let message = format!("this `{level}` routine is called in {obstacle}, so one thread runs it");
        cx.diagnostics.push(Diagnostic::warning(stmt.span, message).with_help(help));
    }
    Some(())
}

/// Returns the limit on the code inside it.
fn check_loop(
    cx: &mut Context,
    header: &Loop,
    rules: &Rules,
    limit: Limit,
    is_in_marked_loop: bool,
) -> Limit {
    let Some(directive) = &header.directive else { return limit };
    let rank = |level: &Level| (*level, if *level == Level::Gang { gang_dimension(header) } else { 0 });
    let ranks: Vec<Rank> = stated_levels(header).iter().map(rank).collect();
    // In `kernels`, the same level on nested loops asks for more dimensions of it.
    let is_kernels = matches!(rules, Rules::Compute { construct: Construct::Kernels, .. });
    if let Some(&outermost) = ranks.last().filter(|_| !is_kernels)
        && let Some(obstacle) = limit.refuses(outermost)
    {
        let name = level_name(outermost.0);
        let help = "nest loops in the order gang, worker, vector, each level once";
        // NVIDIA's compilers let a repeated `worker` or `vector` through.
        if matches!(limit, Limit::Loop(outer) if outer == outermost && outer.0 < Level::Gang) {
            let message = format!("this `{name}` loop stands in another, so oxacc chooses their levels");
            cx.diagnostics.push(Diagnostic::warning(directive.span, message).with_help(help));
        } else {
            cx.error(
                Code::LOOP_LEVEL,
                directive.span,
                format!("a `{name}` loop cannot stand in {obstacle}"),
                help,
            );
        }
    }
    let is_promised =
        directive.mode == Some(LoopMode::Independent) || (directive.mode.is_none() && !is_kernels);
    let must_be_shared = !ranks.is_empty() || !(is_in_marked_loop || matches!(rules, Rules::Routine(_)));
    if let Some(exit) = exits(&header.body).first().filter(|_| is_promised && must_be_shared) {
        cx.error(
            Code::JUMP,
            exit.span,
            "this jumps out of a parallel loop",
            "mark the loop `seq`, or set a flag instead",
        );
    }
    ranks.first().filter(|_| is_promised).map_or(limit, |&innermost| Limit::Loop(innermost))
}

fn is_marked_parallel(header: &Loop) -> bool {
    users_directive(header).is_some_and(|directive| directive.mode != Some(LoopMode::Sequential))
}

impl Limit {
    /// Names what stands in the way.
    fn refuses(self, rank: Rank) -> Option<String> {
        match self {
            Limit::Routine(level) if level < Some(rank.0) => {
                Some(format!("a `{}` routine", level.map_or("seq", level_name)))
            }
            Limit::Loop(outer) if outer <= rank => Some(format!("a `{}` loop", level_name(outer.0))),
            _ => None,
        }
    }
}
