//! Finds writes to what is `const` in name: through a cast, or to a `mutable` member.

use std::cell::RefCell;
use std::collections::HashMap;

use clang_sys::*;

use crate::clang::Cursor;
use crate::syntax::Operation;
use crate::tree::{Node, Tree};
use crate::usage::Usage;

/// For each parameter or method that has been asked about, whether its function makes such a write.
#[derive(Default)]
pub struct ConstWrites(RefCell<HashMap<Cursor, bool>>);

impl Node<'_> {
    pub fn is_cast(self) -> bool {
        matches!(
            self.kind(),
            CXCursor_CStyleCastExpr
                | CXCursor_CXXStaticCastExpr
                | CXCursor_CXXReinterpretCastExpr
                | CXCursor_CXXConstCastExpr
        )
    }

    /// Whether this `const` object, or what this pointer to `const` leads to, may be written after a cast.
    pub fn loses_const(self) -> bool {
        let root = self.without_subscripts().0.path().and_then(|path| path.root).map(Cursor::declared_type);
        let is_defined_const = root.is_some_and(|ty| ty.is_const() && !ty.is_pointer());
        let Some(user) = self.dressed().parent().filter(|_| !is_defined_const) else { return false };
        match user.operation() {
            _ if user.is_cast() => user.is_written_through(),
            Operation::Binary(..) if user.ty().is_pointer() => user.loses_const(),
            Operation::Other if user.kind() == CXCursor_CallExpr && user.overloaded_operator().is_none() => {
                let position = user.arguments().iter().position(|&argument| argument == self.dressed());
                let mut definitions = user.targets().into_iter().filter_map(Cursor::definition);
                position.is_some_and(|at| definitions.any(|definition| self.writes_parameter(definition, at)))
            }
            _ => false,
        }
    }

    /// Whether a call of the method leaves its object as it was.
    pub fn method_keeps_object(self, method: Cursor) -> bool {
        let is_write = |node: Node| {
            let declaration = node.member().and_then(|member| member.declaration);
            declaration.is_some_and(|it| it.is_mutable_field() || it.is_const_method())
                && node.member_usage() != Usage::Read
        };
        let may_write = || method.definition().is_none_or(|body| self.has_write(body, body, is_write));
        method.is_const_method()
            && !(method.owner().is_some_and(|class| class.written_type().has_mutable_part()) && may_write())
    }

    /// Of a cast.
    fn is_written_through(self) -> bool {
        let is_pointer = self.ty().is_pointer();
        if self.kind() != CXCursor_CXXConstCastExpr && !is_pointer {
            return false;
        }
        let writes =
            |node: Node| (if is_pointer { node.pointee_usage() } else { node.usage() }) != Usage::Read;
        let holder = self.dressed().parent().filter(|user| user.kind() == CXCursor_VarDecl);
        let Some(holder) = holder else { return writes(self) };
        let function = self.ancestors().last().unwrap_or(self);
        let is_name = |node: &Node| node.is_expression() && node.variable() == holder.variable();
        function.descendants().filter(is_name).any(writes)
    }

    fn writes_parameter(self, function: Cursor, position: usize) -> bool {
        let Some(&parameter) = function.parameters().get(position) else { return false };
        let is_write = |node: Node| {
            node.is_expression() && node.variable() == Some(parameter.canonical()) && node.loses_const()
        };
        !function.is_in_system_header() && self.has_write(parameter, function, is_write)
    }

    fn has_write(self, subject: Cursor, function: Cursor, is_write: impl Fn(Node) -> bool) -> bool {
        let ConstWrites(known) = &self.probe().const_writes;
        if let Some(&answer) = known.borrow().get(&subject) {
            return answer;
        }
        // A recursive call finds this.
        known.borrow_mut().insert(subject, false);
        let answer = Tree::new(self.probe(), function).root().descendants().any(is_write);
        known.borrow_mut().insert(subject, answer);
        answer
    }
}
