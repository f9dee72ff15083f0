//! Whether nests give the same results when their iterations run together.
//!
//! Each nest's own iterations are already known to be independent, so only references in different nests are tested.

use std::collections::BTreeSet;

use oxacc_ir::*;
use oxacc_source::Span;

use super::body::{in_space, nested};
use super::member::Member;
use super::space::Space;
use crate::analysis::aliasing::reachability;
use crate::analysis::dependence::{Apart, Assumptions, DependenceTest};
use crate::analysis::nests::as_loop;
use crate::analysis::references::{Reference, References};
use crate::analysis::uses::{Uses, Vars, bounds};
use crate::context::Context;

/// What is known of the members however their iterations are paired.
pub struct Survey {
    /// Those of all the members, each in its own loops.
    pub references: References,
    /// The pairs of members of which neither touches what the other writes, if `apart` holds.
    unrelated: BTreeSet<[usize; 2]>,
    apart: Apart,
}

/// A reduction's result belongs to a whole nest, so no other may use it.
pub fn may_share_launch(members: &[Member]) -> bool {
    let is_shared = |var: VarId| members.iter().filter(|member| member.uses.mentions(var)).count() > 1;
    !members.iter().flat_map(Member::reduced).any(is_shared)
}

impl Survey {
    pub fn of(cx: &mut Context, members: &[Member]) -> Survey {
        let all = repeated(cx, members.iter().map(|member| member.stmt.clone()).collect(), 2);
        let references = cx.references(&all);
        let member_of = |reference: &Reference| {
            let outermost = references.ranges[*reference.loops.get(1)?].id;
            members.iter().position(|member| member.headers[0].id == outermost)
        };
        let (mut unrelated, mut apart) = (BTreeSet::new(), unforeseen_overlaps(cx.unit, members));
        for pair in (0..members.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later])) {
            let is_tested = |a: &Reference, b: &Reference| ordered(member_of(a), member_of(b)) == Some(pair);
            if let Some(assumptions) = test(cx, &references, &is_tested).and_then(Assumptions::only_apart) {
                unrelated.insert(pair);
                apart.extend(assumptions);
            }
        }
        apart.extend(members.iter().flat_map(|member| &member.assumptions));
        Survey { references, unrelated, apart }
    }

    /// What must hold for the members to run in the space. `None` if they cannot.
    pub fn assumptions(&self, cx: &mut Context, members: &[Member], space: &Space) -> Option<Assumptions> {
        let limits =
            Uses::of_exprs(cx.unit, members.iter().flat_map(|member| &member.headers).flat_map(bounds));
        members.iter().all(|member| limits.is_invariant_in(&member.uses)).then_some(())?;
        // A loop of one iteration around each member's statements tells whose a reference is.
        let mark = |(member, place)| {
            let body = in_space(cx, member, place);
            repeated(cx, body, 1)
        };
        let marked: Vec<Stmt> = members.iter().zip(&space.placements).map(mark).collect();
        let marks: Vec<LoopId> = marked.iter().filter_map(|stmt| Some(as_loop(stmt)?.id)).collect();
        let mut assumptions = Assumptions { apart: self.apart.clone(), provisos: Vec::new() };
        for level in 0..space.headers.len() {
            let references = cx.references(&nested(&space.headers[level..], marked.clone(), Span::default()));
            let depth = space.headers.len() - level;
            let member_of = |reference: &Reference| {
                let mark = references.ranges[*reference.loops.get(depth)?].id;
                marks.iter().position(|&id| id == mark)
            };
            let is_tested = |a: &Reference, b: &Reference| {
                ordered(member_of(a), member_of(b)).is_some_and(|pair| !self.unrelated.contains(&pair))
            };
            assumptions.add(test(cx, &references, &is_tested)?);
        }
        let whole = Uses::of_stmt(cx.unit, &nested(&space.headers, marked, Span::default()));
        Uses::of_exprs(cx.unit, &assumptions.provisos).is_invariant_in(&whole).then_some(assumptions)
    }
}

fn test(
    cx: &Context,
    references: &References,
    is_tested: &impl Fn(&Reference, &Reference) -> bool,
) -> Option<Assumptions> {
    let test =
        DependenceTest { unit: cx.unit, global_reads: &cx.global_reads, references, privates: &Vars::new() };
    test.run_on_pairs(is_tested).ok()
}

/// The numbers of two different members, in order.
fn ordered(a: Option<usize>, b: Option<usize>) -> Option<[usize; 2]> {
    let (a, b) = (a?, b?);
    (a != b).then_some([a.min(b), a.max(b)])
}

/// The overlaps that the dependence test does not look for: with what bounds read, and between Fortran variables.
/// The language forbids the latter, but programs pass one array as two dummies, and separate launches forgive it.
fn unforeseen_overlaps(unit: &Unit, members: &[Member]) -> Apart {
    let is_aggregate = |var: &VarId| unit.vars[*var].host().is_some_and(|host| host.is_aggregate);
    let mut pairs = Apart::new();
    for (position, writer) in members.iter().enumerate() {
        let others = members.iter().enumerate().filter(|(other, _)| *other != position);
        let used: Vars = others.flat_map(|(_, member)| member.uses.free()).filter(is_aggregate).collect();
        for written in writer.uses.outputs().filter(is_aggregate) {
            let is_doubtful = |&other: &VarId| {
                let [a, b] = [written, other].map(|var| &unit.vars[var]);
                other != written && (unit.language == Language::Fortran || may_meet(a, b))
            };
            pairs.extend(
                used.iter()
                    .copied()
                    .filter(is_doubtful)
                    .map(|other| [written.min(other), written.max(other)]),
            );
        }
    }
    pairs
}

/// In C, `restrict` and types say less across nests than within one: two members of one name may be one pointer, and
/// a workspace may hold another type each time.
fn may_meet(a: &Var, b: &Var) -> bool {
    let is_indirect = |var: &Var| {
        reachability(var) == Aliasing::Pointer || var.host().is_some_and(|host| host.pointer.is_some())
    };
    [a, b].into_iter().all(|var| reachability(var) != Aliasing::None) && (is_indirect(a) || is_indirect(b))
}

/// A loop around `body`, for analysis only.
fn repeated(cx: &mut Context, body: Vec<Stmt>, times: i64) -> Stmt {
    let (id, index) = (cx.unit.new_loop(), cx.unit.new_local("pass", Type::I32, Span::default()));
    let [first, last, step] = [1, times, 1].map(|bound| Expr::int(bound, Type::I32));
    StmtKind::Loop(Box::new(Loop { id, index, first, last, step, body, directive: None })).at(Span::default())
}
