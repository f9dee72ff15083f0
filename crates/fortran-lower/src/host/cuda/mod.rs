//! CUDA Fortran's host code, as Fortran that gfortran takes.
//!
//! Every variable in device, constant, managed or pinned memory is an allocatable or a pointer whose descriptor
//! holds the real address. So gfortran does inquiries, argument passing and scope exit, and what is left to
//! translate is each place where it would touch the data itself.

mod allocation;
mod assignment;
mod calls;
mod declarations;
mod fixed;
mod generics;
mod launches;
mod procedures;
mod substitutes;
mod transfer;
mod uses;

use std::collections::HashSet;

use oxacc_fortran_sema::{Alias, Attributes, Residence, Result, ScopeId, SymbolId, Type};
use oxacc_fortran_syntax::ast::{IoKind, LoopControl, Stmt, StmtKind, Unparsed};
use oxacc_source::Span;

use super::Host;
use uses::Prologue;

/// Words that make a statement CUDA Fortran, which gfortran could not judge.
const KEYWORDS: [&str; 7] =
    ["attributes", "constant", "device", "launch_bounds", "managed", "pinned", "shared"];

#[derive(Default)]
pub struct State {
    /// Whether all of the heap is managed memory.
    pub is_heap_managed: bool,
    /// The aliases that have been made known, each with the start of the unit that uses it.
    imported: HashSet<(u32, String)>,
}

impl State {
    pub fn new(is_heap_managed: bool) -> State {
        State { is_heap_managed, ..State::default() }
    }
}

impl<'a> Host<'a, '_> {
    /// Translates a statement, without those in its blocks unless they are array assignments.
    pub(super) fn cuda_statement(&mut self, scope: ScopeId, statement: &'a Stmt) -> Result<()> {
        self.sema.lend_to_device(self.stand_ins.iter().map(|stand_in| stand_in.symbol()).collect());
        let mut prologue = Prologue::new(self.sema, scope, can_be_enclosed(statement));
        let at = &mut prologue;
        match &statement.kind {
            // `status = cublasInit`
            StmtKind::Assignment { value, .. } if self.library_function(scope, value).is_some() => {
                self.editor.wrap(value.span, "", "()")
            }
            StmtKind::Assignment { target, value } | StmtKind::StatementFunction { target, value } => {
                self.cuda_assignment(at, statement.span, target, value)?;
            }
            StmtKind::PointerAssignment { target, value } => {
                self.cuda_pointer_assignment(at, target, value)?
            }
            StmtKind::Call { callee, args } => {
                self.discard_status(at, statement.span, callee);
                self.cuda_call(at, callee, args, false)?
            }
            StmtKind::Launch { callee, chevrons, args } => {
                self.cuda_call(at, callee, args, true)?;
                self.configure(at, chevrons)?;
            }
            StmtKind::Allocate { objects, options, .. } => {
                self.cuda_allocate(at, statement.span, objects, options)?
            }
            StmtKind::Deallocate { objects, .. } => {
                objects.iter().try_for_each(|it| self.cuda_deallocate(at, it))?
            }
            StmtKind::Nullify(_)
            | StmtKind::Associate { .. }
            | StmtKind::SelectType { .. }
            | StmtKind::SelectRank { .. } => {
                statement.exprs().into_iter().try_for_each(|it| self.name_or_read(at, it))?
            }
            StmtKind::Where(_) | StmtKind::Forall { .. } => {
                let mut exprs = Vec::new();
                statement.walk(&mut |inner| exprs.extend(inner.exprs()));
                exprs.into_iter().try_for_each(|expr| self.read(at, expr))?;
            }
            StmtKind::Data(sets) => {
                at.may_copy = false;
                self.read_all(at, sets.iter().flat_map(|set| &set.objects))?
            }
            StmtKind::Unparsed(unparsed) => self.refuse_unparsed(scope, statement.span, unparsed)?,
            _ => self.read_operands(at, statement)?,
        }
        self.enclose(statement, prologue)
    }

    fn read_operands(&mut self, at: &mut Prologue<'a>, statement: &Stmt) -> Result<()> {
        if let StmtKind::Do(do_loop) = &statement.kind
            && let LoopControl::Counted(bounds) = &do_loop.control
            && self.sema.residence(self.sema.lookup(at.block.scope, &bounds.variable.text))
                == Residence::Device
        {
            return Err(uses::untranslatable(bounds.variable.span, &bounds.variable.text));
        }
        for expr in statement.exprs() {
            // A later branch's condition is evaluated only if it is reached.
            at.may_copy &= statement.head.contains(expr.span);
            self.read(at, expr)?;
            if let StmtKind::Io { kind, items, .. } = &statement.kind
                && items.iter().any(|item| item.span == expr.span)
            {
                at.note_item(expr, *kind == IoKind::Read);
            }
        }
        Ok(())
    }

    fn refuse_unparsed(&self, scope: ScopeId, span: Span, unparsed: &Unparsed) -> Result<()> {
        let is_cuda = |name: &String| {
            KEYWORDS.contains(&name.as_str())
                || self.sema.residence(self.sema.lookup(scope, name)) != Residence::Host
        };
        let has_chevrons = self.file.text(span).windows(3).any(|three| three == b"<<<");
        if has_chevrons || unparsed.names.iter().any(is_cuda) {
            Err((*unparsed.diagnostic).clone())
        } else {
            Ok(())
        }
    }

    /// Puts the statement in the prologue's block, if there is anything in that.
    fn enclose(&mut self, statement: &Stmt, mut prologue: Prologue<'a>) -> Result<()> {
        if !prologue.is_needed() {
            return Ok(());
        }
        prologue.block.mention_statements(std::slice::from_ref(statement));
        let (before, after) = prologue.finish();
        if statement.end().is_none() {
            return self.surround(statement, &before, &after);
        }
        self.editor.surround(statement.head, &before, "");
        self.editor.insert_after(statement.span, &after);
        Ok(())
    }

    /// The first allocatable component, at any depth, that passes the test.
    fn allocatable_component(&self, ty: Type, is_wanted: &impl Fn(SymbolId) -> bool) -> Option<SymbolId> {
        let (mut pending, mut seen) = (Vec::from_iter(ty.derived()), HashSet::new());
        while let Some(outer) = pending.pop() {
            for &component in &self.sema.derived_type(outer).components {
                let symbol = self.sema.symbol(component);
                if symbol.has(Attributes::ALLOCATABLE) && is_wanted(component) {
                    return Some(component);
                }
                let inner = self.sema.variable(component).ok().filter(|_| !symbol.has(Attributes::POINTER));
                pending
                    .extend(inner.and_then(|inner| inner.ty.derived()).filter(|&inner| seen.insert(inner)));
            }
        }
        None
    }

    /// Makes a name from a module known in the unit that holds `scope`.
    pub(super) fn import(&mut self, scope: ScopeId, Alias { name, module }: &Alias) {
        let unit = self.sema.scope(scope).unit;
        let (Some(module), true) = (module, self.cuda_state.imported.insert((unit.span.start, name.clone())))
        else {
            return;
        };
        let module = self.sema.renamed_module(module).unwrap_or(module);
        let statement = format!("use {module}, only: {name}");
        match unit.header {
            Some(header) => self.editor.insert_after(header.span, &statement),
            None => self.editor.insert_before(unit.span, &statement),
        }
    }

    fn text(&self, span: Span) -> String {
        String::from_utf8_lossy(self.file.text(span)).into_owned()
    }
}

/// Whether code that runs once before the statement sees what the statement would.
fn can_be_enclosed(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Do(do_loop) => {
            matches!(do_loop.control, LoopControl::Counted(_)) && do_loop.terminal.is_none()
        }
        StmtKind::Io { kind, .. } => matches!(kind, IoKind::Print | IoKind::Write),
        kind => !matches!(kind, StmtKind::Where(_) | StmtKind::Forall { .. }),
    }
}
