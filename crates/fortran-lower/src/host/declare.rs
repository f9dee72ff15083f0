//! The `declare` directive: data that lasts as long as the program, or as a procedure or block.

use oxacc_directive::{self as directive, Argument, ClauseKind, Excerpt};
use oxacc_fortran_sema::{Attributes, Declare, Result, ScopeId, ScopeKind, SymbolId, SymbolKind};
use oxacc_fortran_syntax::ast::{Body, Stmt, StmtKind, Unit};
use oxacc_ir::{self as ir, DataAction, DataClause, DataRef, SiteKind};
use oxacc_source::{Code, Diagnostic, Span};

use super::Host;
use super::directives::Parsed;

/// The code that begins and ends the `declare` data of a procedure or block.
#[derive(Default)]
pub struct Lifetime {
    begin: String,
    end: String,
    /// One of the directives.
    span: Span,
}

impl Lifetime {
    pub fn end_with(&mut self, code: &str, cause: Span) {
        self.end.insert_str(0, &format!("{code}\n"));
        self.span = cause;
    }
}

impl<'a> Host<'a, '_> {
    pub(super) fn declare(
        &mut self,
        scope: ScopeId,
        parsed: &Parsed<'a>,
        lifetime: &mut Lifetime,
    ) -> Result<()> {
        lifetime.span = parsed.span;
        let mut scoped = parsed.directive.clone();
        for clause in &mut scoped.clauses {
            let Argument::Variables(_, items) = &mut clause.argument else { continue };
            for item in std::mem::take(items) {
                if !self.declare_lasting(scope, parsed, clause.kind, &item, lifetime)? {
                    items.push(item);
                }
            }
        }
        // A routine finds its data on the device already, and maps nothing when the host calls it.
        if scoped.variables().next().is_some() && !self.is_routine(scope) {
            self.declare_scoped(scope, parsed, &scoped, lifetime)?;
        }
        Ok(())
    }

    pub(super) fn begin_unit_lifetime(&mut self, unit: &Unit, lifetime: Lifetime) {
        if lifetime.begin.is_empty() && lifetime.end.is_empty() {
            return;
        }
        let mut entries =
            unit.body.statements().filter(|statement| matches!(statement.kind, StmtKind::Entry(_)));
        if let Some(entry) = entries.next() {
            let error =
                Diagnostic::error(lifetime.span, "a procedure with an `entry` cannot have `declare` data")
                    .coded(Code::UNSUPPORTED);
            self.diagnostics
                .push(error.with_related(entry.span, "the entry").with_help("use `data` constructs"));
        }
        let start = self.first_executable(&unit.body).unwrap_or(unit.contains.unwrap_or(unit.end).span);
        self.editor.insert_before(start, &lifetime.begin);
        self.on_return = lifetime.end;
    }

    pub(super) fn end_unit_lifetime(&mut self, unit: &Unit) {
        let mut code = std::mem::take(&mut self.on_return);
        if code.is_empty() {
            return;
        }
        if let Some(label) = unit.end.label {
            self.editor.remove_label(unit.end.span);
            code = format!("{} continue\n{code}", label.value);
        }
        self.editor.insert_before(unit.contains.unwrap_or(unit.end).span, &code);
    }

    pub(super) fn span_block_lifetime(
        &mut self,
        block: &Stmt,
        body: &Body,
        lifetime: Lifetime,
    ) -> Result<()> {
        let (Some(first), Some(end)) = (self.first_executable(body), block.end()) else { return Ok(()) };
        if !lifetime.begin.is_empty() || !lifetime.end.is_empty() {
            self.branches.check(&body.execution, lifetime.span, &[])?;
            self.editor.insert_before(first, &lifetime.begin);
            self.editor.insert_before(end.span, &lifetime.end);
        }
        Ok(())
    }

    /// Declares an item whose device copy does not simply last from entry to return. False for any other.
    fn declare_lasting(
        &mut self,
        scope: ScopeId,
        parsed: &Parsed<'a>,
        clause: ClauseKind,
        item: &Excerpt,
        lifetime: &mut Lifetime,
    ) -> Result<bool> {
        let in_module = matches!(
            self.sema.scope(scope).kind,
            ScopeKind::Module | ScopeKind::Submodule | ScopeKind::BlockData
        );
        let declare = match clause {
            ClauseKind::Data(DataAction::Create) => Declare::Create,
            ClauseKind::Data(DataAction::CopyIn) => Declare::Copyin,
            ClauseKind::Data(DataAction::DevicePointer) if in_module => Declare::Deviceptr,
            ClauseKind::DeviceResident => Declare::DeviceResident,
            ClauseKind::Link => Declare::Link,
            _ if in_module => {
                let error = Diagnostic::error(
                    item.span,
                    format!("a module cannot declare data with `{}`", clause.name()),
                )
                .coded(Code::CLAUSE_ARGUMENT);
                return Err(error.with_help("use `create`, `copyin`, `device_resident` or `link`"));
            }
            _ => return Ok(false),
        };
        // A host procedure's `copyin` takes effect each time that it is entered.
        let keeps_commons = declare != Declare::Copyin || self.is_routine(scope);
        let mut is_lasting = true;
        for id in self.declared_symbols(scope, parsed, item)? {
            let symbol = self.sema.symbol(id);
            if symbol.kind == SymbolKind::Parameter {
                continue;
            }
            if in_module || (symbol.common.is_some() && keeps_commons) || declare == Declare::Link {
                self.declare_global(scope, id, declare, item.span)?;
            } else {
                is_lasting = self.declare_local(scope, id, declare, item.span, lifetime)?;
            }
        }
        Ok(is_lasting)
    }

    fn declared_symbols(&self, scope: ScopeId, parsed: &Parsed, item: &Excerpt) -> Result<Vec<SymbolId>> {
        if let Some(name) = item.text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            let variables = self.sema.common_block(scope, name.trim());
            return variables.ok_or_else(|| {
                Diagnostic::error(item.span, format!("there is no common block `{}`", item.text))
                    .coded(Code::CLAUSE_ARGUMENT)
            });
        }
        let expr = parsed.text.parse_expression(item.range.clone())?;
        let name = expr.base_name().ok_or_else(|| {
            Diagnostic::error(item.span, "expected a variable here").coded(Code::CLAUSE_ARGUMENT)
        })?;
        let name = oxacc_fortran_syntax::ast::Name { text: name.to_owned(), span: item.span };
        Ok(vec![self.sema.resolve(scope, &name)?])
    }

    /// A module's variable or part of a common block. Of an allocatable or pointer, this maps the descriptor.
    fn declare_global(&mut self, scope: ScopeId, id: SymbolId, declare: Declare, span: Span) -> Result<()> {
        let symbol = self.sema.symbol(id);
        let members = symbol.common.as_ref().and_then(|block| self.sema.common_block(scope, block));
        let is_mapped = |&member: &SymbolId| self.sema.device_facts(member).declare.is_some();
        let is_new = !members.as_deref().unwrap_or(&[id]).iter().any(is_mapped);
        self.sema.update_device_facts(id, |facts| facts.declare = Some(declare));
        if !is_new || matches!(declare, Declare::Link | Declare::Deviceptr) {
            return Ok(());
        }
        let bytes = match members.as_deref() {
            Some([.., last]) => self.sema.offset(*last)? + self.sema.storage_layout(*last)?.size,
            _ => self.sema.storage_layout(id)?.size,
        };
        let has_value = symbol
            .has(Attributes::INITIALISED | Attributes::DATA | Attributes::ALLOCATABLE | Attributes::POINTER)
            || self.sema.variable(id)?.ty.derived().is_some();
        let action =
            if has_value || declare == Declare::Copyin { DataAction::CopyIn } else { DataAction::Create };
        let item = self.global_item(id, bytes, span)?;
        let site = self.plain_site(scope, span)(SiteKind::DeclareData(vec![clause(action, item)]));
        self.lowerer.unit.sites.push(site);
        Ok(())
    }

    /// All the bytes at a variable's linker name, for a site that no Fortran code calls.
    fn global_item(&mut self, id: SymbolId, bytes: u64, span: Span) -> Result<DataRef> {
        let symbol = self.sema.symbol(id);
        let name = symbol.common.as_ref().map_or(symbol.name.clone(), |block| format!("/{block}/"));
        let Some(link_name) = self
            .sema
            .link_name(id)
            .filter(|_| !symbol.has(Attributes::EQUIVALENCE) || symbol.common.is_some())
        else {
            return Err(Diagnostic::error(span, format!("`{name}` has no storage of its own to declare"))
                .coded(Code::CLAUSE_ARGUMENT));
        };
        let (unit, ty) = (&mut self.lowerer.unit, ir::Type::Array(Box::new(ir::Type::I8), bytes));
        let global = unit.vars.push(ir::Var::new(
            &symbol.name,
            ty.clone(),
            ir::Storage::Global { symbol: link_name, offset: 0, is_common: symbol.common.is_some() },
            span,
        ));
        let host = ir::HostVar {
            address: unit.address(global.into(), ir::Access::ReadWrite),
            pointer: None,
            element_bytes: None,
            is_aggregate: true,
            visible_clause: ir::VisibleClause::None,
            is_read_by_host: true,
            is_global: false,
            identity: u32::MAX - global.as_u32(),
        };
        Ok(DataRef::whole(
            unit.vars.push(ir::Var::new(name, ty, ir::Storage::Host(Box::new(host)), span)),
            span,
        ))
    }

    /// A procedure's own variable. One that is saved keeps its device copy between calls, and one that is
    /// allocatable or a pointer has a copy for as long as it is allocated.
    fn declare_local(
        &mut self,
        scope: ScopeId,
        id: SymbolId,
        declare: Declare,
        span: Span,
        lifetime: &mut Lifetime,
    ) -> Result<bool> {
        let symbol = self.sema.symbol(id);
        let is_deferred = symbol.has(Attributes::ALLOCATABLE | Attributes::POINTER);
        let is_saved = symbol.has(Attributes::SAVE);
        if symbol.scope != Some(scope)
            || !(is_deferred || is_saved && declare != Declare::Copyin)
            || self.is_routine(scope)
        {
            return Ok(false);
        }
        self.sema.update_device_facts(id, |facts| facts.declare = Some(declare));
        if symbol.has(Attributes::DUMMY) {
            return Ok(false);
        }
        if !is_deferred {
            let call = self.creation(scope, id, span)?;
            lifetime.begin += &(self.code(scope, &call)? + "\n");
        } else if !is_saved && symbol.has(Attributes::ALLOCATABLE) {
            let call = self.deletion(scope, id, span)?;
            lifetime.end_with(&self.code(scope, &call)?, lifetime.span);
        }
        Ok(true)
    }

    fn declare_scoped(
        &mut self,
        scope: ScopeId,
        parsed: &Parsed<'a>,
        scoped: &directive::Directive,
        lifetime: &mut Lifetime,
    ) -> Result<()> {
        let begin =
            self.add_site(scope, scoped.span, |lowerer| lowerer.directive_site(parsed.text, scoped))?;
        lifetime.begin += &(self.code(scope, &begin)? + "\n");
        lifetime.end_with(&self.open_data(scope, &begin)?, lifetime.span);
        Ok(())
    }

    pub(super) fn first_executable(&self, body: &Body) -> Option<Span> {
        let is_assignment =
            |statement: &&Stmt| match (&statement.kind, self.sema.scope_at(statement.span.start)) {
                (StmtKind::StatementFunction { target, .. }, Some(scope)) => {
                    !self.sema.is_statement_function(scope, target)
                }
                _ => false,
            };
        body.specification
            .iter()
            .find(is_assignment)
            .or(body.execution.first())
            .map(|statement| statement.span)
    }
}

pub fn clause(action: DataAction, item: DataRef) -> DataClause {
    DataClause { action, modifiers: ir::DataModifiers::default(), item }
}
