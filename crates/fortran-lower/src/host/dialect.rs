//! Respells what nvfortran accepts and gfortran refuses.
//!
//! Nearly every statement is passed over for its syntax alone, so that its types are never worked out.

use oxacc_fortran_sema::{self as sema, Alias, Attributes, Shape, Type};
use oxacc_fortran_syntax::ast::{self, BinaryOp, Expr, ExprKind, Stmt, StmtKind, UnaryOp, Unit};
use oxacc_fortran_syntax::{Directive, Sentinel};
use oxacc_source::{Span, without_blanks};

use super::Host;
use super::block::means_intrinsic;

/// gfortran wants their arguments to be of one type, and for most of one kind.
const OF_ONE_TYPE: &[&str] = &["atan2", "dim", "iand", "ieor", "ior", "max", "min", "mod", "modulo", "sign"];

impl Host<'_, '_> {
    pub(super) fn respell(&mut self, statement: &Stmt) {
        let has_conditions = match &statement.kind {
            StmtKind::Do(do_loop) => matches!(do_loop.control, ast::LoopControl::While(_)),
            kind => matches!(kind, StmtKind::If(_)),
        };
        self.let_deallocate(statement);
        if let StmtKind::Io { kind: ast::IoKind::Open, specifiers, .. } = &statement.kind {
            let keywords = specifiers.iter().flat_map(|specifier| &specifier.keyword);
            keywords.filter(|it| it.text == "name").for_each(|name| self.editor.patch(name.span, "file"));
        }
        self.format_non_advancing_list(statement);
        for expr in statement.exprs().into_iter().chain(initial_values(statement)) {
            if has_conditions && !is_plainly_logical(expr) && self.type_of(expr).is_some_and(Type::is_integer)
            {
                self.editor.wrap(expr.span, "(", ") /= 0");
            }
            expr.walk(&mut |inner| {
                self.compare_logicals(inner);
                self.test_integer_operand(inner);
                self.widen_arguments(inner);
                self.type_mixed_constructor(inner);
                self.spell_out_bit_patterns(inner);
                self.locate_without_target(inner);
                self.negate_logical(inner);
                self.spell_out_pointer_kind(inner);
                self.truncate_real_bounds(inner);
            });
        }
    }

    /// `integer(int_ptr_kind())`, wherever the unit declares something.
    pub(super) fn spell_out_pointer_kinds(&mut self, unit: &Unit) {
        let result =
            if let ast::UnitKind::Procedure(header) = &unit.kind { &header.result_type } else { &None };
        for spec in unit.body.specification.iter().flat_map(type_specs).chain(result) {
            if let ast::TypeKind::Integer(Some(ast::KindSelector::Kind(kind))) = &spec.kind {
                self.spell_out_pointer_kind(kind);
            }
        }
    }

    fn spell_out_pointer_kind(&mut self, expr: &Expr) -> Option<()> {
        let ExprKind::Apply { base, .. } = &expr.kind else { return None };
        base.as_name().filter(|&name| name == "int_ptr_kind")?;
        self.editor.patch(expr.span, &self.typed(expr)?.as_integer()?.to_string());
        Some(())
    }

    /// `common /work/ u(n)` beside `real u(n)`.
    pub(super) fn drop_repeated_bounds(&mut self, unit: &Unit) {
        let (mut in_common, mut declared) = (Vec::new(), Vec::new());
        for statement in &unit.body.specification {
            match &statement.kind {
                StmtKind::Common(blocks) => in_common.extend(blocks.iter().flat_map(|block| &block.entities)),
                StmtKind::Declaration(declaration) => declared.extend(&declaration.entities),
                _ => {}
            }
        }
        let spelling = |entity: &ast::Entity| {
            without_blanks(&String::from_utf8_lossy(self.file.text(entity.span))).to_lowercase()
        };
        in_common.retain(|entity| {
            let is_repeat = |other: &&ast::Entity| {
                other.name.text == entity.name.text && spelling(other) == spelling(entity)
            };
            entity.shape.is_some() && declared.iter().any(is_repeat)
        });
        in_common.into_iter().for_each(|entity| self.editor.patch(entity.span, &entity.name.text));
    }

    /// `include 'openacc_lib.h'` comes among the declarations, and holds a `use`.
    pub(super) fn hoist_library_use(&mut self, unit: &Unit) {
        let is_use = |statement: &&Stmt| matches!(statement.kind, StmtKind::Use(_) | StmtKind::Directive(_));
        let mut others = unit.body.specification.iter().skip_while(is_use);
        let Some(first) = others.next() else { return };
        for late in
            others.filter(|late| matches!(&late.kind, StmtKind::Use(used) if used.module.text == "openacc"))
        {
            self.editor.copy_before(first.span, late.span, None);
            self.editor.replace(late.span, "");
        }
    }

    /// gfortran can only waive the checks altogether, and only for a dummy that is passed as a bare address
    /// and that the procedure does not use: so in interface bodies.
    pub(super) fn ignore_tkr(&mut self, body: &Unit) {
        let ast::UnitKind::Procedure(header) = &body.kind else { return };
        for statement in &body.body.specification {
            let StmtKind::Directive(directive) = &statement.kind else { continue };
            let scope = self.sema.unit_scope(body);
            for name in header.dummies.iter().filter(|dummy| waives_checks(directive, &dummy.text)) {
                let Some(id) = self.sema.lookup(scope, &name.text).filter(|&id| self.is_bare_address(id))
                else {
                    continue;
                };
                self.remove_attribute(self.sema.symbol(id), Attributes::INTENT_OUT);
                self.editor
                    .insert_comment(statement.span, &format!("!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}"));
            }
        }
    }

    fn is_bare_address(&self, dummy: sema::SymbolId) -> bool {
        self.sema.variable(dummy).is_ok_and(|it| {
            matches!(it.shape, Shape::Scalar | Shape::Explicit | Shape::AssumedSize)
                && (it.ty.is_numeric() || it.ty.is_logical() || it.ty == Type::Assumed)
                && !self.sema.symbol(dummy).has(Attributes::VALUE)
        })
    }

    /// A dummy that the procedure deallocates loses its `intent(in)`.
    fn let_deallocate(&mut self, statement: &Stmt) -> Option<()> {
        let StmtKind::Deallocate { objects, .. } = &statement.kind else { return None };
        let (sema, scope) = (self.sema, self.sema.scope_at(statement.span.start)?);
        let named = objects.iter().filter_map(|object| sema.lookup(scope, object.as_name()?));
        named.for_each(|id| self.remove_attribute(sema.symbol(id), Attributes::INTENT_IN));
        Some(())
    }

    /// `write (*, *, advance='no')`.
    fn format_non_advancing_list(&mut self, statement: &Stmt) -> Option<()> {
        let StmtKind::Io { kind: ast::IoKind::Write, specifiers, .. } = &statement.kind else { return None };
        let named =
            |name| specifiers.iter().find(|it| it.keyword.as_ref().is_some_and(|word| word.text == name));
        named("advance")?;
        let format = named("fmt").or(specifiers.get(1)).filter(|format| format.as_expr().is_none())?;
        self.editor.patch(format.span, "fmt='(*(1x,g0))'");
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
        let is_integer =
            |side: &&Expr| !is_plainly_logical(side) && self.type_of(side).is_some_and(Type::is_integer);
        let integer = [&**left, right].into_iter().find(is_integer)?;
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
        items.iter().find(|item| {
            matches!(without_sign(item).kind, ExprKind::Real { .. } | ExprKind::String { .. })
        })?;
        let types = items.iter().map(|item| self.type_of(item)).collect::<Option<Vec<_>>>()?;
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

    pub(super) fn type_of(&self, expr: &Expr) -> Option<Type> {
        self.typed(expr).map(|typed| typed.ty)
    }

    /// What cannot be typed here is left for gfortran to judge.
    pub(super) fn typed(&self, expr: &Expr) -> Option<sema::Expr> {
        self.sema.expr(self.sema.scope_at(expr.span.start)?, expr).ok()
    }
}

pub(super) fn initial_values(statement: &Stmt) -> Vec<&Expr> {
    let entities = match &statement.kind {
        StmtKind::Declaration(declaration) => &declaration.entities,
        StmtKind::Attribute { entities, .. } => entities,
        StmtKind::TypeDefinition(definition) => {
            return definition.components.iter().flat_map(initial_values).collect();
        }
        _ => return Vec::new(),
    };
    let values = entities.iter().filter_map(|entity| match &entity.initializer {
        Some(ast::Initializer::Value(value)) => Some(value),
        _ => None,
    });
    values.collect()
}

/// The types that a declaration or the components of a type are given.
fn type_specs(statement: &Stmt) -> Vec<&ast::TypeSpec> {
    match &statement.kind {
        StmtKind::Declaration(declaration) => vec![&declaration.type_spec],
        StmtKind::TypeDefinition(definition) => definition.components.iter().flat_map(type_specs).collect(),
        _ => Vec::new(),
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

/// Whether `ignore_tkr (letters) name, …` waives the type, kind or rank of `dummy`. With no list it covers all.
fn waives_checks(directive: &Directive, dummy: &str) -> bool {
    let list =
        directive.text().strip_prefix("ignore_tkr").filter(|_| directive.sentinel == Sentinel::Compiler);
    list.into_iter().flat_map(|list| list.split(',')).any(|item| {
        let (letters, name) = item.split_once(')').unwrap_or(("a", item));
        letters.contains(['t', 'k', 'r', 'a']) && [dummy, ""].contains(&name.trim())
    })
}
