//! A declaration's syntax tree, with what libclang's lacks: parents, the user's spans and the directives.

use clang_sys::*;
use oxacc_source::{Code, Diagnostic, Span};

use crate::clang::{Cursor, Ty};
use crate::pragma::Pragma;
use crate::probe::Probe;
use crate::text::{next_token, one_line};

/// The kind of a node that is a directive. Its child, if any, is the statement that it applies to.
pub const DIRECTIVE: CXCursorKind = 0;

pub struct Tree<'a> {
    probe: &'a Probe<'a>,
    /// Each comes before those under it.
    nodes: Vec<Entry<'a>>,
}

struct Entry<'a> {
    cursor: Cursor,
    span: Span,
    parent: Option<usize>,
    /// The first node that is not under this one.
    end: usize,
    pragma: Option<&'a Pragma>,
    /// Whether it is part of a clause. Walks do not enter clauses.
    is_in_clause: bool,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree<'a>,
    index: usize,
}

impl<'a> Tree<'a> {
    pub fn new(probe: &'a Probe<'a>, root: Cursor) -> Tree<'a> {
        let mut tree = Tree { probe, nodes: Vec::new() };
        tree.add(root, None, false);
        tree
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// Every node, those in clauses too.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|index| Node { tree: self, index })
    }

    fn add(&mut self, cursor: Cursor, parent: Option<usize>, is_in_clause: bool) {
        let index = self.nodes.len();
        let may_stand_in = matches!(
            cursor.kind(),
            CXCursor_IfStmt | CXCursor_CompoundStmt | CXCursor_DeclStmt | CXCursor_EnumDecl
        );
        let pragma = may_stand_in.then(|| self.probe.pragma_of(cursor)).flatten();
        let inherited = parent.map(|parent| self.nodes[parent].span);
        let span = self.probe.span(cursor).or(inherited).unwrap_or_default();
        self.nodes.push(Entry { cursor, span, parent, end: 0, pragma, is_in_clause });
        let mut children = cursor.children();
        if let Some(pragma) = pragma {
            let statement = children.pop_if(|_| pragma.has_statement());
            self.add_operands(children, index);
            children = statement.into_iter().collect();
        }
        // A class that a declaration defines is listed again under each variable.
        children.retain(|child| !(child.is_record() && cursor.is_variable()));
        children.into_iter().for_each(|child| self.add(child, Some(index), is_in_clause));
        self.nodes[index].end = self.nodes.len();
    }

    fn add_operands(&mut self, cursors: Vec<Cursor>, directive: usize) {
        for cursor in cursors {
            match cursor.extent().is_some_and(|extent| self.probe.is_copy(&extent)) {
                true => self.add(cursor, Some(directive), true),
                false => self.add_operands(cursor.children(), directive),
            }
        }
    }
}

impl<'a> Node<'a> {
    pub fn cursor(self) -> Cursor {
        self.entry().cursor
    }

    pub fn probe(self) -> &'a Probe<'a> {
        self.tree.probe
    }

    pub fn kind(self) -> CXCursorKind {
        if self.pragma().is_some() { DIRECTIVE } else { self.cursor().kind() }
    }

    pub fn pragma(self) -> Option<&'a Pragma> {
        self.entry().pragma
    }

    pub fn is_in_clause(self) -> bool {
        self.entry().is_in_clause
    }

    pub fn is_expression(self) -> bool {
        self.cursor().is_expression()
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    /// The span of a statement, with the semicolon that libclang leaves out.
    pub fn statement_span(self) -> Span {
        let end = match (self.kind(), self.children().last()) {
            (DIRECTIVE, None) => self.pragma().map_or(0, |pragma| pragma.line.end),
            (CXCursor_CompoundStmt | CXCursor_DeclStmt | CXCursor_NullStmt, _) => self.span().end,
            (
                DIRECTIVE
                | CXCursor_IfStmt
                | CXCursor_ForStmt
                | CXCursor_CXXForRangeStmt
                | CXCursor_WhileStmt
                | CXCursor_SwitchStmt
                | CXCursor_LabelStmt
                | CXCursor_CaseStmt
                | CXCursor_DefaultStmt
                | CXCursor_CXXTryStmt
                | CXCursor_CXXCatchStmt
                | CXCursor_UnexposedStmt,
                Some(last),
            ) => last.statement_span().end,
            _ => {
                let bytes = self.tree.probe.source.bytes();
                let next = next_token(bytes, self.span().end as usize);
                if bytes.get(next) == Some(&b';') { next as u32 + 1 } else { self.span().end }
            }
        };
        Span { start: self.span().start, end }
    }

    pub fn text(self) -> String {
        self.text_between(self.span().start, self.span().end)
    }

    pub fn text_between(self, start: u32, end: u32) -> String {
        one_line(self.tree.probe.source.slice(Span { start, end: end.max(start) }))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    pub fn parent(self) -> Option<Node<'a>> {
        self.entry().parent.map(|index| self.at(index))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(move |part| part.is_in_clause() == self.is_in_clause())
    }

    pub fn expressions(self) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(|child| child.is_expression())
    }

    /// Its children that are expressions, if there are exactly so many.
    pub fn operands<const COUNT: usize>(self) -> Option<[Node<'a>; COUNT]> {
        self.expressions().collect::<Vec<_>>().try_into().ok()
    }

    /// Itself and all that is under it.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let nodes = (self.index..self.entry().end).map(move |index| self.at(index));
        nodes.filter(move |node| node.is_in_clause() == self.is_in_clause())
    }

    /// All the parts of the clauses of the directives in it.
    pub fn clause_nodes(self) -> impl Iterator<Item = Node<'a>> {
        (self.index..self.entry().end).map(move |index| self.at(index)).filter(|node| node.is_in_clause())
    }

    pub fn contains(self, other: Node) -> bool {
        (self.index..self.entry().end).contains(&other.index)
    }

    /// The expression that a directive has at `span`.
    pub fn clause_operand(self, span: Span) -> Result<Node<'a>, Diagnostic> {
        let operand = self.parts().find(|part| part.is_in_clause() && part.span() == span);
        operand.ok_or_else(|| Diagnostic::error(span, "expected one expression").coded(Code::CLAUSE_ARGUMENT))
    }

    /// The type of an expression or a variable.
    pub fn ty(self) -> Ty {
        let ty = self.cursor().written_type();
        if !ty.is_array() {
            return ty;
        }
        let is_decayed = match self.kind() {
            CXCursor_VarDecl | CXCursor_ParmDecl => return self.cursor().declared_type(),
            CXCursor_DeclRefExpr => {
                self.variable().is_some_and(|variable| variable.declared_type().is_decayed())
            }
            CXCursor_ParenExpr | CXCursor_UnexposedExpr => {
                self.expressions().next().is_some_and(|inner| inner.ty().is_decayed())
            }
            CXCursor_UnaryOperator => {
                !matches!(self.cursor().unary_operator(), CXUnaryOperator_Deref | CXUnaryOperator_Extension)
            }
            CXCursor_BinaryOperator | CXCursor_CompoundAssignOperator | CXCursor_ConditionalOperator => true,
            _ => false,
        };
        if is_decayed { ty.decayed() } else { ty }
    }

    /// The children and the clauses' expressions.
    fn parts(self) -> impl Iterator<Item = Node<'a>> {
        let within = move |index: usize| (index < self.entry().end).then(|| self.at(index));
        std::iter::successors(within(self.index + 1), move |node| within(node.entry().end))
    }

    fn at(self, index: usize) -> Node<'a> {
        Node { index, ..self }
    }

    fn entry(self) -> &'a Entry<'a> {
        &self.tree.nodes[self.index]
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Node) -> bool {
        self.index == other.index
    }
}
