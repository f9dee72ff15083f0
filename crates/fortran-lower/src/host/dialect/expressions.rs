use oxacc_fortran_sema::{self as sema, Alias, Attributes, Type};
use oxacc_fortran_syntax::ast::{self, BinaryOp, Expr, ExprKind, UnaryOp};
use oxacc_source::Span;

use crate::host::Host;
use crate::host::block::means_intrinsic;

/// gfortran wants their arguments to be of one type, and for most of one kind.
const OF_ONE_TYPE: &[&str] = &["atan2", "dim", "iand", "ieor", "ior", "max", "min", "mod", "modulo", "sign"];

impl Host<'_, '_> {
    pub(super) fn respell_expr(&mut self, expr: &Expr) {
        expr.walk(&mut |inner| {
            self.compare_logicals(inner);
            self.test_integer_operand(inner);
            self.widen_arguments(inner);
            self.type_mixed_constructor(inner);
            self.spell_out_bit_patterns(inner);
            self.locate_without_target(inner);
            self.negate_logical(inner);
            self.widen_for_sngl(inner);
            self.spell_out_pointer_kind(inner);
            self.truncate_real_bounds(inner);
        });
    }

    /// `if (count)`.
    pub(super) fn test_integer_condition(&mut self, condition: &Expr) {
        if self.is_integer_condition(condition) {
            self.editor.wrap(condition.span, "(", ") /= 0");
        }
    }

    fn is_integer_condition(&self, expr: &Expr) -> bool {
        !is_plainly_logical(expr) && self.type_of(expr).is_some_and(Type::is_integer)
    }

    pub(super) fn spell_out_pointer_kind(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, .. } = &expr.kind else { return None };
        base.as_name().filter(|&name| name == "int_ptr_kind")?;
        self.editor.patch(expr.span, &self.typed(expr)?.as_integer()?.to_string());
        Some(())
    }

    fn compare_logicals(&mut self, expr: &Expr) {
        let ExprKind::Binary { op: op @ (BinaryOp::Eq | BinaryOp::Ne), left, right } = &expr.kind else {
            return;
        };
        let are_logical = may_be_logical(left)
            && may_be_logical(right)
            && [left, right].iter().all(|side| self.type_of(side).is_some_and(Type::is_logical));
        if are_logical && self.typed(expr).is_some_and(|typed| !matches!(typed.kind, sema::ExprKind::Call(_)))
        {
            self.editor.wrap(expr.span, "((", "))");
            let operator = Span { start: left.span.end, end: right.span.start };
            self.editor.patch(operator, if *op == BinaryOp::Eq { ").eqv.(" } else { ").neqv.(" });
        }
    }

    /// `rank == 0 .and. verbosity`.
    fn test_integer_operand(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } = &expr.kind else {
            return None;
        };

        let integer = [&**left, right].into_iter().find(|side| self.is_integer_condition(side))?;
        if !matches!(self.typed(expr)?.kind, sema::ExprKind::Call(_)) {
            self.editor.wrap(integer.span, "(", " /= 0)");
        }
        Some(())
    }

    /// `sign(1.0, wide)`, `max(x, 0)`. The arguments get their common type, as they do in device code.
    fn widen_arguments(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, args } = &expr.kind else { return None };
        let name = base.as_name().filter(|name| OF_ONE_TYPE.contains(name))?;
        let typed = |arg: &ast::Arg| {
            let value = arg.as_expr().filter(|value| !matches!(value.kind, ExprKind::Boz { .. }))?;
            Some((self.type_of(value)?, value.span))
        };
        let arguments = args.iter().map(typed).collect::<Option<Vec<_>>>()?;
        let first = arguments.first()?.0;
        // NVIDIA's compiler would truncate a real that follows an integer.
        let (common, one) = match arguments.iter().try_fold(first, |common, (ty, _)| common.common(*ty))? {
            common @ Type::Integer(kind) => (common, format!("1_{kind}")),
            common @ Type::Real(kind) if !first.is_integer() => (common, format!("1.0_{kind}")),
            _ => return None,
        };
        if means_intrinsic(self.sema, self.sema.scope_at(expr.span.start)?, name) {
            for (_, span) in arguments.into_iter().filter(|(ty, _)| *ty != common) {
                self.editor.wrap(span, "(", &format!(")*{one}"));
            }
        }
        Some(())
    }

    /// `[0.0, -1]`, `['up', 'down']`.
    fn type_mixed_constructor(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Array { type_spec: None, items } = &expr.kind else { return None };
        let values = constructor_values(items);
        values.iter().find(|value| {
            matches!(without_sign(value).kind, ExprKind::Real { .. } | ExprKind::String { .. })
        })?;
        let types = values.iter().map(|value| self.type_of(value)).collect::<Option<Vec<_>>>()?;
        types.iter().find(|&ty| *ty != types[0])?;
        let common = match types.iter().try_fold(types[0], |common, ty| common.common(*ty))? {
            Type::Character { kind, length } => format!("character({}, {kind})", length?),
            common => common.to_string(),
        };
        self.editor.wrap(items[0].span, &format!("{common} :: "), "");
        Some(())
    }

    /// `[z'ff', z'ff00']`.
    fn spell_out_bit_patterns(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Array { items, .. } = &expr.kind else { return None };
        let patterns = items.iter().filter(|item| matches!(item.kind, ExprKind::Boz { .. }));
        let patterns = patterns.map(|item| self.typed(item)).collect::<Option<Vec<_>>>()?;
        let kind = patterns.iter().filter_map(|pattern| pattern.ty.kind()).max()?;
        for pattern in patterns {
            self.editor.patch(pattern.span, &format!("{}_{kind}", pattern.as_integer()?));
        }
        Some(())
    }

    /// `not(flag)`.
    fn negate_logical(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, args } = &expr.kind else { return None };
        let (Some("not"), [argument]) = (base.as_name(), args.as_slice()) else { return None };
        if self.type_of(argument.as_expr()?)?.is_logical()
            && means_intrinsic(self.sema, self.sema.scope_at(expr.span.start)?, "not")
        {
            self.editor.wrap(expr.span, "(", ")");
            self.editor.patch(base.span, ".not.");
        }
        Some(())
    }

    /// `sngl(count)`.
    fn widen_for_sngl(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, args } = &expr.kind else { return None };
        let (Some("sngl"), [argument]) = (base.as_name(), args.as_slice()) else { return None };
        let argument = argument.as_expr()?;
        if self.type_of(argument)?.is_integer()
            && means_intrinsic(self.sema, self.sema.scope_at(expr.span.start)?, "sngl")
        {
            self.editor.wrap(argument.span, "(", ")*1d0");
        }
        Some(())
    }

    /// `c_loc` of a variable that is neither a target nor a pointer.
    fn locate_without_target(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, args } = &expr.kind else { return None };
        let (Some("c_loc"), [argument]) = (base.as_name(), args.as_slice()) else { return None };
        let (scope, variable) = (self.sema.scope_at(expr.span.start)?, self.typed(argument.as_expr()?)?);
        let is_addressable =
            |part: &sema::Part| self.sema.symbol(part.symbol).has(Attributes::TARGET | Attributes::POINTER);
        if variable.designator()?.parts.iter().any(is_addressable)
            || !matches!(self.typed(expr)?.kind, sema::ExprKind::Intrinsic(_))
        {
            return None;
        }
        let names = "oxacc_null, oxacc_loc => loc, oxacc_transfer => transfer";
        self.import(scope, &Alias { name: names.to_owned(), module: Some("oxacc_intrinsics".to_owned()) });
        self.editor.wrap(expr.span, "oxacc_transfer(", ", oxacc_null)");
        self.editor.patch(base.span, "oxacc_loc");
        Some(())
    }

    /// The bounds of an implied `do` whose index is an integer.
    fn truncate_real_bounds(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::ImpliedDo { control, .. } = &expr.kind else { return None };
        let index = Expr { kind: ExprKind::Name(control.variable.text.clone()), span: control.variable.span };
        for bound in control.exprs().filter(|bound| !matches!(bound.kind, ExprKind::Integer { .. })) {
            if matches!(self.type_of(bound)?, Type::Real(_))
                && self.type_of(&index)?.is_integer()
                && means_intrinsic(self.sema, self.sema.scope_at(expr.span.start)?, "int")
            {
                self.editor.wrap(bound.span, "int(", ")");
            }
        }
        Some(())
    }
}

fn is_plainly_logical(expr: &Expr) -> bool {
    use BinaryOp::*;
    match &expr.kind {
        ExprKind::Binary { op, .. } => matches!(op, Eq | Ne | Lt | Le | Gt | Ge | And | Or | Eqv | Neqv),
        ExprKind::Paren(inner) => is_plainly_logical(inner),
        kind => matches!(kind, ExprKind::Logical { .. } | ExprKind::Unary { op: UnaryOp::Not, .. }),
    }
}

/// A constructor's items, with those of each implied `do` in its place.
fn constructor_values(items: &[Expr]) -> Vec<&Expr> {
    let values = items.iter().flat_map(|item| match &item.kind {
        ExprKind::ImpliedDo { items, .. } => constructor_values(items),
        _ => vec![item],
    });
    values.collect()
}

fn without_sign(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Unary { op: UnaryOp::Minus | UnaryOp::Plus, operand } => operand,
        _ => expr,
    }
}

fn may_be_logical(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Paren(inner) => may_be_logical(inner),
        _ => expr.base_name().is_some() || is_plainly_logical(expr),
    }
}
