//! The numbers that decide speed and never results.

mod cpu;

use std::collections::HashMap;

use oxacc_ir::visit::{any_stmt, has_jumps};
use oxacc_ir::*;

use crate::analysis::cost::{cost, has_slow_arithmetic};
use crate::analysis::nests::{as_loop, has_invariant_bounds, outermost_loops};
use crate::analysis::polynomial::{Atom, Polynomial};
use crate::analysis::references::{Location, Reference, References, Selector};
use crate::analysis::strides::{Stride, stride};
use crate::analysis::uses::Uses;
use crate::model::Row;
pub use cpu::*;

pub const WARP: i64 = 32;
/// The threads in a gang whose workers have few lanes each.
pub const GANG_THREADS: i64 = 128;
/// An inner vector loop with no more iterations than this gets part of a warp, or one warp.
pub const LONGEST_SHORT_VECTOR_LOOP: u64 = 64;
/// A tightly nested loop with no directive and no more iterations than this stays in the thread.
pub const LONGEST_UNJOINED_LOOP: u64 = 8;
/// Such a loop that coalesces no better than those around it stays in the thread up to this count.
pub const LONGEST_LEAPING_UNJOINED_LOOP: u64 = 32;
/// So does any other loop that names no level, up to this count.
pub const LONGEST_LOOP_IN_A_THREAD: u64 = 16;
/// A nest with no more iterations than this needs the loops inside it to fill the device.
pub const TOO_FEW_THREADS: u64 = 512;
/// With a thread for each of no more rows than this, most of a GPU's memory bandwidth goes unused.
pub const MOST_FEW_ROWS: i64 = 16384;
/// Loops no longer than this take less time in one thread than a GPU takes to start a gang.
pub const LONGEST_SHORT_ROW: i64 = 64;
/// A parallel loop with no more iterations than this, around other parallel loops, runs on the host.
pub const MOST_LAUNCHES_FOR_A_LOOP: u64 = 16;
/// Loops up to this long are unrolled where a thread has several items, so that the items can share loads.
pub const LONGEST_WINDOW: u64 = 9;
/// An innermost loop of a CUDA Fortran kernel is unrolled if that makes at most this many statements. Kernels are
/// written for a compiler that does so, and LLVM stops sooner.
pub const MOST_UNROLLED_STATEMENTS: u64 = 128;
pub const MOST_FUSED_NESTS: usize = 16;
/// A longer body needs so many registers that fewer threads can be resident.
pub const MOST_FUSED_COST: u32 = 256;
/// Nests whose bounds are no further apart than this have nearly the same iterations.
pub const WIDEST_FUSED_MARGIN: i128 = 8;
/// A nest with no more iterations than this takes about as long as an empty launch.
pub const MOST_THIN_ITERATIONS: u64 = 16 * 1024;
pub const SHARED_MEMORY_BYTES: u64 = 32 * 1024;
/// The driver sets local memory aside for every thread that could be resident, so larger arrays go elsewhere.
pub const LOCAL_ARRAY_BYTES: u64 = 4 * 1024;
/// The most threads in a block that takes rows through shared memory.
pub const STAGING_THREADS: i64 = 128;
/// A shorter loop's rows are so close together that the cache serves as well.
pub const SHORTEST_STAGED_LOOP: u64 = 12;
/// A longer body needs more resident threads than the shared memory would leave.
pub const MOST_STAGED_COST: u32 = 256;
/// How many entries of its own list of indices a thread loads at once. Each more takes a register.
pub const ENTRIES_IN_A_BATCH: i64 = 4;

/// A thread's share of the 48 KB of shared memory that any GPU gives a block, less what reductions take.
const MOST_TILE_WORDS: u32 = 41;
const CACHE_LINE_BYTES: u32 = 128;
const WIDEST_ACCESS_BYTES: u32 = 16;
pub(super) const LIGHT_COST: u32 = 24;
pub(super) const MEDIUM_COST: u32 = 64;
const STENCIL_COST: u32 = 160;
/// What a thread should be loading at once to keep the memory busy.
const BYTES_IN_FLIGHT: u32 = 32;
/// What a stencil's items may hold in registers, besides what they share.
const MOST_UNSHARED_BYTES: u32 = 128;
const ITERATIONS_FOR_A_REDUCING_LANE: u64 = 8;
const MOST_LOADS_IN_A_BATCH: usize = 16;
const WINDOW_COST: u32 = 512;
const WIDE_STENCIL_POINTS: usize = 15;
/// An axis of a known count has several items only if it is at least this long.
const SHORTEST_AXIS_WITH_ITEMS: u64 = 32;

/// How many iterations a thread runs side by side along each of the first axes. A GPU starts blocks only so fast, so
/// a light nest needs more items if the user `limits_blocks`.
pub(crate) fn items(
    unit: &Unit,
    references: &References,
    axes: &[Loop],
    body: &[Stmt],
    limits_blocks: bool,
) -> Vec<u32> {
    let is_irregular = |stmt: &Stmt| {
        use StmtKind::*;
        matches!(stmt.kind, While { .. } | Atomic(_))
            || matches!(stmt.kind, Declare(var, _) if unit.vars[var].is_array() && matches!(unit.vars[var].storage, Storage::Local))
    };
    let uses = Uses::of(unit, body);
    if has_jumps(body) || any_stmt(body, &is_irregular) || uses.reach > Reach::Nothing {
        return Vec::new();
    }
    let is_long = |axis: &Loop| {
        let count = references.range(axis.id).and_then(|range| range.constant_count());
        count.is_none_or(|count| count >= SHORTEST_AXIS_WITH_ITEMS)
    };
    if let [x, y, ..] = axes
        && is_long(x)
        && is_long(y)
        && is_product(unit, references, [x, y], body)
    {
        return vec![4, 4];
    }
    let Some(position) = axes.iter().take(3).rposition(is_long) else { return Vec::new() };
    let is_divergent = any_stmt(
        body,
        &|stmt| matches!(&stmt.kind, StmtKind::If { then, otherwise, .. } if cost(unit, then) + cost(unit, otherwise) > LIGHT_COST),
    );
    // Each item of such a nest takes many cache lines, which a thread must finish with before they are evicted.
    let scatters = (references.all.iter())
        .any(|store| store.writes && matches!(stride(references, store, axes[0].index), Stride::Leaping(_)));
    let cost = cost(unit, body);
    let loaded = loaded_bytes(unit, references);
    let is_stencil = |axis: usize| axis > 0 && cost <= STENCIL_COST && reuses_along(references, &axes[axis]);
    let most_for_stencil = MOST_UNSHARED_BYTES / unshared_bytes(unit, references, axes).max(1);
    let is_light_in_windows = cost <= WINDOW_COST
        || !has_slow_arithmetic(body)
            && any_stmt(body, &|stmt| as_loop(stmt).is_some_and(|it| is_likely_window(unit, it)));
    let count = match cost {
        _ if is_divergent || scatters => 1,
        _ if position == 2
            && is_stencil(1)
            && is_stencil(2)
            && most_for_stencil >= 16
            && is_wide_and_single(unit, references) =>
        {
            return vec![1, 4, 4];
        }
        _ if is_stencil(position) => 1 << most_for_stencil.clamp(1, 8).ilog2(),
        _ if position > 0 && is_light_in_windows && slides_along(references, &axes[position]) => 4,
        _ if cost > MEDIUM_COST => 1,
        // More items only keep more loads in flight. Past what the memory needs, they cost registers.
        _ if cost > LIGHT_COST => (BYTES_IN_FLIGHT / 2 / loaded).clamp(1, 2),
        _ if has_slow_arithmetic(body) => (BYTES_IN_FLIGHT * 2 / loaded).clamp(1, 2),
        _ if loaded * 2 <= BYTES_IN_FLIGHT => 4,
        _ if limits_blocks => 2,
        _ => (BYTES_IN_FLIGHT * 3 / 2 / loaded).clamp(1, 2),
    };
    [vec![1; position], vec![count]].concat()
}

/// How many iterations of a vector loop a lane runs side by side, to keep enough loads in flight.
pub(crate) fn items_for_a_lane(unit: &Unit, header: &Loop, references: &References) -> u32 {
    let count = references.range(header.id).and_then(|range| range.constant_count());
    let is_simple = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Declare(..) | StmtKind::Assign(..));
    let uses = Uses::of(unit, &header.body);
    let gains = count.is_none_or(|count| count >= 4 * GANG_THREADS as u64)
        && header.body.iter().all(is_simple)
        && uses.reach == Reach::Nothing
        && uses.declared.iter().all(|&var| !unit.vars[var].is_array())
        && !has_slow_arithmetic(&header.body)
        && cost(unit, &header.body) <= LIGHT_COST;
    if gains { 4 } else { 1 }
}

/// Combining the lanes' results takes as long as several iterations, so each lane of a reduction gets several.
pub(crate) fn lanes_for_short_loop(count: u64, reduces: bool) -> i64 {
    let lanes = if reduces { count.div_ceil(ITERATIONS_FOR_A_REDUCING_LANE) } else { count };
    (lanes.next_power_of_two() as i64).min(WARP)
}

/// Lanes that leap through memory are better few, so that neighbouring rows in a warp share what they load.
/// 0 leaves the choice to the launch.
pub(crate) fn lanes_across_rows(rows: Expr) -> Expr {
    let int = |value| Expr::int(value, Type::I64);
    Expr::select(Expr::binary(BinaryOp::Less, rows, int(2048)), int(0), int(8))
}

/// How many items make one access of the widest kind, if the nest is light and its elements are small.
pub(crate) fn wide_items(items: &[u32], rows: &[Row]) -> Option<u32> {
    let count = WIDEST_ACCESS_BYTES / rows.iter().map(|row| row.element_bytes).max()?;
    (items == [4] && count >= 4).then_some(count)
}

/// How many elements of each row go through shared memory at once. Rows for which there is no room are dropped.
pub(crate) fn tile_width(rows: &mut Vec<Row>) -> Option<u32> {
    rows.retain(|row| row.span() <= 4);
    while let Some(largest) = rows.iter().map(|row| row.element_bytes).max() {
        let fits = |&width: &u32| {
            largest * width <= CACHE_LINE_BYTES
                && rows.iter().all(|row| 2 * row.span() <= width)
                && rows.iter().map(|row| row.words(width)).sum::<u32>() <= MOST_TILE_WORDS
        };
        if let Some(width) = [32, 16, 8, 4].into_iter().find(fits) {
            return Some(width);
        }
        rows.pop();
    }
    None
}

/// How many trips of a sequential loop make their loads together, if each has loads of these types that can be made
/// early. Each later size takes what the one before it leaves.
pub fn trips_in_a_batch(unit: &Unit, header: &Loop, types: &[Type]) -> &'static [i64] {
    let is_one_word = matches!(types, [only] if unit.size_of(only).is_some_and(|bytes| bytes <= 4));
    let loads = types.len();
    match cost(unit, &header.body) {
        _ if is_short(header) || !(1..=MOST_LOADS_IN_A_BATCH / 2).contains(&loads) => &[],
        cost if cost <= LIGHT_COST / 2 && is_one_word => &[16, 4],
        cost if cost <= LIGHT_COST && 8 * loads <= MOST_LOADS_IN_A_BATCH => &[8],
        cost if cost <= 2 * MEDIUM_COST && 4 * loads <= MOST_LOADS_IN_A_BATCH => &[4],
        cost if cost <= MOST_FUSED_COST => &[2],
        _ => &[],
    }
}

/// Whether a loop of unknown length is light enough to be one over a filter's few taps.
pub fn is_likely_window(unit: &Unit, header: &Loop) -> bool {
    header.count().as_int().is_none() && cost(unit, &header.body) <= LIGHT_COST / 2
}

/// Whether a loop gains from reading its list of indices in batches. Trips with no branch overlap by themselves.
pub fn batches_its_list(header: &Loop) -> bool {
    !is_short(header) && has_slow_arithmetic(&header.body)
}

fn is_short(header: &Loop) -> bool {
    is_short_row(&header.count())
}

pub fn is_short_row(count: &Expr) -> bool {
    count.as_int().is_some_and(|count| count as u64 <= LONGEST_LOOP_IN_A_THREAD)
}

/// Whether a short inner loop moves a read along the axis, as a convolution does, so that neighbours share loads.
fn slides_along(references: &References, axis: &Loop) -> bool {
    let slides = |reference: &Reference, subscript: &Polynomial| {
        let factor = |index| {
            subscript.split(Atom::Index(index)).map(|(factor, _)| factor).filter(|factor| !factor.is_zero())
        };
        references.ranges_around(reference).iter().any(|range| {
            range.index != axis.index
                && range.constant_count().is_none_or(|count| (3..=LONGEST_WINDOW).contains(&count))
                && factor(axis.index).is_some_and(|own| factor(range.index) == Some(own))
        })
    };
    references.all.iter().filter(|reference| !reference.writes).any(|reference| {
        (reference.location.steps.iter())
            .any(|step| matches!(step, Selector::Index(Some(subscript)) if slides(reference, subscript)))
    })
}

fn loads<'a>(unit: &Unit, references: &'a References) -> HashMap<&'a Location, u32> {
    (references.all.iter())
        .filter(|reference| !reference.writes && unit.vars[reference.place.var].is_array())
        .map(|reference| {
            (&reference.location, unit.size_of(&unit.type_of(&reference.place)).unwrap_or(8).min(64) as u32)
        })
        .collect()
}

fn loaded_bytes(unit: &Unit, references: &References) -> u32 {
    loads(unit, references).values().sum::<u32>().max(1)
}

/// Whether a stencil has so many points that cache traffic limits it, and they take one register each.
fn is_wide_and_single(unit: &Unit, references: &References) -> bool {
    let loads = loads(unit, references);
    loads.len() >= WIDE_STENCIL_POINTS && loads.values().all(|&bytes| bytes <= 4)
}

/// Whether statements are cheap enough to run in every iteration of the loop that follows them.
pub(crate) fn is_worth_repeating(unit: &Unit, prefix: &[Stmt]) -> bool {
    cost(unit, prefix) <= MEDIUM_COST
}

/// Whether a light inner loop, the same in all threads, loads values that each of the two axes shares.
fn is_product(unit: &Unit, references: &References, axes: [&Loop; 2], body: &[Stmt]) -> bool {
    let mut uses = Uses::of(unit, body);
    uses.declared.extend(axes.map(|axis| axis.index));
    let [inner] = outermost_loops(body)[..] else { return false };
    let is_shared_along = |along: &Loop, across: &Loop| {
        references.all.iter().filter(|reference| !reference.writes).any(|reference| {
            let moves = |header: &Loop| stride(references, reference, header.index) != Stride::None;
            moves(inner) && moves(across) && !moves(along)
        })
    };
    let is_unheld_total = |store: &Reference| store.writes && unit.is_behind_pointer(&store.place);
    body.iter().any(|stmt| as_loop(stmt).is_some())
        && !references.within(inner.id).any(is_unheld_total)
        && has_invariant_bounds(unit, inner, &uses)
        && cost(unit, &inner.body) <= LIGHT_COST
        && is_shared_along(axes[0], axes[1])
        && is_shared_along(axes[1], axes[0])
}

/// Whether at least three reads of one array differ only in their place along the axis.
pub(crate) fn reuses_along(references: &References, axis: &Loop) -> bool {
    let reads = || references.all.iter().filter(|reference| !reference.writes).map(|read| &read.location);
    reads().any(|middle| {
        reads().any(|before| is_next(before, middle, axis))
            && reads().any(|after| is_next(middle, after, axis))
    })
}

/// What an iteration loads that none of its neighbours does, such as a stencil's coefficients.
fn unshared_bytes(unit: &Unit, references: &References, axes: &[Loop]) -> u32 {
    let loads = loads(unit, references);
    let is_own = |own: &Location| {
        let is_beside = |other, axis| is_next(own, other, axis) || is_next(other, own, axis);
        let moves = |read: &Reference, axis: &Loop| stride(references, read, axis.index) != Stride::None;
        references.all.iter().any(|read| read.location == *own && axes.iter().all(|axis| moves(read, axis)))
            && !loads.keys().any(|other| axes.iter().any(|axis| is_beside(other, axis)))
    };
    loads.iter().filter(|(location, _)| is_own(location)).map(|(_, bytes)| bytes).sum()
}

/// Whether the next iteration along the axis has at `a` what this one has at `b`.
fn is_next(a: &Location, b: &Location, axis: &Loop) -> bool {
    let shifted = |steps: (&Selector, &Selector)| match steps {
        (Selector::Index(Some(a)), Selector::Index(Some(b))) => {
            a.split(Atom::Index(axis.index)).is_some_and(|(factor, _)| b.clone() - a.clone() == factor)
        }
        (a, b) => a == b && *a != Selector::Index(None),
    };
    a.base == b.base && a != b && a.steps.iter().zip(&b.steps).all(shifted)
}
