//! Second versions of a kernel, for sizes that suit another schedule and that only the launch knows.

use std::cmp::Ordering;

use oxacc_ir::*;

use super::demand::{Rows, harmless_count, joined_loops, least_leaps};
use super::{registers, tuning};
use crate::analysis::nests::{as_loop, outermost_loops, rectangular_nest, stated_levels};
use crate::analysis::reduction::reductions;
use crate::analysis::references::References;
use crate::analysis::uses::{Uses, is_local_array};
use crate::context::Context;
use crate::model::{Gangs, Kernel, Work};

/// Each is named for its rows, which are the outer loop's iterations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// A thread for each row would leave most of a GPU idle.
    FewAndLong,
    /// The clauses put lanes along a loop that leaps through memory, and the loop around it does not.
    ManyAndLeaping,
    /// Lanes would share lists of unknown length one after another, such as the few particles of each nearby cell.
    ManyWithLists,
    /// Loops without a directive would take a whole gang for a handful of iterations.
    Short,
}

impl Version {
    /// The one that is worth having beside `usual`, which was made from `code`, and host code for when it runs.
    pub fn beside(cx: &Context, usual: &Kernel, code: &[Stmt]) -> Option<(Version, Expr)> {
        match &usual.work {
            Work::Nest(nest) if nest.axes.len() == 1 && !nest.is_rare && cx.options.gpu => {
                Some((Version::FewAndLong, few_long_rows(cx, code)?))
            }
            Work::Gangs(gangs) => without_lanes(cx, usual, gangs, code),
            _ => None,
        }
    }

    pub fn rows(self) -> Rows {
        if self == Version::FewAndLong { Rows::Few } else { Rows::ForOneThread }
    }
}

fn few_long_rows(cx: &Context, code: &[Stmt]) -> Option<Expr> {
    let (outer, uses) = (as_loop(code.last()?)?, Uses::of(cx.unit, code));
    let is_reduction = |header: &&Loop| cx.is_parallel(header) && !reductions(header).is_empty();
    let inner = outermost_loops(&outer.body).into_iter().find(is_reduction)?;
    let inner = rectangular_nest(cx.unit, inner);
    let [rows, length] = [&[outer][..], &inner].map(|loops| harmless_count(cx.unit, loops, &uses));
    all_in_order(vec![(rows?, long(tuning::MOST_FEW_ROWS)), (long(tuning::GANG_THREADS), length?)])
}

fn without_lanes(cx: &Context, usual: &Kernel, gangs: &Gangs, code: &[Stmt]) -> Option<(Version, Expr)> {
    let (last, uses) = (code.last()?, Uses::of(cx.unit, code));
    let header = as_loop(last).filter(|header| cx.is_parallel(header) && uses.routine_level.is_none())?;
    let references = cx.references(last);
    let outer = joined_loops(cx, &references, header);
    let inner = shared_loops_in(gangs, &outer.last()?.body).into_iter();
    let inner: Vec<_> = inner.map(|header| joined_loops(cx, &references, header)).collect();

    let mut arrays = uses.declared.iter().map(|&var| &cx.unit.vars[var]).filter(|var| is_local_array(var));
    let for_many = (leaps(&references, &outer, &inner).then_some(Version::ManyAndLeaping))
        .or_else(|| has_lists(&references, &outer, &inner).then_some(Version::ManyWithLists));
    if let Some(version) = for_many.filter(|_| arrays.all(|array| registers::can_hold(cx.unit, array))) {
        let test = (long(tuning::MOST_FEW_ROWS + 1), harmless_count(cx.unit, &outer, &uses)?);
        return Some((version, all_in_order(vec![test])?));
    }
    // With no array to share, the launch gives a short row few lanes by itself.
    Some((Version::Short, short_rows(cx, &inner, &uses).filter(|_| !usual.homes.is_empty())?))
}

/// Whether lanes would coalesce better along `outer` than along some inner nest, and no worse than along any.
fn leaps(references: &References, outer: &[&Loop], inner: &[Vec<&Loop>]) -> bool {
    let against_outer = |nest: &Vec<&Loop>| {
        least_leaps(references, nest[0], nest).cmp(&least_leaps(references, nest[0], outer))
    };
    let orders = Vec::from_iter(inner.iter().map(against_outer));
    orders.contains(&Ordering::Greater) && !orders.contains(&Ordering::Less)
}

fn has_lists(references: &References, outer: &[&Loop], inner: &[Vec<&Loop>]) -> bool {
    let rows = outer.last().map_or(Vec::new(), |header| outermost_loops(&header.body));
    let is_one_of_many_lists = |nest: &Vec<&Loop>| {
        nest.iter().all(|header| stated_levels(header).is_empty())
            && references.range(nest[0].id).is_some_and(|range| range.last.is_none())
            && rows.iter().all(|row| row.id != nest[0].id)
    };
    !inner.is_empty() && inner.iter().all(is_one_of_many_lists)
}

/// Host code for whether the inner nests are short, if none has a directive.
fn short_rows(cx: &Context, inner: &[Vec<&Loop>], uses: &Uses) -> Option<Expr> {
    let is_short = |nest: &Vec<&Loop>| {
        let count = harmless_count(cx.unit, nest, uses).filter(|_| !cx.decisions[&nest[0].id].is_marked)?;
        Some((count, long(tuning::LONGEST_SHORT_ROW)))
    };
    all_in_order(inner.iter().map(is_short).collect::<Option<_>>()?)
}

fn shared_loops_in<'a>(gangs: &Gangs, body: &'a [Stmt]) -> Vec<&'a Loop> {
    let with_inner = |header: &'a Loop| {
        let own = gangs.code.loops.contains_key(&header.id).then_some(header);
        own.into_iter().chain(shared_loops_in(gangs, &header.body))
    };
    outermost_loops(body).into_iter().flat_map(with_inner).collect()
}

/// Host code for whether each pair's first is at most its second. `None` if that cannot be.
fn all_in_order(mut pairs: Vec<(Expr, Expr)>) -> Option<Expr> {
    let fails =
        |(low, high): &(Expr, Expr)| low.as_int().zip(high.as_int()).is_some_and(|(low, high)| low > high);
    pairs.dedup();
    let may_hold = !pairs.iter().any(fails);
    let tests = pairs.into_iter().map(|(low, high)| Expr::binary(BinaryOp::LessOrEqual, low, high));
    Expr::all_of(tests).filter(|_| may_hold)
}

fn long(value: i64) -> Expr {
    Expr::int(value, Type::I64)
}
