use crate::{FunctionId, StructId, Type, VarId};

/// Operators mean what they do in C. Operands of a binary operator have one type, except that
/// integers may differ in width, and shifts and pointer arithmetic mix types as in C.
///
/// A *host expression* is one that the host evaluates when it reaches a site. It is made of constants,
/// arithmetic, [`ExprKind::Operand`] and [`Verbatim`] text, and may read [`crate::Storage::Value`] variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Int(i64),
    /// The bits of an `f64`, which holds every single-precision value exactly.
    Real(u64),
    /// The address of these bytes, followed by a zero.
    Text(Vec<u8>),
    /// A value of a complex, array or struct type, from its parts in order.
    Compose(Vec<Expr>),
    Load(Place),
    /// The address of a place, and what may be done through it. From the address of an element, the
    /// whole array can be reached.
    Address(Place, Access),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Evaluates the condition, then only one of the other two.
    Select(Box<[Expr; 3]>),
    /// Converts to the expression's type.
    Cast(Box<Expr>),
    Call(Callee, Vec<Expr>),
    Verbatim(Verbatim),
    /// An entry in the array of 64-bit integers that Fortran host code passes to its site, converted to
    /// the expression's integer or pointer type.
    Operand(u32),
}

/// `var(subscripts)`, then each step of the path. An array with no subscripts is the whole array, which
/// only an address or verbatim text may name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub var: VarId,
    /// One for each of the variable's dimensions, in their order.
    pub subscripts: Vec<Expr>,
    pub path: Vec<Projection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Projection {
    Field(StructId, usize),
    /// A member of an opaque C or C++ type, and its type. Members whose [`unqualified`] names differ do not overlap.
    /// One that ends in `()` takes an object out of the front end's wrapper, and users never see it.
    Member(String, Type),
    /// C's `[i]`: within a [`Type::Array`], or through a [`Type::Pointer`], which this reads.
    Element(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    /// Sets a scalar without reading it, or may set parts of an array.
    Write,
    ReadWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
    BitNot,
    RealPart,
    ImaginaryPart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// As `fmin`, for reals.
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    /// Whether two truth values are the same.
    Equivalent,
    NotEquivalent,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    /// A C function or macro that the host can call too, and that touches only what its arguments
    /// point to: `sqrt`, or something from the unit's prelude.
    Library(String),
    /// A C function or macro with an effect of its own: `printf`, `ox_stop`.
    Effect(String),
}

/// C or C++ text that the IR has no node for, with a hole wherever it uses a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Verbatim {
    pub pieces: Vec<Piece>,
    pub reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    Value(Expr),
    /// An lvalue that the text may read, write, or bind a reference to.
    Place(Place, Access),
}

/// What verbatim text may touch besides its holes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    Nothing,
    /// It may read memory that pointers or globals lead to.
    Reads,
    /// It may write such memory, or print.
    Writes,
}

impl Expr {
    pub fn int(value: i64, ty: Type) -> Expr {
        Expr { kind: ExprKind::Int(value), ty }
    }

    pub fn real(value: f64, ty: Type) -> Expr {
        Expr { kind: ExprKind::Real(value.to_bits()), ty }
    }

    pub fn load(place: Place, ty: Type) -> Expr {
        Expr { kind: ExprKind::Load(place), ty }
    }

    pub fn call(callee: Callee, arguments: Vec<Expr>, ty: Type) -> Expr {
        Expr { kind: ExprKind::Call(callee, arguments), ty }
    }

    /// Verbatim text with no holes.
    pub fn verbatim(text: impl Into<String>, ty: Type) -> Expr {
        let verbatim = Verbatim { pieces: vec![Piece::Text(text.into())], reach: Reach::Nothing };
        Expr { kind: ExprKind::Verbatim(verbatim), ty }
    }

    pub fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr { ty: then.ty.clone(), kind: ExprKind::Select(Box::new([condition, then, otherwise])) }
    }

    pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
        let ty = match (op, &operand.ty) {
            (UnaryOp::Not, _) => Type::Bool,
            (UnaryOp::RealPart | UnaryOp::ImaginaryPart, Type::Complex(part)) => Type::Real(*part),
            (_, ty) => ty.clone(),
        };
        Expr { kind: ExprKind::Unary(op, Box::new(operand)), ty }
    }

    pub fn all_of(conditions: impl IntoIterator<Item = Expr>) -> Option<Expr> {
        conditions.into_iter().reduce(|all, next| Expr::binary(BinaryOp::And, all, next))
    }

    /// Folds signed integer constants and identities. Mixed integers give the wider type.
    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        use BinaryOp::*;
        let ty = match (&left.ty, &right.ty) {
            _ if op.gives_truth() => Type::Bool,
            _ if matches!(op, ShiftLeft | ShiftRight) => left.ty.clone(),
            (Type::Int { bytes: a, .. }, Type::Int { bytes: b, signed }) if b > a || (b == a && !signed) => {
                right.ty.clone()
            }
            _ => left.ty.clone(),
        };
        if let Type::Int { signed: true, .. } = ty {
            match (op, left.as_int(), right.as_int()) {
                (_, Some(a), Some(b))
                    if let Some(value) = op.fold(a, b).filter(|&value| fits(value, &ty)) =>
                {
                    return Expr::int(value, ty);
                }
                (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => return left.cast(ty),
                (Add, Some(0), _) | (Multiply, Some(1), _) => return right.cast(ty),
                _ => {}
            }
        }
        Expr { kind: ExprKind::Binary(op, Box::new(left), Box::new(right)), ty }
    }

    pub fn cast(self, ty: Type) -> Expr {
        match self.as_int() {
            _ if self.ty == ty => self,
            Some(value) if fits(value, &self.ty) && fits(value, &ty) => Expr::int(value, ty),
            _ => Expr { kind: ExprKind::Cast(Box::new(self)), ty },
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The scalar variable that this reads, if that is all it does.
    pub fn as_var(&self) -> Option<VarId> {
        match &self.kind {
            ExprKind::Load(place) => place.as_var(),
            _ => None,
        }
    }
}

/// `u` for `Base::u`.
pub fn unqualified(member: &str) -> &str {
    member.rsplit_once("::").map_or(member, |(_, name)| name)
}

fn fits(value: i64, ty: &Type) -> bool {
    match *ty {
        Type::Int { bytes, signed: true } => matches!(i128::from(value) >> (8 * bytes - 1), 0 | -1),
        Type::Int { bytes, signed: false } => value >= 0 && (bytes >= 8 || value >> (8 * bytes) == 0),
        _ => false,
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl std::ops::$trait for Expr {
            type Output = Expr;
            fn $method(self, right: Expr) -> Expr {
                Expr::binary(BinaryOp::$op, self, right)
            }
        }
        impl std::ops::$trait<i64> for Expr {
            type Output = Expr;
            fn $method(self, right: i64) -> Expr {
                let ty = if fits(right, &self.ty) { self.ty.clone() } else { Type::I64 };
                Expr::binary(BinaryOp::$op, self, Expr::int(right, ty))
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder);

impl BinaryOp {
    pub fn gives_truth(self) -> bool {
        use BinaryOp::*;
        matches!(
            self,
            And | Or
                | Equivalent
                | NotEquivalent
                | Equal
                | NotEqual
                | Less
                | LessOrEqual
                | Greater
                | GreaterOrEqual
        )
    }

    /// C's spelling, for the operators that C has.
    pub fn symbol(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            Min => "min",
            Max => "max",
            BitAnd => "&",
            BitOr => "|",
            BitXor => "^",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            And => "&&",
            Or => "||",
            Equivalent => ".eqv.",
            NotEquivalent => ".neqv.",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessOrEqual => "<=",
            Greater => ">",
            GreaterOrEqual => ">=",
        }
    }

    /// Higher binds tighter, as in C.
    pub fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Min | Max => 15,
            Multiply | Divide | Remainder => 12,
            Add | Subtract => 11,
            ShiftLeft | ShiftRight => 10,
            Less | LessOrEqual | Greater | GreaterOrEqual => 9,
            Equal | NotEqual | Equivalent | NotEquivalent => 8,
            BitAnd => 7,
            BitXor => 6,
            BitOr => 5,
            And => 4,
            Or => 3,
        }
    }

    fn fold(self, left: i64, right: i64) -> Option<i64> {
        match self {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Subtract => left.checked_sub(right),
            BinaryOp::Multiply => left.checked_mul(right),
            BinaryOp::Divide => left.checked_div(right),
            BinaryOp::Remainder => left.checked_rem(right),
            BinaryOp::Min => Some(left.min(right)),
            BinaryOp::Max => Some(left.max(right)),
            _ => None,
        }
    }
}

impl Place {
    pub fn element(var: VarId, subscripts: Vec<Expr>) -> Place {
        Place { var, subscripts, path: Vec::new() }
    }

    pub fn then(mut self, projection: Projection) -> Place {
        self.path.push(projection);
        self
    }

    /// The variable, if the place is all of it.
    pub fn as_var(&self) -> Option<VarId> {
        (self.subscripts.is_empty() && self.path.is_empty()).then_some(self.var)
    }
}

impl From<VarId> for Place {
    fn from(var: VarId) -> Place {
        Place::element(var, Vec::new())
    }
}

impl Access {
    pub fn reads(self) -> bool {
        self != Access::Write
    }

    pub fn writes(self) -> bool {
        self != Access::Read
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_only_what_keeps_its_value() {
        let operand = Expr { kind: ExprKind::Operand(0), ty: Type::I32 };
        assert_eq!((Expr::int(6, Type::I32) * 7 - 2).as_int(), Some(40));
        assert_eq!((operand.clone() + 0) * 1, operand);
        assert_eq!((operand * Expr::int(1, Type::I64)).ty, Type::I64);
        assert_eq!((Expr::int(i32::MAX.into(), Type::I32) + 1).as_int(), None);
        assert_eq!((Expr::int(1, Type::I32) / 0).as_int(), None);
        assert_eq!(Expr::int(-1, Type::I32).cast(Type::Int { bytes: 4, signed: false }).as_int(), None);
    }
}
