//! Finds subscripts that are clamped or wrapped around at a row's ends, such as `min(i + 1, n)` and `mod(i, n) + 1`.
//!
//! Between those ends they are plain, so SIMD lanes can load neighbouring elements together.

use std::collections::BTreeMap;

use oxacc_ir::visit::{Part, each_part_mut, each_var};
use oxacc_ir::*;
use oxacc_plan::tuning;

use super::edges::Stretch;

pub struct Unwrapper<'a, Steady> {
    pub unit: &'a Unit,
    /// The index in the middle of the row. What holds there is taken to be usual.
    pub middle: Expr,
    /// Whether a value is the same throughout the row, and can be worked out ahead of it.
    pub is_steady: Steady,
    pub stretch: Stretch,
    /// The index, and the variables that now hold it plus something.
    pub offsets: BTreeMap<VarId, Expr>,
}

impl<Steady: Fn(&Expr) -> bool> Unwrapper<'_, Steady> {
    /// Rewrites a row's body, which holds no label, for the iterations within `self.stretch`.
    pub fn unwrap(&mut self, body: &mut Vec<Stmt>) {
        for mut stmt in std::mem::take(body) {
            if let StmtKind::If { condition, then, otherwise } = &mut stmt.kind
                && let [Stmt { kind: StmtKind::Assign(place, _), .. }] = &then[..]
                && otherwise.is_empty()
                && place.as_var().is_some_and(|var| self.offsets.contains_key(&var))
                && self.assume(condition, false).is_some()
            {
                continue;
            }
            // A loop's condition is tested again after its body.
            if !stmt.bodies().is_empty() && !matches!(stmt.kind, StmtKind::Block(..)) {
                self.forget_what_changes(&stmt);
            }
            for part in stmt.parts_mut() {
                each_part_mut(part, &mut |part| {
                    if let Part::Place(place, _) = part {
                        place.indices_mut().for_each(|subscript| self.simplify(subscript));
                    }
                });
            }
            let assigned = match &mut stmt.kind {
                StmtKind::Assign(place, value) => place.as_var().map(|var| (var, value)),
                StmtKind::Declare(var, Some(value)) => Some((*var, value)),
                _ => None,
            };
            let known = assigned.filter(|(var, _)| self.is_plain_integer(*var)).and_then(|(var, value)| {
                self.simplify(value);
                Some((var, self.offset(value)?))
            });
            for inner in stmt.bodies_mut() {
                let before = self.offsets.clone();
                self.unwrap(inner);
                self.offsets = before;
            }
            self.forget_what_changes(&stmt);
            self.offsets.extend(known);
            body.push(stmt);
        }
    }

    fn forget_what_changes(&mut self, stmt: &Stmt) {
        each_var(std::slice::from_ref(stmt), &mut |var, access| {
            if access.writes() {
                self.offsets.remove(&var);
            }
        });
    }

    fn is_plain_integer(&self, var: VarId) -> bool {
        let var = &self.unit.vars[var];
        var.ty == Type::I32 && !var.is_array() && matches!(var.storage, Storage::Local)
    }

    fn simplify(&mut self, expr: &mut Expr) {
        for part in expr.parts_mut() {
            if let Part::Expr(operand) = part {
                self.simplify(operand);
            }
        }
        if let Some(plain) = self.usual_value(expr) {
            *expr = plain;
        }
    }

    fn usual_value(&mut self, expr: &Expr) -> Option<Expr> {
        use BinaryOp::*;
        match &expr.kind {
            _ if expr.ty != Type::I32 => None,
            ExprKind::Binary(op @ (Min | Max), left, right) => {
                let (moving, bound) = if self.offset(left).is_some() { (left, right) } else { (right, left) };
                self.compare(if *op == Min { LessOrEqual } else { GreaterOrEqual }, moving, bound)?;
                Some((**moving).clone())
            }
            ExprKind::Binary(Remainder, moving, period)
                if self.is_bound(period) && !tuning::is_short_row(period) =>
            {
                let offset = self.offset(moving)?;
                let (zero, long) = (Expr::int(0, Type::I64), (**period).clone().cast(Type::I64));
                let divisor = Expr::binary(Max, long.clone(), Expr::int(1, Type::I64));
                let passed =
                    Expr::binary(Max, self.middle.clone() + offset.clone(), zero) / divisor * long.clone();
                self.stretch.starts.push(passed.clone() - offset.clone());
                self.stretch.ends.push(passed.clone() + long - offset);
                Some((**moving).clone() - passed.cast(Type::I32))
            }
            ExprKind::Select(operands) => {
                let [condition, then, otherwise] = &**operands;
                let holds = self.offset(then).is_some();
                (holds != self.offset(otherwise).is_some()).then_some(())?;
                self.assume(condition, holds)?;
                Some(if holds { then } else { otherwise }.clone())
            }
            _ => None,
        }
    }

    /// Narrows the stretch to where a comparison has this outcome.
    fn assume(&mut self, condition: &Expr, holds: bool) -> Option<()> {
        use BinaryOp::*;
        const OPPOSITES: [[BinaryOp; 2]; 3] =
            [[Less, GreaterOrEqual], [Greater, LessOrEqual], [Equal, NotEqual]];
        let ExprKind::Binary(op, moving, bound) = &condition.kind else { return None };
        let pair = OPPOSITES.iter().find(|pair| pair.contains(op))?;
        self.compare(if holds { *op } else { pair[usize::from(pair[0] == *op)] }, moving, bound)
    }

    fn compare(&mut self, op: BinaryOp, moving: &Expr, bound: &Expr) -> Option<()> {
        let offset = self.offset(moving).filter(|_| self.is_bound(bound))?;
        let bound = bound.clone().cast(Type::I64) - offset;
        if op != BinaryOp::NotEqual {
            return self.stretch.bound(op, bound);
        }
        let is_before = Expr::binary(BinaryOp::Less, bound.clone(), self.middle.clone());
        let [lowest, highest] =
            [i32::MIN.into(), i64::from(i32::MAX) + 1].map(|end| Expr::int(end, Type::I64));
        self.stretch.starts.push(Expr::select(is_before.clone(), bound.clone() + 1, lowest));
        self.stretch.ends.push(Expr::select(is_before, highest, bound));
        Some(())
    }

    /// What `expr` adds to the index.
    fn offset(&self, expr: &Expr) -> Option<Expr> {
        self.offsets.iter().find_map(|(&var, offset)| {
            let shift = expr.as_shift_of(var).filter(|shift| expr.ty == Type::I32 && !shift.is_reversed)?;
            shift.terms.iter().all(|(term, _)| self.is_bound(term)).then(|| offset.clone() + shift.offset())
        })
    }

    /// Sums of such values cannot overflow 64 bits.
    fn is_bound(&self, expr: &Expr) -> bool {
        expr.ty == Type::I32 && (self.is_steady)(expr)
    }
}
