//! Recognises a `for` loop that counts.

use std::collections::HashSet;

use clang_sys::*;
use oxacc_ir::{BinaryOp, Type};

use crate::clang::{Constant, Cursor};
use crate::syntax::{ForLoop, Operation};
use crate::tree::Node;
use crate::types::number;
use crate::usage::Usage;

/// `for (index = first; index comparison bound; index += step)`.
pub struct Header<'n> {
    /// The index, as the step names it.
    pub index: Node<'n>,
    pub variable: Cursor,
    /// The index's declaration, if the loop has it.
    pub declaration: Option<Node<'n>>,
    /// The index itself, if it has its first value after `preliminaries`.
    pub first: Node<'n>,
    pub preliminaries: Vec<Node<'n>>,
    pub comparison: BinaryOp,
    pub bound: Node<'n>,
    /// `None` means 1.
    pub step: Option<Node<'n>>,
    pub is_subtracted: bool,
    pub body: Node<'n>,
}

impl<'n> Header<'n> {
    /// The error says which part of the loop is at fault, and how.
    pub fn of(statement: Node<'n>, parts: &ForLoop<'n>) -> Result<Header<'n>, (Node<'n>, &'static str)> {
        let no_step =
            (parts.step.unwrap_or(statement), "its last part must only add to or subtract from the index");
        let (index, op, step) = parts.step.and_then(stepping).ok_or(no_step)?;
        let variable = index.variable().filter(|_| index.kind() == CXCursor_DeclRefExpr).ok_or(no_step)?;
        let interferes = |node: Node| node.has_assignment() || uses_of(variable, node).next().is_some();
        let no_test =
            (parts.condition.unwrap_or(statement), "its condition must only compare the index with a bound");
        let (comparison, bound) =
            parts.condition.and_then(|condition| test(condition, variable)).ok_or(no_test)?;
        if interferes(bound) || parts.variable.is_some() {
            return Err(no_test);
        }
        if step.is_some_and(interferes) {
            return Err(no_step);
        }
        if let Some(change) = uses_of(variable, parts.body).find(|name| name.usage() > Usage::Lend) {
            return Err((change, "its body must not change the index"));
        }
        let mut preliminaries = parts.start.map(starting_parts).unwrap_or_default();
        let setting = preliminaries.iter().position(|&part| first_value(part, variable).is_some());
        let setting = setting.filter(|&at| !preliminaries[at + 1..].iter().copied().any(interferes));
        let setting = setting.map(|at| preliminaries.remove(at));
        Ok(Header {
            index,
            variable,
            declaration: setting.filter(|setting| setting.kind() == CXCursor_VarDecl),
            first: setting.and_then(|setting| first_value(setting, variable)).unwrap_or(index),
            preliminaries,
            comparison,
            bound,
            step,
            is_subtracted: op == BinaryOp::Subtract,
            body: parts.body,
        })
    }

    /// Whether the user's own variable can be the index of an IR loop.
    pub fn has_signed_index(&self) -> bool {
        matches!(self.index.ty().kind(), CXType_Int | CXType_Long | CXType_LongLong)
    }

    /// Whether the index is a pointer or an iterator.
    pub fn walks_memory(&self) -> bool {
        let is_followed = |name: Node| {
            name.dressed().parent().is_some_and(|user| match user.operation() {
                Operation::Dereference(_) => true,
                Operation::Subscript(array, _) => array.bare() == name,
                _ => user.kind() == CXCursor_MemberRefExpr,
            })
        };
        let ty = self.index.ty();
        ty.is_pointer()
            || ty.is_record()
            || ty.is_unknown() && uses_of(self.variable, self.body).any(is_followed)
    }

    /// Whether the index may have to pass through the end of an unsigned type, or be compared as if it had.
    pub fn may_wrap(&self) -> bool {
        let is_zero = |node: Node| node.cursor().evaluate() == Some(Constant::Int(0));
        if is_unsigned(self.index) {
            let least = if self.is_subtracted { self.bound } else { self.first };
            self.comparison == BinaryOp::NotEqual && self.index.ty().size() < Some(8) && !is_zero(least)
        } else {
            is_unsigned(self.bound) && matches!(self.first.cursor().evaluate(), Some(Constant::Int(..0)))
        }
    }

    /// Whether an unsigned index may go down by adding, and end when it passes through zero.
    pub fn may_step_through_zero(&self) -> bool {
        let may_be_negative = |step: Node| step.cursor().evaluate().is_none() && !is_unsigned(step.bare());
        is_unsigned(self.index) && !self.is_subtracted && self.step.is_some_and(may_be_negative)
    }

    /// Whether it counts up, compares without signs, and starts from a difference or else, with `counts_signs`, from a signed
    /// number. An innermost loop may also start from a signed element, or from one of the variables in `may_be_negative`.
    pub fn may_start_wrapped(&self, counts_signs: bool, may_be_negative: &HashSet<Cursor>) -> bool {
        let is_suspect = |node: Node| {
            node.is_signed_element()
                || node.variable().is_some_and(|variable| may_be_negative.contains(&variable))
        };
        let is_innermost = || self.body.descendants().all(|node| node.kind() != CXCursor_ForStmt);
        matches!(self.comparison, BinaryOp::Less | BinaryOp::LessOrEqual)
            && is_unsigned(self.bound)
            && self.first.cursor().evaluate().is_none()
            && (self.first.descendants().any(Node::is_difference)
                || counts_signs && self.first.bare().is_signed()
                || self.first.descendants().any(is_suspect) && is_innermost())
    }

    /// Whether it runs between constants on either side of 2⁶³, which a signed counter would put in the wrong order.
    pub fn passes_signed_range(&self) -> bool {
        let [Some(Constant::Int(first)), Some(Constant::Int(bound))] =
            [self.first, self.bound].map(|end| end.cursor().evaluate())
        else {
            return false;
        };
        let stops_short =
            matches!((self.comparison, bound), (BinaryOp::Less, i64::MIN) | (BinaryOp::Greater, i64::MAX));
        is_unsigned(self.index)
            && self.comparison != BinaryOp::NotEqual
            && (first < 0) != (bound < 0)
            && !stops_short
    }

    /// Whether it may count on an exit, with a bound that its counter cannot hold or a step that leads away.
    pub fn may_never_reach_bound(&self) -> bool {
        let is_alike = self.has_signed_index() && self.index.ty().is_same(self.bound.ty());
        let is_plain = is_alike && self.step.is_none_or(|step| step.cursor().evaluate().is_some());
        !is_plain && !self.walks_memory() && self.has_exit()
    }

    fn has_exit(&self) -> bool {
        self.body.descendants().any(|node| match node.kind() {
            CXCursor_BreakStmt => node.breaks_out_of(self.body),
            kind => kind == CXCursor_GotoStmt || kind == CXCursor_ReturnStmt,
        })
    }

    /// Whether the body might change the index through a reference, or be entered by a jump.
    pub fn is_doubtful(&self) -> bool {
        let is_entry = |node: Node| match node.kind() {
            CXCursor_CaseStmt | CXCursor_DefaultStmt => !node
                .ancestors()
                .any(|outer| outer.kind() == CXCursor_SwitchStmt && self.body.contains(outer)),
            CXCursor_LabelStmt => {
                let function = node.ancestors().last().unwrap_or(node);
                let mut jumps = function
                    .descendants()
                    .filter(|&jump| jump.kind() == CXCursor_LabelRef && !self.body.contains(jump));
                jumps.any(|jump| jump.name() == node.name())
            }
            _ => false,
        };
        self.body.descendants().any(is_entry)
            || uses_of(self.variable, self.body).any(|name| name.usage() == Usage::Lend)
    }
}

fn is_unsigned(node: Node) -> bool {
    matches!(number(node.ty()), Some(Type::Int { signed: false, .. }))
}

fn uses_of(variable: Cursor, root: Node) -> impl Iterator<Item = Node> {
    root.descendants()
        .filter(move |node| node.kind() == CXCursor_DeclRefExpr && node.variable() == Some(variable))
}

/// The variable, operator and amount of `i++`, `i -= 2` or `i = 2 + i`.
fn stepping(step: Node) -> Option<(Node, BinaryOp, Option<Node>)> {
    use BinaryOp::{Add, Subtract};
    match step.bare().operation() {
        Operation::Update { target, op: op @ (Add | Subtract), operand, .. } => {
            Some((target.bare(), op, operand))
        }
        Operation::Assign(target, value) => match value.bare().operation() {
            Operation::Binary(op @ (Add | Subtract), left, right) if left.is_spelled_like(target) => {
                Some((target.bare(), op, Some(right)))
            }
            Operation::Binary(Add, left, right) if right.is_spelled_like(target) => {
                Some((target.bare(), Add, Some(left)))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The comparison, with the index on its left, and the bound.
fn test(condition: Node, variable: Cursor) -> Option<(BinaryOp, Node)> {
    use BinaryOp::*;
    let Operation::Binary(op, left, right) = condition.bare().operation() else { return None };
    let mirrored = match op {
        Less => Greater,
        LessOrEqual => GreaterOrEqual,
        Greater => Less,
        GreaterOrEqual => LessOrEqual,
        NotEqual => NotEqual,
        _ => return None,
    };
    let is_index = |side: Node| side.bare().variable() == Some(variable);
    if is_index(left) { Some((op, right)) } else { is_index(right).then_some((mirrored, left)) }
}

fn starting_parts(start: Node) -> Vec<Node> {
    match start.operation() {
        _ if start.kind() == CXCursor_DeclStmt => start.children().collect(),
        Operation::Comma(left, right) => [starting_parts(left), starting_parts(right)].concat(),
        _ => vec![start],
    }
}

fn first_value(part: Node, variable: Cursor) -> Option<Node> {
    let value = match part.bare().operation() {
        Operation::Assign(target, value) if target.bare().variable() == Some(variable) => value,
        _ => part.initializer().filter(|_| part.variable() == Some(variable))?,
    };
    let is_list = value.kind() == CXCursor_InitListExpr || value.ty().kind() == CXType_Invalid;
    if is_list { value.operands().map(|[only]| only) } else { Some(value) }
}
