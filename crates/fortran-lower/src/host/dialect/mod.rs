//! Respells what nvfortran accepts and gfortran refuses.
//!
//! Nearly every statement is passed over for its syntax alone, so that its types are never worked out.

mod declarations;
mod expressions;

use oxacc_fortran_sema::{self as sema, Attributes, Type};
use oxacc_fortran_syntax::ast::{self, Expr, Stmt, StmtKind};

use super::Host;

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
            if has_conditions {
                self.test_integer_condition(expr);
            }
            self.respell_expr(expr);
        }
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
