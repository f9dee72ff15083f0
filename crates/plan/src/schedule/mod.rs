//! Turns statements into one kernel, or into a routine's code.

mod accumulate;
pub mod arguments;
pub mod demand;
pub mod homes;
pub mod nest;
mod partition;
pub mod registers;
mod rows;
mod spread;
mod tallies;
pub mod tuning;
pub mod versions;

use std::collections::BTreeSet;

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::liveness::exposed;
use crate::analysis::nests::{as_loop, as_loop_mut, guard_bounds, static_chunk, tight_nest};
use crate::analysis::uses::{Uses, Vars, bounds, is_harmless};
use crate::context::Context;
use crate::model::*;
use crate::prepare::indices::declare_indices;
use crate::prepare::privates::privatize;
use crate::reshape::tighten::is_repeatable;
use partition::Partitioner;

/// What a compute construct says about all of its kernels.
#[derive(Clone, Default)]
pub struct Setting {
    /// Host code, for the clauses of these names.
    pub num_gangs: Vec<Expr>,
    pub num_workers: Option<Expr>,
    pub vector_length: Option<Expr>,
    /// Whether every gang runs the code outside gang loops. Otherwise that code must run once.
    pub is_redundant: bool,
    /// Those that cover the whole kernel.
    pub reductions: Vec<Reduction>,
    /// The host variables to pass as [`Passing::Upload`].
    pub uploads: Vars,
    pub rows: demand::Rows,
}

/// `live` is what may be read after the kernel.
pub fn kernel(cx: &mut Context, mut body: Vec<Stmt>, setting: &Setting, live: &Vars, span: Span) -> Kernel {
    guard_joined_bounds(cx, &mut body);
    let mut reductions = accumulate::accumulators(cx, &mut body, &setting.reductions);
    let is_one_loop = is_one_loop(cx, &body, setting);
    let is_sequential = !cx.holds_parallel_loop(&body) && Uses::of(cx.unit, &body).routine_level.is_none();
    // A nest has no gangs to deal chunks to. Elsewhere than in redundant code, nothing could tell.
    let has_chunks = setting.is_redundant && body.last().and_then(as_loop).and_then(static_chunk).is_some();
    let nest =
        (is_one_loop && !has_chunks).then(|| nest::nest(cx, &body, setting, &mut reductions)).flatten();
    let work = match nest {
        Some(nest) => Work::Nest(nest),
        None if is_sequential && (!setting.is_redundant || setting.num_gangs.is_empty()) => {
            declare_indices(&mut body, &BTreeSet::new());
            Work::Serial(body)
        }
        None => Work::Gangs(gangs(cx, body, setting, is_one_loop, live, &mut reductions)),
    };
    let arguments = arguments::arguments(cx.unit, &work, &reductions, &setting.uploads, live);
    let homes = homes::kernel_homes(cx.unit, &work, &reductions);
    let registers = registers::budget(cx.unit, &work, !reductions.is_empty());
    Kernel { name: cx.kernel_name(span), span, is_cuda: false, arguments, reductions, homes, registers, work }
}

/// The bounds of loops that share one space of iterations are all worked out before it.
fn guard_joined_bounds(cx: &Context, body: &mut [Stmt]) {
    visit::each_stmt_mut(body, &mut |stmt| {
        let Some(outer) = as_loop(stmt).filter(|outer| cx.is_parallel(outer)) else { return };
        let may_fail = |inner: &Loop| !bounds(inner).into_iter().all(is_harmless);
        if !tight_nest(outer).skip(1).any(may_fail) {
            return;
        }
        let depth = demand::joined_loops(cx, &cx.references(stmt), outer).len();
        let (mut around, mut next) = (Vec::new(), as_loop_mut(stmt));
        while let Some(header) = next.filter(|_| around.len() < depth) {
            guard_bounds(header, &around);
            around.push(header.count());
            next = header.body.first_mut().and_then(as_loop_mut);
        }
    });
}

pub fn routine(
    cx: &mut Context,
    mut body: Vec<Stmt>,
    level: Option<Level>,
    parameters: &[VarId],
) -> RoutinePlan {
    if level.is_some() {
        let by_value =
            parameters.iter().copied().filter(|&var| matches!(cx.unit.vars[var].storage, Storage::Local));
        localize(cx, &mut body, &by_value.collect());
    }
    let setting = Setting { is_redundant: true, ..Setting::default() };
    let mut partitioner = Partitioner::new(cx, &body, &setting, Vars::new());
    partitioner.share(&body, level);
    let (loops, _) = partitioner.finish();
    let mut code = Partitioned { body, loops };
    accumulate::in_partitions(cx, &mut code);
    let shared = shared_loops(&code);
    declare_indices(&mut code.body, &shared);
    RoutinePlan { homes: homes::routine_homes(cx.unit, &code, level), code }
}

/// The loops whose iterations a kernel runs side by side.
pub fn parallel_loops(work: &Work) -> BTreeSet<LoopId> {
    match work {
        Work::Serial(_) => BTreeSet::new(),
        Work::Nest(nest) => nest.axes.iter().map(|axis| axis.header.id).collect(),
        Work::Gangs(gangs) => shared_loops(&gangs.code),
    }
}

/// Whether the code is a parallel loop, after nothing but what every thread can repeat for itself.
fn is_one_loop(cx: &Context, body: &[Stmt], setting: &Setting) -> bool {
    let Some((last, prefix)) = body.split_last() else { return false };
    let is_marked = |stmt: &Stmt| {
        as_loop(stmt).is_some_and(|header| cx.is_parallel(header) && cx.decisions[&header.id].is_marked)
    };
    let Some(header) = as_loop(last).filter(|header| cx.is_parallel(header)) else { return false };
    (is_marked(last) || !setting.is_redundant)
        && (prefix.is_empty()
            || (!visit::any_stmt(prefix, &is_marked) && is_repeatable(cx.unit, prefix, header)))
}

fn gangs(
    cx: &mut Context,
    mut body: Vec<Stmt>,
    setting: &Setting,
    is_one_loop: bool,
    live: &Vars,
    reductions: &mut Vec<Accumulator>,
) -> Gangs {
    let uses = Uses::of(cx.unit, &body);
    let totals: Vars = reductions.iter().map(|accumulator| accumulator.private).collect();
    let is_copied = |&var: &VarId| {
        !totals.contains(&var) && arguments::passing(cx.unit, var, &uses, live) == Passing::Value
    };
    let copied = uses.outputs().filter(is_copied).collect();
    localize(cx, &mut body, &copied);

    let mut partitioner = Partitioner::new(cx, &body, setting, totals);
    match body.split_last() {
        _ if setting.is_redundant => partitioner.share(&body, Some(Level::Gang)),
        Some((last, prefix)) if is_one_loop => {
            partitioner.share(prefix, Some(Level::Worker));
            partitioner.share(std::slice::from_ref(last), Some(Level::Gang));
        }
        _ => partitioner.share(&body, Some(Level::Worker)),
    }
    let (loops, shape) = partitioner.finish();
    let mut code = Partitioned { body, loops };
    if !shape.is_one_gang() {
        accumulate::across_gangs(cx, &mut code.body, reductions);
    }
    accumulate::in_partitions(cx, &mut code);
    let shared = shared_loops(&code);
    declare_indices(&mut code.body, &shared);
    Gangs { code, ..shape }
}

/// Declares copies of the scalars passed by value that the code changes, so that they can have homes.
fn localize(cx: &mut Context, body: &mut Vec<Stmt>, passed_by_value: &Vars) {
    let (written, exposed) = (Uses::of(cx.unit, body).written, exposed(cx.unit, body));
    let span = body.first().map(|stmt| stmt.span).unwrap_or_default();
    let items = passed_by_value
        .intersection(&written)
        .map(|&var| (DataRef::whole(var, span), exposed.contains(&var).then_some(var)));
    privatize(cx, body, items.collect());
}

/// Collapsed loops too.
pub fn shared_loops(code: &Partitioned) -> BTreeSet<LoopId> {
    let mut shared = BTreeSet::new();
    visit::each_stmt(&code.body, &mut |stmt| {
        if let Some(header) = as_loop(stmt)
            && let Some(partition) = code.loops.get(&header.id)
        {
            shared.extend(tight_nest(header).take(partition.inner_loops + 1).map(|header| header.id));
        }
    });
    shared
}
