//! A thread for each iteration of a rectangular nest.

use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::*;

use super::demand::{inner_demand, joined_loops};
use super::{Setting, accumulate, rows, tuning};
use crate::analysis::cost::cost;
use crate::analysis::nests::*;
use crate::analysis::reduction::reductions;
use crate::analysis::references::References;
use crate::analysis::strides::{Stride, stride};
use crate::analysis::uses::{Uses, Vars, bounds, is_host_code};
use crate::context::{Context, Fusion};
use crate::model::{Accumulator, Axis, Nest};
use crate::prepare::indices::declare_indices;
use crate::reshape::tighten::header_before;

/// `code` is a parallel loop after statements that each thread can repeat.
pub fn nest(
    cx: &mut Context,
    code: &[Stmt],
    setting: &Setting,
    reductions: &mut Vec<Accumulator>,
) -> Option<Nest> {
    let (stmt, setup) = code.split_last()?;
    let references = cx.references(stmt);
    let loops = joined_loops(cx, &references, as_loop(stmt)?);
    if setting.num_gangs.len() > 1 || inner_demand(cx, &references, &loops, setting.rows).is_some() {
        return None;
    }
    let mut headers: Vec<Loop> =
        loops.iter().rev().map(|header| header_before(cx.unit, setup, header)).collect::<Option<_>>()?;
    if !headers.iter().flat_map(bounds).all(|bound| is_host_code(cx.unit, bound)) {
        return None;
    }
    order_axes(&references, &mut headers);

    let mut code = code.to_vec();
    let last = code.len() - 1;
    accumulate::across_gangs(cx, &mut code[last..], reductions);
    let mut body = std::mem::take(body_at(as_loop_mut(&mut code[last])?, loops.len() - 1));
    let mut setup = setup.to_vec();
    let shares_setup = !Uses::of(cx.unit, &body).written.is_disjoint(&local_declarations(cx.unit, &setup));
    let mut sizes: Vec<Option<Expr>> = headers.iter().map(|header| block_side(cx, header)).collect();
    let is_tiled = headers
        .iter()
        .any(|header| header.directive.as_ref().is_some_and(|directive| !directive.tile.is_empty()));
    // A size on just one loop is that of the whole block.
    let only_size = (sizes.iter().flatten().count() == 1 && !is_tiled)
        .then(|| sizes.iter_mut().find_map(Option::take))
        .flatten();
    let threads = match (setting.vector_length.clone().or(only_size), setting.num_workers.clone()) {
        (length, Some(workers)) => Some(workers * length.unwrap_or(Expr::int(tuning::WARP, Type::I32))),
        (length, None) => length,
    };
    let limits_blocks = threads.is_some() || sizes.iter().any(Option::is_some);
    let fusion = cx.decisions[&headers[0].id].fusion;
    let usual = match (fusion, body.first().map(|stmt| &stmt.kind)) {
        (Some(Fusion::Through { has_edges: true, .. }), Some(StmtKind::If { then, .. })) => then,
        _ => &body,
    };
    let items = if shares_setup {
        Vec::new()
    } else {
        tuning::items(cx.unit, &references, &headers, usual, limits_blocks)
    };
    let cost = cost(cx.unit, usual);
    let cpu_items =
        if shares_setup { 1 } else { tuning::cpu_items(cx.unit, &references, &headers[0], &body) };
    let has_cpu_strips = matches!(&headers[..], [_, _, planes] if tuning::reuses_along(&references, planes));
    declare_indices(&mut setup, &BTreeSet::new());
    declare_indices(&mut body, &BTreeSet::new());

    let is_spread = super::spread::can_spread(cx.unit, &body);
    let tallies = super::tallies::tallies(cx.unit, &[setup.as_slice(), &body].concat());
    let is_plain = !is_spread && tallies.is_empty();
    let may_stage = is_plain && items.iter().product::<u32>() <= 2 && sizes.iter().all(Option::is_none);
    let staged =
        if may_stage { rows::staged_loops(cx.unit, &references, &headers, &body) } else { BTreeMap::new() };
    let most = Expr::int(tuning::STAGING_THREADS, Type::I32);
    let threads = match threads {
        _ if staged.is_empty() => threads,
        Some(threads) => Some(Expr::binary(BinaryOp::Min, threads, most)),
        None => Some(most),
    };
    let may_widen = is_plain && items.len() == 1;
    let wide = if may_widen { rows::wide_rows(cx.unit, &references, &headers[0], &body) } else { Vec::new() };
    let (items, wide) = match tuning::wide_items(&items, &wide) {
        Some(count) => (vec![count], wide),
        None => (items, Vec::new()),
    };
    let items = items.into_iter().filter(|_| !is_spread && staged.is_empty()).chain(std::iter::repeat(1));
    let axes = headers.into_iter().zip(sizes).zip(items).map(|((header, threads), items)| Axis {
        header,
        threads,
        items,
    });
    Some(Nest {
        axes: axes.collect(),
        setup,
        body,
        tallies,
        is_spread,
        staged,
        wide,
        cpu_items,
        has_cpu_strips,
        threads,
        gangs: setting.num_gangs.first().cloned(),
        cost,
        is_rare: matches!(fusion, Some(Fusion::Fallback { is_rare: true })),
    })
}

/// Puts first the axis along which most references are contiguous, and the rest in the order of memory.
pub fn order_axes(references: &References, headers: &mut [Loop]) {
    // Each thread reduces into a copy of its own.
    let reduced: Vars = headers.iter().flat_map(reductions).map(|reduction| reduction.item.var).collect();
    let strides = |header: &Loop| {
        let index = header.index;
        references.all.iter().filter(|reference| !reduced.contains(&reference.place.var)).map(
            move |reference| (stride(references, reference, index), if reference.writes { 2 } else { 1 }),
        )
    };
    let score = |header: &Loop| -> i64 {
        strides(header)
            .map(|(stride, weight)| match stride {
                Stride::Contiguous => weight,
                Stride::Leaping(_) => -weight,
                Stride::None => 0,
            })
            .sum()
    };
    let mean_dimension = |header: &Loop| {
        let dimensions: Vec<usize> = strides(header)
            .filter_map(|(stride, _)| match stride {
                Stride::Contiguous => Some(0),
                Stride::Leaping(dimension) => Some(dimension),
                Stride::None => None,
            })
            .collect();
        (dimensions.iter().sum::<usize>() * 16).checked_div(dimensions.len()).unwrap_or(usize::MAX)
    };
    let best = (0..headers.len()).rev().max_by_key(|&position| score(&headers[position])).unwrap_or(0);
    headers[..=best].rotate_right(1);
    headers[1..].sort_by_cached_key(mean_dimension);
}

/// The size that a `tile`, `vector` or `worker` clause gives a loop.
fn block_side(cx: &mut Context, header: &Loop) -> Option<Expr> {
    let directive = header.directive.as_ref()?;
    if let Some(size) = directive.tile.get(directive.inner_loops) {
        return size.map(|size| Expr::int(size.into(), Type::I64));
    }
    let sizes = [&directive.vector, &directive.worker]
        .into_iter()
        .flatten()
        .filter_map(|clause| clause.size.as_ref());
    sizes.map(|size| cx.capture("threads", size, directive.span)).reduce(|lanes, workers| lanes * workers)
}

fn local_declarations(unit: &Unit, code: &[Stmt]) -> BTreeSet<VarId> {
    Uses::of(unit, code)
        .declared
        .into_iter()
        .filter(|&var| matches!(unit.vars[var].storage, Storage::Local))
        .collect()
}
