//! Loops and their directives.

use std::mem::take;

use clang_sys::*;
use oxacc_directive::Kind;
use oxacc_ir::*;
use oxacc_source::{Code, Diagnostic, Span};

use super::count::{Count, keeps_bounds};
use super::header::Header;
use super::stmt::push_scope;
use super::{Binding, Scope};
use crate::Result;
use crate::pragma::Pragma;
use crate::syntax::ForLoop;
use crate::tree::Node;

/// The loops that the innermost directive covers.
#[derive(Default)]
pub struct Nest {
    /// How many of them are still to come.
    remaining: usize,
    /// The declarations of their indices, which go before the outermost one.
    declarations: Vec<Stmt>,
}

/// What directives say of one loop.
pub struct Direction {
    pub directive: Option<LoopDirective>,
    /// Also true for the inner loops of `collapse` and `tile`.
    pub is_covered: bool,
}

impl Scope<'_, '_> {
    pub(super) fn directed_loop(&mut self, node: Node, pragma: &Pragma, out: &mut Vec<Stmt>) -> Result<()> {
        let mut directive = pragma.directive.loop_directive(&mut self.operands(node))?;
        let mut statement = governed(node);
        while let Some(inner) = statement.pragma().filter(|inner| inner.kind() == Kind::Loop) {
            directive = merged(directive, inner.directive.loop_directive(&mut self.operands(statement))?);
            statement = governed(statement);
        }
        if !matches!(statement.kind(), CXCursor_ForStmt | CXCursor_CXXForRangeStmt) {
            return Err(pragma.error("needs a `for` loop after it"));
        }
        if self.nest.remaining > 0 {
            return Err(pragma.error("cannot stand on a loop that `collapse` or `tile` covers"));
        }
        let outer = take(&mut self.nest);
        self.nest.remaining = directive.inner_loops + 1;
        let mut loops = Vec::new();
        self.for_statement(statement, Some(directive), &mut loops)?;
        if self.nest.remaining > 0 {
            return Err(pragma.error("covers more loops than are nested here"));
        }
        out.extend(take(&mut self.nest.declarations).into_iter().chain(loops));
        self.nest = outer;
        Ok(())
    }

    pub(super) fn for_statement(
        &mut self,
        node: Node,
        directive: Option<LoopDirective>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let direction = Direction { directive, is_covered: self.nest.remaining > 0 };
        self.nest.remaining -= usize::from(direction.is_covered);
        let mut scope = Vec::new();
        match node.for_loop() {
            Some(parts) => self.for_loop(node, &parts, direction, &mut scope)?,
            None => self.range_loop(node, direction, &mut scope)?,
        }
        push_scope(scope, node, out);
        Ok(())
    }

    pub(super) fn while_statement(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        match (node.kind(), &node.children().collect::<Vec<_>>()[..]) {
            (CXCursor_DoStmt, &[body, condition]) => {
                self.jumps.breaks.push(None);
                let mut body = self.closed_iteration(body)?;
                body.push(self.leave_unless(condition)?);
                self.push_loop(StmtKind::While { condition: Expr::int(1, Type::Bool), body }, node, out);
                Ok(())
            }
            (_, &[ref variable @ .., condition, body]) => {
                let (variable, condition) = (variable.first().copied(), Some(condition));
                self.uncounted_loop(
                    node,
                    &ForLoop { start: None, variable, condition, step: None, body },
                    out,
                )
            }
            _ => Ok(()),
        }
    }

    /// Where the declaration of a loop's index goes.
    pub(super) fn index_declarations<'o>(
        &'o mut self,
        direction: &Direction,
        out: &'o mut Vec<Stmt>,
    ) -> &'o mut Vec<Stmt> {
        if direction.is_covered { &mut self.nest.declarations } else { out }
    }

    /// A loop's body, after `statements`, in the block that `continue` leaves.
    pub(super) fn iteration(&mut self, mut statements: Vec<Stmt>, body: Node) -> Result<Vec<Stmt>> {
        self.jumps.continues.push(None);
        self.contents(body, &mut statements)?;
        Ok(match self.jumps.continues.pop().flatten() {
            Some(label) => vec![StmtKind::Block(Some(label), statements).at(body.span())],
            None => statements,
        })
    }

    /// The same where the loop's step or test follows, before which the body's objects must be destroyed.
    fn closed_iteration(&mut self, body: Node) -> Result<Vec<Stmt>> {
        let statements = self.iteration(Vec::new(), body)?;
        let is_object = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Declare(var, _) if !self.file.unit.vars[var].ty.is_primitive());
        Ok(match statements.iter().any(is_object) {
            true => vec![StmtKind::Block(None, statements).at(body.span())],
            false => statements,
        })
    }

    /// Adds a loop, in the block that `break` leaves.
    pub(super) fn push_loop(&mut self, kind: StmtKind, node: Node, out: &mut Vec<Stmt>) {
        let body_start = node.children().last().map_or(0, |body| body.span().start);
        let span = Span { end: body_start.max(node.span().start), ..node.span() };
        out.push(match self.jumps.breaks.pop().flatten() {
            Some(label) => StmtKind::Block(Some(label), vec![kind.at(span)]).at(span),
            None => kind.at(span),
        });
    }

    fn for_loop(
        &mut self,
        node: Node,
        parts: &ForLoop,
        direction: Direction,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let (culprit, reason) = match Header::of(node, parts) {
            Ok(header) if !direction.is_covered && self.may_not_count(&header) => {
                return self.uncounted_loop(node, parts, out);
            }
            Ok(header) => {
                let (mut declarations, mut start) = (Vec::new(), Vec::new());
                header.preliminaries.iter().try_for_each(|&part| self.statement(part, &mut start))?;
                if let Some(count) =
                    self.count(&header, direction.is_covered, &mut declarations, &mut start)?
                {
                    out.append(&mut start);
                    self.index_declarations(&direction, out).append(&mut declarations);
                    return self.counted_loop(node, &header, count, direction, out);
                }
                match header.passes_signed_range() {
                    true => (header.bound, "its start and its bound must lie on one side of 2^63"),
                    false => (
                        header.index,
                        "its index must be an integer or a pointer that steps towards its bound",
                    ),
                }
            }
            Err(fault) => fault,
        };
        let fault = "the number of this loop's iterations is not known when it starts";
        let help = format!("under a `loop` directive, {reason}");
        match direction.directive {
            None if !direction.is_covered => self.uncounted_loop(node, parts, out),
            Some(directive) if self.may_run_in_order(node, &directive) => {
                if directive.mode != Some(LoopMode::Sequential) {
                    let warning =
                        Diagnostic::warning(culprit.span(), format!("{fault}, so they run in order"));
                    self.file.diagnostics.push(warning.with_help(help));
                }
                self.directed_uncounted_loop(node, parts, directive, out)
            }
            _ => Err(culprit.error(fault).coded(Code::LOOP_FORM).with_help(help)),
        }
    }

    /// Whether a directive leaves it to the compiler to share its loop out or not.
    fn may_run_in_order(&self, node: Node, directive: &LoopDirective) -> bool {
        let is_loop = |outer: &Node| {
            outer.pragma().is_some_and(|pragma| matches!(pragma.kind(), Kind::Loop | Kind::Combined(_)))
        };
        let is_inner = self.is_routine() || node.ancestors().filter(is_loop).nth(1).is_some();
        let has_level = directive.gang.is_some() || directive.worker.is_some() || directive.vector.is_some();
        let is_free = match directive.mode {
            Some(LoopMode::Sequential | LoopMode::Auto) => true,
            None if self.construct().is_some_and(|construct| construct != Construct::Parallel) => true,
            None | Some(LoopMode::Independent) => is_inner && !has_level,
        };
        is_free && directive.inner_loops == 0
    }

    /// A loop of one iteration around it takes the `private` and `reduction` clauses.
    fn directed_uncounted_loop(
        &mut self,
        node: Node,
        parts: &ForLoop,
        LoopDirective { privates, reductions, span, .. }: LoopDirective,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        if privates.is_empty() && reductions.is_empty() {
            return self.uncounted_loop(node, parts, out);
        }
        let mut body = Vec::new();
        self.uncounted_loop(node, parts, &mut body)?;
        let (id, index) = (self.file.unit.new_loop(), self.file.unit.new_local("once", Type::I32, span));
        let [first, last, step] = [1; 3].map(|one| Expr::int(one, Type::I32));
        let mode = Some(LoopMode::Sequential);
        let directive = Some(LoopDirective { mode, privates, reductions, span, ..LoopDirective::default() });
        let once = Loop { id, index, first, last, step, body, directive };
        out.extend(
            [StmtKind::Declare(index, None), StmtKind::Loop(Box::new(once))].map(|kind| kind.at(span)),
        );
        Ok(())
    }

    /// Whether a loop without a directive might mean something else as a counted one.
    fn may_not_count(&mut self, header: &Header) -> bool {
        let has_goto = || header.body.descendants().any(|node| node.kind() == CXCursor_GotoStmt);
        header.is_doubtful()
            || header.may_wrap()
            || header.may_never_reach_bound()
            || self.habits.with_address_taken.contains(&header.variable) && header.declaration.is_none()
            || header.variable.has_static_storage() && self.calls_reach_memory(header.body)
            || !self.is_pure(header.bound)
            || header.step.is_some_and(|step| !self.is_pure(step))
            || self.is_read_later(header)
                && (header.walks_memory() || !header.has_signed_index() && has_goto())
    }

    fn calls_reach_memory(&mut self, body: Node) -> bool {
        let mut calls = body.descendants().filter(|node| node.kind() == CXCursor_CallExpr);
        calls.any(|call| self.file.effects.of_node(call) > Reach::Nothing)
    }

    fn is_read_later(&self, header: &Header) -> bool {
        let index = header.variable;
        header.declaration.is_none()
            && (self.habits.read_after_loops.contains(&index) || index.has_static_storage())
    }

    fn counted_loop(
        &mut self,
        node: Node,
        header: &Header,
        count: Count,
        direction: Direction,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.jumps.breaks.push(None);
        let body = self.counted_body(header, &count)?;
        let Count { counter, first, last, step, is_upward, index } = count;
        let (id, directive) = (self.file.unit.new_loop(), direction.directive);
        let mut counted = Loop { id, index: counter, first, last, step, body, directive };
        let starts_from_host = self.is_host_expression(header.first);
        // A test of other signed starts, such as `i + 1`, would hide the shape of common nests.
        let counts_signs = starts_from_host || direction.is_covered;
        let mut start = header
            .may_start_wrapped(counts_signs, &self.habits.may_be_negative)
            .then(|| (counted.first.clone(), starts_in_range(&counted)));
        // A test around it would keep a loop from being a kernel's own, or from collapsing.
        let is_bare = match direction.is_covered {
            true => counted.directive.is_none() || starts_from_host,
            false => starts_from_host && !self.is_read_later(header),
        };
        if let Some((first, condition)) = start.take_if(|_| is_bare) {
            counted.first = Expr::select(condition, first, counted.last.clone() + 1);
        }
        let kind = if direction.is_covered || keeps_bounds(&self.file.unit, &counted) {
            StmtKind::Loop(Box::new(counted))
        } else {
            let position = self.file.unit.value(counter);
            out.push(StmtKind::Assign(counter.into(), counted.first).at(node.span()));
            counted
                .body
                .push(StmtKind::Assign(counter.into(), position.clone() + counted.step).at(node.span()));
            let comparison = if is_upward { BinaryOp::LessOrEqual } else { BinaryOp::GreaterOrEqual };
            StmtKind::While {
                condition: Expr::binary(comparison, position, counted.last),
                body: counted.body,
            }
        };
        match start {
            None => self.push_loop(kind, node, out),
            Some((first, condition)) => {
                let mut then = Vec::new();
                self.push_loop(kind, node, &mut then);
                let is_read = !direction.is_covered && self.is_read_later(header);
                let start = is_read.then(|| StmtKind::Assign(counter.into(), first));
                let otherwise = Vec::from_iter(start.map(|kind| kind.at(node.span())));
                out.push(StmtKind::If { condition, then, otherwise }.at(node.span()));
            }
        }
        if let Some(Binding::Value(value)) =
            index.filter(|_| !direction.is_covered && self.is_read_later(header))
            && let Some(place) = self.place(header.index)?
        {
            out.push(StmtKind::Assign(place, value).at(node.span()));
        }
        Ok(())
    }

    fn counted_body(&mut self, header: &Header, count: &Count) -> Result<Vec<Stmt>> {
        let outer = count.index.clone().map(|index| self.bindings.insert(header.variable, index));
        self.steady.insert(count.counter);
        let body = self.iteration(Vec::new(), header.body)?;
        self.steady.remove(&count.counter);
        match outer {
            Some(Some(outer)) => _ = self.bindings.insert(header.variable, outer),
            Some(None) => _ = self.bindings.remove(&header.variable),
            None => {}
        }
        Ok(body)
    }

    fn uncounted_loop(&mut self, node: Node, parts: &ForLoop, out: &mut Vec<Stmt>) -> Result<()> {
        parts.start.map_or(Ok(()), |start| self.statement(start, out))?;
        self.jumps.breaks.push(None);
        let (mut condition, mut body) = (Expr::int(1, Type::Bool), Vec::new());
        match (parts.variable, parts.condition) {
            (Some(variable), Some(test)) => {
                self.declaration(variable, &mut body)?;
                body.push(self.leave_unless(test)?);
            }
            (None, Some(test)) => condition = self.condition(test)?,
            _ => {}
        }
        body.extend(self.closed_iteration(parts.body)?);
        parts.step.map_or(Ok(()), |step| self.effect(step, &mut body))?;
        self.push_loop(StmtKind::While { condition, body }, node, out);
        Ok(())
    }

    fn leave_unless(&mut self, test: Node) -> Result<Stmt> {
        let condition = Expr::unary(UnaryOp::Not, self.condition(test)?);
        let then = vec![self.leave(test, true)?.at(test.span())];
        Ok(StmtKind::If { condition, then, otherwise: Vec::new() }.at(test.span()))
    }
}

/// The statement under a directive, without braces that hold nothing else.
fn governed(node: Node) -> Node {
    let statement = node.children().next().unwrap_or(node).without_attributes();
    if statement.kind() == CXCursor_CompoundStmt && statement.children().count() == 1 {
        governed(statement)
    } else {
        statement
    }
}

/// One directive from two on the same loop.
fn merged(outer: LoopDirective, inner: LoopDirective) -> LoopDirective {
    LoopDirective {
        mode: inner.mode.or(outer.mode),
        gang: inner.gang.or(outer.gang),
        gang_dimension: inner.gang_dimension.max(outer.gang_dimension),
        worker: inner.worker.or(outer.worker),
        vector: inner.vector.or(outer.vector),
        inner_loops: inner.inner_loops.max(outer.inner_loops),
        is_forced: inner.is_forced || outer.is_forced,
        tile: if inner.tile.is_empty() { outer.tile } else { inner.tile },
        privates: [outer.privates, inner.privates].concat(),
        reductions: [outer.reductions, inner.reductions].concat(),
        ..outer
    }
}

/// As an unsigned number, a negative start lies past the bound.
fn starts_in_range(counted: &Loop) -> Expr {
    let zero = Expr::int(0, counted.first.ty.clone());
    Expr::binary(
        BinaryOp::Or,
        Expr::binary(BinaryOp::GreaterOrEqual, counted.first.clone(), zero.clone()),
        Expr::binary(BinaryOp::Less, counted.last.clone(), zero),
    )
}
