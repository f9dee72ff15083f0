//! Typed Fortran to IR: the bodies of compute regions and routines, and what sites capture of the host's data.

mod array;
mod builder;
mod constant;
mod cray;
mod cuda;
mod descriptor;
mod designator;
mod expr;
mod index;
mod intrinsics;
mod locals;
mod object;
mod operand;
mod prelude;
mod requirement;
mod routine;
mod site;
mod stmt;
mod types;

use std::collections::HashMap;

use oxacc_fortran_sema::{Designator, Result, ScopeId, Sema, SymbolId};
use oxacc_fortran_syntax::{File, ast};
use oxacc_ir as ir;
use oxacc_source::{Code, Diagnostic, SourceText, Span};

pub use operand::{Operand, Path, Property, Step, address_of};
pub use site::Captured;

pub struct Lowerer<'a> {
    pub unit: ir::Unit,
    source: &'a SourceText,
    file: &'a File,
    sema: &'a Sema<'a>,
    types: types::Types,
    routines: routine::Routines,
    pub host_uses: site::HostUses,
    /// The operands, by their numbers, of the sites that the next one follows.
    pub numbered_operands: Vec<Operand>,
    parameters: HashMap<SymbolId, object::Object>,
    messages: Vec<Diagnostic>,
    frame: Frame,
}

/// The state of the one site or routine that is being lowered.
#[derive(Default)]
struct Frame {
    site: Option<site::Site>,
    routine: Option<routine::Definition>,
    bindings: HashMap<SymbolId, Binding>,
    /// The open scopes whose variables live on the device, each with the statements that declare them.
    /// The first is the routine's, or `None` for a region.
    scopes: Vec<(Option<ScopeId>, Vec<ir::Stmt>)>,
    flow: stmt::Flow,
    cuda: cuda::State,
    /// The statement list that is being written.
    out: Vec<ir::Stmt>,
    /// The statement that is being lowered.
    span: Span,
    /// What the current array assignment writes.
    target: Option<ir::Place>,
}

/// What a name stands for in device code.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most names stand for objects")]
enum Binding {
    Object(object::Object),
    Value(ir::Expr),
    /// An associate name that can be replaced by its selector.
    Alias(Designator),
}

impl<'a> Lowerer<'a> {
    /// Records what the file's `routine` directives say.
    pub fn new(source: &'a SourceText, file: &'a File, sema: &'a Sema<'a>) -> Lowerer<'a> {
        let mut lowerer = Lowerer {
            unit: ir::Unit::new(ir::Language::Fortran),
            source,
            file,
            sema,
            types: Default::default(),
            routines: Default::default(),
            host_uses: Default::default(),
            numbered_operands: Vec::new(),
            parameters: HashMap::new(),
            messages: Vec::new(),
            frame: Frame::default(),
        };
        lowerer.record_routines();
        lowerer
    }

    /// Lowers the routines that no region has called. The messages are all those that no method has returned.
    pub fn finish(&mut self) -> Vec<Diagnostic> {
        self.define_remaining_routines();
        self.mark_unread_by_host();
        self.mark_globals();
        self.unit.prelude = prelude::prelude(&self.unit);
        std::mem::take(&mut self.messages)
    }

    fn with_frame<T>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> T) -> (T, Frame) {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = lower(self);
        (result, std::mem::replace(&mut self.frame, outer))
    }

    fn scope_at(&self, span: Span) -> Result<ScopeId> {
        self.sema.scope_at(span.start).ok_or_else(|| Diagnostic::error(span, "this is in no program unit"))
    }

    fn typed(&self, expr: &ast::Expr) -> Result<oxacc_fortran_sema::Expr> {
        self.sema.expr(self.scope_at(expr.span)?, expr)
    }

    fn name(&self, symbol: SymbolId) -> &'a str {
        &self.sema.symbol(symbol).name
    }

    /// An error in the current statement.
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.frame.span, message)
    }

    fn unsupported(&self, what: impl std::fmt::Display) -> Diagnostic {
        self.error(format!("{what} is not supported in device code")).coded(Code::UNSUPPORTED)
    }
}

pub fn parse_directive(directive: &oxacc_fortran_syntax::Directive) -> Result<oxacc_directive::Directive> {
    oxacc_directive::parse(directive.text(), ir::Language::Fortran, &|range| directive.span(range))
}
