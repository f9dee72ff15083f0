use oxacc_source::Span;

use crate::{BinaryOp, DataRef, Expr, LabelId, LoopId, Place, Type, VarId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Brings a variable into scope until its statement list ends. The initialiser is a local scalar's
    /// value or an indirect variable's address.
    Declare(VarId, Option<Expr>),
    Assign(Place, Expr),
    Evaluate(Expr),
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Loop(Box<Loop>),
    While {
        condition: Expr,
        body: Vec<Stmt>,
    },
    /// A scope that [`StmtKind::Leave`] can end. `exit` leaves a block around the loop, and `cycle` one
    /// that is the loop's whole body. A block has a label only if something leaves it.
    Block(Option<LabelId>, Vec<Stmt>),
    Leave(LabelId),
    /// Only for the user's own `goto` and for cases that fall through.
    Label(LabelId),
    Goto(LabelId),
    Return(Option<Expr>),
    Atomic(Box<Atomic>),
}

/// Fortran's `do`. The bounds and step are evaluated once, and have signed integer types. The body does
/// not assign the index, which is a variable in scope: the loop does not declare it. After a sequential
/// loop the index holds the first value that was not run.
#[derive(Clone, Debug)]
pub struct Loop {
    pub id: LoopId,
    pub index: VarId,
    pub first: Expr,
    pub last: Expr,
    pub step: Expr,
    pub body: Vec<Stmt>,
    pub directive: Option<LoopDirective>,
}

#[derive(Clone, Debug, Default)]
pub struct LoopDirective {
    pub origin: LoopOrigin,
    /// `None` if the user wrote none of `seq`, `auto` and `independent`.
    pub mode: Option<LoopMode>,
    pub gang: Option<LevelClause>,
    /// The argument of `gang(dim:)`, counted from 0.
    pub gang_dimension: u8,
    pub worker: Option<LevelClause>,
    pub vector: Option<LevelClause>,
    /// How many more loops, nested in this one, the directive covers through `collapse` or `tile`.
    pub inner_loops: usize,
    /// Whether statements may stand between those loops.
    pub is_forced: bool,
    /// Tile sizes, innermost loop first. `None` is `*`.
    pub tile: Vec<Option<u32>>,
    pub privates: Vec<DataRef>,
    /// `local_init` of `do concurrent`: set from the outer variable in each iteration.
    pub initialized_privates: Vec<DataRef>,
    pub reductions: Vec<Reduction>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LoopOrigin {
    /// A `loop` directive, or `do concurrent`.
    #[default]
    Directive,
    /// One dimension of array syntax, `where`, `forall` or an array intrinsic, counted from 1. Such a loop is
    /// independent, but it means what the statement does: in redundant code every gang runs all of it.
    Implied { dimension: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopMode {
    Sequential,
    Auto,
    Independent,
}

/// `gang`, `worker` or `vector` on a loop.
#[derive(Clone, Debug, Default)]
pub struct LevelClause {
    /// A host expression: the 16 in `vector(16)`.
    pub size: Option<Expr>,
    /// `gang(static:)`: the gangs take this many iterations each, in turn.
    pub chunk: Option<Chunk>,
}

#[derive(Clone, Debug)]
pub enum Chunk {
    /// `*`, which gives each gang one chunk.
    Even,
    /// A host expression.
    Of(Expr),
}

/// Ordered from the innermost out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Vector,
    Worker,
    Gang,
}

#[derive(Clone, Debug)]
pub struct Reduction {
    pub op: BinaryOp,
    pub item: DataRef,
}

#[derive(Clone, Debug)]
pub struct Atomic {
    pub target: Place,
    /// `None` for `atomic read`.
    pub change: Option<AtomicChange>,
    pub capture: Option<AtomicCapture>,
}

#[derive(Clone, Debug)]
pub enum AtomicChange {
    Write(Expr),
    /// `target = target op operand`, or `operand op target` if reversed, with C's conversions.
    Update {
        op: BinaryOp,
        operand: Expr,
        is_reversed: bool,
    },
}

#[derive(Clone, Debug)]
pub struct AtomicCapture {
    pub into: Place,
    /// Whether it takes the value after the change.
    pub is_new_value: bool,
}

impl StmtKind {
    pub fn at(self, span: Span) -> Stmt {
        Stmt { kind: self, span }
    }
}

impl Loop {
    pub fn clone_without_body(&self) -> Loop {
        let (first, last, step) = (self.first.clone(), self.last.clone(), self.step.clone());
        Loop { id: self.id, index: self.index, first, last, step, body: Vec::new(), directive: None }
    }

    /// How many iterations there are, as a 64-bit integer that is never negative.
    pub fn count(&self) -> Expr {
        let [first, last, step] =
            [&self.first, &self.last, &self.step].map(|bound| bound.clone().cast(Type::I64));
        // C allows a step of zero in a loop that makes no trips.
        let trips = |distance: Expr| match step.as_int() {
            Some(_) => distance / step.clone(),
            None => {
                let zero = Expr::int(0, Type::I64);
                let stands_still = Expr::binary(BinaryOp::Equal, step.clone(), zero.clone());
                Expr::select(stands_still, zero, distance / step.clone())
            }
        };
        let count = match first.as_int() {
            Some(first) if step.as_int() == Some(1) => last - (first.saturating_sub(1)),
            // An empty loop may run from `huge(0_8)` to `-huge(0_8)`, and their difference wraps around.
            None if self.first.ty == Type::I64 => {
                let is_below =
                    |low: &Expr, high: &Expr| Expr::binary(BinaryOp::Less, low.clone(), high.clone());
                let zero = Expr::int(0, Type::I64);
                let is_empty = match step.as_int() {
                    Some(0..) => is_below(&last, &first),
                    Some(_) => is_below(&first, &last),
                    None => {
                        Expr::select(is_below(&step, &zero), is_below(&first, &last), is_below(&last, &first))
                    }
                };
                return Expr::select(is_empty, zero, trips(last - first + step.clone()));
            }
            _ => trips(last - first + step.clone()),
        };
        Expr::binary(BinaryOp::Max, count, Expr::int(0, Type::I64))
    }
}

impl Atomic {
    /// The one instruction that makes an update of a target of this type. Any other is retried until it succeeds.
    pub fn instruction(&self, target: &Type) -> Option<&'static str> {
        let Some(AtomicChange::Update { op, operand, is_reversed }) = &self.change else { return None };
        let operand = &operand.ty;
        let converts = match (target, operand) {
            (Type::Int { .. }, Type::Int { .. }) => {
                target == operand || !matches!(op, BinaryOp::Min | BinaryOp::Max)
            }
            (Type::Real(wide), Type::Real(narrow)) => wide >= narrow,
            (Type::Real(_) | Type::Opaque(_), Type::Int { .. }) => true,
            (Type::Opaque(_), _) => target == operand,
            _ => false,
        };
        let name = match op {
            BinaryOp::Add => "add",
            BinaryOp::Subtract if !*is_reversed => "sub",
            BinaryOp::Min => "min",
            BinaryOp::Max => "max",
            BinaryOp::BitAnd => "and",
            BinaryOp::BitOr => "or",
            BinaryOp::BitXor => "xor",
            _ => return None,
        };
        converts.then_some(name)
    }

    /// The operator and operand, if it does nothing but add or subtract.
    pub fn as_sum(&self) -> Option<(BinaryOp, &Expr)> {
        match self.change.as_ref().filter(|_| self.capture.is_none())? {
            AtomicChange::Update { op: op @ BinaryOp::Add, operand, .. }
            | AtomicChange::Update { op: op @ BinaryOp::Subtract, operand, is_reversed: false } => {
                Some((*op, operand))
            }
            _ => None,
        }
    }
}
