//! The host's side of a Fortran file: each directive becomes a site, and code that calls it.

mod allocation;
mod attach;
mod block;
mod branches;
mod concurrent;
mod contiguous;
mod cuda;
mod declare;
mod dialect;
mod directives;
mod double_intrinsics;
mod dummies;
mod editor;
mod host_data;
mod namesakes;
mod neighbours;
mod operands;
mod own_result;
mod site;
mod view;

use std::collections::BTreeMap;

use oxacc_fortran_sema::{Result, ScopeId, Sema};
use oxacc_fortran_syntax::File;
use oxacc_fortran_syntax::ast::{Body, Label, LoopControl, Stmt, StmtKind, Unit};
use oxacc_source::{Code, Diagnostic, Edits, SourceText, Span};

use crate::Options;
use crate::device::Lowerer;
use branches::Branches;
pub use double_intrinsics::with_double_intrinsics;
use editor::Editor;

pub(crate) struct Rewritten {
    pub edits: Edits,
    pub may_optimise: bool,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn rewrite<'a>(
    source: &'a SourceText,
    file: &'a File,
    sema: &'a Sema<'a>,
    options: &Options,
    lowerer: &mut Lowerer<'a>,
) -> Rewritten {
    let mut host = Host {
        source,
        file,
        sema,
        lowerer,
        openacc: options.syntax.openacc,
        cuda_state: cuda::State::new(options.managed),
        stdpar: options.stdpar,
        editor: Editor::new(source, file, options.syntax.form),
        diagnostics: Vec::new(),
        reached: dummies::Reached::default(),
        visible: site::Visible::default(),
        stand_ins: Vec::new(),
        branches: Branches::default(),
        terminals: Vec::new(),
        on_return: String::new(),
        on_leaving: BTreeMap::new(),
        previous: None,
    };
    host.refuse_all_but_declarations(&file.strays);
    for outermost in &file.units {
        outermost.each_unit(&mut |unit| host.spell_out_pointer_kinds(unit));
        outermost.each_unit(&mut |unit| host.drop_repeated_bounds(unit));
        // Other files are spared the reading of their modules.
        if file.is_cuda || file.has_directives {
            host.hide_own_interface(outermost);
        }
    }
    host.rename_namesakes();
    file.units.iter().for_each(|unit| host.unit(unit));
    let may_optimise = host.relax_dummies();
    Rewritten { edits: host.editor.finish(), may_optimise, diagnostics: host.diagnostics }
}

struct Host<'a, 'l> {
    source: &'a SourceText,
    file: &'a File,
    sema: &'a Sema<'a>,
    lowerer: &'l mut Lowerer<'a>,
    openacc: bool,
    cuda_state: cuda::State,
    stdpar: bool,
    editor: Editor<'a>,
    diagnostics: Vec<Diagnostic>,
    reached: dummies::Reached,

    // The rest describes the place that the walk has reached.
    visible: site::Visible,
    stand_ins: Vec<host_data::StandIn>,
    branches: Branches,
    /// The labels of the statements that the loops around this place end on.
    terminals: Vec<u32>,
    /// Code that ends the procedure's `declare` data.
    on_return: String,
    /// For each statement that leaves `data` constructs, the code that ends them.
    on_leaving: BTreeMap<Span, String>,
    previous: Option<neighbours::Previous>,
}

impl<'a> Host<'a, '_> {
    fn unit(&mut self, unit: &'a Unit) {
        let scope = self.sema.unit_scope(unit);
        self.branches =
            if self.file.has_directives || self.stdpar { Branches::of(unit) } else { Branches::default() };
        self.hoist_library_use(unit);
        let outer = self.visible.mark();
        if self.file.is_cuda && self.cuda_procedure(scope, unit) {
            self.cuda_declarations(scope, &unit.body);
            return unit.procedures.iter().for_each(|procedure| self.unit(procedure));
        }
        let lifetime = self.specification(scope, &unit.body);
        self.begin_unit_lifetime(unit, lifetime);
        self.statements(scope, &unit.body.execution);
        self.end_unit_lifetime(unit);
        self.refuse_all_but_declarations(&unit.strays);
        unit.procedures.iter().for_each(|procedure| self.unit(procedure));
        self.visible.restore(outer);
    }

    fn specification(&mut self, scope: ScopeId, body: &'a Body) -> declare::Lifetime {
        let mut lifetime = if self.file.is_cuda {
            self.cuda_declarations(scope, body)
        } else {
            declare::Lifetime::default()
        };
        for statement in &body.specification {
            match &statement.kind {
                StmtKind::Directive(_) => {
                    let outcome = self.specification_directive(scope, statement, &mut lifetime);
                    self.report(outcome);
                }
                StmtKind::TypeDefinition(definition) => {
                    self.refuse_all_but_declarations(&definition.components);
                    self.refuse_all_but_declarations(&definition.bindings);
                }
                StmtKind::Interface(interface) => {
                    self.refuse_all_but_declarations(&interface.statements);
                    for body in &interface.bodies {
                        self.hoist_library_use(body);
                        self.ignore_tkr(body);
                    }
                }
                _ => self.edit_expressions(statement),
            }
        }
        lifetime
    }

    /// A statement that is not a directive, and that no compute construct holds.
    fn statement(&mut self, scope: ScopeId, statement: &'a Stmt) -> Result<()> {
        if self.file.is_cuda {
            self.cuda_statement(scope, statement)?;
        } else {
            for expr in statement.exprs() {
                expr.walk(&mut |inner| _ = self.refuse_copy_by_c_pointer(inner));
            }
        }
        match &statement.kind {
            StmtKind::Do(do_loop) => match &do_loop.control {
                LoopControl::Concurrent { .. } if self.stdpar => {
                    return self.offload_concurrent(scope, statement);
                }
                LoopControl::Concurrent { header, locality } => {
                    self.spell_out_locality(scope, statement, header, locality)?;
                }
                _ => {}
            },
            StmtKind::Block { body, .. } => return self.block(statement, body),
            StmtKind::Where(_) | StmtKind::Forall { .. } => {
                statement.walk(&mut |inner| {
                    self.refuse_all_but_declarations(std::slice::from_ref(inner));
                    self.edit_expressions(inner);
                });
                return Ok(());
            }
            StmtKind::Return(_) | StmtKind::Exit(_) | StmtKind::Cycle(_) | StmtKind::Goto(_) => {
                let mut ending = self.on_leaving.remove(&statement.span).unwrap_or_default();
                if let StmtKind::Return(_) = statement.kind {
                    ending += &self.on_return;
                }
                if !ending.is_empty() {
                    self.surround(statement, &ending, "")?;
                }
            }
            _ if self.openacc && self.replace_attach_call(scope, statement)? => return Ok(()),
            _ if self.openacc => {
                self.follow_allocations(scope, statement)?;
                self.pass_in_place(scope, statement);
                self.note_passed_dummies(scope, statement);
            }
            _ => {}
        }
        if self.openacc || self.file.is_cuda {
            self.assign_in_place(scope, statement);
        }
        self.edit_expressions(statement);
        self.inner_statements(scope, statement);
        Ok(())
    }

    fn edit_expressions(&mut self, statement: &Stmt) {
        self.respell(statement);
        self.use_stand_ins(statement);
        self.pass_own_result(statement);
    }

    fn inner_statements(&mut self, scope: ScopeId, construct: &'a Stmt) {
        let outer = self.terminals.len();
        if let StmtKind::Do(do_loop) = &construct.kind {
            self.terminals.extend(do_loop.terminal.map(|label| label.value));
        }
        for block in construct.blocks() {
            let scope = block.first().and_then(|first| self.sema.scope_at(first.span.start)).unwrap_or(scope);
            self.statements(scope, block);
        }
        self.terminals.truncate(outer);
    }

    fn block(&mut self, statement: &'a Stmt, body: &'a Body) -> Result<()> {
        let first = body.statements().next();
        let Some(scope) = first.and_then(|first| self.sema.scope_at(first.span.start)) else { return Ok(()) };
        let outer = self.visible.mark();
        let lifetime = self.specification(scope, body);
        let outcome = self.span_block_lifetime(statement, body, lifetime);
        self.statements(scope, &body.execution);
        self.visible.restore(outer);
        outcome
    }

    /// Runs code before and after a statement of the user's.
    fn surround(&mut self, statement: &Stmt, before: &str, after: &str) -> Result<()> {
        if let Some(label) = self.terminal_label(statement) {
            let error =
                Diagnostic::error(label.span, "a loop cannot end on a statement that involves device data")
                    .coded(Code::UNSUPPORTED);
            return Err(error.with_help("move the label to a `continue` after the statement"));
        }
        self.editor.surround(statement.span, before, after);
        Ok(())
    }

    /// The statement's label, if a loop ends on it.
    fn terminal_label(&self, statement: &Stmt) -> Option<Label> {
        self.file
            .statement_at(statement.span.start)?
            .label
            .filter(|label| self.terminals.contains(&label.value))
    }

    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }

    fn function_name(&self, scope: ScopeId) -> String {
        self.sema.scope(scope).unit.name().map_or("main".to_owned(), |name| name.text.clone())
    }
}

/// The span from the first of some statements to the last.
fn extent(statements: &[Stmt]) -> Option<Span> {
    Some(statements.first()?.span.to(statements.last()?.span))
}
