use oxacc_fortran_syntax::ast;
use oxacc_source::Span;

use super::{Actual, Typer, common_rank};
use crate::*;

impl Typer<'_, '_> {
    pub(super) fn unary(&self, op: &ast::UnaryOp, operand: Expr, span: Span) -> Result<Expr> {
        match op {
            ast::UnaryOp::Plus if operand.ty.is_numeric() => Ok(operand),
            ast::UnaryOp::Minus if operand.ty.is_numeric() => {
                Ok(self.sema.wrap(ExprKind::Negate, operand, span))
            }
            ast::UnaryOp::Not if operand.ty.is_logical() => Ok(self.sema.wrap(ExprKind::Not, operand, span)),
            _ => match self.defined_operation(&op.to_string(), &[&operand], span)? {
                Some(call) => self.function_value(call, span),
                None => fail(span, format!("`{op}` is not defined for {}", self.sema.describe(operand.ty))),
            },
        }
    }

    /// A long sum is a deep tree on its left side, so that side is followed by a loop.
    pub(super) fn binary_chain(&self, mut expr: &ast::Expr) -> Result<Expr> {
        let mut steps = Vec::new();
        while let ast::ExprKind::Binary { op, left, right } = &expr.kind {
            steps.push((op, right, expr.span));
            expr = left;
        }
        let step = |left, (op, right, span): (_, &Box<_>, _)| self.binary(op, left, self.expr(right)?, span);
        steps.into_iter().rev().try_fold(self.expr(expr)?, step)
    }

    /// The call that the operator or assignment `key` stands for with these operands, if there is one.
    pub(super) fn defined_operation(
        &self,
        key: &str,
        operands: &[&Expr],
        span: Span,
    ) -> Result<Option<Call>> {
        let actuals: Vec<Actual> =
            operands.iter().map(|&operand| Actual::positional(operand.clone())).collect();
        for operand in operands {
            if let Some(call) = self.bound_operation(key, operand.ty, &actuals)? {
                return Ok(Some(call));
            }
        }
        self.choose_specific(&self.meaning(key, span)?, &actuals, span)
    }

    fn binary(&self, op: &ast::BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let intrinsic = intrinsic_operator(op).filter(|_| common_rank([&left, &right]).is_ok());
        if let Some(op) = intrinsic.filter(|op| operation_type(*op, left.ty, right.ty).is_some()) {
            return self.sema.binary(op, left, right, span);
        }
        if let Some(call) = self.defined_operation(&op.to_string(), &[&left, &right], span)? {
            return self.function_value(call, span);
        }
        common_rank([&left, &right])?;
        // NVIDIA's compiler lets logicals be compared, and takes an integer beside one for a logical.
        let are_logical = left.ty.is_logical() && right.ty.is_logical();
        let is_mixed = matches!(
            [left.ty, right.ty],
            [Type::Logical(_), Type::Integer(_)] | [Type::Integer(_), Type::Logical(_)]
        );
        match op {
            ast::BinaryOp::And | ast::BinaryOp::Or if is_mixed => {
                let [left, right] =
                    [left, right].map(|side| self.sema.convert(side, self.sema.default_logical()));
                self.binary(op, left?, right?, span)
            }
            ast::BinaryOp::Eq if are_logical => self.sema.binary(BinaryOp::Eqv, left, right, span),
            ast::BinaryOp::Ne if are_logical => self.sema.binary(BinaryOp::Neqv, left, right, span),
            _ => {
                let (left, right) = (self.sema.describe(left.ty), self.sema.describe(right.ty));
                fail(span, format!("`{op}` is not defined for {left} and {right}"))
            }
        }
    }
}

impl Sema<'_> {
    /// An intrinsic operation, with its operands converted.
    pub(crate) fn binary(&self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let Some(common) = operation_type(op, left.ty, right.ty) else {
            return fail(span, "these operands do not suit the operator");
        };
        let rank = common_rank([&left, &right])?;
        let ty = match (left.ty, right.ty) {
            _ if op.is_comparison() => self.default_logical(),
            (Type::Character { kind, length }, Type::Character { length: more, .. }) => {
                Type::Character { kind, length: length.zip(more).and_then(|(a, b)| a.checked_add(b)) }
            }
            _ => common,
        };
        let keeps_its_type = op == BinaryOp::Power && right.ty.is_integer();
        let right = if keeps_its_type { right } else { self.convert(right, common)? };
        let kind = ExprKind::Binary(op, Box::new(self.convert(left, common)?), Box::new(right));
        Ok(self.fold(Expr { kind, ty, rank, span }))
    }

    pub(crate) fn parenthesise(&self, inner: Expr, span: Span) -> Expr {
        self.wrap(ExprKind::Parentheses, inner, span)
    }

    /// An operation that keeps the type and rank of its operand.
    pub(crate) fn wrap(&self, operation: fn(Box<Expr>) -> ExprKind, operand: Expr, span: Span) -> Expr {
        let Expr { ty, rank, .. } = operand;
        self.fold(Expr { kind: operation(Box::new(operand)), ty, rank, span })
    }
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

/// The type in which `op` is carried out, if the language defines it for these operands.
fn operation_type(op: BinaryOp, left: Type, right: Type) -> Option<Type> {
    use BinaryOp::*;
    left.common(right).filter(|&common| match op {
        Add | Subtract | Multiply | Divide | Power => common.is_numeric(),
        Concatenate => common.is_character(),
        Equal | NotEqual => !common.is_logical(),
        Less | LessEqual | Greater | GreaterEqual => !matches!(common, Type::Logical(_) | Type::Complex(_)),
        And | Or | Eqv | Neqv => common.is_logical(),
    })
}

fn intrinsic_operator(op: &ast::BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        ast::BinaryOp::Add => BinaryOp::Add,
        ast::BinaryOp::Subtract => BinaryOp::Subtract,
        ast::BinaryOp::Multiply => BinaryOp::Multiply,
        ast::BinaryOp::Divide => BinaryOp::Divide,
        ast::BinaryOp::Power => BinaryOp::Power,
        ast::BinaryOp::Concat => BinaryOp::Concatenate,
        ast::BinaryOp::Eq => BinaryOp::Equal,
        ast::BinaryOp::Ne => BinaryOp::NotEqual,
        ast::BinaryOp::Lt => BinaryOp::Less,
        ast::BinaryOp::Le => BinaryOp::LessEqual,
        ast::BinaryOp::Gt => BinaryOp::Greater,
        ast::BinaryOp::Ge => BinaryOp::GreaterEqual,
        ast::BinaryOp::And => BinaryOp::And,
        ast::BinaryOp::Or => BinaryOp::Or,
        ast::BinaryOp::Eqv => BinaryOp::Eqv,
        ast::BinaryOp::Neqv => BinaryOp::Neqv,
        ast::BinaryOp::Defined(_) => return None,
    })
}
