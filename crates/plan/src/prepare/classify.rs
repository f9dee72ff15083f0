//! Decides, from the outside in, whether each loop's iterations are independent.

use std::collections::HashMap;

use oxacc_ir::*;

use super::arrays::ScratchArray;
use super::scalars::{Role, Scalars};
use crate::analysis::aliasing::{may_overlap, reachability};
use crate::analysis::dependence::{Mention, Obstacle};
use crate::analysis::jumps::exits;
use crate::analysis::liveness::{always_live, exposed, live_after_loops};
use crate::analysis::nests::{as_loop, as_loop_mut, has_static_gangs, users_directive};
use crate::analysis::reduction::{find_reduction, reductions};
use crate::analysis::uses::{Uses, Vars};
use crate::context::{Context, Decision, Order, Verdict};
use crate::explain;

/// Where the code stands.
pub enum Rules<'a> {
    /// `privates` are the host's scalars of which each gang has a copy.
    Compute {
        construct: Construct,
        reductions: &'a [Reduction],
        privates: &'a Vars,
    },
    Routine(Option<Level>),
}

pub fn classify(cx: &mut Context, body: &mut [Stmt], rules: &Rules, live: &Vars) {
    let reductions =
        if let Rules::Compute { reductions, .. } = rules { reductions.to_vec() } else { Vec::new() };
    Classifier { cx, rules, always_live: Vars::new() }.body(
        body,
        live,
        &Enclosing { reductions, settled: Vars::new(), kept: Vars::new() },
    );
}

struct Classifier<'a, 'b> {
    cx: &'a mut Context<'b>,
    rules: &'a Rules<'a>,
    always_live: Vars,
}

/// What the loops around some code have decided.
#[derive(Clone)]
struct Enclosing {
    reductions: Vec<Reduction>,
    /// Scalars that only the last iteration of a whole nest writes.
    settled: Vars,
    /// Those that a gang keeps from one iteration to the next, in the loops collapsed with a static one.
    kept: Vars,
}

impl Classifier<'_, '_> {
    fn body(&mut self, body: &mut [Stmt], live: &Vars, enclosing: &Enclosing) {
        if visit::any_stmt(body, &|stmt| as_loop(stmt).is_some()) {
            self.always_live.extend(always_live(self.cx.unit, body));
            let after = live_after_loops(self.cx.unit, body, live);
            self.list(body, &after, enclosing);
        }
    }

    fn list(&mut self, body: &mut [Stmt], after: &HashMap<LoopId, Vars>, enclosing: &Enclosing) {
        for stmt in body {
            match as_loop(stmt).map(|header| &after[&header.id] | &self.always_live) {
                Some(live) => self.one_loop(stmt, live, enclosing.clone()),
                None => stmt.bodies_mut().into_iter().for_each(|inner| self.list(inner, after, enclosing)),
            }
        }
    }

    fn one_loop(&mut self, stmt: &mut Stmt, mut live: Vars, mut enclosing: Enclosing) {
        let Some(header) = as_loop(stmt) else { return };
        let uses = Uses::of(self.cx.unit, &header.body);
        let claim = self.claim(header);
        let mut all: Vec<Reduction> = reductions(header)
            .iter()
            .filter(|stated| uses.written.contains(&stated.item.var))
            .cloned()
            .collect();
        let stated_reductions = all.len();
        if !matches!(claim, Some(Verdict::Sequential(_))) {
            let is_promised = claim.is_some() && users_directive(header).is_some();
            all.extend(self.unstated_reductions(
                header,
                &uses,
                &all,
                if is_promised { &enclosing.reductions } else { &[] },
            ));
        }
        let mut handled: Vars = all.iter().map(|reduction| reduction.item.var).collect();
        handled.extend(&enclosing.settled);
        if has_static_gangs(header) {
            let carried = &live | &exposed(self.cx.unit, &header.body);
            enclosing.kept = carried.into_iter().filter(|&var| self.is_gangs_own(var)).collect();
        }
        handled.extend(&enclosing.kept);
        if header.directive.as_ref().is_none_or(|directive| directive.inner_loops == 0) {
            enclosing.kept.clear();
        }
        let scalars = Scalars::of(self.cx.unit, header, &uses, &live, &handled);
        let mut arrays = Vec::new();
        let verdict = match exits(&header.body).first() {
            Some(exit) if !matches!(claim, Some(Verdict::Sequential(_))) => {
                Verdict::Blocked(Obstacle::EarlyExit(exit.span).into())
            }
            _ => claim.unwrap_or_else(|| self.prove(stmt, &scalars, handled, &live, &mut arrays)),
        };
        let decision = Decision {
            verdict,
            is_marked: users_directive(header).is_some(),
            stated_reductions,
            span: stmt.span,
            fusion: None,
        };
        self.cx.decisions.insert(header.id, decision);
        explain::verdict(self.cx, header);

        let span = stmt.span;
        let Some(header) = as_loop_mut(stmt) else { return };
        let is_parallel = self.cx.is_parallel(header);
        if !is_parallel {
            all.truncate(stated_reductions);
        }
        enclosing.reductions.extend(all.iter().cloned());
        if !all.is_empty() || header.directive.is_some() {
            header.directive.get_or_insert_with(LoopDirective::default).reductions = all;
        }
        // A copy further in is made while the nest is still tight.
        let (inner, own): (Vec<_>, Vec<_>) = arrays.into_iter().partition(|array| array.depth > 0);
        enclosing.settled.extend(inner.iter().map(|array| array.var));
        inner.into_iter().for_each(|array| array.privatize(self.cx, header, span));
        enclosing.settled.extend(scalars.privatize(self.cx, header, is_parallel, span));
        own.into_iter().for_each(|array| array.privatize(self.cx, header, span));
        live.extend(exposed(self.cx.unit, &header.body));
        self.body(&mut header.body, &live, &enclosing);
    }

    fn is_gangs_own(&self, var: VarId) -> bool {
        let is_local = matches!(self.cx.unit.vars[var].storage, Storage::Local);
        match self.rules {
            Rules::Compute { construct: Construct::Parallel, privates, .. } => {
                is_local || privates.contains(&var)
            }
            Rules::Routine(Some(Level::Gang)) => is_local,
            _ => false,
        }
    }

    /// `None` leaves it to analysis.
    fn claim(&self, header: &Loop) -> Option<Verdict> {
        let order = |order| Some(Verdict::Sequential(order));
        let is_kernels = match *self.rules {
            Rules::Compute { construct: Construct::Serial, .. } => return order(Order::SerialConstruct),
            Rules::Routine(None) => return order(Order::SeqRoutine),
            Rules::Compute { construct, .. } => construct == Construct::Kernels,
            Rules::Routine(Some(_)) => false,
        };
        let Some(directive) = &header.directive else {
            let is_wanted =
                is_kernels || (self.cx.options.autopar && matches!(self.rules, Rules::Compute { .. }));
            return if is_wanted { None } else { order(Order::NoDirective) };
        };
        match directive.mode {
            Some(LoopMode::Sequential) if directive.origin != LoopOrigin::Directive => order(Order::Planner),
            Some(LoopMode::Sequential) => order(Order::SeqClause),
            Some(LoopMode::Auto) => None,
            None if is_kernels && directive.origin == LoopOrigin::Directive => None,
            None | Some(LoopMode::Independent) => Some(Verdict::Promised),
        }
    }

    fn unstated_reductions(
        &self,
        header: &Loop,
        uses: &Uses,
        stated: &[Reduction],
        inherited: &[Reduction],
    ) -> Vec<Reduction> {
        let is_open =
            |var: &VarId| !uses.atomic.contains(var) && !stated.iter().any(|stated| stated.item.var == *var);
        (uses.outputs().filter(is_open))
            .flat_map(|var| {
                let outer: Vec<_> = inherited.iter().filter(|outer| outer.item.var == var).cloned().collect();
                if outer.is_empty() { find_reduction(self.cx.unit, header, var) } else { outer }
            })
            .collect()
    }

    /// `arrays` gains those that must be private for the loop to be parallel.
    fn prove(
        &self,
        stmt: &Stmt,
        scalars: &Scalars,
        mut privates: Vars,
        live: &Vars,
        arrays: &mut Vec<ScratchArray>,
    ) -> Verdict {
        for &(var, role) in &scalars.roles {
            let obstacle = match role {
                _ if let Some(other) = other_name(self.cx.unit, stmt, var) => {
                    let mention = |var: VarId, writes| Mention { place: var.into(), span: stmt.span, writes };
                    Obstacle::MayAlias(mention(var, true), mention(other, false))
                }
                Role::Private | Role::LastValue { .. } | Role::Flag { is_constant: true } => {
                    privates.insert(var);
                    continue;
                }
                Role::Carried { .. } => Obstacle::CarriedScalar(var),
                Role::Mirrored | Role::Flag { .. } => Obstacle::LastValue(var),
            };
            return Verdict::Blocked(obstacle.into());
        }
        let is_kernels = matches!(self.rules, Rules::Compute { construct: Construct::Kernels, .. });
        loop {
            let obstacle = match self.cx.test_dependence(stmt, &privates) {
                Ok(assumptions) => return Verdict::Proved(assumptions),
                Err(obstacle) => obstacle,
            };
            if let Obstacle::Carried { earlier, .. } = &*obstacle
                && is_kernels
                && privates.insert(earlier.place.var)
                && let Some(array) = ScratchArray::of(self.cx, stmt, earlier.place.var, live)
            {
                arrays.push(array);
            } else {
                arrays.clear();
                return Verdict::Blocked(obstacle);
            }
        }
    }
}

/// A variable by which the loop may read a scalar that it writes, and which would not see a private copy. An array
/// is left to the test at launch, unless Fortran may have put the scalar in it.
fn other_name(unit: &Unit, stmt: &Stmt, scalar: VarId) -> Option<VarId> {
    let own = Some(&unit.vars[scalar]).filter(|own| reachability(own) != Aliasing::None)?;
    let may_be_element = unit.language == Language::Fortran && own.aliasing == Aliasing::Pointer;
    let is_other_name = |&other: &VarId| {
        let variable = &unit.vars[other];
        other != scalar && may_overlap(unit, own, variable) && (may_be_element || !variable.is_array())
    };
    Uses::of_stmt(unit, stmt).read.into_iter().find(is_other_name)
}
