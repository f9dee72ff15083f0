//! Statements other than loops, switches and declarations.

use clang_sys::*;
use oxacc_directive::Kind;
use oxacc_ir::*;
use oxacc_source::{Code, words};

use super::Scope;
use super::verbatim::{Holes, joined, text};
use crate::Result;
use crate::atomic::{AtomicForm, Change};
use crate::clang::Constant;
use crate::pragma::Pragma;
use crate::syntax::Operation;
use crate::tree::Node;

impl Scope<'_, '_> {
    /// A statement that is all of its scope.
    pub(super) fn contents(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        match node.kind() {
            CXCursor_CompoundStmt => node.children().try_for_each(|child| self.statement(child, out)),
            _ => self.statement(node, out),
        }
    }

    pub(super) fn statement(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let node = node.without_attributes();
        let kind = match node.kind() {
            _ if let Some(pragma) = node.pragma() => return self.directive(node, pragma, out),
            _ if node.is_expression() => return self.effect(node, out),
            CXCursor_NullStmt | CXCursor_UnexposedStmt => return Ok(()),
            CXCursor_CompoundStmt if node.children().any(|child| child.kind() == CXCursor_DeclStmt) => {
                StmtKind::Block(None, self.block(node)?)
            }
            CXCursor_CompoundStmt => return self.contents(node, out),
            CXCursor_DeclStmt => return node.children().try_for_each(|child| self.declaration(child, out)),
            CXCursor_VarDecl => return self.declaration(node, out),
            CXCursor_IfStmt => return self.branch(node, out),
            CXCursor_SwitchStmt => return self.switch(node, out),
            CXCursor_CaseStmt | CXCursor_DefaultStmt | CXCursor_LabelStmt => return self.labelled(node, out),
            CXCursor_ForStmt | CXCursor_CXXForRangeStmt => return self.for_statement(node, None, out),
            CXCursor_WhileStmt | CXCursor_DoStmt => return self.while_statement(node, out),
            CXCursor_BreakStmt | CXCursor_ContinueStmt => {
                self.leave(node, node.kind() == CXCursor_BreakStmt)?
            }
            CXCursor_GotoStmt => self.goto(node)?,
            CXCursor_ReturnStmt if self.is_routine() => {
                StmtKind::Return(node.expressions().next().map(|value| self.value(value)).transpose()?)
            }
            CXCursor_ReturnStmt => {
                return Err(node.error("`return` cannot leave a compute region").coded(Code::JUMP));
            }
            CXCursor_AsmStmt | CXCursor_MSAsmStmt => {
                return Err(node.error("inline assembly cannot run on a device").coded(Code::HOST_ONLY));
            }
            _ => {
                return Err(node
                    .error("this kind of statement cannot run on a device")
                    .coded(Code::UNSUPPORTED));
            }
        };
        out.push(kind.at(node.span()));
        Ok(())
    }

    /// An expression whose value nothing uses.
    pub(super) fn effect(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let node = node.bare();
        let assignment = match node.operation() {
            Operation::Comma(left, right) if node.kind() != CXCursor_CallExpr => {
                self.effect(left, out)?;
                return self.effect(right, out);
            }
            Operation::Assign(target, value) => self.assignment(target, value)?,
            Operation::Update { target, op, operand, .. } => self.update(node, target, op, operand)?,
            _ => None,
        };
        out.push(assignment.map_or_else(|| self.value(node).map(StmtKind::Evaluate), Ok)?.at(node.span()));
        Ok(())
    }

    /// `break`, or else `continue`.
    pub(super) fn leave(&mut self, node: Node, is_break: bool) -> Result<StmtKind> {
        let labels = if is_break { &mut self.jumps.breaks } else { &mut self.jumps.continues };
        let label = labels.last_mut().ok_or_else(|| {
            node.error(format!("`{}` cannot leave a compute region", node.text())).coded(Code::JUMP)
        })?;
        Ok(StmtKind::Leave(*label.get_or_insert_with(|| self.file.unit.new_label())))
    }

    fn block(&mut self, node: Node) -> Result<Vec<Stmt>> {
        let mut block = Vec::new();
        self.contents(node, &mut block)?;
        Ok(block)
    }

    fn assignment(&mut self, target: Node, value: Node) -> Result<Option<StmtKind>> {
        let Some(place) = self.place(target)?.filter(|_| !value.text().starts_with('{')) else {
            return Ok(None);
        };
        let value = match value.bare().operation() {
            Operation::Binary(op, left, right)
                if has_opaque_arithmetic(value)
                    && left.is_spelled_like(target)
                    && self.may_be_reduction(op, target, &place) =>
            {
                self.accumulation(&place, op, right)?
            }
            _ => self.value(value)?,
        };
        Ok(Some(StmtKind::Assign(place, value)))
    }

    fn update(
        &mut self,
        node: Node,
        target: Node,
        op: BinaryOp,
        operand: Option<Node>,
    ) -> Result<Option<StmtKind>> {
        // The operand is evaluated before the target is read.
        let root = target.without_subscripts().0.path();
        let lends_target = |part: Node| part.path().is_some() && part.path() == root && part.is_lent();
        let may_change = |operand: Node| operand.has_assignment() || operand.descendants().any(lends_target);
        let Some(place) =
            self.place(target)?.filter(|_| self.is_pure(target) && !operand.is_some_and(may_change))
        else {
            return Ok(None);
        };
        if let Some(operand) = operand.filter(|_| has_opaque_arithmetic(node)) {
            let value =
                self.may_be_reduction(op, target, &place).then(|| self.accumulation(&place, op, operand));
            return Ok(value.transpose()?.map(|value| StmtKind::Assign(place, value)));
        }
        let Some(ty) = self.file.number(target.ty()).filter(|_| node.kind() != CXCursor_CallExpr) else {
            return Ok(None);
        };
        let promoted = if self.file.unit.size_of(&ty) < Some(4) { Type::I32 } else { ty.clone() };
        // Clang has converted the operand to the type that the operation is done in.
        let operand = match (operand, &promoted) {
            (Some(operand), _) => self.value(operand)?,
            (None, Type::Real(_)) => Expr::real(1.0, promoted.clone()),
            (None, _) => Expr::int(1, Type::I32).cast(promoted.clone()),
        };
        let common = match (op, &ty, &operand.ty) {
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) => promoted,
            (_, Type::Complex(_), other) if *other != ty => return Ok(None),
            (_, _, Type::Int { .. } | Type::Real(_) | Type::Complex(_)) => operand.ty.clone(),
            _ => return Ok(None),
        };
        let value = Expr::binary(op, self.file.unit.load(place.clone()).cast(common), operand);
        Ok(Some(StmtKind::Assign(place, value.cast(ty))))
    }

    fn may_be_reduction(&self, op: BinaryOp, target: Node, place: &Place) -> bool {
        let is_host_scalar = place.as_var().is_some_and(|var| self.file.unit.vars[var].host().is_some());
        let is_certain =
            is_complex(target) || target.bare().path().is_some_and(|path| self.survey.reduces(&path));
        let may_reduce = match op {
            BinaryOp::Add | BinaryOp::Subtract => is_certain || self.construct() != Some(Construct::Serial),
            BinaryOp::Multiply => is_certain,
            _ => false,
        };
        is_host_scalar
            && may_reduce
            && (!target.ty().is_record() || is_complex(target))
            && !target.ty().is_pointer()
    }

    /// `place op operand` for a type that the IR lacks, in the form in which the planner finds reductions.
    fn accumulation(&mut self, place: &Place, op: BinaryOp, operand: Node) -> Result<Expr> {
        let total = self.file.unit.load(place.clone());
        let operand = Expr { ty: total.ty.clone(), ..self.verbatim(operand)? };
        Ok(Expr::binary(op, total, operand))
    }

    fn branch(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let parts: Vec<Node> = node.children().collect();
        let head = node.text_between(node.span().start, parts.first().map_or(0, |first| first.span().start));
        if words(&head).any(|word| word == "constexpr") && is_self_contained(node) {
            out.push(self.verbatim_statement(node)?);
            return Ok(());
        }
        let is_else = |before: &Node, after: &Node| {
            words(&node.text_between(before.statement_span().end, after.span().start)).next() == Some("else")
        };
        let (start, condition, then, otherwise) = match &parts[..] {
            [start @ .., condition, then, otherwise] if is_else(then, otherwise) => {
                (start, condition, then, Some(otherwise))
            }
            [start @ .., condition, then] => (start, condition, then, None),
            _ => {
                return Err(node
                    .error("this kind of statement cannot run on a device")
                    .coded(Code::UNSUPPORTED));
            }
        };
        let mut scope = Vec::new();
        start.iter().try_for_each(|&start| self.statement(start, &mut scope))?;
        // What a constant rules out needs no data on the device.
        let known = match condition.cursor().evaluate() {
            Some(Constant::Int(value)) if self.is_pure(*condition) => Some(value != 0),
            _ => None,
        };
        let mut arm = |arm: Option<&Node>, outcome: bool| match arm {
            Some(&arm) if known != Some(!outcome) || has_labels(arm) => self.block(arm),
            _ => Ok(Vec::new()),
        };
        let (then, otherwise) = (arm(Some(then), true)?, arm(otherwise, false)?);
        scope.push(StmtKind::If { condition: self.condition(*condition)?, then, otherwise }.at(node.span()));
        push_scope(scope, node, out);
        Ok(())
    }

    fn labelled(&mut self, node: Node, out: &mut Vec<Stmt>) -> Result<()> {
        let label = match node.kind() {
            CXCursor_LabelStmt => Some(self.named_label(node.name())),
            _ if !node
                .ancestors()
                .any(|outer| outer.kind() == CXCursor_SwitchStmt && self.root.contains(outer)) =>
            {
                return Err(node.error("a `switch` cannot jump into a compute region").coded(Code::JUMP));
            }
            _ => self.jumps.cases.get(&node.span().start).copied(),
        };
        out.extend(label.map(|label| StmtKind::Label(label).at(node.span())));
        node.children().last().map_or(Ok(()), |statement| self.statement(statement, out))
    }

    fn named_label(&mut self, name: String) -> LabelId {
        *self.jumps.named.entry(name).or_insert_with(|| self.file.unit.new_label())
    }

    fn goto(&mut self, node: Node) -> Result<StmtKind> {
        match node.children().next().map(Node::name).filter(|name| self.survey.labels.contains(name)) {
            Some(name) => Ok(StmtKind::Goto(self.named_label(name))),
            None => Err(node.error("`goto` cannot leave a compute region").coded(Code::JUMP)),
        }
    }

    fn directive(&mut self, node: Node, pragma: &Pragma, out: &mut Vec<Stmt>) -> Result<()> {
        match pragma.kind() {
            Kind::Loop => self.directed_loop(node, pragma, out),
            Kind::Atomic(_) => {
                let form = AtomicForm::of(node)?;
                out.push(self.atomic(&form)?.at(form.target.span()));
                Ok(())
            }
            // The scheduler decides what to keep close, and what device code declares is on the device.
            Kind::Cache | Kind::Declare => Ok(()),
            _ if self.is_routine() => Err(pragma.error("cannot stand in a gang, worker or vector routine")),
            _ => Err(pragma.error("cannot stand in a compute region")),
        }
    }

    fn atomic(&mut self, form: &AtomicForm) -> Result<StmtKind> {
        let into = form.capture.map(|(into, is_new_value)| {
            Ok(self.place(into)?.map(|into| AtomicCapture { into, is_new_value }))
        });
        let (Some(target), capture @ (None | Some(Some(_)))) = (self.place(form.target)?, into.transpose()?)
        else {
            let pieces = self.atomic_in_place(form, &mut Holes::new())?;
            return Ok(StmtKind::Evaluate(joined(
                [vec![text("(")], pieces, vec![text(")")]].concat(),
                Reach::Writes,
                Type::Void,
            )));
        };
        let change = match form.change {
            None => None,
            Some(Change::Write(value)) => Some(AtomicChange::Write(self.value(value)?)),
            Some(Change::Update { op, operand: None, is_reversed }) => {
                Some(AtomicChange::Update { op, operand: Expr::int(1, Type::I32), is_reversed })
            }
            Some(Change::Update { op, operand: Some(node), is_reversed }) => {
                let mut operand = self.value(node)?;
                // One template parameter may have two spellings.
                if node.ty().kind() == CXType_Unexposed && node.ty().is_same(form.target.ty()) {
                    operand.ty = self.file.unit.type_of(&target);
                }
                Some(AtomicChange::Update { op, operand, is_reversed })
            }
        };
        Ok(StmtKind::Atomic(Box::new(Atomic { target, change, capture: capture.flatten() })))
    }
}

fn has_labels(statement: Node) -> bool {
    statement
        .descendants()
        .any(|node| matches!(node.kind(), CXCursor_LabelStmt | CXCursor_CaseStmt | CXCursor_DefaultStmt))
}

fn has_opaque_arithmetic(value: Node) -> bool {
    value.ty().is_unknown() || is_complex(value)
}

fn is_complex(value: Node) -> bool {
    value.ty().standard_class().as_deref() == Some("complex")
}

/// Adds statements whose declarations must end with them.
pub fn push_scope(scope: Vec<Stmt>, node: Node, out: &mut Vec<Stmt>) {
    match scope.iter().any(|stmt| matches!(stmt.kind, StmtKind::Declare(_, Some(_)))) {
        true => out.push(StmtKind::Block(None, scope).at(node.span())),
        false => out.extend(scope),
    }
}

/// Whether a statement holds no loop directive, and control leaves it only at its end.
pub fn is_self_contained(statement: Node) -> bool {
    statement.descendants().all(|node| match node.kind() {
        CXCursor_BreakStmt => !node.breaks_out_of(statement),
        CXCursor_ContinueStmt => node.ancestors_in(statement).any(Node::is_loop),
        CXCursor_ReturnStmt | CXCursor_GotoStmt | CXCursor_LabelStmt => {
            node.ancestors_in(statement).any(|outer| outer.kind() == CXCursor_LambdaExpr)
        }
        _ => node.pragma().is_none_or(|pragma| pragma.kind() != Kind::Loop),
    })
}
