//! Whether different iterations of a loop touch the same memory.

use std::collections::{BTreeSet, HashSet};

use oxacc_ir::*;
use oxacc_source::Span;

use super::aliasing::{is_visible_to_routines, may_share_memory, reachability};
use super::effects::GlobalReads;
use super::equation::IterationPair;
use super::polynomial::{Atom, Polynomial};
use super::references::{Base, Location, Reference, References, Selector};
use super::uses::{Vars, is_host_code, is_local_array};

/// Why a loop cannot run its iterations side by side.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// `later` may touch what `earlier` did, `distance` iterations before. At least one of them writes.
    Carried {
        earlier: Mention,
        later: Mention,
        distance: Option<u64>,
    },
    /// Nothing shows that the two refer to different memory.
    MayAlias(Mention, Mention),
    /// The callee may touch memory that the loop uses.
    OpaqueCall(Expr, Span),
    Volatile(Mention),
    EarlyExit(Span),
    /// An iteration may read the value that an earlier one left in a scalar.
    CarriedScalar(VarId),
    /// The scalar is read after the loop, and not every iteration sets it.
    LastValue(VarId),
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub place: Place,
    pub span: Span,
    pub writes: bool,
}

/// Pairs of host variables that must not overlap.
pub type Apart = BTreeSet<[VarId; 2]>;

/// What only a test at run time can show.
#[derive(Clone, Debug, Default)]
pub struct Assumptions {
    pub apart: Apart,
    /// Conditions on strides and sizes, under which the rows of linearised arrays do not run into each other.
    pub provisos: Vec<Expr>,
}

impl Assumptions {
    pub fn is_empty(&self) -> bool {
        self.apart.is_empty() && self.provisos.is_empty()
    }

    /// `None` if there are provisos too.
    pub fn only_apart(self) -> Option<Apart> {
        self.provisos.is_empty().then_some(self.apart)
    }

    pub fn add(&mut self, other: Assumptions) {
        self.apart.extend(other.apart);
        for proviso in other.provisos {
            if !self.provisos.contains(&proviso) {
                self.provisos.push(proviso);
            }
        }
    }
}

pub struct DependenceTest<'a> {
    pub unit: &'a Unit,
    pub global_reads: &'a GlobalReads,
    /// Those of the loop statement alone.
    pub references: &'a References,
    /// Variables of which each iteration will have its own copy.
    pub privates: &'a Vars,
}

impl DependenceTest<'_> {
    /// What must hold for the iterations to be independent, or why they may not be.
    pub fn run(&self) -> Result<Assumptions, Box<Obstacle>> {
        self.run_on_pairs(&|_, _| true)
    }

    /// As [`Self::run`], where the pairs of references that are not to be tested are known to be harmless.
    pub fn run_on_pairs(
        &self,
        is_tested: &impl Fn(&Reference, &Reference) -> bool,
    ) -> Result<Assumptions, Box<Obstacle>> {
        let mut seen = HashSet::new();
        let mut references: Vec<&Reference> = (self.references.all.iter())
            .filter(|reference| !reference.loops.is_empty())
            .filter(|reference| seen.insert((&reference.location, reference.writes, &reference.loops)))
            .collect();
        if let Some(reference) =
            references.iter().find(|reference| self.unit.vars[reference.place.var].is_volatile)
        {
            return Err(Obstacle::Volatile(mention(reference)).into());
        }
        let writes: Vec<&Reference> =
            references.iter().copied().filter(|reference| reference.writes).collect();
        if let Some((call, span)) =
            self.references.calls.iter().find(|(call, _)| self.disturbs(call, &writes))
        {
            return Err(Obstacle::OpaqueCall(call.clone(), *span).into());
        }
        let mut assumptions = Assumptions::default();
        // A read is the more telling witness, so reads come first.
        references.sort_by_key(|reference| reference.writes);
        for write in &writes {
            for other in references.iter().filter(|other| is_tested(write, other)) {
                assumptions.add(self.pair(write, other)?);
            }
        }
        Ok(assumptions)
    }

    fn pair(&self, write: &Reference, other: &Reference) -> Result<Assumptions, Box<Obstacle>> {
        let is_in_host_variable = |reference: &Reference| {
            matches!(reference.location.base, Base::Var(var) if self.unit.vars[var].host().is_some())
                && !self.unit.is_behind_pointer(&reference.place)
        };
        match (write.location.base, other.location.base) {
            (Base::Var(a), Base::Var(b)) if a == b && self.privates.contains(&a) => {
                Ok(Assumptions::default())
            }
            (a, b) if a == b && a != Base::Pointer(None) => {
                let provisos = [self.ordered(write, other)?, self.ordered(other, write)?].concat();
                Ok(Assumptions { provisos, ..Default::default() })
            }
            _ if !self.may_alias(write, other) => Ok(Assumptions::default()),
            (Base::Var(a), Base::Var(b)) if [write, other].into_iter().all(is_in_host_variable) => {
                Ok(Assumptions { apart: [[a.min(b), a.max(b)]].into(), ..Default::default() })
            }
            _ => Err(Obstacle::MayAlias(mention(write), mention(other)).into()),
        }
    }

    /// Tests for a meeting in which `high` has the greater index. Gives the provisos under which there is none.
    fn ordered(&self, low: &Reference, high: &Reference) -> Result<Vec<Expr>, Box<Obstacle>> {
        if self.plainly_differ(low, high) {
            return Ok(Vec::new());
        }
        let ranges = self.references.ranges_around(low);
        let pair = IterationPair::new(&ranges, &self.references.ranges_around(high));
        let (mut distance, mut provisos) = (None, None);
        for steps in low.location.steps.iter().zip(&high.location.steps) {
            match steps {
                (Selector::Index(Some(a)), Selector::Index(Some(b))) if pair.never_equal(a, b) => {
                    return Ok(Vec::new());
                }
                (Selector::Index(Some(a)), Selector::Index(Some(b))) => {
                    distance = distance.or(pair.distance(a, b));
                    provisos = provisos.or_else(|| self.testable(pair.clone().provisos(a, b)?));
                }
                (Selector::Index(_), Selector::Index(_)) => {}
                (Selector::Member(a), Selector::Member(b)) if a != b => return Ok(Vec::new()),
                (a, b) if a == b && *a != Selector::View(None) => {}
                _ => break,
            }
        }
        let (earlier, later) =
            if ranges[0].step.is_some_and(|step| step < 0) { (high, low) } else { (low, high) };
        provisos.ok_or_else(|| {
            Obstacle::Carried { earlier: mention(earlier), later: mention(later), distance }.into()
        })
    }

    /// Tests that no value is negative, if they are safe to make whether or not the loop is reached.
    fn testable(&self, values: Vec<Polynomial>) -> Option<Vec<Expr>> {
        let may_fail = |expr: &Expr| match &expr.kind {
            ExprKind::Load(place) => place.indices().any(|index| index.as_int().is_none()),
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                divisor.as_int().is_none()
            }
            _ => false,
        };
        let test = |value: &Polynomial| {
            let [more, less] = value.sides().map(|side| self.references.expr(&side));
            Some(Expr::binary(BinaryOp::GreaterOrEqual, more?, less?))
                .filter(|test| is_host_code(self.unit, test) && !test.any(&may_fail))
        };
        values.iter().map(test).collect()
    }

    /// The commonest case, which keeps long loop bodies quick: both have the loop's own index as one subscript.
    fn plainly_differ(&self, a: &Reference, b: &Reference) -> bool {
        let index = Atom::Index(self.references.ranges[0].index);
        let is_index = |subscript: &Polynomial| subscript.atoms().eq([index]);
        let mut subscripts = a
            .location
            .steps
            .iter()
            .zip(&b.location.steps)
            .take_while(|steps| matches!(steps, (Selector::Index(_), Selector::Index(_))));
        subscripts
            .any(|(a, b)| matches!(a, Selector::Index(Some(subscript)) if is_index(subscript)) && a == b)
    }

    fn may_alias(&self, a: &Reference, b: &Reference) -> bool {
        let aliasing = |reference: &Reference| match reference.location.base {
            Base::Var(var) => reachability(&self.unit.vars[var]),
            Base::Pointer(_) => Aliasing::Pointer,
        };
        let is_local = |reference: &Reference| match reference.location.base {
            Base::Var(var) => is_local_array(&self.unit.vars[var]),
            Base::Pointer(_) => false,
        };
        let reaches = |pointer: &Reference, target: &Reference| {
            (aliasing(pointer) == Aliasing::Pointer && aliasing(target) != Aliasing::None)
                || (matches!(pointer.location.base, Base::Pointer(_))
                    && (is_local(target) || self.is_lent(target)))
        };
        (reaches(a, b) || reaches(b, a)) && may_share_memory(self.unit, &self.element(a), &self.element(b))
    }

    /// Whether a pointer in this code may have been made from the variable, `restrict` or not.
    fn is_lent(&self, reference: &Reference) -> bool {
        matches!(reference.location.base, Base::Var(var) if self.references.escaped.contains(&var))
    }

    fn element(&self, reference: &Reference) -> Type {
        match reference.location == Location::anywhere() {
            true => Type::Void,
            false => self.unit.type_of(&reference.place),
        }
    }

    /// Whether a call may write what it does not name, or read something of that kind that the loop writes.
    fn disturbs(&self, call: &Expr, writes: &[&Reference]) -> bool {
        let globals = match &call.kind {
            ExprKind::Call(Callee::Function(id), _) => self.global_reads.get(id),
            _ => None,
        };
        let may_read = |write: &&Reference| {
            let Base::Var(var) = write.location.base else {
                return globals.is_none_or(|globals| !globals.is_empty());
            };
            let var = &self.unit.vars[var];
            let is_alike = |global: &VarId| {
                let global = &self.unit.vars[*global];
                // Each procedure lays a common block out in its own way.
                let is_common = matches!(global.storage, Storage::Global { is_common: true, .. });
                is_common && var.host().is_none_or(|host| host.is_global)
                    || !global.ty.is_primitive()
                    || (global.ty == var.ty && global.is_array() == var.is_array())
            };
            is_visible_to_routines(var) && globals.is_none_or(|globals| globals.iter().any(is_alike))
        };
        self.unit.reach(call) == Reach::Writes || writes.iter().any(may_read)
    }
}

fn mention(reference: &Reference) -> Mention {
    Mention { place: reference.place.clone(), span: reference.span, writes: reference.writes }
}
