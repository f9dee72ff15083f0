//! Lowers one site or routine to the IR.

mod array;
mod call;
mod capture;
mod clause;
mod constant;
mod count;
mod declaration;
mod expr;
mod formula;
mod header;
mod host_type;
mod lambda;
mod loops;
mod place;
mod range;
mod reference;
mod routes;
mod stand_in;
mod stmt;
mod survey;
mod switch;
mod verbatim;

use std::collections::{HashMap, HashSet};
use std::mem::take;

use clang_sys::*;
use oxacc_directive::Kind;
use oxacc_ir::{Construct, Expr, LabelId, Place, Site, SiteKind, Stmt, Type, VarId};
use oxacc_source::Span;

use crate::Result;
use crate::clang::Cursor;
use crate::file::File;
use crate::habits::Habits;
use crate::host::Surroundings;
use crate::path::Path;
use crate::tree::Node;
use survey::Survey;

pub struct Scope<'s, 'a> {
    file: &'s mut File<'a>,
    /// The directive, or the routine.
    root: Node<'s>,
    span: Span,
    habits: &'s Habits,
    surroundings: &'s Surroundings,
    survey: Survey,
    /// The variables that device code declares, and the indices of the loops that are being lowered.
    bindings: HashMap<Cursor, Binding>,
    captures: capture::Captures,
    /// Scalars that keep their value wherever they can be named.
    steady: HashSet<VarId>,
    /// The signed counters that stand for indices of other types.
    counters: HashSet<VarId>,
    /// Variables of which the enclosing lambdas have their own copies.
    hidden: Vec<Cursor>,
    /// How many calls are being replaced by what they return.
    formula_depth: usize,
    jumps: Jumps,
    nest: loops::Nest,
    /// What device code does first.
    prologue: Vec<Stmt>,
    /// Host declarations that the site's code needs.
    setup: String,
    stand_ins: Vec<VarId>,
    /// The host variables whose addresses follow the device's pointers.
    followed: HashSet<VarId>,
    device_names: Vec<(Path, String)>,
}

/// What one of the user's names means in device code.
#[derive(Clone)]
enum Binding {
    Lvalue(Lvalue),
    /// A pointer or iterator that never changes.
    Pointer(View),
    /// The first element of a `std::vector` or `std::span`.
    Container(View),
    Value(Expr),
}

#[derive(Clone)]
enum Lvalue {
    Place(Place),
    /// An array variable with fewer subscripts than it has dimensions.
    Array(View),
}

/// An array variable and its first subscripts, in C's order. As a pointer, it leads to that part.
#[derive(Clone)]
struct View {
    var: VarId,
    subscripts: Vec<Expr>,
}

/// A label is made when something first jumps to it.
#[derive(Default)]
struct Jumps {
    breaks: Vec<Option<LabelId>>,
    continues: Vec<Option<LabelId>>,
    named: HashMap<String, LabelId>,
    /// By where each `case` starts.
    cases: HashMap<u32, LabelId>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(
        file: &'s mut File<'a>,
        root: Node<'s>,
        habits: &'s Habits,
        surroundings: &'s Surroundings,
    ) -> Self {
        let is_device_code = root.pragma().is_none_or(|pragma| pragma.kind().construct().is_some());
        Scope {
            survey: Survey::of(root, is_device_code),
            span: root.statement_span(),
            file,
            root,
            habits,
            surroundings,
            bindings: HashMap::new(),
            captures: HashMap::new(),
            steady: HashSet::new(),
            counters: HashSet::new(),
            hidden: Vec::new(),
            formula_depth: 0,
            jumps: Jumps::default(),
            nest: loops::Nest::default(),
            prologue: Vec::new(),
            setup: String::new(),
            stand_ins: Vec::new(),
            followed: HashSet::new(),
            device_names: Vec::new(),
        }
    }

    pub fn site(&mut self) -> Result<Site> {
        let (root, surroundings) = (self.root, self.surroundings);
        let pragma = root.pragma().ok_or_else(|| root.error("expected a directive"))?;
        pragma.directive.site(&surroundings.function, &mut self.operands(root))
    }

    pub fn region(&mut self) -> Result<Site> {
        let mut site = self.site()?;
        let mut body = Vec::new();
        match self.root.pragma() {
            Some(pragma) if matches!(pragma.kind(), Kind::Combined(_)) => {
                self.directed_loop(self.root, pragma, &mut body)?
            }
            _ => self.root.children().try_for_each(|statement| self.contents(statement, &mut body))?,
        }
        if let SiteKind::Compute(region) = &mut site.kind {
            region.default = region.default.or(self.surroundings.default);
            region.body = take(&mut self.prologue).into_iter().chain(body).collect();
            region.routes = self.routes(&region.body);
            self.map_stand_ins(region);
            if self.file.unshared_gang_routine(self.root).is_some() {
                region.num_gangs = vec![Expr::int(1, Type::I64)];
            }
        }
        Ok(site)
    }

    pub fn routine_body(&mut self) -> Result<Vec<Stmt>> {
        let mut body = Vec::new();
        for block in self.root.children().filter(|child| child.kind() == CXCursor_CompoundStmt) {
            self.contents(block, &mut body)?;
        }
        Ok(take(&mut self.prologue).into_iter().chain(body).collect())
    }

    /// The text that stands for each variable of a `host_data` directive.
    pub fn device_names(&mut self) -> Vec<(Path, String)> {
        take(&mut self.device_names)
    }

    pub fn into_setup(self) -> String {
        self.setup
    }

    fn construct(&self) -> Option<Construct> {
        self.root.pragma()?.kind().construct()
    }

    fn is_routine(&self) -> bool {
        self.root.pragma().is_none()
    }

    /// Whether the declaration is part of the device code.
    fn declares(&self, declaration: Cursor) -> bool {
        !self.survey.is_host_only
            && self.file.probe.position(declaration).is_some_and(|name| self.span.contains(name))
    }
}
