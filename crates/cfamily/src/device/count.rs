//! The values that a loop's index takes.

use clang_sys::*;
use oxacc_ir::visit::{Part, each_part, each_part_in, each_var};
use oxacc_ir::*;

use super::expr::negated;
use super::header::Header;
use super::reference::points_alike;
use super::verbatim::{joined, text};
use super::{Binding, Scope, View};
use crate::Result;
use crate::tree::Node;
use crate::types::DEDUCED;

pub(super) struct Count {
    pub counter: VarId,
    pub first: Expr,
    pub last: Expr,
    pub step: Expr,
    pub is_upward: bool,
    /// What the user's index is; `None` if it is the counter.
    pub index: Option<Binding>,
}

/// How a pointer or iterator follows from a counter.
enum Origin {
    View(View),
    Variable(VarId),
}

impl Scope<'_, '_> {
    /// `None` if the loop does not count. The counter's declaration goes to `declarations`, and the rest to `out`.
    pub(super) fn count(
        &mut self,
        header: &Header,
        is_directed: bool,
        declarations: &mut Vec<Stmt>,
        out: &mut Vec<Stmt>,
    ) -> Result<Option<Count>> {
        if is_real(header.index) || header.step.is_some_and(is_real) || header.passes_signed_range() {
            return Ok(None);
        }
        let step = header.step.map_or(Ok(Expr::int(1, Type::I32)), |step| self.step(step))?;
        let step = if header.is_subtracted { negated(step) } else { step };
        let Some(is_upward) = counts_up(header.comparison, &step) else { return Ok(None) };
        let is_strict = !matches!(header.comparison, BinaryOp::LessOrEqual | BinaryOp::GreaterOrEqual);
        let (first, bound, (counter, index)) = if header.walks_memory() {
            let Some((origin, first, bound)) = self.walk(header, is_directed, out)? else { return Ok(None) };
            let counter = self.counter(header.index, Type::I64, declarations);
            (first, bound, (counter, Some(self.walked(origin, counter))))
        } else {
            let bound = match is_real(header.bound) {
                true => self.real_bound(header.bound, is_upward == is_strict)?,
                false => self.index(header.bound)?,
            };
            (self.index(header.first)?, bound, self.integer_counter(header, declarations)?)
        };
        let last = if is_upward { bound - i64::from(is_strict) } else { bound + i64::from(is_strict) };
        let [first, last, step] =
            [first, last, step].map(|value| value.cast(self.file.unit.vars[counter].ty.clone()));
        let last = match is_upward && !is_directed && header.may_step_through_zero() {
            false => last,
            true => {
                let zero = Expr::int(0, first.ty.clone());
                let starts = Expr::binary(BinaryOp::LessOrEqual, first.clone(), last.clone());
                let lowest = Expr::select(starts, zero.clone(), first.clone() + 1);
                Expr::select(Expr::binary(BinaryOp::Less, step.clone(), zero), lowest, last)
            }
        };
        Ok(Some(Count { counter, first, last, step, is_upward, index }))
    }

    pub(super) fn counter(&mut self, name: Node, ty: Type, out: &mut Vec<Stmt>) -> VarId {
        let counter = self.file.unit.new_local(name.name(), ty, name.span());
        self.counters.insert(counter);
        out.push(StmtKind::Declare(counter, None).at(name.span()));
        counter
    }

    /// C converts a negative step to the type of an unsigned index, and back when it adds.
    fn step(&mut self, step: Node) -> Result<Expr> {
        let is_signed = matches!(self.file.number(step.bare().ty()), Some(Type::Int { signed: true, .. }));
        self.index(if is_signed { step.bare() } else { step })
    }

    fn real_bound(&mut self, bound: Node, rounds_up: bool) -> Result<Expr> {
        let value = self.value(bound)?.cast(Type::Real(8));
        let name = if rounds_up { "__builtin_ceil" } else { "__builtin_floor" };
        Ok(Expr::call(Callee::Library(name.to_owned()), vec![value], Type::Real(8)).cast(Type::I64))
    }

    fn integer_counter(&mut self, header: &Header, out: &mut Vec<Stmt>) -> Result<(VarId, Option<Binding>)> {
        if header.has_signed_index() {
            if let Some(declaration) = header.declaration {
                return Ok((self.declare(declaration, None, out)?, None));
            }
            if let Some(var) = self.place(header.index)?.and_then(|place| place.as_var()) {
                return Ok((var, None));
            }
        }
        let ty = match self.file.lower_type(header.index.ty()) {
            Type::Opaque(spelling) if spelling == DEDUCED => Type::I64,
            ty => ty,
        };
        let is_narrow = self.file.unit.size_of(&ty).is_some_and(|bytes| bytes < 4);
        let counter = self.counter(header.index, if is_narrow { Type::I32 } else { Type::I64 }, out);
        Ok((counter, Some(Binding::Value(self.file.unit.value(counter).cast(ty)))))
    }

    /// For a pointer or iterator: where it is when the counter is 0, and the counter's first value and bound.
    fn walk(
        &mut self,
        header: &Header,
        is_directed: bool,
        out: &mut Vec<Stmt>,
    ) -> Result<Option<(Origin, Expr, Expr)>> {
        let (first, bound) = (header.first, header.bound);
        let is_flat = |view: &View| view.subscripts.len() == 1;
        let start = self.pointer(first)?.filter(|start| is_flat(start) && points_alike(header.index, first));
        if let (Some(start), Some(end)) = (&start, self.pointer(bound)?.filter(is_flat))
            && start.var == end.var
        {
            return Ok(Some((
                Origin::View(View::start(start.var)),
                start.subscripts[0].clone(),
                end.subscripts[0].clone(),
            )));
        }
        let is_plain = |node: Node| node.bare().path().is_some() && self.is_host_expression(node);
        let distance = if is_plain(first) && is_plain(bound) && (start.is_some() || is_directed) {
            self.host_value("count", &format!("({}) - ({})", bound.text(), first.text()), bound.span())
        } else if is_directed {
            difference(self.value(bound)?, self.value(first)?)
        } else {
            return Ok(None);
        };
        let origin = match start {
            Some(mut start) => {
                start.subscripts[0] = self.snapshot("start", start.subscripts[0].clone(), first.span(), out);
                Origin::View(start)
            }
            None => {
                let value = self.value(first)?;
                Origin::Variable(self.declare_deduced("start".to_owned(), value, first.span(), out))
            }
        };
        Ok(Some((origin, Expr::int(0, Type::I64), distance)))
    }

    fn walked(&self, origin: Origin, counter: VarId) -> Binding {
        let unit = &self.file.unit;
        match origin {
            Origin::View(start) => Binding::Pointer(start.offset(unit.value(counter))),
            Origin::Variable(start) => {
                let pieces =
                    [Piece::Value(unit.value(start)), text(" + "), Piece::Value(unit.value(counter))];
                Binding::Value(joined(pieces, Reach::Nothing, unit.vars[start].ty.clone()))
            }
        }
    }
}

/// How far one pointer or iterator is past another.
pub fn difference(end: Expr, start: Expr) -> Expr {
    joined(
        [text("(long)("), Piece::Value(end), text(" - "), Piece::Value(start), text(")")],
        Reach::Nothing,
        Type::I64,
    )
}

/// Whether nothing in a loop can change its last value or its step, which C reads in each iteration.
pub fn keeps_bounds(unit: &Unit, counted: &Loop) -> bool {
    let (mut reads, mut reads_anywhere) = (Vec::new(), false);
    for bound in [&counted.last, &counted.step] {
        each_part(Part::Expr(bound), &mut |part| match part {
            Part::Place(place, _) => reads.push(place.clone()),
            Part::Expr(expr) => reads_anywhere |= unit.reach(expr) != Reach::Nothing,
        });
    }
    let mut is_kept = true;
    each_var(&counted.body, &mut |var, access| {
        is_kept &= !(access.writes() && reads.iter().any(|read| read.var == var))
    });
    each_part_in(&counted.body, &mut |part| match part {
        Part::Place(written, access) if access.writes() => {
            is_kept &= !reads.iter().any(|read| may_overlap(unit, read, written));
            is_kept &= !reads_anywhere || !is_exposed(unit, written);
        }
        Part::Expr(expr) if unit.reach(expr) == Reach::Writes => {
            is_kept &= !reads_anywhere && !reads.iter().any(|read| is_exposed(unit, read));
        }
        _ => {}
    });
    is_kept
}

/// Whether a pointer of device code may reach it. None reaches a kernel's copy of a host scalar.
fn is_exposed(unit: &Unit, place: &Place) -> bool {
    let var = &unit.vars[place.var];
    unit.is_behind_pointer(place)
        || var.aliasing != Aliasing::None && (var.is_array() || var.host().is_none())
}

/// C lets only an lvalue of an object's own type, or a byte, change it.
fn may_overlap(unit: &Unit, read: &Place, written: &Place) -> bool {
    let class = |ty: Type| ty.is_primitive().then(|| (ty.is_integer(), unit.size_of(&ty)));
    let [read_class, written_class] = [read, written].map(|place| class(unit.type_of(place)));
    let is_indirect =
        |place: &Place| unit.is_behind_pointer(place) || unit.vars[place.var].aliasing == Aliasing::Pointer;
    // A pointer to `const` may lead into a local array, which nothing then marks as lent.
    let is_own = |place: &Place| matches!(unit.vars[place.var].storage, Storage::Local);
    let is_compatible = read_class
        .zip(written_class)
        .is_none_or(|(read, written)| read == written || written == (true, Some(1)));
    is_compatible
        && is_exposed(unit, read)
        && (is_exposed(unit, written) || is_own(read) && is_own(written) && written.as_var().is_none())
        && (is_indirect(read) || is_indirect(written))
}

fn is_real(node: Node) -> bool {
    matches!(node.ty().kind(), CXType_Float | CXType_Double | CXType_LongDouble)
}

/// `None` if the step leads away from the bound, or nothing says which way it goes.
fn counts_up(comparison: BinaryOp, step: &Expr) -> Option<bool> {
    let by_test = match comparison {
        BinaryOp::Less | BinaryOp::LessOrEqual => Some(true),
        BinaryOp::Greater | BinaryOp::GreaterOrEqual => Some(false),
        _ => None,
    };
    match step.as_int() {
        Some(step) => Some(step > 0)
            .filter(|&is_upward| step != 0 && by_test.is_none_or(|by_test| by_test == is_upward)),
        None => by_test,
    }
}
