//! Variables, elements and members.

use oxacc_ir::*;

use super::expr::{POSTFIX, Text};
use super::{Printer, Side};

impl Printer<'_> {
    pub fn place(&mut self, place: &Place) -> String {
        self.lvalue(place).0
    }

    pub(super) fn load(&mut self, place: &Place, ty: &Type) -> Text {
        let is_fetched = self.is_fetched(place);
        if is_fetched || self.style.followed.contains(&place.var) {
            let (read, ty) =
                (if is_fetched { "OX_FETCH" } else { "OX_PEEK" }, self.macro_argument(self.spell(ty)));
            return Text(format!("{read}({ty}, {})", self.place(place)), POSTFIX);
        }
        let text = self.lvalue(place);
        if self.is_narrowed(place.var) { text.cast("long") } else { text }
    }

    pub(super) fn place_in_text(&mut self, place: &Place) -> Text {
        match self.is_whole_array(place) {
            true => self.lvalue(place),
            false => self.load(place, &self.unit.type_of(place)),
        }
    }

    pub(super) fn address(&mut self, place: &Place, ty: &Type) -> Text {
        let is_name = self.is_whole_array(place) || place.as_var().is_some_and(|var| self.is_pointer(var));
        let text =
            if is_name { Text(self.name(place.var), POSTFIX) } else { self.lvalue(place).prefixed("&") };
        let may_be_const =
            matches!(self.unit.vars[place.var].storage, Storage::Host(_) | Storage::Constant(_));
        let is_exact = *ty == self.unit.type_of(place).pointer() && !may_be_const;
        let keeps_spelling = self.unit.language != Language::Fortran && matches!(ty, Type::Pointer(_));
        if is_exact || keeps_spelling && *ty != Type::Void.pointer() {
            text
        } else {
            text.cast(&self.spell(ty))
        }
    }

    /// Whether host code must ask the runtime for it.
    pub fn is_fetched(&self, place: &Place) -> bool {
        self.style.fetches && self.unit.vars[place.var].host().is_some()
    }

    /// The name of the variable that `expr` reads, if it is declared as an `int` here.
    pub(super) fn narrowed_name(&mut self, expr: &Expr) -> Option<String> {
        expr.as_var().filter(|&var| self.is_narrowed(var)).map(|var| self.name(var))
    }

    pub fn is_narrowed(&self, var: VarId) -> bool {
        self.style.narrowed.as_ref().is_some_and(|narrowed| narrowed.contains(&var))
    }

    /// Whether the name of a variable without dimensions is a pointer to it.
    pub(super) fn is_pointer(&self, var: VarId) -> bool {
        match self.unit.vars[var].storage {
            Storage::Indirect | Storage::Global { .. } => true,
            Storage::Host(_) if self.style.side == Side::Host => true,
            _ => self.style.by_address.contains(&var),
        }
    }

    fn is_whole_array(&self, place: &Place) -> bool {
        place.as_var().is_some_and(|var| self.unit.vars[var].is_array())
    }

    fn lvalue(&mut self, place: &Place) -> Text {
        let name = self.name(place.var);
        let mut is_pointer = !self.unit.vars[place.var].is_array() && self.is_pointer(place.var);
        let mut text = match place.subscripts.is_empty() {
            true => name,
            false => format!("{name}[{}]", self.offset(place.var, &place.subscripts)),
        };
        for projection in &place.path {
            let dot = if is_pointer { "->" } else { "." };
            text = match projection {
                Projection::Field(owner, index) => {
                    format!("{text}{dot}{}", self.file.structs[owner].fields[*index])
                }
                Projection::Member(name, _) => format!("{text}{dot}{name}"),
                Projection::Element(index) if is_pointer => format!("(*{text})[{}]", self.expr(index)),
                Projection::Element(index) => format!("{text}[{}]", self.expr(index)),
            };
            is_pointer = false;
        }
        if is_pointer { Text(text, POSTFIX).prefixed("*") } else { Text(text, POSTFIX) }
    }

    /// An element's distance from the start of its array.
    fn offset(&mut self, var: VarId, subscripts: &[Expr]) -> String {
        let unit = self.unit;
        let array = &unit.vars[var];
        let is_small =
            array.element_count().and_then(|count| count.as_int()).is_some_and(|count| count < 1 << 30)
                && array.dims.iter().all(|dim| dim.stride.as_int().is_some());
        let is_narrow = is_small || self.style.narrowed.is_some() && array.host().is_some();
        let mut sum: Option<Text> = None;
        for (number, (subscript, dim)) in subscripts.iter().zip(&array.dims).enumerate() {
            let is_unit =
                dim.stride.as_int() == Some(1) || number == 0 && self.style.unit_stride.contains(&var);
            let mut term = without_term(subscript, &dim.lower)
                .unwrap_or_else(|| subscript.clone() - self.as_int_if_small(&dim.lower));
            if term.as_int() == Some(0) {
                continue;
            }
            if is_narrow && (subscripts.len() > 1 || !is_unit) {
                term = self.narrow(&term);
            } else if !is_narrow && self.style.widens_sums {
                term = widened(&term);
            }
            if !is_unit {
                term = term
                    * if is_narrow { self.narrow(&dim.stride) } else { dim.stride.clone().cast(Type::I64) };
            }
            let term = self.text_of(&term);
            sum = Some(match sum {
                Some(sum) => sum.binary(BinaryOp::Add, term),
                None => term,
            });
        }
        sum.map_or("0".into(), |sum| sum.0)
    }

    /// A 64-bit value that is known to fit, as an `int`.
    fn narrow(&self, expr: &Expr) -> Expr {
        self.as_int_if_small(expr).cast(Type::I32)
    }

    /// Drops the widening of something that is an `int` to begin with.
    fn as_int_if_small(&self, expr: &Expr) -> Expr {
        match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right)
                if expr.ty == Type::I64 =>
            {
                let [left, right] = [left, right].map(|operand| self.as_int_if_small(operand));
                let are_small = left.ty == Type::I32 && right.ty == Type::I32;
                if are_small { Expr::binary(*op, left, right) } else { expr.clone() }
            }
            _ => self.as_written_int(expr).unwrap_or_else(|| expr.clone()),
        }
    }

    /// The `int` that a constant, a variable or a cast stands for.
    pub(super) fn as_written_int(&self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprKind::Int(value) if value.unsigned_abs() < 1 << 30 => Some(Expr::int(*value, Type::I32)),
            ExprKind::Cast(operand) if operand.ty == Type::I32 && expr.ty == Type::I64 => {
                Some((**operand).clone())
            }
            ExprKind::Load(place) if self.is_narrowed(place.var) => Some(expr.clone().cast(Type::I32)),
            _ => None,
        }
    }
}

/// A sum in 64 bits. LLVM forgets that one in 32 cannot overflow, and then works out each address afresh.
fn widened(sum: &Expr) -> Expr {
    match &sum.kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right)
            if matches!(sum.ty, Type::Int { signed: true, .. }) =>
        {
            Expr::binary(*op, widened(left), widened(right))
        }
        _ => sum.clone().cast(Type::I64),
    }
}

/// A sum without a term that it adds, as in the subscript `i + lbound - 1` of an array statement.
fn without_term(sum: &Expr, term: &Expr) -> Option<Expr> {
    match &sum.kind {
        ExprKind::Binary(BinaryOp::Add, left, right) if **right == *term => Some((**left).clone()),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) => {
            Some(Expr::binary(*op, without_term(left, term)?, (**right).clone()))
        }
        _ => None,
    }
}
