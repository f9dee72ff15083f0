//! What all the declarations of a file share.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use clang_sys::*;
use oxacc_directive::Kind;
use oxacc_ir::{Language, Site, SiteId, Unit};
use oxacc_source::{Diagnostic, Span};

use crate::clang::Cursor;
use crate::effects::Effects;
use crate::habits::Habits;
use crate::host::{Surroundings, Walker};
use crate::neighbours::Previous;
use crate::path::Path;
use crate::probe::Probe;
use crate::routine::Routines;
use crate::splice::{Code, HostText, Slot};
use crate::text::next_token;
use crate::tree::Tree;
use crate::types::Types;

pub struct File<'a> {
    pub probe: &'a Probe<'a>,
    pub unit: Unit,
    pub host: HostText,
    pub diagnostics: Vec<Diagnostic>,
    pub types: Types,
    pub effects: Effects<'a>,
    pub routines: Routines,
    /// Code for just before and just after the current [`Declaration::outermost`].
    pub before: Vec<Code>,
    pub after: Vec<Code>,
    pub previous: Option<Previous>,
    identities: HashMap<Path, u32>,
    numbers: u32,
}

/// A declaration that is not inside a function.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub cursor: Cursor,
    pub span: Span,
    /// The declaration at namespace scope that it is, or is a member of.
    pub outermost: Span,
}

impl<'a> File<'a> {
    pub fn new(probe: &'a Probe<'a>, language: Language, diagnostics: Vec<Diagnostic>) -> File<'a> {
        File {
            probe,
            unit: Unit::new(language),
            host: HostText::default(),
            diagnostics,
            types: Types::default(),
            effects: Effects::new(probe),
            routines: Routines::default(),
            before: Vec::new(),
            after: Vec::new(),
            previous: None,
            identities: HashMap::new(),
            numbers: 0,
        }
    }

    pub fn lower(&mut self, unit: Cursor) {
        let mut declarations = Vec::new();
        self.collect(unit, None, &mut declarations);
        self.find_routines(&declarations);
        let mut surroundings = Surroundings::default();
        let mut reached = HashSet::new();
        for declaration in declarations {
            let pragmas = self.probe.pragmas_in(declaration.span);
            // An explicit instantiation repeats the text of its template.
            let is_new = pragmas
                .iter()
                .any(|pragma| pragma.kind() != Kind::Routine && !reached.contains(&pragma.line));
            if is_new || self.defines_parallel_routine(declaration.cursor) {
                let tree = Tree::new(self.probe, declaration.cursor);
                reached.extend(tree.nodes().filter_map(|node| Some(node.pragma()?.line)));
                self.lower_declaration(declaration, &tree, &mut surroundings);
            }
        }
        let is_lost = |pragma: &&crate::pragma::Pragma| {
            pragma.kind() != Kind::Routine && !reached.contains(&pragma.line)
        };
        let lost = self.probe.pragmas.iter().filter(is_lost);
        self.diagnostics.extend(lost.map(|pragma| pragma.error("cannot stand here")));
        self.refuse_unbound_calls();
        self.mark_routines();
    }

    pub fn add_site(&mut self, site: Site) -> SiteId {
        let id = self.unit.sites.push(site);
        self.before.push(Code::Slot(Slot::Declarations(id)));
        self.after.push(Code::Slot(Slot::Definitions(id)));
        id
    }

    pub fn declare_before_function(&mut self, text: String) {
        self.before.push(Code::Text(text));
    }

    /// For the names of things that are added to the user's text.
    pub fn new_number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    /// What has no path is like nothing else.
    pub fn identity(&mut self, path: Option<&Path>) -> u32 {
        let number = self.new_number();
        path.map_or(number, |path| *self.identities.entry(path.clone()).or_insert(number))
    }

    fn collect(&self, scope: Cursor, outermost: Option<Span>, declarations: &mut Vec<Declaration>) {
        for cursor in scope.children() {
            let Some(mut span) = self.probe.span(cursor) else { continue };
            if let Some(pragma) = self.probe.pragma_of(cursor) {
                span = pragma.line;
            }
            let has_directives = !self.probe.pragmas_in(span).is_empty();
            let is_of_interest = || has_directives || !cursor.is_in_system_header();
            match cursor.kind() {
                CXCursor_Namespace | CXCursor_LinkageSpec if is_of_interest() => {
                    self.collect(cursor, (!self.has_braces(cursor, span)).then_some(span), declarations);
                }
                _ if cursor.is_record() && has_directives => {
                    self.collect(cursor, outermost.or(Some(span)), declarations)
                }
                CXCursor_FriendDecl if has_directives => self.collect(cursor, outermost, declarations),
                CXCursor_TemplateTypeParameter
                | CXCursor_NonTypeTemplateParameter
                | CXCursor_CXXAccessSpecifier => {}
                _ => declarations.push(Declaration { cursor, span, outermost: outermost.unwrap_or(span) }),
            }
        }
    }

    /// `extern "C"` may also stand before one declaration.
    fn has_braces(&self, scope: Cursor, span: Span) -> bool {
        let bytes = self.probe.source.slice(span);
        let mut quotes = (0..bytes.len()).filter(|&offset| bytes[offset] == b'"');
        scope.kind() == CXCursor_Namespace
            || quotes.nth(1).is_some_and(|quote| bytes.get(next_token(bytes, quote + 1)) == Some(&b'{'))
    }

    fn lower_declaration(&mut self, declaration: Declaration, tree: &Tree, surroundings: &mut Surroundings) {
        let habits = Habits::of(tree);
        surroundings.function =
            if tree.root().pragma().is_some() { String::new() } else { declaration.cursor.qualified_name() };
        if let Err(error) = self.define_routine(tree.root(), &habits, surroundings) {
            self.diagnostics.push(error);
        }
        Walker { file: self, habits: &habits, surroundings }.walk(tree.root());
        self.host.insert_code(declaration.outermost.start, take(&mut self.before));
        self.host.insert_code(declaration.outermost.end, take(&mut self.after));
    }
}
