//! Subscripts that are a loop's index plus or minus other terms.

use crate::{BinaryOp, Expr, ExprKind, Type, VarId};

#[derive(Clone, Debug, Default)]
pub struct Shift<'a> {
    /// Each with whether it is subtracted. None of them names the index.
    pub terms: Vec<(&'a Expr, bool)>,
    /// Whether the index itself is subtracted.
    pub is_reversed: bool,
    /// Whether any of the sums is of another type than a signed 64-bit integer.
    pub is_narrow: bool,
}

impl Expr {
    /// How this differs from `index`, if only by sums and differences.
    pub fn as_shift_of(&self, index: VarId) -> Option<Shift<'_>> {
        let mut shift = match &self.kind {
            _ if self.as_var() == Some(index) => return Some(Shift::default()),
            ExprKind::Cast(inner) if matches!(self.ty, Type::Int { bytes: 4.., .. }) => {
                inner.as_shift_of(index)?
            }
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) => {
                let subtracts = *op == BinaryOp::Subtract;
                let (mut shift, term, reverses) = match (left.reads(index), right.reads(index)) {
                    (true, false) => (left.as_shift_of(index)?, (&**right, subtracts), false),
                    (false, true) => (right.as_shift_of(index)?, (&**left, false), subtracts),
                    _ => return None,
                };
                shift.is_reversed ^= reverses;
                shift.terms.iter_mut().for_each(|(_, is_subtracted)| *is_subtracted ^= reverses);
                shift.terms.push(term);
                shift
            }
            _ => return None,
        };
        shift.is_narrow |= self.ty != Type::I64;
        Some(shift)
    }
}

impl Shift<'_> {
    /// The sum of the terms, in 64 bits.
    pub fn offset(&self) -> Expr {
        self.terms.iter().fold(Expr::int(0, Type::I64), |sum, &(term, is_subtracted)| {
            let term = term.clone().cast(Type::I64);
            if is_subtracted { sum - term } else { sum + term }
        })
    }
}
