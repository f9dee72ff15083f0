//! The parts of expressions and statements.

use clang_sys::*;
use oxacc_ir::BinaryOp;
use oxacc_source::{without_blanks, words};

use crate::clang::Cursor;
use crate::tree::Node;

const OPERATORS: [BinaryOp; 18] = {
    use BinaryOp::*;
    [
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        BitAnd,
        BitOr,
        BitXor,
        ShiftLeft,
        ShiftRight,
        And,
        Or,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
    ]
};

/// An operator and its operands. It is built in, unless [`Node::kind`] says that it is a call.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    Binary(BinaryOp, Node<'a>, Node<'a>),
    Assign(Node<'a>, Node<'a>),
    /// `target op= operand`; without an operand, `++` or `--`.
    Update {
        target: Node<'a>,
        op: BinaryOp,
        operand: Option<Node<'a>>,
        is_postfix: bool,
    },
    Subscript(Node<'a>, Node<'a>),
    Dereference(Node<'a>),
    AddressOf(Node<'a>),
    Comma(Node<'a>, Node<'a>),
    Other,
}

pub struct Member<'a> {
    /// `None` for an implied `this`.
    pub object: Option<Node<'a>>,
    pub is_arrow: bool,
    pub name: String,
    /// `None` if only a template's arguments will tell.
    pub declaration: Option<Cursor>,
}

/// The parts of `for (start; condition; step) body`.
pub struct ForLoop<'a> {
    pub start: Option<Node<'a>>,
    /// A variable that the condition declares.
    pub variable: Option<Node<'a>>,
    pub condition: Option<Node<'a>>,
    pub step: Option<Node<'a>>,
    pub body: Node<'a>,
}

impl<'a> Node<'a> {
    /// The operand of parentheses, or of a conversion or copy that the text does not show.
    pub fn wrapped(self) -> Option<Node<'a>> {
        let is_copy = || {
            self.cursor().referenced().is_some_and(|callee| callee.kind() == CXCursor_Constructor)
                && self.expressions().all(|inner| inner.ty().is_same(self.ty()))
        };
        if !matches!(self.kind(), CXCursor_ParenExpr | CXCursor_UnexposedExpr | CXCursor_CallExpr) {
            return None;
        }
        let [inner] = self.operands()?;
        let is_unwritten = inner.span() == self.span() && (self.kind() != CXCursor_CallExpr || is_copy());
        (is_unwritten || self.kind() == CXCursor_ParenExpr).then_some(inner)
    }

    /// Without all that [`Node::wrapped`] looks through.
    pub fn bare(self) -> Node<'a> {
        self.wrapped().map_or(self, Node::bare)
    }

    /// The outermost node of which this is the [`Node::bare`] one.
    pub fn dressed(self) -> Node<'a> {
        self.parent().filter(|parent| parent.wrapped() == Some(self)).map_or(self, Node::dressed)
    }

    /// The variable that it declares or names.
    pub fn variable(self) -> Option<Cursor> {
        let declaration = match self.kind() {
            _ if self.cursor().is_variable() => self.cursor(),
            CXCursor_DeclRefExpr | CXCursor_MemberRefExpr => self.cursor().referenced()?,
            _ => return None,
        };
        declaration.is_variable().then(|| declaration.canonical())
    }

    pub fn initializer(self) -> Option<Node<'a>> {
        let value = self.cursor().initializer()?;
        self.children().find(|child| child.cursor().is_same_expression(value))
    }

    /// Whether it is `__func__` or one of its kin.
    pub fn is_function_name(self) -> bool {
        self.span().range().len() < 20
            && matches!(self.text().as_str(), "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
    }

    pub fn is_spelled_like(self, other: Node) -> bool {
        without_blanks(&self.bare().text()) == without_blanks(&other.bare().text())
    }

    pub fn operation(self) -> Operation<'a> {
        let (symbol, operands, is_postfix) = match self.kind() {
            CXCursor_BinaryOperator | CXCursor_CompoundAssignOperator => {
                (self.cursor().name(), self.expressions().collect(), false)
            }
            CXCursor_ArraySubscriptExpr => ("[]".to_owned(), self.expressions().collect(), false),
            CXCursor_UnaryOperator => {
                let (symbol, is_postfix) = match self.cursor().unary_operator() {
                    CXUnaryOperator_PostInc => ("++", true),
                    CXUnaryOperator_PostDec => ("--", true),
                    CXUnaryOperator_PreInc => ("++", false),
                    CXUnaryOperator_PreDec => ("--", false),
                    CXUnaryOperator_AddrOf => ("&", false),
                    CXUnaryOperator_Deref => ("*", false),
                    _ => return Operation::Other,
                };
                (symbol.to_owned(), self.expressions().collect(), is_postfix)
            }
            CXCursor_CallExpr if let Some(symbol) = self.overloaded_operator() => {
                let mut operands = self.arguments();
                let is_postfix = (symbol == "++" || symbol == "--") && operands.len() == 2;
                operands.truncate(if is_postfix { 1 } else { 3 });
                (symbol, operands, is_postfix)
            }
            _ => return Operation::Other,
        };
        Operation::new(&symbol, &operands, is_postfix)
    }

    /// The symbol of a call that is written as an operator.
    pub fn overloaded_operator(self) -> Option<String> {
        let name = self.operator_name()?.bare().name();
        Some(name.strip_prefix("operator")?.trim().to_owned())
    }

    /// The name of the function, variable or member that an expression refers to.
    pub fn name(self) -> String {
        let overloaded = self.children().find(|child| child.kind() == CXCursor_OverloadedDeclRef);
        match overloaded.unwrap_or(self).cursor().name() {
            name if name.is_empty() => {
                let start = self.expressions().next().map_or(self.span().start, |object| object.span().end);
                let text = self.text_between(start, self.span().end);
                words(&text).next_back().unwrap_or_default().to_owned()
            }
            name => name,
        }
    }

    pub fn member(self) -> Option<Member<'a>> {
        if self.kind() != CXCursor_MemberRefExpr {
            return None;
        }
        let object = self.expressions().next().filter(|object| object.span().start == self.span().start);
        let is_arrow = object.is_none_or(|object| {
            object.ty().is_pointer() || self.text_between(object.span().end, self.span().end).contains("->")
        });
        let declaration =
            self.cursor().referenced().filter(|member| member.kind() != CXCursor_OverloadedDeclRef);
        Some(Member { object, is_arrow, name: self.name(), declaration })
    }

    /// Those that a call spells out. The object of an overloaded operator comes first.
    pub fn arguments(self) -> Vec<Node<'a>> {
        let Some(arguments) = self.cursor().arguments() else { return self.expressions().collect() };
        let is_argument =
            |child: &Node| arguments.iter().any(|&argument| child.cursor().is_same_expression(argument));
        self.children().filter(is_argument).collect()
    }

    /// The expression that names what a call calls; `None` for a constructor.
    pub fn callee(self) -> Option<Node<'a>> {
        if self.kind() != CXCursor_CallExpr {
            return None;
        }
        let arguments = self.arguments();
        self.expressions().find(|child| !arguments.contains(child))
    }

    /// The name that a call starts with: that of a function, or of a variable that holds a lambda.
    pub fn called_name(self) -> Option<Node<'a>> {
        let is_object = self.overloaded_operator().is_some_and(|symbol| symbol == "()");
        if is_object { self.arguments().first().copied() } else { self.callee() }.map(Node::bare)
    }

    /// The call that this expression is the callee of.
    pub fn call(self) -> Option<Node<'a>> {
        let callee = self.dressed();
        callee.parent().filter(|call| call.callee() == Some(callee))
    }

    /// The functions that a call may call; none if that is not known.
    pub fn targets(self) -> Vec<Cursor> {
        if let Some(function) = self.cursor().referenced().filter(|target| target.is_function()) {
            return vec![function];
        }
        let names = self.callee().into_iter().flat_map(|callee| callee.bare().children());
        let overloads = names.filter(|name| name.kind() == CXCursor_OverloadedDeclRef);
        let candidates = overloads.flat_map(|name| name.cursor().candidates());
        candidates.filter(|candidate| candidate.is_function()).collect()
    }

    pub fn for_loop(self) -> Option<ForLoop<'a>> {
        let mut children: Vec<Node> = self.children().collect();
        let body = children.pop().filter(|_| self.kind() == CXCursor_ForStmt)?;
        let mut parts = ForLoop { start: None, variable: None, condition: None, step: None, body };
        let (mut semicolons, mut offset) = (0, self.span().start);
        for child in children {
            semicolons += self.text_between(offset, child.span().start).matches(';').count();
            let slot = match semicolons {
                0 => &mut parts.start,
                1 if child.kind() == CXCursor_VarDecl => &mut parts.variable,
                1 => &mut parts.condition,
                _ => &mut parts.step,
            };
            *slot = Some(child);
            semicolons += usize::from(child.kind() == CXCursor_DeclStmt);
            offset = offset.max(child.span().end);
        }
        Some(parts)
    }

    pub fn is_loop(self) -> bool {
        matches!(
            self.kind(),
            CXCursor_ForStmt | CXCursor_CXXForRangeStmt | CXCursor_WhileStmt | CXCursor_DoStmt
        )
    }

    /// Its ancestors as far as `statement`.
    pub fn ancestors_in(self, statement: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.ancestors().take_while(move |&outer| statement.contains(outer))
    }

    /// Whether this `break` ends something that lies around `statement`.
    pub fn breaks_out_of(self, statement: Node<'a>) -> bool {
        !self.ancestors_in(statement).any(|outer| outer.is_loop() || outer.kind() == CXCursor_SwitchStmt)
    }

    /// Whether some of its children may not be evaluated.
    pub fn may_pass_over_parts(self) -> bool {
        let runs_all = matches!(self.kind(), CXCursor_CompoundStmt | CXCursor_DeclStmt | CXCursor_VarDecl);
        self.kind() == CXCursor_ConditionalOperator
            || matches!(self.operation(), Operation::Binary(BinaryOp::And | BinaryOp::Or, ..))
            || !self.is_expression() && !runs_all
    }

    /// The statement under attributes and loop pragmas.
    pub fn without_attributes(self) -> Node<'a> {
        let inner = self.children().last().filter(|_| self.kind() == CXCursor_UnexposedStmt);
        inner.map_or(self, Node::without_attributes)
    }

    fn operator_name(self) -> Option<Node<'a>> {
        let is_symbol = |callee: &Node| {
            callee.bare().kind() == CXCursor_DeclRefExpr && words(&callee.text()).next() != Some("operator")
        };
        self.callee().filter(is_symbol).filter(|callee| {
            let name = callee.bare().name();
            name.strip_prefix("operator").is_some_and(|symbol| words(symbol).next().is_none())
        })
    }
}

impl<'a> Operation<'a> {
    fn new(symbol: &str, operands: &[Node<'a>], is_postfix: bool) -> Operation<'a> {
        let operator = |symbol| OPERATORS.into_iter().find(|op| op.symbol() == symbol);
        match (symbol, operands) {
            ("=", &[target, value]) => Operation::Assign(target, value),
            (",", &[left, right]) => Operation::Comma(left, right),
            ("[]", &[index, array]) if array.ty().is_pointer() => Operation::Subscript(array, index),
            ("[]", &[array, index]) => Operation::Subscript(array, index),
            ("*", &[pointer]) => Operation::Dereference(pointer),
            ("&", &[object]) => Operation::AddressOf(object),
            ("++", &[target]) => Operation::Update { target, op: BinaryOp::Add, operand: None, is_postfix },
            ("--", &[target]) => {
                Operation::Update { target, op: BinaryOp::Subtract, operand: None, is_postfix }
            }
            (_, &[left, right]) if let Some(op) = operator(symbol) => Operation::Binary(op, left, right),
            (_, &[target, operand]) if let Some(op) = symbol.strip_suffix('=').and_then(operator) => {
                Operation::Update { target, op, operand: Some(operand), is_postfix }
            }
            _ => Operation::Other,
        }
    }
}
