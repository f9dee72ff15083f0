//! Inserted code goes in a `block`, where its names and `use` statements disturb nothing of the user's.

use std::collections::BTreeSet;

use oxacc_fortran_sema::{Attributes, ScopeId, ScopeKind, Sema, SymbolId, SymbolKind, Type};
use oxacc_fortran_syntax::ast;

pub struct Block<'a> {
    pub sema: &'a Sema<'a>,
    pub scope: ScopeId,
    /// Variables that nothing declares. One that gfortran first saw in the block would be local to it.
    implicit_names: BTreeSet<String>,
    intrinsics: BTreeSet<&'static str>,
    declarations: String,
    statements: String,
}

impl<'a> Block<'a> {
    pub const END: &'static str = "end block";

    pub fn new(sema: &'a Sema<'a>, scope: ScopeId) -> Block<'a> {
        let (declarations, statements) = (String::new(), String::new());
        Block {
            sema,
            scope,
            implicit_names: BTreeSet::new(),
            intrinsics: BTreeSet::new(),
            declarations,
            statements,
        }
    }

    pub fn declare(&mut self, declaration: impl AsRef<str>) {
        self.declarations.extend([declaration.as_ref(), "\n"]);
    }

    pub fn push(&mut self, statement: impl AsRef<str>) {
        self.statements.extend([statement.as_ref(), "\n"]);
    }

    /// The name by which to call an intrinsic, which the user may have given to something else.
    pub fn intrinsic(&mut self, name: &'static str) -> String {
        self.intrinsics.insert(name);
        if self.is_shadowed(name) { format!("oxacc_{name}") } else { name.to_owned() }
    }

    /// Notes the variables in an expression that will stand in the block.
    pub fn mention_text(&mut self, text: &str) {
        for name in
            text.split(|character: char| !character.is_ascii_alphanumeric() && !"_$".contains(character))
        {
            if let Some(symbol) = self.sema.lookup(self.scope, name) {
                self.mention(symbol);
            }
        }
    }

    /// Notes the variables in statements that will stand in the block.
    pub fn mention_statements(&mut self, statements: &[ast::Stmt]) {
        let mut mention_in = |statement: &ast::Stmt| {
            if let ast::StmtKind::Do(do_loop) = &statement.kind
                && let ast::LoopControl::Counted(bounds) = &do_loop.control
            {
                self.mention_name(&bounds.variable);
            }
            let is_call = matches!(statement.kind, ast::StmtKind::Call { .. });
            statement.exprs().into_iter().skip(usize::from(is_call)).for_each(|expr| self.mention_expr(expr));
        };
        statements.iter().for_each(|statement| statement.walk(&mut mention_in));
    }

    /// How to declare something of this type, if the scope can name it and it has a fixed size.
    pub fn type_text(&self, ty: Type) -> Option<String> {
        Some(match ty {
            Type::Character { kind, length } => format!("character({}, {kind})", length?),
            Type::Derived(id) => format!("type({})", self.sema.visible_type_name(self.scope, id)?),
            Type::Class(id) => format!("class({})", self.sema.visible_type_name(self.scope, id)?),
            Type::Assumed => return None,
            _ => ty.to_string(),
        })
    }

    /// Whether the block is in a pure procedure or a `do concurrent`.
    pub fn must_be_pure(&self) -> bool {
        let scopes = std::iter::successors(Some(self.scope), |&scope| self.sema.scope(scope).parent);
        scopes.map(|scope| self.sema.scope(scope)).any(|scope| {
            let procedure = scope.procedure.and_then(|procedure| self.sema.procedure(procedure).ok());
            scope.kind == ScopeKind::Indices || procedure.is_some_and(|procedure| procedure.is_pure)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.declarations.is_empty() && self.statements.is_empty()
    }

    /// Takes the statements so far, for a place further on in the block.
    pub fn take_statements(&mut self) -> String {
        std::mem::take(&mut self.statements)
    }

    /// Everything up to [`Block::END`].
    pub fn opening(&self) -> String {
        let mentions = self
            .implicit_names
            .iter()
            .map(|name| format!("associate (oxacc_seen => {name})\nend associate\n"));
        let (shadowed, plain): (Vec<&str>, _) =
            self.intrinsics.iter().partition(|name| self.is_shadowed(name));
        let uses =
            shadowed.iter().map(|name| format!("use oxacc_intrinsics, only: oxacc_{name} => {name}\n"));
        let intrinsics = plain.iter().map(|name| format!("intrinsic :: {name}\n"));
        // OpenMP takes a `block` that directly follows its directive for the whole construct.
        let start = "continue\nblock\nuse oxacc_support\n".to_owned();
        let head: String = mentions.chain([start]).chain(uses).chain(intrinsics).collect();
        head + &self.declarations + &self.statements
    }

    pub fn text(&self) -> String {
        self.opening() + Block::END
    }

    fn is_shadowed(&self, name: &str) -> bool {
        self.implicit_names.contains(name) || !means_intrinsic(self.sema, self.scope, name)
    }

    fn mention_expr(&mut self, expr: &ast::Expr) {
        match &expr.kind {
            ast::ExprKind::Name(text) => {
                self.mention_name(&ast::Name { text: text.clone(), span: expr.span })
            }
            ast::ExprKind::ImpliedDo { control, .. } => self.mention_name(&control.variable),
            _ => {}
        }
        // A name before parentheses is a function, or else declared.
        let is_applied_name =
            matches!(&expr.kind, ast::ExprKind::Apply { base, .. } if base.as_name().is_some());
        expr.children()
            .into_iter()
            .skip(usize::from(is_applied_name))
            .for_each(|child| self.mention_expr(child));
    }

    fn mention_name(&mut self, name: &ast::Name) {
        if let Ok(symbol) = self.sema.resolve(self.sema.scope_at(name.span.start).unwrap_or(self.scope), name)
        {
            self.mention(symbol);
        }
    }

    fn mention(&mut self, id: SymbolId) {
        let symbol = self.sema.symbol(id);
        let is_undeclared = symbol.has(Attributes::IMPLICIT)
            && !symbol.has(Attributes::INDEX | Attributes::ASSOCIATE | Attributes::RESULT)
            && self.sema.variable(id).is_ok_and(|variable| variable.rank == 0)
            && symbol.span.range().is_empty();
        if is_undeclared && symbol.kind == SymbolKind::Variable && symbol.module.is_none() {
            self.implicit_names.insert(symbol.name.clone());
        }
    }
}

/// Whether the user has left the name of an intrinsic alone.
pub fn means_intrinsic(sema: &Sema, scope: ScopeId, name: &str) -> bool {
    sema.lookup(scope, name).is_none_or(|symbol| matches!(sema.symbol(symbol).kind, SymbolKind::Intrinsic(_)))
}

/// `(:,:)` for rank 2, and nothing for a scalar.
pub fn deferred_shape(rank: u8) -> String {
    if rank == 0 { String::new() } else { format!("({})", vec![":"; rank.into()].join(",")) }
}
