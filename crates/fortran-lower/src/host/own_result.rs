//! An external function's result as an argument, where it goes by the function's name.
//!
//! gfortran gives a `class(*)` dummy a wrong address for it, and the OpenACC and CUDA routines take numbers so.

use oxacc_fortran_sema::{self as sema, Alias, Attributes, ScopeId, SubroutineCall, Type};
use oxacc_fortran_syntax::ast::{Arg, ExprKind, Stmt, StmtKind, UnitKind};

use super::Host;
use super::block::Block;

impl Host<'_, '_> {
    pub(super) fn pass_own_result(&mut self, statement: &Stmt) -> Option<()> {
        let outermost = self.file.units.iter().find(|unit| statement.span.start < unit.span.end)?;
        if !matches!(&outermost.kind, UnitKind::Procedure(header) if header.is_function) {
            return None;
        }
        let (sema, scope) = (self.sema, self.sema.scope_at(statement.span.start)?);
        let is_passed = |args: &[Arg]| {
            let mut passed = args.iter().filter_map(|arg| sema.lookup(scope, arg.as_expr()?.base_name()?));
            passed.any(|symbol| sema.symbol(symbol).has(Attributes::RESULT))
        };
        let mut calls = Vec::new();
        if let StmtKind::Call { callee, args } = &statement.kind
            && is_passed(args)
            && let Ok(SubroutineCall::Procedure(call)) = sema.call(scope, callee, args)
        {
            calls.push(call);
        }
        for expr in statement.exprs() {
            expr.walk(&mut |inner| {
                if matches!(&inner.kind, ExprKind::Apply { args, .. } if is_passed(args))
                    && let Some(sema::ExprKind::Call(call)) = self.typed(inner).map(|typed| typed.kind)
                {
                    calls.push(call);
                }
            });
        }
        for call in calls {
            self.wrap_results(scope, &call);
        }
        Some(())
    }

    fn wrap_results(&mut self, scope: ScopeId, call: &sema::Call) -> Option<()> {
        let sema = self.sema;
        let dummies = sema.procedure(call.procedure).ok()?.dummies.as_ref()?;
        for (&dummy, actual) in dummies.iter().zip(&call.arguments) {
            if let Some(actual) = actual
                && actual.designator().is_some_and(|it| sema.symbol(it.root()).has(Attributes::RESULT))
                && matches!((actual.ty, actual.rank), (Type::Integer(4 | 8) | Type::Real(4 | 8), 0))
                && sema.variable(dummy).is_ok_and(|dummy| dummy.ty == Type::Unlimited)
                && !Block::new(sema, scope).must_be_pure()
            {
                self.import(
                    scope,
                    &Alias { name: "oxacc_same".into(), module: Some("oxacc_results".into()) },
                );
                self.editor.wrap(actual.span, "oxacc_same(", ")");
            }
        }
        Some(())
    }
}
