//! The memory that code refers to, with subscripts as polynomials in loop indices and invariants.

mod collect;
mod guard;
mod locate;

use std::collections::HashMap;

use oxacc_ir::visit::each_stmt;
use oxacc_ir::*;
use oxacc_source::Span;

use super::polynomial::{Atom, Polynomial};
use super::uses::{Uses, Vars};
pub use guard::Guard;

#[derive(Debug, Default)]
pub struct References {
    pub all: Vec<Reference>,
    /// One for each loop, in order.
    pub ranges: Vec<IndexRange>,
    /// What each [`Atom::Invariant`] stands for.
    pub invariants: Vec<Expr>,
    /// Calls and verbatim text that reach memory which they do not name.
    pub calls: Vec<(Expr, Span)>,
    /// The variables from which the code makes pointers.
    pub escaped: Vars,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub place: Place,
    pub span: Span,
    pub location: Location,
    pub writes: bool,
    /// The loops around it, outermost first, as positions in [`References::ranges`].
    pub loops: Vec<usize>,
    pub guard: Guard,
    /// The conditional code around it, outermost first.
    pub branches: Vec<Branch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    number: usize,
    /// How many loops are around it.
    pub depth: usize,
}

/// A location includes all those whose steps go on from its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub base: Base,
    pub steps: Vec<Selector>,
    /// Which step moves through neighbouring elements.
    pub fastest: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Var(VarId),
    /// What a pointer leads to. One that keeps its value has the number of an invariant.
    Pointer(Option<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// `None` may be any element.
    Index(Option<Polynomial>),
    Member(String),
    /// The steps after it count within an indirect variable, which is named if it stays in one place.
    View(Option<VarId>),
}

#[derive(Clone, Debug)]
pub struct IndexRange {
    pub id: LoopId,
    pub index: VarId,
    pub first: Option<Polynomial>,
    pub last: Option<Polynomial>,
    pub step: Option<i128>,
}

/// The address that each indirect variable is declared with.
pub type Views = HashMap<VarId, Expr>;

pub fn views_in(unit: &Unit, body: &[Stmt]) -> Views {
    let mut views = Views::new();
    each_stmt(body, &mut |stmt| match &stmt.kind {
        StmtKind::Declare(var, Some(address)) if matches!(unit.vars[*var].storage, Storage::Indirect) => {
            views.insert(*var, address.clone());
        }
        _ => {}
    });
    views
}

impl References {
    pub fn ranges_around(&self, reference: &Reference) -> Vec<&IndexRange> {
        reference.loops.iter().map(|&position| &self.ranges[position]).collect()
    }

    /// The references inside a loop.
    pub fn within(&self, id: LoopId) -> impl Iterator<Item = &Reference> {
        self.all.iter().filter(move |reference| reference.loops.iter().any(|&at| self.ranges[at].id == id))
    }

    pub fn range(&self, id: LoopId) -> Option<&IndexRange> {
        self.ranges.iter().find(|range| range.id == id)
    }

    pub fn expr(&self, polynomial: &Polynomial) -> Option<Expr> {
        polynomial.terms().try_fold(Expr::int(0, Type::I64), |sum, (product, factor)| {
            let factor = Expr::int(factor.try_into().ok()?, Type::I64);
            let term = product.iter().try_fold(factor, |term, atom| match *atom {
                Atom::Invariant(number) => Some(term * self.invariants[number].clone().cast(Type::I64)),
                _ => None,
            });
            Some(term? + sum)
        })
    }
}

impl Location {
    /// Whatever any pointer may lead to.
    pub fn anywhere() -> Location {
        Location { base: Base::Pointer(None), steps: Vec::new(), fastest: None }
    }
}

impl IndexRange {
    pub fn low(&self) -> Option<Polynomial> {
        if self.step? > 0 { &self.first } else { &self.last }.clone()
    }

    pub fn high(&self) -> Option<Polynomial> {
        if self.step? > 0 { &self.last } else { &self.first }.clone()
    }

    pub fn constant_count(&self) -> Option<u64> {
        let distance = (self.high()? - self.low()?).as_constant()?;
        Some(u64::try_from(distance.div_euclid(self.step?.abs()) + 1).unwrap_or(0))
    }
}

struct Collector<'a> {
    unit: &'a Unit,
    views: &'a Views,
    uses: Uses,
    found: References,
    numbers: HashMap<Expr, usize>,
    /// The integer scalars whose values are known at this point.
    values: HashMap<VarId, Polynomial>,
    inner_views: HashMap<VarId, Location>,
    loops: Vec<usize>,
    guard: Guard,
    branches: Vec<Branch>,
    branch_count: usize,
    span: Span,
}
