//! Shorthand for writing IR.

use std::collections::BTreeSet;

use oxacc_ir::*;
use oxacc_plan::Homes;
use oxacc_source::Span;

use super::Variant;
use crate::c::{LoopStyle, Side, Style};

pub struct Builder<'a> {
    pub unit: &'a mut Unit,
    /// The line that made-up statements count as.
    pub span: Span,
    pub variant: Variant,
    pub homes: &'a Homes,
    pub style: Style,
    /// Arguments that each thread has a copy of, though it reaches the copy through a pointer.
    pub boxed: BTreeSet<VarId>,
    /// Variables as they were before this form changed them.
    originals: Vec<(VarId, Var)>,
}

impl<'a> Builder<'a> {
    pub fn new(unit: &'a mut Unit, span: Span, variant: Variant, homes: &'a Homes) -> Builder<'a> {
        let style = Style { side: variant.side, widens_sums: variant.side == Side::Cpu, ..Style::default() };
        Builder { unit, span, variant, homes, style, boxed: BTreeSet::new(), originals: Vec::new() }
    }

    pub fn finish<T>(self, body: &[Stmt], print: impl FnOnce(&Unit, &[Stmt], Style) -> T) -> T {
        let printed = print(self.unit, body, self.style);
        for (id, original) in self.originals.into_iter().rev() {
            self.unit.vars[id] = original;
        }
        printed
    }

    /// With no condition, `then` always runs.
    pub fn either(&self, condition: Option<Expr>, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Vec<Stmt> {
        match condition {
            Some(condition) => vec![StmtKind::If { condition, then, otherwise }.at(self.span)],
            None => then,
        }
    }

    /// Tells `-Minfo` what a pass has done at the current line.
    pub fn remark(&mut self, text: &str) {
        self.style.remarks.push((self.span, text.into()));
    }

    /// A variable to change for this form alone.
    pub fn alter(&mut self, var: VarId) -> &mut Var {
        self.originals.push((var, self.unit.vars[var].clone()));
        &mut self.unit.vars[var]
    }

    /// Declares a new local at the end of `body`.
    pub fn variable(&mut self, body: &mut Vec<Stmt>, name: &str, ty: Type, value: Option<Expr>) -> VarId {
        let var = self.unit.new_local(name, ty, self.span);
        body.push(self.declare(var, value));
        var
    }

    /// The same for an array of `count` elements, numbered from 0.
    pub fn array(&mut self, body: &mut Vec<Stmt>, name: &str, ty: Type, count: i64) -> VarId {
        let var = self.variable(body, name, ty, None);
        self.unit.vars[var].dims = Dim::dense([(Expr::int(0, Type::I32), Expr::int(count, Type::I64))]);
        var
    }

    /// Gives a value a name at the end of `body`, unless it is as short as one.
    pub fn named(&mut self, body: &mut Vec<Stmt>, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() || value.as_var().is_some() {
            return value;
        }
        let var = self.variable(body, name, value.ty.clone(), Some(value));
        self.unit.value(var)
    }

    /// A new variable like `var`, for its elements counted from 0 at an address that is given later.
    pub fn flat_view(&mut self, var: VarId, role: &str) -> VarId {
        let like = self.unit.vars[var].clone();
        let dims =
            vec![Dim { lower: Expr::int(0, Type::I32), extent: None, stride: Expr::int(1, Type::I32) }];
        self.unit.vars.push(Var {
            name: format!("{}_{role}", like.name),
            dims,
            storage: Storage::Indirect,
            ..like
        })
    }

    pub fn declare(&self, var: VarId, value: Option<Expr>) -> Stmt {
        StmtKind::Declare(var, value).at(self.span)
    }

    /// Declares a variable that is to get `value` later.
    pub fn declare_for(&self, var: VarId, value: &Expr) -> Stmt {
        let unset = || support("OX_UNSET", vec![value.clone()], value.ty.clone());
        self.declare(var, (self.unit.vars[var].typing == Typing::Deduced).then(unset))
    }

    pub fn assign(&self, place: impl Into<Place>, value: Expr) -> Stmt {
        StmtKind::Assign(place.into(), value).at(self.span)
    }

    pub fn block(&self, body: Vec<Stmt>) -> Stmt {
        StmtKind::Block(None, body).at(self.span)
    }

    pub fn when(&self, condition: Expr, then: Vec<Stmt>) -> Stmt {
        StmtKind::If { condition, then, otherwise: Vec::new() }.at(self.span)
    }

    /// Calls something in the support header for its effect.
    pub fn perform(&self, name: &str, arguments: Vec<Expr>) -> Stmt {
        StmtKind::Evaluate(Expr::call(Callee::Effect(name.into()), arguments, Type::Void)).at(self.span)
    }

    /// A loop over a new index from `first` up to, but not including, `end`.
    pub fn up_to(
        &mut self,
        name: &str,
        style: LoopStyle,
        [first, end, step]: [Expr; 3],
        body: impl FnOnce(&mut Self, Expr) -> Vec<Stmt>,
    ) -> Stmt {
        let index = self.unit.new_local(name, end.ty.clone(), self.span);
        let body = body(self, self.unit.value(index));
        let one = Box::new(Expr::int(1, Type::I32));
        let last =
            Expr { ty: end.ty.clone(), kind: ExprKind::Binary(BinaryOp::Subtract, Box::new(end), one) };
        self.styled_loop(index, style, [first, last, step], body)
    }

    /// A loop that declares its index.
    pub fn styled_loop(
        &mut self,
        index: VarId,
        style: LoopStyle,
        bounds: [Expr; 3],
        body: Vec<Stmt>,
    ) -> Stmt {
        let [first, last, step] = bounds;
        let id = self.unit.new_loop();
        self.style.loops.insert(id, style);
        StmtKind::Loop(Box::new(Loop { id, index, first, last, step, body, directive: None })).at(self.span)
    }

    /// Names each loop's bounds at the end of `body`.
    pub fn ranges(&mut self, body: &mut Vec<Stmt>, headers: &[Loop]) -> Vec<IndexRange> {
        let range = |header: &Loop| {
            let name = self.unit.vars[header.index].name.clone();
            let mut header = header.clone_without_body();
            header.first = self.named(body, &format!("{name}_first"), header.first);
            header.step = self.named(body, &format!("{name}_step"), header.step);
            let count = self.named(body, &format!("{name}_count"), header.count());
            IndexRange { index: header.index, first: header.first, step: header.step, count }
        };
        headers.iter().map(range).collect()
    }

    /// Declares the indices of the iteration with this number, where the first range varies fastest.
    pub fn indices_at(&self, ranges: &[IndexRange], mut number: Expr) -> Vec<Stmt> {
        let mut declarations = Vec::new();
        for (position, range) in ranges.iter().enumerate() {
            let count = range.count.clone().cast(number.ty.clone());
            // An empty range means that nothing runs, but a constant zero would still be divided by.
            let count = if count.as_int() == Some(0) { count + 1 } else { count };
            let own =
                if position + 1 == ranges.len() { number.clone() } else { number.clone() % count.clone() };
            declarations.push(self.declare(range.index, Some(range.at(own, self.unit))));
            number = number / count;
        }
        declarations
    }
}

/// The values that a loop's index takes.
#[derive(Clone, Debug)]
pub struct IndexRange {
    pub index: VarId,
    pub first: Expr,
    pub step: Expr,
    pub count: Expr,
}

impl IndexRange {
    /// Whether the index has a type whose sums do not wrap around.
    pub fn has_plain_index(&self, unit: &Unit) -> bool {
        matches!(unit.vars[self.index].ty, Type::Int { bytes: 4.., signed: true })
    }

    /// The index in the iteration with this number.
    pub fn at(&self, number: Expr, unit: &Unit) -> Expr {
        let is_unit = matches!(self.step.as_int(), Some(1 | -1));
        let number = if is_unit { number } else { number.cast(Type::I64) };
        (self.first.clone() + number * self.step.clone()).cast(unit.vars[self.index].ty.clone())
    }
}

/// How many iterations the ranges have together.
pub fn total(ranges: &[IndexRange], ty: &Type) -> Expr {
    ranges.iter().fold(Expr::int(1, ty.clone()), |total, range| total * range.count.clone().cast(ty.clone()))
}

/// The result of a pure function in the support header.
pub fn support(name: &str, arguments: Vec<Expr>, ty: Type) -> Expr {
    Expr::call(Callee::Library(name.into()), arguments, ty)
}

/// A member of one of CUDA's built-in variables.
pub fn coordinate(variable: &str, axis: usize) -> Expr {
    Expr::verbatim(format!("{variable}.{}", ["x", "y", "z"][axis]), Type::I32)
}

pub fn is_below(value: Expr, end: Expr) -> Expr {
    Expr::binary(BinaryOp::Less, value, end)
}

pub fn is_zero(value: Expr) -> Expr {
    Expr::binary(BinaryOp::Equal, value, Expr::int(0, Type::I32))
}

pub fn size_of(unit: &Unit, var: VarId) -> Expr {
    element_count(unit, var) * element_bytes(unit, var)
}

pub fn element_bytes(unit: &Unit, var: VarId) -> Expr {
    let element = Place::element(var, unit.vars[var].dims.iter().map(|dim| dim.lower.clone()).collect());
    // Memory may be set aside for it before it is declared.
    let bytes = match &unit.vars[var].spelling {
        Some(ty) => Expr::verbatim(format!("sizeof({ty})"), Type::I64),
        None => support("sizeof", vec![unit.load(element)], Type::I64),
    };
    unit.size_of(&unit.vars[var].ty).map_or(bytes, |bytes| Expr::int(bytes as i64, Type::I64))
}

/// Local arrays have known extents.
pub fn element_count(unit: &Unit, var: VarId) -> Expr {
    unit.vars[var].element_count().unwrap_or(Expr::int(0, Type::I64))
}

/// A shared loop's collapsed nest: the headers, innermost first, and the innermost body.
pub fn collapsed(outer: Loop, inner_loops: usize) -> (Vec<Loop>, Vec<Stmt>) {
    let mut headers = vec![outer.clone_without_body()];
    let mut body = outer.body;
    for _ in 0..inner_loops {
        if let Some(Stmt { kind: StmtKind::Loop(inner), .. }) = body.pop() {
            headers.insert(0, inner.clone_without_body());
            body = inner.body;
        }
    }
    (headers, body)
}
