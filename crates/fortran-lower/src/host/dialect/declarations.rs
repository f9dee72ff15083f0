use oxacc_fortran_sema::{self as sema, Attributes, Shape, Type};
use oxacc_fortran_syntax::ast::{self, Stmt, StmtKind, Unit};
use oxacc_fortran_syntax::{Directive, Sentinel};
use oxacc_source::without_blanks;

use crate::host::Host;

impl Host<'_, '_> {
    /// `integer(int_ptr_kind())`, wherever the unit declares something.
    pub(in crate::host) fn spell_out_pointer_kinds(&mut self, unit: &Unit) {
        let result =
            if let ast::UnitKind::Procedure(header) = &unit.kind { &header.result_type } else { &None };
        for spec in unit.body.specification.iter().flat_map(type_specs).chain(result) {
            if let ast::TypeKind::Integer(Some(ast::KindSelector::Kind(kind))) = &spec.kind {
                self.spell_out_pointer_kind(kind);
            }
        }
    }

    /// `common /work/ u(n)` beside `real u(n)`.
    pub(in crate::host) fn drop_repeated_bounds(&mut self, unit: &Unit) {
        let (mut in_common, mut declared) = (Vec::new(), Vec::new());
        for statement in &unit.body.specification {
            match &statement.kind {
                StmtKind::Common(blocks) => in_common.extend(blocks.iter().flat_map(|block| &block.entities)),
                StmtKind::Declaration(declaration) => declared.extend(&declaration.entities),
                _ => {}
            }
        }
        let spelling = |entity: &ast::Entity| {
            without_blanks(&String::from_utf8_lossy(self.file.text(entity.span))).to_lowercase()
        };
        in_common.retain(|entity| {
            let is_repeat = |other: &&ast::Entity| {
                other.name.text == entity.name.text && spelling(other) == spelling(entity)
            };
            entity.shape.is_some() && declared.iter().any(is_repeat)
        });
        in_common.into_iter().for_each(|entity| self.editor.patch(entity.span, &entity.name.text));
    }

    /// `include 'openacc_lib.h'` comes among the declarations, and holds a `use`.
    pub(in crate::host) fn hoist_library_use(&mut self, unit: &Unit) {
        let is_use = |statement: &&Stmt| matches!(statement.kind, StmtKind::Use(_) | StmtKind::Directive(_));
        let mut others = unit.body.specification.iter().skip_while(is_use);
        let Some(first) = others.next() else { return };
        for late in
            others.filter(|late| matches!(&late.kind, StmtKind::Use(used) if used.module.text == "openacc"))
        {
            self.editor.copy_before(first.span, late.span, None);
            self.editor.replace(late.span, "");
        }
    }

    /// gfortran can only waive the checks altogether, and only for a dummy that is passed as a bare address
    /// and that the procedure does not use: so in interface bodies.
    pub(in crate::host) fn ignore_tkr(&mut self, body: &Unit) {
        let ast::UnitKind::Procedure(header) = &body.kind else { return };
        for statement in &body.body.specification {
            let StmtKind::Directive(directive) = &statement.kind else { continue };
            let scope = self.sema.unit_scope(body);
            for name in header.dummies.iter().filter(|dummy| waives_checks(directive, &dummy.text)) {
                let Some(id) = self.sema.lookup(scope, &name.text).filter(|&id| self.is_bare_address(id))
                else {
                    continue;
                };
                self.remove_attribute(self.sema.symbol(id), Attributes::INTENT_OUT);
                self.editor
                    .insert_comment(statement.span, &format!("!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}"));
            }
        }
    }

    fn is_bare_address(&self, dummy: sema::SymbolId) -> bool {
        self.sema.variable(dummy).is_ok_and(|it| {
            matches!(it.shape, Shape::Scalar | Shape::Explicit | Shape::AssumedSize)
                && (it.ty.is_numeric() || it.ty.is_logical() || it.ty == Type::Assumed)
                && !self.sema.symbol(dummy).has(Attributes::VALUE)
        })
    }
}

/// The types that a declaration or the components of a type are given.
fn type_specs(statement: &Stmt) -> Vec<&ast::TypeSpec> {
    match &statement.kind {
        StmtKind::Declaration(declaration) => vec![&declaration.type_spec],
        StmtKind::TypeDefinition(definition) => definition.components.iter().flat_map(type_specs).collect(),
        _ => Vec::new(),
    }
}

/// Whether `ignore_tkr (letters) name, …` waives the type, kind or rank of `dummy`. With no list it covers all.
fn waives_checks(directive: &Directive, dummy: &str) -> bool {
    let list =
        directive.text().strip_prefix("ignore_tkr").filter(|_| directive.sentinel == Sentinel::Compiler);
    list.into_iter().flat_map(|list| list.split(',')).any(|item| {
        let (letters, name) = item.split_once(')').unwrap_or(("a", item));
        letters.contains(['t', 'k', 'r', 'a']) && [dummy, ""].contains(&name.trim())
    })
}
