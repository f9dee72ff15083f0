//! gfortran copies a pointer, an assumed-shape array or `a(1:n, :)` into a `contiguous` dummy even when it has no
//! gaps, and the copy is not present on the device. Such a call is given a contiguous view of the actual instead.

use oxacc_fortran_sema::{self as sema, Attributes, ScopeId, SubroutineCall, SymbolId};
use oxacc_fortran_syntax::ast::{Arg, ArgValue, Expr, ExprKind, Stmt, StmtKind};

use super::Host;
use super::block::Block;
use super::operands::{self, OPERANDS};
use super::view::{View, may_have_gaps};
use crate::device::{Operand, Path, Property};

impl Host<'_, '_> {
    /// The call as written stays, for when an actual does have gaps. Whatever fails here leaves only that.
    pub(super) fn pass_in_place(&mut self, scope: ScopeId, statement: &Stmt) -> Option<()> {
        let StmtKind::Call { callee, args } = &statement.kind else { return None };
        let is_candidate = self.stand_ins.is_empty()
            && args.iter().filter_map(Arg::as_expr).any(|actual| self.may_be_copied(scope, actual))
            && self.terminal_label(statement).is_none();
        let call = is_candidate.then(|| self.sema.call(scope, callee, args))?;
        let Ok(SubroutineCall::Procedure(call)) = call else { return None };
        let actuals = self.contiguous_actuals(&call)?;

        let (mut block, mut args) = (Block::new(self.sema, scope), args.clone());
        let (mut operands, mut conditions, mut aims) = (Vec::new(), Vec::new(), String::new());
        let (mut opened, mut are_full) = (args.clone(), Vec::new());
        for (arg, opened) in args.iter_mut().zip(&mut opened) {
            let ArgValue::Expr(actual) = &mut arg.value else { continue };
            let Some(symbol) = actuals.iter().find(|(start, _)| *start == actual.span.start).map(|it| it.1)
            else {
                continue;
            };
            let has_bounds = matches!(&actual.kind, ExprKind::Apply { args, .. } if has_inner_bounds(args));
            if !has_bounds && !self.has_unknown_strides(symbol) {
                continue;
            }
            let array = whole_array(actual);
            let Some(path) = self.path_of(scope, array).filter(|path| path.last() == symbol) else {
                continue;
            };
            let Some(view) = View::new(&block, &path, &mut operands) else { continue };
            let (name, address) = (format!("oxacc_view_{}", array.span.start), operands.len());
            operands
                .extend([Property::Address, Property::IsAllocated].map(|it| Operand::Of(path.clone(), it)));
            // A null view is absent, which an empty array is not.
            let [start, exists] = [address, address + 1].map(|index| operands::slot(OPERANDS, index));
            conditions.extend(view.contiguity().chain([format!("({start} /= 0 .or. {exists} == 0)")]));
            aims += &view.declare(&mut block, &name, true, address);
            array.kind = ExprKind::Name(name);
            *opened = arg.clone();
            are_full.extend(open_ranges(opened, &view));
        }
        if conditions.is_empty() {
            return None;
        }
        block.mention_statements(std::slice::from_ref(statement));
        operands::evaluate(&mut block, OPERANDS, &operands, self.source.location(statement.span.start))
            .ok()?;
        let call_with = |args| {
            let kind = ExprKind::Apply { base: Box::new(callee.clone()), args };
            format!("call {}", Expr { kind, span: statement.span })
        };
        let mut call = call_with(args);
        if !are_full.is_empty() {
            call = format!(
                "if ({}) then\n{}\nelse\n{call}\nend if",
                are_full.join(" .and. "),
                call_with(opened)
            );
        }
        block.push(format!("if ({}) then\n{aims}{call}\nelse", conditions.join(" .and. ")));
        self.editor.surround(statement.span, &block.opening(), &format!("end if\n{}", Block::END));
        Some(())
    }

    /// A quick look, which spares most calls the search for their procedure.
    fn may_be_copied(&self, scope: ScopeId, actual: &Expr) -> bool {
        match &actual.kind {
            ExprKind::Name(name) => {
                self.sema.lookup(scope, name).is_some_and(|symbol| self.has_unknown_strides(symbol))
            }
            ExprKind::Apply { base, args } => {
                args.iter().any(is_range) && (has_inner_bounds(args) || self.may_be_copied(scope, base))
            }
            kind => matches!(kind, ExprKind::Component { .. }),
        }
    }

    /// Where each actual of a `contiguous` dummy starts, and its array.
    fn contiguous_actuals(&self, call: &sema::Call) -> Option<Vec<(u32, SymbolId)>> {
        let array = |(&dummy, actual): (&SymbolId, &Option<sema::Expr>)| {
            let (dummy, actual) = (self.sema.symbol(dummy), actual.as_ref()?);
            let is_contiguous = dummy.has(Attributes::CONTIGUOUS) && !dummy.has(Attributes::POINTER);
            is_contiguous.then_some((actual.span.start, actual.designator()?.last().symbol))
        };
        let dummies = self.sema.procedure(call.procedure).ok()?.dummies.as_ref()?;
        Some(dummies.iter().zip(&call.arguments).filter_map(array).collect())
    }

    /// A dummy that is declared `contiguous` counts, because it may lose that attribute.
    fn has_unknown_strides(&self, id: SymbolId) -> bool {
        let symbol = self.sema.symbol(id);
        self.sema.variable(id).is_ok_and(|variable| may_have_gaps(symbol, variable))
            && !symbol.attributes.contains(Attributes::POINTER | Attributes::CONTIGUOUS)
    }

    fn path_of(&mut self, scope: ScopeId, array: &Expr) -> Option<Path> {
        let (item, captured) =
            self.lowerer.capture(scope, array.span, &[], |lowerer| lowerer.data_item(array)).ok()?;
        captured.variables.into_iter().find(|(var, _)| *var == item.var).map(|(_, path)| path)
    }
}

fn whole_array(section: &mut Expr) -> &mut Expr {
    match section {
        Expr { kind: ExprKind::Apply { base, .. }, .. } => base,
        whole => whole,
    }
}

/// Makes `:` of each range but the last, and returns the conditions under which that changes nothing.
fn open_ranges(actual: &mut Arg, view: &View) -> Vec<String> {
    let ArgValue::Expr(Expr { kind: ExprKind::Apply { args: subscripts, .. }, .. }) = &mut actual.value
    else {
        return Vec::new();
    };
    let (inner, mut conditions) = (before_last_range(subscripts), Vec::new());
    for (subscript, ends) in subscripts[..inner].iter_mut().zip(view.bounds()) {
        if let ArgValue::Range { lower, upper, .. } = &mut subscript.value {
            let stated = [lower.take(), upper.take()].into_iter().zip(ends);
            conditions.extend(stated.filter_map(|(bound, end)| Some(format!("({}) == {end}", bound?))));
        }
    }
    conditions
}

/// Whether a range before the last one states a bound.
fn has_inner_bounds(subscripts: &[Arg]) -> bool {
    subscripts[..before_last_range(subscripts)].iter().any(|it| is_range(it) && it.exprs().next().is_some())
}

fn before_last_range(subscripts: &[Arg]) -> usize {
    subscripts.iter().rposition(is_range).unwrap_or(0)
}

fn is_range(subscript: &Arg) -> bool {
    matches!(subscript.value, ArgValue::Range { .. })
}
