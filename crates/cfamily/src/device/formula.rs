//! Sees through functions such as `int at(int i, int j, int n) { return j * n + i; }`, so that the planner knows
//! the subscripts that they give.

use clang_sys::*;
use oxacc_ir::visit::{Part, each_part};
use oxacc_ir::*;

use super::{Binding, Scope};
use crate::Result;
use crate::clang::Cursor;
use crate::tree::{Node, Tree};

/// A formula may call others and repeat its arguments, so without limits it could double at every level.
const DEEPEST: usize = 3;
const MOST_PARTS: usize = 100;

impl Scope<'_, '_> {
    /// The value of a call, if the function only returns integer arithmetic on its parameters.
    pub(super) fn formula(&mut self, call: Node) -> Result<Option<Expr>> {
        let Some(function) = self.integer_function(call) else { return Ok(None) };
        let parameters: Vec<Cursor> = function.parameters().into_iter().map(Cursor::canonical).collect();
        let (tree, arguments) = (Tree::new(self.file.probe, function), call.arguments());
        let Some(result) = only_result(tree.root()) else { return Ok(None) };
        let is_known = |part: Node| {
            part.variable().is_none_or(|name| parameters.contains(&name) || self.constant(part).is_some())
        };
        if !result.descendants().all(is_known)
            || result.has_assignment()
            || parameters.len() != arguments.len()
            || parameters.iter().any(|parameter| self.bindings.contains_key(parameter))
            || !arguments.iter().all(|&argument| self.is_pure(argument))
        {
            return Ok(None);
        }

        let mut values = Vec::new();
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            let ty = self.file.lower_type(parameter.written_type());
            values.push((parameter, Binding::Value(self.value(argument)?.cast(ty))));
        }
        self.bindings.extend(values);
        self.formula_depth += 1;
        let value = self.value(result).ok().filter(is_short_arithmetic);
        self.formula_depth -= 1;
        parameters.iter().for_each(|parameter| _ = self.bindings.remove(parameter));
        Ok(value.map(|value| value.cast(self.file.lower_type(call.ty()))))
    }

    /// The definition of what is called, if that takes and returns only integers.
    fn integer_function(&self, call: Node) -> Option<Cursor> {
        let function = call.cursor().referenced().filter(|callee| callee.kind() == CXCursor_FunctionDecl)?;
        let function = function.definition().filter(|_| self.formula_depth < DEEPEST)?;
        let mut types =
            function.parameters().into_iter().map(Cursor::written_type).chain([function.result_type()]);
        types
            .all(|ty| !ty.is_reference() && self.file.number(ty).is_some_and(|ty| ty.is_integer()))
            .then_some(function)
    }
}

/// What a function returns, if that is its only statement.
fn only_result(function: Node) -> Option<Node> {
    let body = function.children().find(|child| child.kind() == CXCursor_CompoundStmt)?;
    let [statement] = body.children().collect::<Vec<_>>()[..] else { return None };
    statement.operands().filter(|_| statement.kind() == CXCursor_ReturnStmt).map(|[result]| result)
}

/// Text from the function might mean something else where it is called.
fn is_short_arithmetic(value: &Expr) -> bool {
    let mut parts = 0;
    each_part(Part::Expr(value), &mut |_| parts += 1);
    parts <= MOST_PARTS && !value.any(&|part| matches!(part.kind, ExprKind::Verbatim(_) | ExprKind::Call(..)))
}
