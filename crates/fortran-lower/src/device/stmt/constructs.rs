//! Constructs other than loops.

use oxacc_fortran_sema::{self as sema, Result, Subscript};
use oxacc_fortran_syntax::ast::{self, ArgValue, Arm, StmtKind};
use oxacc_ir::{self as ir, BinaryOp, Expr, LoopDirective};
use oxacc_source::Diagnostic;

use crate::device::builder::{all, truth};
use crate::device::designator::Lifetime;
use crate::device::expr::compare;
use crate::device::{Binding, Lowerer};

/// Each arm nests within the one before, and LLVM's time grows with the square of that.
const MOST_ARMS: usize = 2000;

/// Gives the condition of an arm, or `None` if it always runs.
type Test<'t, Guard> = &'t dyn Fn(&mut Lowerer, &Guard) -> Result<Option<Expr>>;

impl Lowerer<'_> {
    pub(super) fn construct(
        &mut self,
        statement: &ast::Stmt,
        directive: Option<LoopDirective>,
    ) -> Result<()> {
        self.leavable(statement, |lowerer| match &statement.kind {
            StmtKind::Do(do_loop) => lowerer.do_loop(do_loop, directive),
            StmtKind::If(branches) => {
                let test = |lowerer: &mut Lowerer, guard: &Option<ast::Expr>| {
                    guard.as_ref().map(|guard| lowerer.condition(guard)).transpose()
                };
                lowerer.first_that_holds(&lowerer.reachable(&branches.arms), &test)
            }
            StmtKind::SelectCase { selector, cases } => lowerer.select_case(selector, &cases.arms),
            StmtKind::SelectType { selector, guards } => lowerer.select_type(selector, &guards.arms),
            StmtKind::Where(arms) => lowerer.where_construct(arms),
            StmtKind::Forall { header, body, .. } => lowerer.forall(header, body),
            StmtKind::Associate { associations, body, end } => lowerer.associate(associations, body, *end),
            StmtKind::Block { body, end } => {
                let scope =
                    lowerer.scope_at(body.statements().next().map_or(end.span, |first| first.head))?;
                let scope = lowerer.scope_of_construct(scope, statement.span);
                let block =
                    lowerer.body(|lowerer| lowerer.in_scope(scope, |lowerer| lowerer.scope_body(body)))?;
                lowerer.emit(ir::StmtKind::Block(None, block));
                Ok(())
            }
            _ => Err(lowerer.unsupported("this construct")),
        })?;
        if !matches!(statement.kind, StmtKind::Do(_)) {
            self.label(statement.end().and_then(|end| end.label));
        }
        Ok(())
    }

    /// The statements of a procedure or a `block`.
    pub(in crate::device) fn scope_body(&mut self, body: &ast::Body) -> Result<()> {
        for statement in &body.specification {
            match &statement.kind {
                StmtKind::StatementFunction { .. } | StmtKind::Unparsed(_) => {
                    self.statement(statement, None)?
                }
                _ => {}
            }
        }
        self.statements(&body.execution)
    }

    /// The outermost scope within a construct, among `inner` and those around it.
    pub(super) fn scope_of_construct(
        &self,
        inner: sema::ScopeId,
        construct: oxacc_source::Span,
    ) -> Option<sema::ScopeId> {
        let around = std::iter::successors(Some(inner), |&scope| self.sema.scope(scope).parent);
        around.take_while(|&scope| construct.contains(self.sema.scope(scope).span)).last()
    }

    /// Programs switch off what a device cannot do with a constant, as in `if (debug) call dump()`.
    fn reachable<'t>(&self, arms: &'t [Arm<Option<ast::Expr>>]) -> Vec<&'t Arm<Option<ast::Expr>>> {
        let outcome = |arm: &Arm<Option<ast::Expr>>| self.known_truth(&self.typed(arm.guard.as_ref()?).ok()?);
        let count =
            arms.iter().position(|arm| outcome(arm) == Some(true)).map_or(arms.len(), |last| last + 1);
        arms[..count].iter().filter(|arm| outcome(arm) != Some(false)).collect()
    }

    /// The value of a condition, if its constants decide it.
    fn known_truth(&self, condition: &sema::Expr) -> Option<bool> {
        match &condition.kind {
            sema::ExprKind::Parentheses(operand) => self.known_truth(operand),
            sema::ExprKind::Not(operand) => self.known_truth(operand).map(|truth| !truth),
            sema::ExprKind::Binary(op @ (sema::BinaryOp::And | sema::BinaryOp::Or), left, right) => {
                let (sides, decisive) =
                    ([left, right].map(|side| self.known_truth(side)), *op == sema::BinaryOp::Or);
                if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
            }
            _ => self.sema.evaluate(condition)?.as_logical(),
        }
    }

    fn first_that_holds<Guard>(&mut self, arms: &[&Arm<Guard>], test: Test<Guard>) -> Result<()> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(()) };
        self.frame.span = arm.head.span;
        if let Some(excess) = arms.get(MOST_ARMS) {
            let message = format!("this construct has more than {MOST_ARMS} branches");
            return Err(Diagnostic::past_limit(excess.head.span, message));
        }
        let Some(condition) = test(self, &arm.guard)? else { return self.statements(&arm.body) };
        let then = self.body(|lowerer| lowerer.statements(&arm.body))?;
        let otherwise = self.body(|lowerer| lowerer.first_that_holds(rest, test))?;
        self.emit(ir::StmtKind::If { condition, then, otherwise });
        Ok(())
    }

    fn select_case(&mut self, selector: &ast::Expr, cases: &[Arm<Vec<ast::Arg>>]) -> Result<()> {
        let selector = self.typed_value(selector)?;
        let selector = self.repeatable("selector", selector);
        let mut arms: Vec<_> = cases.iter().collect();
        arms.sort_by_key(|arm| arm.guard.is_empty());
        self.first_that_holds(&arms, &|lowerer, values| {
            let matches = values
                .iter()
                .map(|value| lowerer.matches_case(&selector, value))
                .collect::<Result<Vec<_>>>()?;
            Ok(matches.into_iter().reduce(|left, right| Expr::binary(BinaryOp::Or, left, right)))
        })
    }

    fn matches_case(&mut self, selector: &Expr, case: &ast::Arg) -> Result<Expr> {
        let tests = match &case.value {
            ArgValue::Expr(value) => vec![(BinaryOp::Equal, Some(value))],
            ArgValue::Range { lower, upper, .. } => {
                vec![(BinaryOp::GreaterOrEqual, lower.as_ref()), (BinaryOp::LessOrEqual, upper.as_ref())]
            }
            _ => return Err(self.error("a case must be a value or a range")),
        };
        let mut conditions = Vec::new();
        for (op, value) in tests.into_iter().filter_map(|(op, value)| Some((op, value?))) {
            let value = self.typed_value(value)?;
            if value.ty != selector.ty && !(value.ty.is_integer() && selector.ty.is_integer()) {
                return Err(self.error("a case must have the type of the selector"));
            }
            conditions.push(compare(op, selector.clone(), value));
        }
        Ok(all(conditions).unwrap_or(truth(true)))
    }

    fn associate(
        &mut self,
        associations: &[ast::Association],
        body: &[ast::Stmt],
        end: ast::Delimiter,
    ) -> Result<()> {
        let Some(first) = body.first() else { return Ok(()) };
        let scope = self.scope_at(first.head)?;
        let scope = self.scope_of_construct(scope, self.frame.span.to(end.span)).unwrap_or(scope);
        let mut bindings = Vec::new();
        for name in associations.iter().filter_map(|association| association.name.as_ref()) {
            let symbol = self.sema.resolve(scope, name)?;
            bindings.push((symbol, self.association_binding(&name.text, self.sema.selector(symbol)?, body)?));
        }
        self.with_bindings(bindings, |lowerer| lowerer.statements(body))
    }

    fn association_binding(
        &mut self,
        name: &str,
        selector: &sema::Expr,
        body: &[ast::Stmt],
    ) -> Result<Binding> {
        let Some(designator) = selector.designator() else {
            if selector.rank > 0 {
                let mut array = self.array(selector)?;
                array.extents =
                    array.extents.iter().map(|extent| self.pin("extent", extent.clone())).collect();
                return self.materialize(&array).map(Binding::Object);
            }
            let value = self.value(selector)?;
            return Ok(Binding::Value(self.pin(name, value)));
        };
        let subscripts = designator.parts.iter().flat_map(|part| &part.subscripts);
        let is_steady = |expr: &sema::Expr| self.is_steady(expr, body);
        let is_steady = designator.suffix.is_none()
            && subscripts.into_iter().all(|subscript| match subscript {
                Subscript::Index(index) => is_steady(index),
                Subscript::Triplet { lower, upper, stride } => {
                    [lower, upper, stride].into_iter().flatten().all(is_steady)
                }
                Subscript::Vector(_) => false,
            });
        let last = designator.last();
        if is_steady
            && (selector.rank == 0
                || (last.subscripts.is_empty() && self.sema.variable(last.symbol)?.rank > 0))
        {
            return Ok(Binding::Alias(self.without_aliases(designator)));
        }
        let lifetime = if is_steady { Lifetime::Expression } else { Lifetime::Construct };
        self.object_for(designator, lifetime).map(Binding::Object)
    }

    /// Whether `body` plainly leaves a subscript as it is.
    fn is_steady(&self, expr: &sema::Expr, body: &[ast::Stmt]) -> bool {
        match &expr.kind {
            sema::ExprKind::Constant(_) => true,
            sema::ExprKind::Binary(_, left, right) => {
                self.is_steady(left, body) && self.is_steady(right, body)
            }
            sema::ExprKind::Designator(designator) => match designator.parts.as_slice() {
                [part] if part.subscripts.is_empty() => {
                    let symbol = self.sema.symbol(part.symbol);
                    let is_reachable = symbol.module.is_some() || symbol.has(sema::Attributes::ASSOCIATE);
                    !is_reachable
                        && self.aliasing(part.symbol) == ir::Aliasing::None
                        && !may_define(body, &symbol.name)
                }
                _ => false,
            },
            _ => false,
        }
    }
}

fn may_define(body: &[ast::Stmt], name: &str) -> bool {
    let mut is_defined = false;
    let mut visit = |statement: &ast::Stmt| {
        is_defined |= match &statement.kind {
            StmtKind::Assignment { target, .. } => target.base_name() == Some(name),
            StmtKind::Do(inner) => {
                matches!(&inner.control, ast::LoopControl::Counted(bounds) if bounds.variable.text == name)
            }
            StmtKind::Associate { associations, .. } => {
                associations.iter().any(|inner| inner.selector.base_name() == Some(name))
            }
            StmtKind::Call { .. } => true,
            _ => false,
        }
    };
    body.iter().for_each(|statement| statement.walk(&mut visit));
    is_defined
}
