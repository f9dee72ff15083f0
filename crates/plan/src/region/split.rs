//! Divides code that runs once between the host and a series of kernels.

use std::collections::HashMap;
use std::mem::discriminant;

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::dependence::Assumptions;
use crate::analysis::footprint::stretch;
use crate::analysis::jumps::{exits, labels};
use crate::analysis::liveness::{always_live, exposed, live_before};
use crate::analysis::nests::{as_loop, stated_levels};
use crate::analysis::references::References;
use crate::analysis::uses::{Uses, Vars, dim_exprs, is_host_code, is_scalar};
use crate::context::{Context, Order, Verdict};
use crate::edit::assign;
use crate::explain;
use crate::model::{Condition, GangCount, Gangs, Kernel, Step, Work};
use crate::schedule::demand::{Rows, inner_demand, joined_loops, stated_demand, total_count};
use crate::schedule::versions::Version;
use crate::schedule::{self, Setting, tuning};

pub struct Splitter<'a, 'b> {
    cx: &'a mut Context<'b>,
    setting: &'a Setting,
    always_live: Vars,
}

impl<'a, 'b> Splitter<'a, 'b> {
    pub fn new(cx: &'a mut Context<'b>, setting: &'a Setting, body: &[Stmt]) -> Self {
        Splitter { always_live: always_live(cx.unit, body), cx, setting }
    }

    /// `live` is what may be read afterwards, here and below.
    pub fn region(&mut self, body: Vec<Stmt>, live: &Vars, span: Span) -> Vec<Step> {
        if self.cx.holds_parallel_loop(&body) { self.list(body, live) } else { self.launch(body, live, span) }
    }

    /// One kernel, and beside it another version if the first is right only when a test at run time passes.
    pub fn launch(&mut self, body: Vec<Stmt>, live: &Vars, span: Span) -> Vec<Step> {
        if body.is_empty() {
            return Vec::new();
        }
        let (unit, uses) = (&*self.cx.unit, Uses::of(self.cx.unit, &body));
        // A variable that the code no longer reads has been replaced by a copy.
        let varies = |proviso: &Expr| {
            let needed = Uses::of_exprs(unit, [proviso]);
            !needed.is_invariant_in(&uses) || !needed.read.is_subset(&uses.read)
        };
        let untestable = self.loops_that(&body, |assumptions| assumptions.provisos.iter().any(varies));
        if !untestable.is_empty() {
            return self.without(untestable, Order::RowsMeet, body, live, span);
        }
        let kernel = schedule::kernel(self.cx, body.clone(), self.setting, &(live | &self.always_live), span);
        explain::kernel(self.cx, &kernel);
        let other = self.other_version(&kernel, &body, live);
        let mut assumptions = Assumptions::default();
        for version in other.iter().map(|(_, other)| other).chain([&kernel]) {
            schedule::parallel_loops(&version.work)
                .iter()
                .for_each(|&id| assumptions.add(self.cx.assumptions(id)));
        }
        let mut launch = vec![Step::Launch(Box::new(kernel))];
        if let Some((condition, other)) = other {
            launch =
                vec![Step::If { condition, then: vec![Step::Launch(Box::new(other))], otherwise: launch }];
        }
        if assumptions.is_empty() {
            return launch;
        }
        let references = References::of(self.cx.unit, &self.cx.views, &body);
        let pairs =
            assumptions.apart.iter().map(|pair| pair.map(|var| stretch(self.cx.unit, &references, var)));
        let disjoint = Condition::Disjoint(pairs.collect());
        let condition = match Expr::all_of(assumptions.provisos.iter().cloned()) {
            Some(provisos) => Condition::All(vec![Condition::Holds(provisos), disjoint]),
            None => disjoint,
        };
        explain::launch_test(self.cx, &assumptions, span);
        let (doubtful, order) = match assumptions.provisos.is_empty() {
            true => (self.loops_that(&body, |assumptions| !assumptions.is_empty()), Order::Overlap),
            false => {
                (self.loops_that(&body, |assumptions| !assumptions.provisos.is_empty()), Order::RowsMeet)
            }
        };
        vec![Step::If { condition, then: launch, otherwise: self.without(doubtful, order, body, live, span) }]
    }

    fn other_version(&mut self, usual: &Kernel, body: &[Stmt], live: &Vars) -> Option<(Condition, Kernel)> {
        let (version, test) = Version::beside(self.cx, usual, body)?;
        let setting = Setting { rows: version.rows(), ..self.setting.clone() };
        let mut kernel =
            schedule::kernel(self.cx, body.to_vec(), &setting, &(live | &self.always_live), usual.span);
        (discriminant(&kernel.work) != discriminant(&usual.work)).then_some(())?;
        explain::version(self.cx, version, usual.span);
        explain::kernel(self.cx, &kernel);
        if let Work::Gangs(Gangs { gangs, vector_length: lanes @ None, workers: None, .. }) = &mut kernel.work
            && let [GangCount::For { iterations, .. }] = &gangs[..]
        {
            *lanes = Some(tuning::lanes_across_rows(iterations.clone()));
        }
        let on_gpu = (version == Version::FewAndLong).then_some(Condition::OnGpu);
        Some((Condition::All([Condition::Holds(test)].into_iter().chain(on_gpu).collect()), kernel))
    }

    fn loops_that(&self, body: &[Stmt], assume: impl Fn(&Assumptions) -> bool) -> Vec<LoopId> {
        let mut loops = Vec::new();
        visit::each_stmt(body, &mut |stmt| {
            loops
                .extend(as_loop(stmt).map(|header| header.id).filter(|&id| assume(&self.cx.assumptions(id))));
        });
        loops
    }

    /// A version of the code in which these loops are sequential.
    fn without(
        &mut self,
        loops: Vec<LoopId>,
        order: Order,
        body: Vec<Stmt>,
        live: &Vars,
        span: Span,
    ) -> Vec<Step> {
        for id in loops {
            self.cx.decisions.entry(id).and_modify(|decision| decision.verdict = Verdict::Sequential(order));
        }
        if self.setting.is_redundant { self.launch(body, live, span) } else { self.region(body, live, span) }
    }

    fn list(&mut self, mut body: Vec<Stmt>, live: &Vars) -> Vec<Step> {
        self.enclose_inseparable(&mut body);
        let mut lives = vec![live.clone()];
        for stmt in body.iter().rev() {
            lives.push(live_before(self.cx.unit, std::slice::from_ref(stmt), &lives[lives.len() - 1]));
        }
        let outlasting = self.outlasting_declarations(&body);
        lives.pop();

        let (mut scopes, mut steps, mut run) = (Vec::new(), Vec::new(), Run::default());
        for (stmt, live) in body.into_iter().zip(lives.into_iter().rev()) {
            match stmt.kind {
                StmtKind::Declare(var, value) if outlasting.contains(&var) => {
                    if self.cx.unit.vars[var].is_array() {
                        steps.extend(self.flush(std::mem::take(&mut run)));
                        explain::temporary(self.cx, var);
                        scopes.push((var, std::mem::take(&mut steps)));
                    } else if run.stmts.is_empty()
                        && value.as_ref().is_none_or(|value| is_host_code(self.cx.unit, value))
                    {
                        steps.push(Step::Declare(var, value));
                    } else {
                        steps.push(Step::Declare(var, None));
                        value
                            .into_iter()
                            .for_each(|value| run.push(assign(var, value, stmt.span), live.clone()));
                    }
                }
                _ if self.is_parallel(&stmt) => {
                    steps.extend(self.flush(std::mem::take(&mut run)));
                    steps.extend(self.parallel_stmt(stmt, &live));
                }
                _ => run.push(stmt, live),
            }
        }
        steps.extend(self.flush(run));
        scopes.into_iter().rev().fold(steps, |body, (var, mut before)| {
            before.push(Step::Temporary { var, body });
            before
        })
    }

    fn is_parallel(&self, stmt: &Stmt) -> bool {
        self.cx.holds_parallel_loop(std::slice::from_ref(stmt))
    }

    /// Puts in a labelled block, which becomes one kernel, what a jump or a device-only declaration ties together.
    fn enclose_inseparable(&mut self, body: &mut Vec<Stmt>) {
        let outlasting = self.outlasting_declarations(body);
        let targets: Vec<LabelId> = body
            .iter()
            .flat_map(|stmt| exits(std::slice::from_ref(stmt)))
            .filter_map(|exit| exit.label)
            .collect();
        let bound = bound_to_a_launch(self.cx.unit, body);
        let is_tied = |stmt: &Stmt| {
            let own = std::slice::from_ref(stmt);
            match &stmt.kind {
                StmtKind::Declare(var, value) => {
                    outlasting.contains(var)
                        && (bound.contains(var) || !self.can_declare_on_host(*var, value.as_ref()))
                }
                _ => {
                    !targets.is_empty()
                        && (!exits(own).is_empty() || labels(own).iter().any(|label| targets.contains(label)))
                }
            }
        };
        let (Some(first), Some(last)) = (body.iter().position(is_tied), body.iter().rposition(is_tied))
        else {
            return;
        };
        let mut last_uses = HashMap::new();
        for (position, stmt) in body.iter().enumerate() {
            last_uses.extend(Uses::of_stmt(self.cx.unit, stmt).free().map(|var| (var, position)));
        }
        let mut end = last;
        for (position, stmt) in body.iter().enumerate().skip(first) {
            if let StmtKind::Declare(var, _) = stmt.kind
                && position <= end
            {
                end = end.max(last_uses.get(&var).copied().unwrap_or(end));
            }
        }
        let span = body[first].span;
        let tied = body.drain(first..=end).collect();
        body.insert(first, StmtKind::Block(Some(self.cx.unit.new_label()), tied).at(span));
    }

    fn can_declare_on_host(&self, var: VarId, value: Option<&Expr>) -> bool {
        let (unit, variable) = (&*self.cx.unit, &self.cx.unit.vars[var]);
        let is_separable =
            !(matches!(variable.ty, Type::Opaque(_)) || variable.typing != Typing::Named) || value.is_none();
        matches!(variable.storage, Storage::Local)
            && is_separable
            && dim_exprs(variable).all(|expr| is_host_code(unit, expr))
    }

    /// The variables that a list declares and that more than one of its kernels or steps may use.
    fn outlasting_declarations(&self, body: &[Stmt]) -> Vars {
        let (mut used_further_on, mut used_in_run, mut outlasting) = (Vars::new(), Vars::new(), Vars::new());
        for stmt in body.iter().rev() {
            used_in_run.extend(Uses::of_stmt(self.cx.unit, stmt).free());
            let ends_run = match stmt.kind {
                StmtKind::Declare(var, _) => {
                    used_further_on.contains(&var)
                        && outlasting.insert(var)
                        && self.cx.unit.vars[var].is_array()
                }
                _ => self.is_parallel(stmt),
            };
            if ends_run {
                used_further_on.append(&mut used_in_run);
            }
        }
        outlasting
    }

    /// Scalar statements at either end of a run go to the host, and what lies between them is one kernel.
    fn flush(&mut self, Run { mut stmts, lives }: Run) -> Vec<Step> {
        let unit = &*self.cx.unit;
        if let Some(steps) = host_steps(unit, &stmts) {
            return steps;
        }
        let declared = Uses::of(unit, &stmts).declared;
        let on_host = |stmt: &Stmt| {
            let uses = Uses::of_stmt(unit, stmt);
            let is_apart = uses.declared.is_empty()
                && !uses.free().any(|var| declared.contains(&var) || unit.vars[var].is_array());
            host_steps(unit, std::slice::from_ref(stmt)).filter(|_| is_apart)
        };
        let before: Vec<_> = stmts.iter().map_while(on_host).collect();
        let after: Vec<_> = stmts.iter().rev().map_while(on_host).collect();
        let end = stmts.len() - after.len();
        let middle: Vec<Stmt> = stmts.drain(before.len()..end).collect();
        let span = middle[0].span;
        let kernel = self.launch(middle, &lives[end - 1], span);
        before.into_iter().flatten().chain(kernel).chain(after.into_iter().rev().flatten()).collect()
    }

    fn parallel_stmt(&mut self, stmt: Stmt, live: &Vars) -> Vec<Step> {
        let (span, mut steps) = (stmt.span, Vec::new());
        let mut repeated = live | &exposed(self.cx.unit, std::slice::from_ref(&stmt));
        let is_kernel = as_loop(&stmt).is_some_and(|header| self.is_worth_a_kernel(&stmt, header));
        match stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                let condition = match self.cx.host_test_behind(&condition) {
                    Some(test) => test.clone(),
                    None => Condition::Holds(self.on_host(condition, &repeated, span, &mut steps)),
                };
                steps.push(Step::If {
                    condition,
                    then: self.list(then, live),
                    otherwise: self.list(otherwise, live),
                });
            }
            StmtKind::While { condition, body } => {
                explain::host_while(self.cx, span);
                let mut before = Vec::new();
                let condition = self.on_host(condition, &repeated, span, &mut before);
                steps.push(Step::While { before, condition, body: self.list(body, &repeated) });
            }
            StmtKind::Loop(original) if !is_kernel => {
                explain::host_loop(self.cx, &original);
                let [first, last, step] = [&original.first, &original.last, &original.step]
                    .map(|bound| self.on_host(bound.clone(), &repeated, span, &mut steps));
                let header = Box::new(Loop { first, last, step, ..original.clone_without_body() });
                repeated.insert(header.index);
                steps.push(Step::Declare(header.index, None));
                steps.push(Step::Loop { header, body: self.list(original.body, &repeated) });
            }
            StmtKind::Block(None, body) => steps = self.list(body, live),
            StmtKind::Block(label, body) if label.is_some() && exits(&body).is_empty() => {
                steps = self.launch(body, live, span)
            }
            kind => steps = self.launch(vec![kind.at(span)], live, span),
        }
        steps
    }

    /// A parallel loop runs on the host if the loops inside it make better use of the gangs.
    fn is_worth_a_kernel(&self, stmt: &Stmt, header: &Loop) -> bool {
        if !self.cx.is_parallel(header) {
            return false;
        }
        let references = self.cx.references(stmt);
        let nest = joined_loops(self.cx, &references, header);
        if nest.iter().any(|header| !stated_levels(header).is_empty())
            || inner_demand(self.cx, &references, &nest, Rows::Many).is_none()
        {
            return true;
        }
        let body = &nest[nest.len() - 1].body;
        let is_short =
            total_count(&references, &nest).is_some_and(|count| count <= tuning::MOST_LAUNCHES_FOR_A_LOOP);
        let is_worth_launches = is_short
            && self.cx.holds_parallel_loop(body)
            && references
                .ranges
                .iter()
                .any(|range| range.constant_count().is_none_or(|count| count > tuning::TOO_FEW_THREADS));
        !is_worth_launches && stated_demand(self.cx, body) < Some(Level::Gang)
    }

    /// Host code for the value, after any steps that compute it on the device.
    fn on_host(&mut self, value: Expr, live: &Vars, span: Span, steps: &mut Vec<Step>) -> Expr {
        if is_host_code(self.cx.unit, &value) {
            return value;
        }
        let result = self.cx.unit.new_local("control", value.ty.clone(), span);
        steps.push(Step::Declare(result, None));
        steps.extend(self.launch(vec![assign(result, value, span)], &(live | &Vars::from([result])), span));
        self.cx.unit.value(result)
    }
}

/// Neighbouring statements that hold no parallel loop, and what is live after each.
#[derive(Default)]
struct Run {
    stmts: Vec<Stmt>,
    lives: Vec<Vars>,
}

impl Run {
    fn push(&mut self, stmt: Stmt, live: Vars) {
        self.stmts.push(stmt);
        self.lives.push(live);
    }
}

/// The variables whose address is kept though it changes from launch to launch, and those that lead to memory
/// which a thread has allocated.
fn bound_to_a_launch(unit: &Unit, body: &[Stmt]) -> Vars {
    let mut kept = Uses::of(unit, body).escaped;
    let mut bound = Vars::new();
    visit::each_part_in(body, &mut |part| match part {
        visit::Part::Place(place, _) if unit.vars[place.var].is_array() || unit.is_behind_pointer(place) => {
            kept.remove(&place.var);
        }
        visit::Part::Expr(Expr { kind: ExprKind::Call(Callee::Effect(name), held), .. })
            if name == "ox_release" =>
        {
            bound.extend(Uses::of_exprs(unit, held).read)
        }
        _ => {}
    });
    &bound | &kept
}

/// The statements as steps, if they only compute scalars from what the host can read.
fn host_steps(unit: &Unit, body: &[Stmt]) -> Option<Vec<Step>> {
    let is_settable = |var: VarId| is_scalar(&unit.vars[var]) && is_host_code(unit, &unit.value(var));
    let is_value = |value: &Expr| is_host_code(unit, value) && !matches!(value.ty, Type::Pointer(_));
    let step = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Declare(var, value) if is_settable(*var) && value.iter().all(is_value) => {
            Some(Step::Declare(*var, value.clone()))
        }
        StmtKind::Assign(place, value) if place.as_var().is_some_and(is_settable) && is_value(value) => {
            Some(Step::Assign(place.clone(), value.clone()))
        }
        StmtKind::If { condition, then, otherwise } if is_value(condition) => Some(Step::If {
            condition: Condition::Holds(condition.clone()),
            then: host_steps(unit, then)?,
            otherwise: host_steps(unit, otherwise)?,
        }),
        _ => None,
    };
    body.iter().map(step).collect()
}
