//! How a whole function uses its variables.

use std::collections::{HashMap, HashSet};

use clang_sys::*;
use oxacc_directive::ClauseKind;
use oxacc_ir::{BinaryOp, Type};

use crate::clang::Cursor;
use crate::path::Path;
use crate::syntax::Operation;
use crate::tree::{Node, Tree};
use crate::types::number;
use crate::usage::Usage;

#[derive(Default)]
pub struct Habits {
    /// Those that a pointer or reference may reach.
    pub lent: HashSet<Cursor>,
    /// Also those that change while a lambda or an object of device code may hold a reference to them.
    pub with_address_taken: HashSet<Cursor>,
    /// The arrays that a lambda names, or of which something takes more than an element's value.
    pub decayed: HashSet<Cursor>,
    /// The `restrict` pointers from which host code makes other pointers, or that its lambdas name.
    pub copied: HashSet<Path>,
    /// Those that host code passes to a function of the user's.
    pub passed: HashSet<Path>,
    /// Those that something but their initialiser may set, or that a clause makes private.
    pub changed: HashSet<Cursor>,
    /// Those that are read outside the `for` loops that start by setting them.
    pub read_after_loops: HashSet<Cursor>,
    /// Those that are read there, and outside compute regions.
    pub read_by_host: HashSet<Cursor>,
    /// Those that something sets from a difference or a signed element, or decreases.
    pub may_be_negative: HashSet<Cursor>,
    /// Those that the host's lambdas and local classes name, each with the most that they do to it.
    enclosed: HashMap<Cursor, Usage>,
    changed_by_regions: HashSet<Cursor>,
}

impl Habits {
    pub fn of(tree: &Tree) -> Habits {
        let mut habits = Habits::default();
        for node in tree.nodes().filter(|node| node.kind() == CXCursor_DeclRefExpr) {
            if let Some(variable) = node.variable() {
                habits.note(node, variable);
            }
        }
        habits.note_keepers(tree);
        habits.may_be_negative.extend(tree.nodes().filter_map(lowered_variable));
        let pointers = tree.nodes().filter(|node| node.is_expression() && node.ty().is_restrict());
        for pointer in pointers.filter(|node| !node.is_in_clause() && !node.is_in_region()) {
            if pointer.is_in_lambda() || pointer.is_stored_in_pointer() {
                habits.copied.extend(pointer.path());
            } else if pointer.is_passed() {
                habits.passed.extend(pointer.path());
            }
        }
        habits
    }

    /// Whether a call may change it unseen, or see what a region has stored in it.
    pub fn is_shared_with_closure(&self, variable: Cursor) -> bool {
        let usage = self.enclosed.get(&variable);
        usage.is_some_and(|&usage| usage != Usage::Read || self.changed_by_regions.contains(&variable))
    }

    /// A keeper within a loop lasts for one value of that loop's index, and so cannot tell where the index is held.
    fn note_keepers(&mut self, tree: &Tree) {
        let is_routine = !tree.nodes().any(Node::is_in_region);
        for node in tree.nodes().filter(|node| node.kind() == CXCursor_DeclRefExpr) {
            if let Some(variable) = node.variable().filter(|variable| self.changed.contains(variable))
                && let Some(keeper) = node.keeper(variable).filter(|it| is_routine || it.is_in_region())
                && !keeper.ancestors().any(|outer| has_index(outer, variable))
            {
                self.with_address_taken.insert(variable);
                self.lent.insert(variable);
            }
        }
    }

    fn note(&mut self, node: Node, variable: Cursor) {
        let usage = node.usage();
        let user = node.dressed().parent();
        if user.is_some_and(|user| matches!(user.operation(), Operation::AddressOf(_))) {
            self.with_address_taken.insert(variable);
            self.lent.insert(variable);
        }
        if usage == Usage::Lend {
            self.lent.insert(variable);
        }
        if node.ty().is_array() && !node.is_in_clause() && (!node.selects_number() || node.is_in_lambda()) {
            self.decayed.insert(variable);
        }
        let is_private = node.is_in_clause() && user.is_some_and(|directive| is_private_in(directive, node));
        if usage != Usage::Read || is_private {
            self.changed.insert(variable);
        }
        if node.is_in_region() {
            self.changed_by_regions.extend((usage != Usage::Read).then_some(variable));
        } else if node.closure_over(variable).is_some() {
            self.enclosed.entry(variable).and_modify(|most| *most = usage.max(*most)).or_insert(usage);
        }
        let is_set_by_loop = || node.ancestors().any(|ancestor| starts_by_setting(ancestor, variable));
        if usage != Usage::Write && !is_private && !is_set_by_loop() {
            self.read_after_loops.insert(variable);
            if node.is_in_clause() || !node.is_in_region() {
                self.read_by_host.insert(variable);
            }
        }
    }
}

/// The variable that `node` may make negative.
fn lowered_variable(node: Node) -> Option<Cursor> {
    let may_be_negative =
        |value: Node| value.descendants().any(|part| part.is_difference() || part.is_signed_element());
    let target = match node.operation() {
        Operation::Update { target, op: BinaryOp::Subtract, .. } => target,
        Operation::Assign(target, value) if may_be_negative(value) => target,
        _ if node.kind() == CXCursor_VarDecl && node.initializer().is_some_and(may_be_negative) => node,
        _ => return None,
    };
    target.bare().variable()
}

impl Node<'_> {
    pub fn is_difference(self) -> bool {
        matches!(self.operation(), Operation::Binary(BinaryOp::Subtract, ..))
    }

    pub fn is_signed(self) -> bool {
        matches!(number(self.ty()), Some(Type::Int { signed: true, .. }))
    }

    pub fn is_signed_element(self) -> bool {
        matches!(self.operation(), Operation::Subscript(..) | Operation::Dereference(_)) && self.is_signed()
    }

    /// Whether this array is subscripted down to a number, of which no pointer or reference is made.
    fn selects_number(self) -> bool {
        let Some(element) = self.dressed().parent().filter(|user| user.kind() == CXCursor_ArraySubscriptExpr)
        else {
            return false;
        };
        if element.ty().is_array() {
            return element.selects_number();
        }
        let is_bound =
            |user: Node| matches!(user.operation(), Operation::AddressOf(_)) || user.ty().is_reference();
        number(element.ty()).is_some()
            && element.usage() != Usage::Lend
            && !element.dressed().parent().is_some_and(is_bound)
    }

    /// This expression, and each that it is part of.
    fn enclosing_values(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.ancestors()).take_while(|value| value.is_expression())
    }

    /// Whether it is part of a value that is stored, and that may hold a pointer.
    fn is_stored_in_pointer(self) -> bool {
        self.enclosing_values().any(|value| {
            let is_stored = |user: Node| match user.operation() {
                Operation::Assign(_, source) => source == value,
                _ => user.kind() == CXCursor_VarDecl,
            };
            value.parent().is_some_and(|user| is_stored(user) && number(user.ty()).is_none())
        })
    }

    /// Whether it is part of an argument that may hold a pointer, in a call that the system's headers do not declare.
    fn is_passed(self) -> bool {
        self.enclosing_values().any(|value| {
            let is_systems = |call: Node| call.targets().first().is_some_and(|it| it.is_in_system_header());
            let is_users_call = |user: Node| user.kind() == CXCursor_CallExpr && !is_systems(user);
            number(value.ty()).is_none() && value.parent().is_some_and(is_users_call)
        })
    }

    /// The lambda or local class that it is in, if that comes after the variable's declaration.
    fn closure_over(self, variable: Cursor) -> Option<Self> {
        let kinds = [CXCursor_LambdaExpr, CXCursor_StructDecl, CXCursor_ClassDecl, CXCursor_UnionDecl];
        let closure = self.ancestors().find(|outer| kinds.contains(&outer.kind()));
        closure.filter(|it| it.cursor().extent().is_some_and(|it| variable.offset() < Some(it.start)))
    }

    /// The lambda, object or call that may keep a reference to the variable that this names.
    fn keeper(self, variable: Cursor) -> Option<Self> {
        let leads_elsewhere = |field: &Cursor| {
            let ty = field.written_type();
            ty.is_reference() || ty.is_pointer()
        };
        let is_reference = |node: Node| node.kind() == CXCursor_VarDecl && node.ty().is_reference();
        let may_keep = |user: &Node| {
            matches!(user.kind(), CXCursor_CallExpr | CXCursor_InitListExpr)
                && (user.ty().is_record() && user.ty().fields().iter().any(leads_elsewhere)
                    || user.dressed().parent().is_some_and(is_reference) && user.takes_references())
        };
        self.closure_over(variable).or(self.dressed().parent().filter(may_keep))
    }

    fn is_in_region(self) -> bool {
        self.ancestors().any(|outer| outer.pragma().is_some_and(|pragma| pragma.kind().construct().is_some()))
    }
}

fn is_private_in(directive: Node, name: Node) -> bool {
    let mut items = directive.pragma().into_iter().flat_map(|pragma| pragma.directive.variables());
    items.any(|(clause, item)| clause == ClauseKind::Private && item.span.start == name.span().start)
}

fn has_index(statement: Node, variable: Cursor) -> bool {
    let start = statement.children().next().filter(|_| statement.kind() == CXCursor_ForStmt);
    let declares = |start: Node| {
        start.kind() == CXCursor_DeclStmt && start.children().any(|part| part.variable() == Some(variable))
    };
    start.is_some_and(declares) || starts_by_setting(statement, variable)
}

fn starts_by_setting(statement: Node, variable: Cursor) -> bool {
    let start = statement.children().next().filter(|_| statement.kind() == CXCursor_ForStmt);
    let Some(Operation::Assign(target, value)) = start.map(Node::operation) else { return false };
    target.bare().variable() == Some(variable)
        && value.descendants().all(|node| node.variable() != Some(variable))
        && statement.for_loop().is_some_and(|parts| parts.start == start)
}
