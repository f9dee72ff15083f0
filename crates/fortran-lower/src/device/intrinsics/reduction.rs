//! Intrinsics that combine many elements into one: sums, extremes and their locations, and products of arrays.

use oxacc_fortran_sema::{self as sema, Intrinsic, IntrinsicCall, Result};
use oxacc_ir::{BinaryOp, DataRef, Expr, Reduction, Type, VarId};

use crate::device::Lowerer;
use crate::device::array::Array;
use crate::device::builder::truth;
use crate::device::expr::{compare, math, number, support};
use crate::device::index::{self, int};

/// The elements that go into one result.
#[derive(Clone)]
struct Terms {
    array: Array,
    mask: Option<Array>,
}

impl Terms {
    /// Those along `dimension`, at `others` in the other dimensions.
    fn line(&self, dimension: usize, others: &[Expr]) -> Terms {
        let line = |array: &Array| {
            let (array, others) = (array.clone(), others.to_vec());
            let extents = array.extents.get(dimension).cloned().into_iter().collect();
            Array::new(array.ty, extents, move |lowerer, own| {
                array.at(lowerer, &[&others[..dimension], own, &others[dimension..]].concat())
            })
        };
        Terms { array: line(&self.array), mask: self.mask.as_ref().map(line) }
    }

    /// One result for each line along `dimension`.
    fn along(
        self,
        dimension: usize,
        ty: sema::Type,
        result: impl Fn(&mut Lowerer, &Terms) -> Result<Expr> + 'static,
    ) -> Array {
        let mut extents = self.array.extents.clone();
        extents.remove(dimension);
        Array::new(ty, extents, move |lowerer, others| result(lowerer, &self.line(dimension, others)))
            .costly(true)
    }
}

impl Lowerer<'_> {
    pub(super) fn reduction(&mut self, call: &IntrinsicCall, ty: sema::Type) -> Result<Array> {
        let (terms, intrinsic, result) = (self.terms(call)?, call.intrinsic, self.value_type(ty)?);
        match self.dimension(call, terms.array.extents.len())? {
            Some(dimension) if terms.array.extents.len() > 1 => {
                Ok(terms.along(dimension, ty, move |lowerer, line| lowerer.reduce(intrinsic, line, &result)))
            }
            _ => Ok(Array::scalar(ty, self.reduce(intrinsic, &terms, &result)?)),
        }
    }

    /// `maxloc`, `minloc` and `findloc`.
    pub(super) fn location(&mut self, call: &IntrinsicCall, ty: sema::Type) -> Result<Array> {
        let (terms, intrinsic, result) = (self.terms(call)?, call.intrinsic, self.value_type(ty)?);
        let (wanted, back) = (self.optional_array(call, "value")?, self.optional_array(call, "back")?);
        let (extents, position_type) = (terms.array.extents.clone(), result.clone());
        let locate = move |lowerer: &mut Lowerer, terms: &Terms| {
            let [wanted, back] = [&wanted, &back]
                .map(|scalar| scalar.as_ref().map(|scalar| scalar.at(lowerer, &[])).transpose());
            lowerer.locate(intrinsic, terms, wanted?, back?)
        };
        match self.dimension(call, extents.len())? {
            Some(_) if extents.len() == 1 => Ok(Array::scalar(ty, locate(self, &terms)?.cast(result))),
            Some(dimension) => Ok(terms.along(dimension, ty, move |lowerer, line| {
                Ok(locate(lowerer, line)?.cast(position_type.clone()))
            })),
            None => {
                let place = locate(self, &terms)?;
                let is_found = Expr::binary(BinaryOp::Greater, place.clone(), int(0));
                let position = |position: Expr| {
                    Expr::select(is_found.clone(), position.cast(result.clone()), number(0, &result))
                };
                self.vector(ty, index::positions(&place, &extents).into_iter().map(position).collect())
            }
        }
    }

    pub(super) fn dot_product(&mut self, call: &IntrinsicCall, ty: sema::Type) -> Result<Array> {
        let (left, right) = (self.array(self.argument(call, 0)?)?, self.array(self.argument(call, 1)?)?);
        let extents = self.conform(&left.extents, &right.extents)?;
        let sum = self.sum_of_products(ty, extents, move |lowerer, positions| {
            let first = left.at(lowerer, positions)?;
            let first =
                if matches!(first.ty, Type::Complex(_)) { support("conjugate", vec![first]) } else { first };
            Ok([first, right.at(lowerer, positions)?])
        })?;
        Ok(Array::scalar(ty, sum))
    }

    pub(super) fn matmul(&mut self, call: &IntrinsicCall, ty: sema::Type) -> Result<Array> {
        let (left, right) =
            (self.cheap_array(self.argument(call, 0)?)?, self.cheap_array(self.argument(call, 1)?)?);
        let rows = left.extents.len() - 1;
        let inner = self.conform(&left.extents[rows..], &right.extents[..1])?;
        let extents = [&left.extents[..rows], &right.extents[1..]].concat();
        let product = Array::new(ty, extents, move |lowerer, positions| {
            let (left, right, positions) = (left.clone(), right.clone(), positions.to_vec());
            lowerer.sum_of_products(ty, inner.clone(), move |lowerer, k| {
                let (row, column) = positions.split_at(rows);
                Ok([left.at(lowerer, &[row, k].concat())?, right.at(lowerer, &[k, column].concat())?])
            })
        });
        Ok(product.costly(true))
    }

    /// How many elements of a logical array are true.
    pub(super) fn count_true(&mut self, mask: Array) -> Result<Expr> {
        self.reduce(Intrinsic::Count, &Terms { array: mask, mask: None }, &Type::I64)
    }

    fn terms(&mut self, call: &IntrinsicCall) -> Result<Terms> {
        let array = self.array(self.argument(call, 0)?)?;
        if array.ty.is_character() && call.intrinsic != Intrinsic::Findloc {
            return Err(self.unsupported(format!("`{}` of strings", call.intrinsic.name())));
        }
        let is_of_mask = call.intrinsic.argument_names().next() == Some("mask");
        Ok(Terms { array, mask: if is_of_mask { None } else { self.optional_array(call, "mask")? } })
    }

    fn sum_of_products(
        &mut self,
        ty: sema::Type,
        extents: Vec<Expr>,
        factors: impl Fn(&mut Lowerer, &[Expr]) -> Result<[Expr; 2]> + 'static,
    ) -> Result<Expr> {
        let (sum, product) = if ty.is_logical() {
            (Intrinsic::Any, BinaryOp::And)
        } else {
            (Intrinsic::Sum, BinaryOp::Multiply)
        };
        let array = Array::new(ty, extents, move |lowerer, positions| {
            factors(lowerer, positions).map(|[left, right]| Expr::binary(product, left, right))
        });
        let result = self.value_type(ty)?;
        self.reduce(sum, &Terms { array, mask: None }, &result)
    }

    fn reduce(&mut self, intrinsic: Intrinsic, terms: &Terms, ty: &Type) -> Result<Expr> {
        use Intrinsic::*;
        let (op, start) = match intrinsic {
            Norm2 => return self.norm(terms, ty),
            Maxval | Minval => return self.search(intrinsic, terms, ty),
            All => (BinaryOp::And, truth(true)),
            Any => (BinaryOp::Or, truth(false)),
            Parity => (BinaryOp::NotEquivalent, truth(false)),
            Product => (BinaryOp::Multiply, number(1, ty)),
            Iall => (BinaryOp::BitAnd, number(-1, ty)),
            Iany => (BinaryOp::BitOr, number(0, ty)),
            Iparity => (BinaryOp::BitXor, number(0, ty)),
            _ => (BinaryOp::Add, number(0, ty)),
        };
        self.accumulate(intrinsic.name(), op, start, terms, |element, _| element.cast(ty.clone()))
    }

    /// `maxval` or `minval`, which give a finite number if there are no terms, though all may be infinite.
    fn search(&mut self, intrinsic: Intrinsic, terms: &Terms, ty: &Type) -> Result<Expr> {
        let is_max = intrinsic == Intrinsic::Maxval;
        let op = if is_max { BinaryOp::Max } else { BinaryOp::Min };
        let [finite, infinite] = [false, true].map(|may_be_infinite| extreme(ty, is_max, may_be_infinite));
        let term = |element: Expr, _: &[Expr]| element.cast(ty.clone());
        if ty.is_integer() {
            return self.accumulate(intrinsic.name(), op, finite, terms, term);
        }
        if terms.mask.is_none() {
            let has_terms = Expr::binary(BinaryOp::Greater, index::size(&terms.array.extents), int(0));
            return self.accumulate(
                intrinsic.name(),
                op,
                Expr::select(has_terms, infinite, finite),
                terms,
                term,
            );
        }
        let found = self.declare("found", Type::I32, Some(number(0, &Type::I32)));
        let total = self.declare(intrinsic.name(), ty.clone(), Some(infinite));
        self.gather(&[(total, op), (found, BinaryOp::Max)], terms, |element, positions| {
            vec![term(element, positions), number(1, &Type::I32)]
        })?;
        Ok(Expr::select(self.unit.value(found).cast(Type::Bool), self.unit.value(total), finite))
    }

    /// Scales by the largest element, so that no square overflows.
    fn norm(&mut self, terms: &Terms, ty: &Type) -> Result<Expr> {
        let tiny = Expr::real(
            if *ty == Type::Real(4) { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE },
            ty.clone(),
        );
        let scale =
            self.accumulate("scale", BinaryOp::Max, tiny, terms, |element, _| math("fabs", vec![element]))?;
        let square = |element, _: &[Expr]| support("square", vec![element / scale.clone()]);
        let sum = self.accumulate("sum", BinaryOp::Add, number(0, ty), terms, square)?;
        Ok(scale * math("sqrt", vec![sum]))
    }

    /// The place in array element order of the first or last match, or 0. The extreme is found first, so that
    /// both passes are plain reductions. If all elements are NaN, the first is taken.
    fn locate(
        &mut self,
        intrinsic: Intrinsic,
        terms: &Terms,
        wanted: Option<Expr>,
        back: Option<Expr>,
    ) -> Result<Expr> {
        let (extents, ty) = (&terms.array.extents, self.value_type(terms.array.ty)?);
        let is_max = intrinsic == Intrinsic::Maxloc;
        let (op, size) = (if is_max { BinaryOp::Max } else { BinaryOp::Min }, index::size(extents));
        let wanted = match wanted {
            Some(wanted) => wanted,
            None => {
                self.accumulate("extreme", op, extreme(&ty, is_max, true), terms, |element, _| element)?
            }
        };
        // Matches rank from the size down to 1 in the order of the search, and others from 0 down.
        let (after, none) = (index::shifted(&size, 1).cast(Type::I64), int(i64::MIN + 1));
        let in_order = |place: Expr| match &back {
            Some(back) => Expr::select(back.clone(), place.clone(), after.clone() - place),
            None => after.clone() - place,
        };
        let rank = |element, positions: &[Expr]| {
            let place = index::linear(positions, extents).cast(Type::I64);
            let other = if intrinsic == Intrinsic::Findloc { none.clone() } else { int(1) - place.clone() };
            Expr::select(compare(BinaryOp::Equal, element, wanted.clone()), in_order(place), other)
        };
        let best = self.accumulate("rank", BinaryOp::Max, none.clone(), terms, rank)?;
        let unmatched =
            Expr::select(Expr::binary(BinaryOp::Equal, best.clone(), none), int(0), int(1) - best.clone());
        let place =
            Expr::select(Expr::binary(BinaryOp::Greater, best.clone(), int(0)), in_order(best), unmatched);
        Ok(self.pin("place", place))
    }

    fn accumulate(
        &mut self,
        name: &str,
        op: BinaryOp,
        start: Expr,
        terms: &Terms,
        term: impl FnOnce(Expr, &[Expr]) -> Expr,
    ) -> Result<Expr> {
        let total = self.declare(name, start.ty.clone(), Some(start));
        self.gather(&[(total, op)], terms, |element, positions| vec![term(element, positions)])?;
        Ok(self.unit.value(total))
    }

    /// Combines each of the totals with its own term for each element.
    fn gather(
        &mut self,
        totals: &[(VarId, BinaryOp)],
        terms: &Terms,
        for_each_total: impl FnOnce(Expr, &[Expr]) -> Vec<Expr>,
    ) -> Result<()> {
        let reduction = |&(total, op)| Reduction { op, item: DataRef::whole(total, self.frame.span) };
        self.nest(&terms.array.extents, totals.iter().map(reduction).collect(), |lowerer, positions| {
            let condition = terms.mask.as_ref().map(|mask| mask.at(lowerer, positions)).transpose()?;
            lowerer.when(condition, |lowerer| {
                let terms = for_each_total(terms.array.at(lowerer, positions)?, positions);
                for (&(total, op), term) in totals.iter().zip(terms) {
                    lowerer.assign(total, Expr::binary(op, lowerer.unit.value(total), term));
                }
                Ok(())
            })
        })
    }
}

/// The least or greatest value of a type.
fn extreme(ty: &Type, is_least: bool, may_be_infinite: bool) -> Expr {
    let sign = if is_least { -1.0 } else { 1.0 };
    match *ty {
        Type::Int { bytes, .. } => {
            Expr::int((if is_least { i64::MIN } else { i64::MAX }) >> (64 - 8 * bytes), ty.clone())
        }
        _ if may_be_infinite => Expr::real(sign * f64::INFINITY, ty.clone()),
        Type::Real(4) => Expr::real(sign * f64::from(f32::MAX), ty.clone()),
        _ => Expr::real(sign * f64::MAX, ty.clone()),
    }
}
