//! What code may touch besides the variables that it names.

use std::collections::HashMap;

use clang_sys::*;
use oxacc_ir::Reach;
use oxacc_source::Span;

use crate::clang::Cursor;
use crate::library;
use crate::probe::Probe;
use crate::syntax::Operation;
use crate::tree::{Node, Tree};
use crate::usage::Usage;

pub struct Effects<'a> {
    probe: &'a Probe<'a>,
    of_functions: HashMap<Cursor, Reach>,
    /// For each function that one of those calls, where it first does.
    pub inner_calls: HashMap<Cursor, Span>,
}

impl<'a> Effects<'a> {
    pub fn new(probe: &'a Probe<'a>) -> Effects<'a> {
        Effects { probe, of_functions: HashMap::new(), inner_calls: HashMap::new() }
    }

    /// The reach of one node, without that of the nodes under it.
    pub fn of_node(&mut self, node: Node) -> Reach {
        let follows = |pointer: Node| {
            let ty = pointer.bare().ty();
            !ty.is_array() && pointer.bare().kind() != CXCursor_CXXThisExpr
        };
        match (node.kind(), node.operation()) {
            _ if node.is_unused_operator() => Reach::Writes,
            (CXCursor_CallExpr, _) => self.of_call(node),
            (CXCursor_CXXNewExpr | CXCursor_CXXDeleteExpr | CXCursor_CXXThrowExpr | CXCursor_AsmStmt, _) => {
                Reach::Writes
            }
            (CXCursor_MemberRefExpr, _) if let Some(member) = node.member() => {
                let is_reference =
                    member.declaration.is_some_and(|field| field.written_type().is_reference());
                let is_elsewhere = is_reference || member.is_arrow && member.object.is_some_and(follows);
                if is_elsewhere { through(node.member_usage()) } else { Reach::Nothing }
            }
            (_, Operation::Subscript(pointer, _) | Operation::Dereference(pointer)) if follows(pointer) => {
                through(node.usage())
            }
            // Libclang does not show which atomic built-in this is.
            (CXCursor_UnexposedExpr, _)
                if node.expressions().nth(1).is_some() && node.text().starts_with("__") =>
            {
                Reach::Writes
            }
            _ => Reach::Nothing,
        }
    }

    pub fn of_tree(&mut self, root: Node) -> Reach {
        root.descendants().map(|node| self.of_node(node)).max().unwrap_or(Reach::Nothing)
    }

    /// That of constructing and destroying a variable.
    pub fn of_lifetime(&mut self, variable: Node) -> Reach {
        let class = variable.ty().declaration().filter(|_| variable.ty().is_record());
        let members = class.and_then(Cursor::definition).map(Cursor::children).unwrap_or_default();
        let destructor = members.into_iter().filter(|member| member.kind() == CXCursor_Destructor);
        let constructor = variable.initializer().into_iter().flat_map(Node::targets);
        let functions = destructor.chain(constructor.filter(|it| it.kind() == CXCursor_Constructor));
        let written = functions.filter(|it| !it.is_defaulted_method() && !it.is_in_system_header());
        written.map(|function| self.of_function(function)).max().unwrap_or(Reach::Nothing)
    }

    fn of_call(&mut self, call: Node) -> Reach {
        let targets = call.targets();
        let is_operator = !matches!(call.operation(), Operation::Other | Operation::Subscript(..));
        let own = match call.callee().map(Node::bare) {
            _ if is_operator && call.ty().is_unknown() => return Reach::Nothing,
            _ if !targets.is_empty() => targets.iter().map(|&target| self.of_function(target)).max(),
            Some(callee) if callee.kind() == CXCursor_MemberRefExpr => {
                library::is_inquiry(&callee.name()).then_some(Reach::Nothing)
            }
            Some(callee) => (callee.variable().is_none() && library::is_arithmetic(&callee.name()))
                .then_some(Reach::Nothing),
            None => Some(Reach::Nothing),
        };
        let gives_reference = targets.iter().any(|target| target.result_type().is_reference());
        match own.unwrap_or(Reach::Writes) {
            Reach::Reads if gives_reference => through(call.usage()),
            own => own,
        }
    }

    /// The object of a method and the arguments that are passed by reference do not count.
    fn of_function(&mut self, function: Cursor) -> Reach {
        if let Some(&reach) = self.of_functions.get(&function) {
            return reach;
        }
        // A recursive call finds this.
        self.of_functions.insert(function, Reach::Writes);
        let reach = match function.definition() {
            _ if library::is_self_contained(function) => Reach::Nothing,
            _ if function.is_virtual_method() => Reach::Writes,
            _ if function.is_defaulted_method() && is_plain(function) => Reach::Nothing,
            Some(definition) => self.of_definition(definition),
            None => Reach::Writes,
        };
        self.of_functions.insert(function, reach);
        reach
    }

    fn of_definition(&mut self, definition: Cursor) -> Reach {
        let tree = Tree::new(self.probe, definition);
        for call in tree.nodes().filter(|node| node.kind() == CXCursor_CallExpr) {
            for target in call.targets() {
                self.inner_calls.entry(target.canonical()).or_insert(call.span());
            }
        }
        let is_own =
            |variable: Cursor| !variable.has_static_storage() && variable.owner() == Some(definition);
        let outer_variable = |node: Node| match node.variable().filter(|_| node.is_expression()) {
            Some(variable) if is_own(variable) || variable.has_static_storage() && node.ty().is_const() => {
                Reach::Nothing
            }
            Some(_) => through(node.usage()),
            None => Reach::Nothing,
        };
        let reach = tree.root().descendants().map(outer_variable).max();
        reach.unwrap_or(Reach::Nothing).max(self.of_tree(tree.root()))
    }
}

fn through(usage: Usage) -> Reach {
    if usage == Usage::Read { Reach::Reads } else { Reach::Writes }
}

/// Whether the class of a method that the compiler writes has only numbers, pointers and plain data in it.
fn is_plain(method: Cursor) -> bool {
    let fields = method.owner().map(|class| class.written_type().fields()).unwrap_or_default();
    fields.iter().all(|field| field.written_type().is_plain_data())
}
