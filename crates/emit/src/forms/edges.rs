//! Splits a row of a CPU form where a test of its index changes, so that each stretch runs with no branch.
//!
//! Fused nests of unequal bounds have such a test, and so do loops that treat a boundary apart.

use std::collections::BTreeMap;

use oxacc_ir::visit::{any_stmt, changed_in_loop};
use oxacc_ir::*;

use super::Builder;
use super::builder::IndexRange;
use super::wraps::Unwrapper;
use crate::c::LoopStyle;

/// A condition that holds for one unbroken stretch of a row.
#[derive(Default)]
pub struct Stretch {
    /// What is the same throughout the row.
    tests: Vec<Expr>,
    /// The index is at least each of these.
    pub starts: Vec<Expr>,
    /// It is less than each of these.
    pub ends: Vec<Expr>,
}

/// What a row runs within a stretch, and outside it.
struct Split {
    stretch: Stretch,
    inside: Vec<Stmt>,
    outside: Vec<Stmt>,
    outer_style: LoopStyle,
}

impl Builder<'_> {
    /// Runs the iterations numbered from `from` up to `to`, with the row's edges apart if that pays.
    pub fn row(&mut self, range: &IndexRange, bounds: [Expr; 2], style: LoopStyle, body: Vec<Stmt>) -> Stmt {
        let split = (range.step.as_int() == Some(1)).then(|| self.split(range, style, &body)).flatten();
        match split {
            Some(split) => self.in_stretches(range, bounds, style, split),
            None => self.iterations(range, bounds, style, body),
        }
    }

    fn split(&mut self, range: &IndexRange, style: LoopStyle, body: &[Stmt]) -> Option<Split> {
        let changed = changed_in_loop(range.index, body);
        let is_steady = |expr: &Expr| {
            !expr.any(&|expr| match &expr.kind {
                ExprKind::Load(place) => place.as_var().is_none_or(|var| {
                    changed.contains(&var)
                        || self.style.by_address.contains(&var)
                        || matches!(self.unit.vars[var].storage, Storage::Indirect | Storage::Global { .. })
                }),
                // A test that another one guards must not be able to trap.
                ExprKind::Binary(op, ..) => matches!(op, BinaryOp::Divide | BinaryOp::Remainder),
                kind => !matches!(kind, ExprKind::Int(_) | ExprKind::Cast(_) | ExprKind::Unary(..)),
            })
        };
        let (split, remark) = match Split::at_branch(range.index, style, body, &is_steady) {
            Some(split) => (
                split,
                "Rows are split where a test of the index changes, so that their insides have no branch",
            ),
            None if style == LoopStyle::Simd && self.variant.is_fast => (
                Split::at_wraps(self.unit, range, body, &is_steady)?,
                "Rows' ends run apart, so that subscripts between them need no clamping or wrapping",
            ),
            None => return None,
        };
        self.remark(remark);
        Some(split)
    }

    fn in_stretches(
        &mut self,
        range: &IndexRange,
        [from, to]: [Expr; 2],
        style: LoopStyle,
        split: Split,
    ) -> Stmt {
        let Split { stretch, inside, outside, outer_style } = split;
        let mut code = Vec::new();
        let number = |index: Expr| index - range.first.clone().cast(Type::I64);
        let [least, greatest] =
            [BinaryOp::Min, BinaryOp::Max].map(|op| move |left, right| Expr::binary(op, left, right));
        let start = least(stretch.starts.into_iter().map(number).fold(from.clone(), greatest), to.clone());
        let start = self.named(&mut code, "inner_from", start);
        let end = greatest(stretch.ends.into_iter().map(number).fold(to.clone(), least), start.clone());
        // The start stays the same from row to row, and so does most of the address arithmetic.
        let holds = Expr::all_of(stretch.tests);
        let end = holds.map_or(end.clone(), |holds| Expr::select(holds, end, start.clone()));
        let end = self.named(&mut code, "inner_to", end);
        code.push(self.iterations(range, [start.clone(), end.clone()], style, inside));
        if !outside.is_empty() {
            let sides = [0, 2, 1].map(|bound| Expr::int(bound, Type::I32));
            code.push(self.up_to("side", LoopStyle::Rolled, sides, |builder, side| {
                let mut code = Vec::new();
                let bounds =
                    [("edge_from", end, from), ("edge_to", to, start)].map(|(name, after, before)| {
                        builder.named(&mut code, name, Expr::select(side.clone(), after, before))
                    });
                code.push(builder.iterations(range, bounds, outer_style, outside));
                code
            }));
        }
        self.block(code)
    }
}

impl Split {
    /// If all that `body` does is to branch on a test of the index.
    fn at_branch(
        index: VarId,
        style: LoopStyle,
        body: &[Stmt],
        is_steady: &impl Fn(&Expr) -> bool,
    ) -> Option<Split> {
        let [Stmt { kind: StmtKind::If { condition, then, otherwise }, .. }] = body else { return None };
        let mut stretch = Stretch::default();
        stretch.add(condition, index, is_steady)?;
        // Fused nests guard their parts there. Those edges are thin, and masked lanes that reach past an array's
        // end take a processor hundreds of cycles.
        let is_guard = |stmt: &Stmt| {
            matches!(&stmt.kind, StmtKind::If { condition, otherwise, .. }
                if otherwise.is_empty() && Stretch::default().add(condition, index, is_steady).is_some())
        };
        let outer_style =
            if otherwise.len() > 1 && otherwise.iter().any(is_guard) { LoopStyle::Scalar } else { style };
        Some(Split { stretch, inside: then.clone(), outside: otherwise.clone(), outer_style })
    }

    fn at_wraps(
        unit: &Unit,
        range: &IndexRange,
        body: &[Stmt],
        is_steady: &impl Fn(&Expr) -> bool,
    ) -> Option<Split> {
        let is_label = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Label(_));
        (unit.vars[range.index].ty == Type::I32 && !any_stmt(body, &is_label)).then_some(())?;
        let mut unwrapper = Unwrapper {
            unit,
            middle: range.first.clone().cast(Type::I64) + range.count.clone().cast(Type::I64) / 2,
            is_steady,
            stretch: Stretch::default(),
            offsets: BTreeMap::from([(range.index, Expr::int(0, Type::I64))]),
        };
        let mut inside = body.to_vec();
        unwrapper.unwrap(&mut inside);
        let stretch = Some(unwrapper.stretch).filter(|it| !it.starts.is_empty() || !it.ends.is_empty())?;
        Some(Split { stretch, inside, outside: body.to_vec(), outer_style: LoopStyle::Simd })
    }
}

impl Stretch {
    fn add(&mut self, condition: &Expr, index: VarId, is_steady: &impl Fn(&Expr) -> bool) -> Option<()> {
        use BinaryOp::*;
        if is_steady(condition) {
            self.tests.push(condition.clone());
            return Some(());
        }
        let ExprKind::Binary(op, left, right) = &condition.kind else { return None };
        if *op == And {
            return self.add(left, index, is_steady).and(self.add(right, index, is_steady));
        }
        let are_signed = [left, right].iter().all(|side| matches!(side.ty, Type::Int { signed: true, .. }));
        (left.as_var() == Some(index) && are_signed && is_steady(right)).then_some(())?;
        let bound = (**right).clone().cast(Type::I64);
        // No loop runs this far, and arithmetic on such a bound cannot overflow.
        let [low, high] = [-1 << 62, 1 << 62].map(|limit| Expr::int(limit, Type::I64));
        let is_narrow = matches!(right.ty, Type::Int { bytes: ..8, .. });
        let bound = if is_narrow { bound } else { Expr::binary(Max, Expr::binary(Min, bound, high), low) };
        self.bound(*op, bound)
    }

    /// Keeps the part where the index compares so with a 64-bit value.
    pub fn bound(&mut self, op: BinaryOp, bound: Expr) -> Option<()> {
        use BinaryOp::*;
        match op {
            GreaterOrEqual => self.starts.push(bound),
            Greater => self.starts.push(bound + 1),
            Less => self.ends.push(bound),
            LessOrEqual => self.ends.push(bound + 1),
            _ => return None,
        }
        Some(())
    }
}
