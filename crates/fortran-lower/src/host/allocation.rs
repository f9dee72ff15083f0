//! Keeps the device copy of an allocatable or pointer in step with its allocation.

use oxacc_fortran_sema::{self as sema, Attributes, Declare, Result, ScopeId, SubroutineCall, SymbolId};
use oxacc_fortran_syntax::ast::{Arg, Expr, ExprKind, Stmt, StmtKind};
use oxacc_ir::{DataAction, SiteKind};
use oxacc_source::Span;

use super::Host;
use super::block::{Block, means_intrinsic};
use super::declare::clause;
use super::operands;
use super::site::Call;

impl Host<'_, '_> {
    pub(super) fn follow_allocations(&mut self, scope: ScopeId, statement: &Stmt) -> Result<()> {
        let moved = self.moved(scope, statement).filter(|&[_, to]| self.ends_up_followed(scope, to));
        self.reallocated(scope, statement).into_iter().try_for_each(|symbol| {
            let is_kept = moved.is_some_and(|[from, _]| from == symbol);
            self.follow(
                scope,
                statement,
                symbol,
                if is_kept { DataAction::Detach } else { DataAction::Delete },
            )
        })
    }

    /// For `a = maxval(b, 1)` gfortran gives `a` new memory even if it has the right shape, and that is not present.
    /// It does not for `a = (maxval(b, 1))`.
    pub(super) fn assign_in_place(&mut self, scope: ScopeId, statement: &Stmt) -> Option<()> {
        let StmtKind::Assignment { target, value } = &statement.kind else { return None };
        let ExprKind::Apply { base, .. } = &value.kind else { return None };
        if matches!(target.kind, ExprKind::Apply { .. })
            || !means_intrinsic(self.sema, scope, base.as_name()?)
        {
            return None;
        }
        let target = self.typed(target).filter(|target| target.rank > 0)?;
        if self.sema.symbol(target.designator()?.last().symbol).has(Attributes::ALLOCATABLE) {
            self.editor.wrap(value.span, "(", ")");
        }
        Some(())
    }

    pub(super) fn creation(&mut self, scope: ScopeId, symbol: SymbolId, span: Span) -> Result<Call> {
        let site = self.plain_site(scope, span);
        self.add_site(scope, span, |lowerer| {
            Ok(site(SiteKind::EnterData(vec![clause(DataAction::Create, lowerer.whole_item(symbol, span)?)])))
        })
    }

    pub(super) fn deletion(&mut self, scope: ScopeId, symbol: SymbolId, span: Span) -> Result<Call> {
        self.parting(scope, symbol, span, DataAction::Delete)
    }

    fn parting(&mut self, scope: ScopeId, symbol: SymbolId, span: Span, action: DataAction) -> Result<Call> {
        let site = self.plain_site(scope, span);
        self.add_site(scope, span, |lowerer| {
            let clauses = vec![clause(action, lowerer.whole_item(symbol, span)?)];
            Ok(site(SiteKind::ExitData { clauses, finalize: true }))
        })
    }

    /// Describes the variable before and after the statement, and replaces its device copy if the two differ.
    fn follow(
        &mut self,
        scope: ScopeId,
        statement: &Stmt,
        symbol: SymbolId,
        action: DataAction,
    ) -> Result<()> {
        let (old, new) = ("oxacc_before", "oxacc_after");
        let deletion = self.parting(scope, symbol, statement.span, action)?;
        let creation = self.creation(scope, symbol, statement.span)?;
        let mut block = Block::new(self.sema, scope);
        block.mention_statements(std::slice::from_ref(statement));
        self.evaluate(&mut block, old, &deletion)?;
        let before = block.take_statements();
        self.evaluate(&mut block, new, &deletion)?;
        let delete = operands::call(&mut block, &self.lowerer.unit.site_symbol(deletion.site), old);
        let (any, create) = (block.intrinsic("any"), self.code(scope, &creation)?);
        block.push(format!("if ({any}({old} /= {new})) then\n{delete}\n{create}\nend if"));
        let after = block.take_statements();
        self.surround(statement, &(block.opening() + &before), &(after + Block::END))
    }

    /// The declared variables that the statement may allocate or deallocate.
    fn reallocated(&self, scope: ScopeId, statement: &Stmt) -> Vec<SymbolId> {
        match &statement.kind {
            StmtKind::Allocate { objects, .. } | StmtKind::Deallocate { objects, .. } => {
                let followed = |object: &Expr| match &object.kind {
                    ExprKind::Apply { base, .. } => self.followed(scope, base),
                    _ => self.followed(scope, object),
                };
                objects.iter().filter_map(followed).collect()
            }
            StmtKind::Assignment { target, value } => {
                let may_change_shape = |&symbol: &SymbolId| {
                    self.sema.symbol(symbol).has(Attributes::ALLOCATABLE)
                        && self.typed(value).map(|value| value.rank)
                            >= self.typed(target).map(|target| target.rank)
                };
                self.followed(scope, target).into_iter().filter(may_change_shape).collect()
            }
            StmtKind::Call { callee, args } => self.reallocated_arguments(scope, callee, args),
            _ => Vec::new(),
        }
    }

    fn reallocated_arguments(&self, scope: ScopeId, callee: &Expr, args: &[Arg]) -> Vec<SymbolId> {
        let mut passed: Vec<_> = args.iter().filter_map(|arg| self.followed(scope, arg.as_expr()?)).collect();
        if !passed.is_empty() && callee.as_name() != Some("move_alloc") {
            let Ok(SubroutineCall::Procedure(call)) = self.sema.call(scope, callee, args) else {
                return Vec::new();
            };
            let dummies =
                self.sema.procedure(call.procedure).ok().and_then(|procedure| procedure.dummies.as_ref());
            let may_reallocate = |(&dummy, actual): (&SymbolId, &Option<sema::Expr>)| {
                let dummy = self.sema.symbol(dummy);
                let actual = actual.as_ref()?.designator()?.last().symbol;
                (dummy.has(Attributes::ALLOCATABLE) && !dummy.is_intent_in()).then_some(actual)
            };
            let changed: Vec<_> =
                dummies.into_iter().flatten().zip(&call.arguments).filter_map(may_reallocate).collect();
            passed.retain(|symbol| changed.contains(symbol));
        }
        passed
    }

    /// The variables that a call of `move_alloc` moves from and to.
    fn moved(&self, scope: ScopeId, statement: &Stmt) -> Option<[SymbolId; 2]> {
        let StmtKind::Call { callee, args } = &statement.kind else { return None };
        callee.as_name().filter(|&name| name == "move_alloc")?;
        let Ok(SubroutineCall::Intrinsic(call)) = self.sema.call(scope, callee, args) else { return None };
        let variable = |name| Some(call.argument(name)?.designator()?.last().symbol);
        Some([variable("from")?, variable("to")?])
    }

    /// Whether what is moved to this variable keeps its device copy. A swap moves it on through a plain one.
    fn ends_up_followed(&self, scope: ScopeId, symbol: SymbolId) -> bool {
        let mut is_followed = self.is_followed(symbol);
        for statement in &self.sema.scope(scope).unit.body.execution {
            statement.walk(&mut |inner| {
                let moved = self.sema.scope_at(inner.span.start).and_then(|scope| self.moved(scope, inner));
                is_followed |= moved.is_some_and(|[from, to]| from == symbol && self.is_followed(to));
            });
        }
        is_followed
    }

    fn followed(&self, scope: ScopeId, variable: &Expr) -> Option<SymbolId> {
        self.sema.lookup(scope, variable.as_name()?).filter(|&symbol| self.is_followed(symbol))
    }

    fn is_followed(&self, symbol: SymbolId) -> bool {
        self.sema.symbol(symbol).has(Attributes::ALLOCATABLE | Attributes::POINTER)
            && matches!(
                self.sema.device_facts(symbol).declare,
                Some(Declare::Create | Declare::Copyin | Declare::DeviceResident)
            )
    }
}
