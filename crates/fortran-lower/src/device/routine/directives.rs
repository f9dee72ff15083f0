//! `routine` directives, and the names of device versions.

use oxacc_directive::{Excerpt, Kind};
use oxacc_fortran_sema::{
    Attributes, ProcedureKind, Result, Routine, RoutineLevel, ScopeId, ScopeKind, SymbolId, SymbolKind,
};
use oxacc_fortran_syntax::Sentinel;
use oxacc_fortran_syntax::ast::{self, StmtKind};
use oxacc_ir::Level;
use oxacc_source::{Code, Diagnostic};

use crate::device::{Lowerer, parse_directive};

/// Its dots cannot clash with a user's name.
const DEVICE_SUFFIX: &str = ".oxacc.fortran";

impl Lowerer<'_> {
    pub(in crate::device) fn record_routines(&mut self) {
        let file = self.file;
        file.units.iter().for_each(|unit| self.record_definitions(unit));
        file.units.iter().for_each(|unit| self.record_directives(unit));
        if let Some(last) = file.units.last() {
            self.record_strays(&file.strays, &file.units, last);
        }
    }

    /// A `bind(C)` procedure that no Fortran in sight defines is taken to be C, whose name is the same everywhere.
    pub(super) fn device_symbol(&self, procedure: SymbolId) -> String {
        let symbol = self.sema.symbol(procedure);
        let definition = self.sema.procedure(procedure).ok().and_then(|procedure| procedure.definition);
        match (symbol.kind, self.sema.link_name(procedure)) {
            (SymbolKind::Procedure(ProcedureKind::Internal), _) | (_, None) => {
                format!(
                    "{}.{}{DEVICE_SUFFIX}",
                    symbol.name,
                    definition.map_or(0, |scope| self.sema.scope(scope).span.start)
                )
            }
            (SymbolKind::Procedure(ProcedureKind::External), Some(name))
                if symbol.has(Attributes::BIND_C) && definition.is_none() =>
            {
                name
            }
            (_, Some(name)) => format!("{name}{DEVICE_SUFFIX}"),
        }
    }

    pub(super) fn routine_directive(&self, procedure: SymbolId) -> Option<Routine> {
        let in_file = self.routines.directives.get(&self.device_symbol(procedure)).cloned();
        let is_cuda = self.sema.cuda_attributes(procedure).contains(Attributes::DEVICE);
        let sequential = Routine { level: RoutineLevel::Seq, bind: None, nohost: false };
        in_file.or(self.sema.device_facts(procedure).routine).or(is_cuda.then_some(sequential))
    }

    fn record_definitions(&mut self, unit: &ast::Unit) {
        if let Some(procedure) = self.sema.scope(self.sema.unit_scope(unit)).procedure {
            self.routines.definitions.insert(self.device_symbol(procedure), procedure);
            self.routines.defined.push(procedure);
        }
        unit.procedures.iter().for_each(|inner| self.record_definitions(inner));
    }

    fn record_directives(&mut self, unit: &ast::Unit) {
        let scope = self.sema.unit_scope(unit);
        for statement in unit.body.statements() {
            statement.walk(&mut |inner| self.record_statement(inner, scope));
        }
        self.record_strays(&unit.strays, &unit.procedures, unit);
        unit.procedures.iter().for_each(|inner| self.record_directives(inner));
    }

    /// A directive between procedures belongs to the next one, as in C.
    fn record_strays(&mut self, strays: &[ast::Stmt], units: &[ast::Unit], otherwise: &ast::Unit) {
        for stray in strays {
            let owner = units.iter().find(|unit| unit.span.start > stray.span.start).unwrap_or(otherwise);
            self.record_statement(stray, self.sema.unit_scope(owner));
        }
    }

    fn record_statement(&mut self, statement: &ast::Stmt, scope: ScopeId) {
        match &statement.kind {
            StmtKind::Interface(interface) => {
                interface.bodies.iter().for_each(|body| self.record_directives(body));
                interface.statements.iter().for_each(|inner| self.record_statement(inner, scope));
            }
            StmtKind::Directive(directive)
                if directive.sentinel == Sentinel::Acc
                    && directive.text().trim_start().starts_with("routine") =>
            {
                let recorded =
                    parse_directive(directive).and_then(|parsed| self.record_directive(&parsed, scope));
                self.messages.extend(recorded.err());
            }
            _ => {}
        }
    }

    fn record_directive(&mut self, parsed: &oxacc_directive::Directive, scope: ScopeId) -> Result<()> {
        if parsed.kind != Kind::Routine {
            return Ok(());
        }
        self.messages.extend_from_slice(&parsed.warnings);
        let said = parsed.routine();
        let mut procedures =
            said.names.iter().map(|name| self.named_procedure(name, scope)).collect::<Result<Vec<_>>>()?;
        if procedures.is_empty() {
            let error = Diagnostic::error(parsed.span, "outside a procedure, `routine` needs a name")
                .coded(Code::MISPLACED_DIRECTIVE);
            procedures.push(self.sema.scope(scope).procedure.ok_or(error)?);
        }
        let level = match said.level {
            Some(Level::Gang) => RoutineLevel::Gang(1),
            Some(Level::Worker) => RoutineLevel::Worker,
            Some(Level::Vector) => RoutineLevel::Vector,
            None => RoutineLevel::Seq,
        };
        let bind = said.bind.as_ref().map(|name| self.bound_symbol(name, scope)).transpose()?;
        let routine = Routine { level, bind, nohost: said.is_nohost };
        for procedure in procedures.into_iter().filter(|&procedure| {
            matches!(self.sema.symbol(procedure).kind, SymbolKind::Procedure(_) | SymbolKind::Variable)
        }) {
            // What the definition itself says holds over what its callers do.
            let is_own = self.sema.scope(scope).kind == ScopeKind::Procedure
                && self.sema.scope(scope).procedure == Some(procedure);
            if is_own || self.routine_directive(procedure).is_none() {
                self.routines.directives.insert(self.device_symbol(procedure), routine.clone());
            }
            let known = self.routine_directive(procedure);
            self.sema.update_device_facts(procedure, |facts| facts.routine = known);
        }
        Ok(())
    }

    fn named_procedure(&self, name: &Excerpt, scope: ScopeId) -> Result<SymbolId> {
        let own = self.sema.scope(scope).procedure.filter(|&own| self.name(own) == name.text);
        own.map_or_else(
            || self.sema.resolve_procedure(scope, &ast::Name { text: name.text.clone(), span: name.span }),
            Ok,
        )
    }

    /// A name in quotes is the linker's, unless this file has a procedure of that name.
    fn bound_symbol(&self, name: &Excerpt, scope: ScopeId) -> Result<String> {
        let Some(quoted) =
            name.text.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_suffix(['"', '\'']))
        else {
            return Ok(self.device_symbol(self.named_procedure(name, scope)?));
        };
        let is_named = |procedure: &&SymbolId| {
            self.name(**procedure).eq_ignore_ascii_case(quoted)
                || self.sema.link_name(**procedure).is_some_and(|link| link == quoted)
        };
        Ok(self
            .routines
            .defined
            .iter()
            .find(is_named)
            .map_or(quoted.to_owned(), |&procedure| self.device_symbol(procedure)))
    }
}
