//! What the code around an lvalue does with it.

use clang_sys::*;
use oxacc_ir::{Access, BinaryOp};

use crate::clang::{Cursor, Ty};
use crate::library;
use crate::syntax::Operation;
use crate::tree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Read,
    /// Something gets a pointer or reference through which it may change the object.
    Lend,
    Write,
    Update,
}

impl Usage {
    pub fn access(self) -> Access {
        match self {
            Usage::Read => Access::Read,
            Usage::Write => Access::Write,
            Usage::Lend | Usage::Update => Access::ReadWrite,
        }
    }

    /// What this use of a part does to the whole.
    fn of_whole(self) -> Usage {
        if self == Usage::Write { Usage::Update } else { self }
    }
}

impl Node<'_> {
    pub fn usage(self) -> Usage {
        let ty = self.ty();
        let Some(parent) = self.parent() else { return Usage::Read };
        if ty.is_const() && !ty.has_mutable_part() {
            return if ty.is_pointer() || !self.loses_const() { Usage::Read } else { Usage::Lend };
        }
        if ty.is_array() && !matches!(parent.kind(), CXCursor_ParenExpr | CXCursor_CXXForRangeStmt) {
            return self.pointee_usage();
        }
        let is_object = ty.is_record() || ty.is_unknown();
        match parent.kind() {
            CXCursor_ParenExpr => parent.usage(),
            CXCursor_UnexposedExpr if is_object && parent.wrapped().is_some() => parent.usage(),
            CXCursor_MemberRefExpr if parent.member().is_some_and(|member| !member.is_arrow) => {
                parent.member_usage()
            }
            CXCursor_CallExpr => self.argument_usage(parent),
            CXCursor_ConditionalOperator if parent.expressions().next() != Some(self) => {
                parent.usage().of_whole()
            }
            _ if parent.is_cast() => parent.usage(),
            CXCursor_InitListExpr if self.initializes_reference(parent) => Usage::Lend,
            CXCursor_ReturnStmt if parent.is_in_lambda() && !ty.is_unknown() => Usage::Lend,
            CXCursor_BinaryOperator if is_object && parent.cursor().name() == ".*" => {
                parent.usage().of_whole()
            }
            CXCursor_VarDecl | CXCursor_UnexposedDecl => parent.binding_usage(),
            CXCursor_CXXForRangeStmt => parent.children().next().map_or(Usage::Read, Node::binding_usage),
            CXCursor_UnaryOperator if parent.is_part_or_extension() => parent.usage().of_whole(),
            _ => match parent.operation() {
                Operation::Assign(target, _) if target == self => Usage::Write,
                Operation::Update { target, .. } if target == self => Usage::Update,
                Operation::AddressOf(_) => parent.pointee_usage().min(Usage::Lend),
                Operation::Binary(_, left, _) if left == self && parent.is_unused_operator() => Usage::Lend,
                Operation::Comma(_, right) if right == self => parent.usage(),
                Operation::Subscript(array, _) if array == self && is_object => parent.usage().of_whole(),
                _ => Usage::Read,
            },
        }
    }

    /// What is done to the elements of an array, or to what a pointer leads to.
    pub fn pointee_usage(self) -> Usage {
        let ty = self.ty();
        let is_number = ty.inner().is_none() && !ty.is_record() && !ty.is_unknown();
        let Some(parent) = self.parent().filter(|_| !is_number) else { return Usage::Read };
        let is_const = ty.leads_to_const() || ty.is_array() && ty.is_const();
        if is_const && !ty.inner().is_some_and(Ty::has_mutable_part) {
            return if self.loses_const() { Usage::Lend } else { Usage::Read };
        }
        match (parent.kind(), parent.operation()) {
            _ if parent.wrapped().is_some() => parent.pointee_usage(),
            (CXCursor_MemberRefExpr, _) => parent.member_usage(),
            (CXCursor_UnaryExpr | CXCursor_IfStmt, _) => Usage::Read,
            (CXCursor_CStyleCastExpr | CXCursor_CXXStaticCastExpr, _) if parent.ty().is_pointer() => {
                parent.pointee_usage()
            }
            (_, Operation::Subscript(..) | Operation::Dereference(_)) => parent.usage().of_whole(),
            (_, Operation::Binary(..)) => parent.pointee_usage(),
            _ => Usage::Lend,
        }
    }

    /// What the use of a member does to its object.
    pub fn member_usage(self) -> Usage {
        let Some(member) = self.member() else { return Usage::Lend };
        match member.declaration {
            Some(method) if self.method_keeps_object(method) || method.is_static_method() => Usage::Read,
            Some(variable) if variable.is_variable() => Usage::Read,
            _ if self.call().is_none() => self.usage().of_whole(),
            None if library::is_inquiry(&member.name) => Usage::Read,
            _ => Usage::Lend,
        }
    }

    /// Whether something may change it, or the element that it leads to, through a pointer or reference.
    pub fn is_lent(self) -> bool {
        let element = self.dressed().parent().filter(
            |user| matches!(user.operation(), Operation::Subscript(array, _) if array == self.dressed()),
        );
        element.map_or_else(|| self.usage().max(self.pointee_usage()) == Usage::Lend, Node::is_lent)
    }

    /// Whether it calls a function that has a reference parameter.
    pub fn takes_references(self) -> bool {
        let mut parameters = self.targets().into_iter().flat_map(Cursor::parameters);
        parameters.any(|parameter| parameter.written_type().is_reference())
    }

    /// Whether it is an operator of a template's type that is there for its effect, as in `log << x << y;`.
    pub fn is_unused_operator(self) -> bool {
        let is_unused = |user: Node| match user.operation() {
            Operation::Binary(_, left, _) => left == self.dressed() && user.is_unused_operator(),
            _ => !user.is_expression() && user.kind() != CXCursor_VarDecl && self.ends_statement(),
        };
        self.ty().is_unknown()
            && matches!(self.operation(), Operation::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..))
            && self.dressed().parent().is_some_and(is_unused)
    }

    fn ends_statement(self) -> bool {
        self.statement_span().end > self.span().end
            && self.parent().is_some_and(|parent| parent.kind() != CXCursor_ReturnStmt)
    }

    fn initializes_reference(self, list: Node) -> bool {
        let (fields, count) = (list.ty().fields(), list.expressions().count());
        let mut pairs = fields.iter().zip(list.expressions());
        match fields.len() == count {
            true => pairs.any(|(field, value)| value == self && lends(field.written_type())),
            false => fields.iter().any(|field| lends(field.written_type())),
        }
    }

    /// Whether evaluating it may set something, not counting what the functions that it calls do.
    pub fn has_assignment(self) -> bool {
        self.descendants()
            .any(|node| matches!(node.operation(), Operation::Assign(..) | Operation::Update { .. }))
    }

    pub fn is_in_lambda(self) -> bool {
        self.ancestors().any(|outer| outer.kind() == CXCursor_LambdaExpr)
    }

    fn is_part_or_extension(self) -> bool {
        let operator = self.cursor().unary_operator();
        matches!(operator, CXUnaryOperator_Real | CXUnaryOperator_Imag | CXUnaryOperator_Extension)
    }

    /// What initialising this variable does to the initialiser.
    fn binding_usage(self) -> Usage {
        let ty = self.ty();
        if lends(ty) { Usage::Lend } else { Usage::Read }
    }

    /// Where types are known, an argument that is only read stands under a conversion, and never gets here.
    fn argument_usage(self, call: Node) -> Usage {
        let is_standard = || self.ty().standard_class().is_some();
        match call.operation() {
            Operation::Assign(target, _) | Operation::Update { target, .. } if target == self => {
                return Usage::Update;
            }
            Operation::Subscript(array, _) if array == self && is_standard() => {
                return call.usage().of_whole();
            }
            Operation::Other => {}
            _ if call.is_unused_operator() && call.arguments().first() == Some(&self) => return Usage::Lend,
            _ if call.ty().is_unknown() => return Usage::Read,
            _ => {}
        }
        let Some(position) = call.arguments().iter().position(|&argument| argument == self) else {
            return Usage::Read;
        };
        let targets = call.targets();
        let may_lend = |target: &Cursor| {
            let is_operator_method = target.is_method() && call.overloaded_operator().is_some();
            let Some(position) = position.checked_sub(usize::from(is_operator_method)) else {
                return !self.method_keeps_object(*target);
            };
            let parameter = target.parameters().get(position).map(|parameter| parameter.written_type());
            parameter.map_or(!target.is_variadic(), lends)
        };
        let is_known_to_read = match call.callee() {
            _ if !targets.is_empty() => !targets.iter().any(may_lend),
            Some(callee) => library::is_arithmetic(&callee.bare().name()),
            None => true,
        };
        if is_known_to_read { Usage::Read } else { Usage::Lend }
    }
}

/// Whether something of this type is a reference through which its object may change.
fn lends(ty: Ty) -> bool {
    ty.is_reference() && (!ty.leads_to_const() || ty.non_reference().has_mutable_part())
}
