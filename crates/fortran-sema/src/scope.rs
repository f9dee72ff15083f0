use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use cranelift_entity::{EntityRef, entity_impl};
use oxacc_fortran_syntax::ast;
use oxacc_source::Span;

use crate::mentions::Mentioned;
use crate::names::Meaning;
use crate::{Sema, SymbolId};

/// Scopes are numbered in the order in which they start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

pub struct Scope<'a> {
    pub kind: ScopeKind,
    /// The scope around it in the source.
    pub parent: Option<ScopeId>,
    /// The program unit or procedure that it is, or is in.
    pub unit: &'a ast::Unit,
    pub span: Span,
    /// The name under which the linker knows what a module or submodule declares.
    pub module: Option<String>,
    /// The procedure that it defines, or that an interface body describes.
    pub procedure: Option<SymbolId>,
    /// What it declares, in source order.
    pub symbols: Vec<SymbolId>,
    pub(crate) names: Names<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Program,
    Module,
    Submodule,
    BlockData,
    Procedure,
    InterfaceBody,
    Block,
    /// The body of `associate`, or one arm of `select type` or `select rank`.
    Association,
    /// `do concurrent` or `forall`, from its header on.
    Indices,
}

impl ScopeKind {
    pub fn is_construct(self) -> bool {
        matches!(self, ScopeKind::Block | ScopeKind::Association | ScopeKind::Indices)
    }
}

impl<'a> Sema<'a> {
    pub fn scope(&self, scope: ScopeId) -> &Scope<'a> {
        &self.scopes[scope]
    }

    /// The innermost scope at a source offset: pass the start of a statement or an expression.
    pub fn scope_at(&self, offset: u32) -> Option<ScopeId> {
        let latest = self.last_scope_from(offset)?;
        self.outwards(latest).find(|&scope| offset < self.scope(scope).span.end)
    }

    /// `unit` must be one of this file's.
    pub fn unit_scope(&self, unit: &ast::Unit) -> ScopeId {
        self.last_scope_from(unit.span.start).expect("every unit has a scope")
    }

    /// `scope`, then each scope around it.
    pub(crate) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self.scope(inner).parent)
    }

    fn last_scope_from(&self, offset: u32) -> Option<ScopeId> {
        let started = self.scopes.values().as_slice().partition_point(|scope| scope.span.start <= offset);
        started.checked_sub(1).map(ScopeId::new)
    }
}

/// All that bears on what a name means in one scope.
#[derive(Default)]
pub(crate) struct Names<'a> {
    /// An operator is under its spelling, and assignment under `=`.
    pub own: HashMap<String, Meaning<'a>>,
    pub uses: Vec<&'a ast::Use>,
    /// Statement functions, unless a module turns out to have an array of that name.
    pub doubtful: HashMap<&'a str, SymbolId>,
    pub is_private_by_default: bool,
    pub is_public: HashMap<String, bool>,
    pub is_implicit_none: bool,
    pub saves_all: bool,
    pub implicit_rules: Vec<&'a ast::ImplicitRule>,
    pub commons: HashMap<&'a str, Common<'a>>,
    pub data: Vec<&'a ast::DataSet>,
    pub unparsed: Vec<&'a ast::Unparsed>,

    /// What the scope's declarations and `use` statements have been found to give each name.
    pub found: RefCell<HashMap<String, Meaning<'a>>>,
    pub implicit_variables: RefCell<HashMap<String, SymbolId>>,
    pub mentioned: OnceCell<Mentioned<'a>>,
    pub is_evaluating_in_order: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Common<'a> {
    pub members: Vec<SymbolId>,
    /// `bind(c)`, and its `name=` if it has one.
    pub bind: Option<Option<&'a ast::Expr>>,
}
