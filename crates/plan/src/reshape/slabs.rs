//! Finds loops whose iterations each sweep through a slab of their own, as a vertical solver does for a row of columns.

use oxacc_ir::*;

use crate::analysis::nests::{as_loop, outermost_loops};
use crate::context::Context;
use crate::schedule::tuning;

/// With no GPU to fill, such a loop is best as it was written: a core keeps its slab in the cache between sweeps.
pub fn keeps_slabs(cx: &Context, stmt: &Stmt) -> bool {
    let is_row = |header: &&Loop| cx.is_parallel(header) && outermost_loops(&header.body).is_empty();
    let is_sweep = |header: &&Loop| {
        let rows = outermost_loops(&header.body);
        !cx.is_parallel(header) && !rows.is_empty() && rows.iter().all(is_row)
    };
    let outer = as_loop(stmt).filter(|outer| !cx.options.gpu && cx.is_always_parallel(outer));
    outer.is_some_and(|outer| {
        let loops = outermost_loops(&outer.body);
        !tuning::is_short_row(&outer.count()) && loops.len() > 1 && loops.iter().any(is_sweep)
    })
}
