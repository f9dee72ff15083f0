//! Finds the casts that let code write through a pointer or reference to `const`.

use clang_sys::*;

use crate::clang::Cursor;
use crate::probe::Probe;
use crate::tree::{Node, Tree};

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

    /// Whether it goes straight into such a cast, or to a function that has one.
    pub fn loses_const(self) -> bool {
        self.dressed().parent().is_some_and(Node::casts_const_away)
    }

    fn casts_const_away(self) -> bool {
        let has_const =
            |node: Node| node.ty().leads_to_const() || node.ty().is_array() && node.ty().is_const();
        match self.kind() {
            CXCursor_CXXConstCastExpr => !self.ty().is_const() && !has_const(self),
            CXCursor_CStyleCastExpr if self.ty().is_pointer() && !has_const(self) => {
                self.expressions().last().is_some_and(has_const)
            }
            CXCursor_CallExpr => self.targets().into_iter().any(|target| has_such_cast(self.probe(), target)),
            _ => false,
        }
    }
}

fn has_such_cast(probe: &Probe, function: Cursor) -> bool {
    let Some(definition) = function.definition().filter(|it| !it.is_in_system_header()) else { return false };
    if let Some(&answer) = probe.const_casts.borrow().get(&definition) {
        return answer;
    }
    // A recursive call finds this.
    probe.const_casts.borrow_mut().insert(definition, false);
    let answer = Tree::new(probe, definition).root().descendants().any(Node::casts_const_away);
    probe.const_casts.borrow_mut().insert(definition, answer);
    answer
}
