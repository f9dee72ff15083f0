//! Turns places into locations, and subscripts into polynomials.

use super::*;
use crate::analysis::uses::{dim_exprs, without_casts};

/// The layout of gfortran's array descriptor, in fields.
const FIRST_STRIDE_FIELD: usize = 5;
const FIELDS_PER_DIMENSION: usize = 3;

impl Collector<'_> {
    /// The place that holds the last pointer which the path follows, other than to what a component owns.
    pub(super) fn last_pointer(&self, place: &Place) -> Option<Place> {
        (0..place.path.len()).rev().find_map(|length| {
            let prefix =
                matches!(place.path[length], Projection::Element(_)).then(|| prefix(place, length))?;
            let is_pointer = !matches!(self.unit.type_of(&prefix), Type::Array(..));
            (is_pointer && self.allocatable(&prefix).is_none()).then_some(prefix)
        })
    }

    /// If it is not exact, it is the whole array that the place is an element of.
    pub(super) fn location(&mut self, place: &Place, is_exact: bool) -> Location {
        let (mut location, subscripts, followed) = match self.last_pointer(place) {
            Some(pointer) => {
                let followed = pointer.path.len();
                let base = Base::Pointer(self.invariant(&self.unit.load(pointer)));
                (Location { base, ..Location::anywhere() }, [].as_slice(), followed)
            }
            None => (self.root(place.var), place.subscripts.as_slice(), 0),
        };
        let start = location.steps.len();
        if !subscripts.is_empty() {
            location.fastest = Some(start);
        }
        location.steps.extend(subscripts.iter().map(|subscript| Selector::Index(self.polynomial(subscript))));
        for (length, projection) in place.path.iter().enumerate().skip(followed) {
            match projection {
                Projection::Field(owner, index) => location
                    .steps
                    .push(Selector::Member(self.unit.structs[*owner].fields[*index].name.clone())),
                Projection::Member(name, _) => {
                    location.steps.push(Selector::Member(unqualified(name).into()))
                }
                Projection::Element(index) => {
                    location.fastest = Some(location.steps.len());
                    location.steps.extend(
                        self.subscripts(&prefix(place, length), index).into_iter().map(Selector::Index),
                    );
                }
            }
        }
        if !is_exact {
            let own = location.steps[start..].iter_mut().rev();
            own.take_while(|step| matches!(step, Selector::Index(_)))
                .for_each(|step| *step = Selector::Index(None));
        }
        location
    }

    /// The rank of the allocatable component whose pointer, alone or in a descriptor, this is. A local
    /// variable's component owns nothing, since the variable may be a shallow copy.
    fn allocatable(&self, pointer: &Place) -> Option<u8> {
        let target = |distance: usize| match pointer.path.get(pointer.path.len().checked_sub(distance)?)? {
            Projection::Field(owner, index) => self.unit.structs[*owner].fields[*index].target.as_ref(),
            _ => None,
        };
        let target = target(1).or(target(2).filter(|target| target.rank > 0))?;
        (target.is_allocatable && !matches!(self.unit.vars[pointer.var].storage, Storage::Local))
            .then_some(target.rank)
    }

    /// Takes an offset into an allocatable array apart, at the strides in its descriptor.
    fn subscripts(&mut self, array: &Place, offset: &Expr) -> Vec<Option<Polynomial>> {
        let mut subscripts = vec![self.polynomial(offset)];
        let (Some(rank), Some(&Projection::Field(descriptor, _))) =
            (self.allocatable(array), array.path.last())
        else {
            return subscripts;
        };
        for dimension in 1..usize::from(rank) {
            let field = Projection::Field(descriptor, FIRST_STRIDE_FIELD + FIELDS_PER_DIMENSION * dimension);
            let stride = self.invariant(&self.unit.load(prefix(array, array.path.len() - 1).then(field)));
            let parts = stride.and_then(|stride| subscripts[0].as_ref()?.split(Atom::Invariant(stride)));
            let (subscript, rest) = parts.unzip();
            subscripts[0] = rest;
            subscripts.push(subscript);
        }
        subscripts
    }

    fn root(&mut self, var: VarId) -> Location {
        if let Some(location) = self.inner_views.get(&var) {
            return location.clone();
        }
        let Some(address) = self.views.get(&var) else {
            return Location { base: Base::Var(var), steps: Vec::new(), fastest: None };
        };
        // Its subscripts were evaluated before this code began, perhaps with other values.
        let mut location = self.view_location(var, address);
        let number = self.number(self.unit.value(var));
        for step in &mut location.steps {
            if let Selector::Index(index @ Some(_)) = step {
                *index = Some(Atom::Invariant(number).into());
            }
        }
        if let Base::Pointer(pointer) = &mut location.base {
            *pointer = Some(number);
        }
        location
    }

    pub(super) fn view_location(&mut self, var: VarId, address: &Expr) -> Location {
        let view = &self.unit.vars[var];
        let mut location = match &without_casts(address).kind {
            ExprKind::Address(place, _) if !view.is_array() => return self.location(place, true),
            ExprKind::Address(place, _) => self.location(place, false),
            ExprKind::Load(_) => {
                return Location { base: Base::Pointer(self.invariant(address)), ..Location::anywhere() };
            }
            _ => return Location::anywhere(),
        };
        let has_fixed_shape =
            dim_exprs(view).all(|expr| self.polynomial(expr).is_some_and(|value| value.is_invariant()));
        let is_fixed =
            !self.uses.declared.contains(&var) || (has_fixed_shape && self.invariant(address).is_some());
        location.steps.push(Selector::View(is_fixed.then_some(var)));
        location
    }

    pub(super) fn polynomial(&mut self, expr: &Expr) -> Option<Polynomial> {
        let composed = match &expr.kind {
            ExprKind::Int(value) => Some(i128::from(*value).into()),
            _ if !matches!(expr.ty, Type::Int { bytes: 4.., .. }) => None,
            ExprKind::Load(_) => expr.as_var().and_then(|var| self.values.get(&var).cloned()),
            ExprKind::Cast(operand) if operand.ty.is_integer() => self.polynomial(operand),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.polynomial(operand).map(|operand| -operand),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            _ => None,
        };
        composed
            .and_then(Polynomial::within_limits)
            .or_else(|| Some(Atom::Invariant(self.invariant(expr)?).into()))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Polynomial> {
        match op {
            BinaryOp::Add => Some(self.polynomial(left)? + self.polynomial(right)?),
            BinaryOp::Subtract => Some(self.polynomial(left)? - self.polynomial(right)?),
            BinaryOp::Multiply => self.polynomial(left)?.times(&self.polynomial(right)?),
            BinaryOp::ShiftLeft => {
                let bits = right.as_int().filter(|bits| (0..31).contains(bits))?;
                self.polynomial(left)?.times(&(1i128 << bits).into())
            }
            _ => None,
        }
    }

    fn invariant(&mut self, expr: &Expr) -> Option<usize> {
        let uses = Uses::of_exprs(self.unit, [expr]);
        let is_steady =
            uses.reach == Reach::Nothing && !uses.read.iter().any(|&var| self.unit.vars[var].is_volatile);
        (is_steady && uses.is_invariant_in(&self.uses)).then(|| self.number(expr.clone()))
    }

    fn number(&mut self, expr: Expr) -> usize {
        *self.numbers.entry(expr).or_insert_with_key(|expr| {
            self.found.invariants.push(expr.clone());
            self.found.invariants.len() - 1
        })
    }
}

fn prefix(place: &Place, length: usize) -> Place {
    Place { var: place.var, subscripts: place.subscripts.clone(), path: place.path[..length].to_vec() }
}
