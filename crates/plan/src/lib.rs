//! Dependences, data and schedules for compute regions.
//!
//! `prepare` makes privacy explicit and decides which loops are parallel, `reshape` improves the nests,
//! `region` maps data and divides the work between host and kernels, and `schedule` builds each kernel.
//! `analysis` answers their questions, and `explain` words their decisions.

mod analysis;
mod context;
mod cuda;
mod edit;
mod explain;
mod model;
mod prepare;
mod region;
mod remark;
mod reshape;
mod schedule;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use oxacc_ir::{Function, FunctionId, Site, SiteId, SiteKind, Storage, Unit, VarId};
use oxacc_source::{Diagnostic, SourceText};

pub use analysis::jumps::exits;
pub use analysis::liveness::{always_sets, exposed, is_read_first};
use context::Context;
pub use model::*;
use prepare::classify::Rules;
use region::{Draft, Prepared};
pub use remark::{Remark, in_order, render_remarks};
pub use schedule::{registers, tuning};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// One for each compute site. They must not be emitted if there are errors.
    pub regions: BTreeMap<SiteId, RegionPlan>,
    pub joints: Joints,
    /// One for each function that has a body. They must not be emitted if there are errors.
    pub routines: BTreeMap<FunctionId, RoutinePlan>,
    /// For a gang, worker or vector routine that is also called where one thread must run it, the copy for that.
    pub lone_copies: BTreeMap<FunctionId, FunctionId>,
    /// Only under [`Options::checks`].
    pub doubts: Doubts,
    pub remarks: Vec<Remark>,
    pub diagnostics: Vec<Diagnostic>,
}

/// For each site that is in one.
pub type Joints = BTreeMap<SiteId, Rc<Joint>>;

/// The private scalars that the program may have taken for the original.
pub type Doubts = BTreeMap<VarId, Doubt>;

#[derive(Clone, Copy, Debug)]
pub enum Doubt {
    /// An iteration of a parallel loop may read it before setting it.
    Carried,
    /// A `private` clause names it, and nothing sets it.
    NeverSet,
    /// A parallel loop sets it and never reads it, and the host reads the original.
    Unread,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether loops without a directive in a `parallel` construct may run in parallel.
    pub autopar: bool,
    /// Which code is made, and so which the remarks describe.
    pub gpu: bool,
    pub multicore: bool,
    /// Whether the device can reach heap memory that no clause names.
    pub managed: bool,
    /// Whether the code is for the `check` device too.
    pub checks: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { autopar: true, gpu: true, multicore: false, managed: false, checks: false }
    }
}

/// Plans every compute region and routine. The unit gains the variables that the plans use.
pub fn plan(unit: &mut Unit, source: &SourceText, options: &Options) -> Plan {
    let cx = &mut Context::new(unit, source, options);
    let (regions, joints) = plan_sites(cx);
    let routines = plan_routines(cx);
    let (remarks, diagnostics) =
        (in_order(std::mem::take(&mut cx.remarks)), std::mem::take(&mut cx.diagnostics));
    let (lone_copies, doubts) = (std::mem::take(&mut cx.lone_copies), std::mem::take(&mut cx.doubts));
    Plan { regions, joints, routines, lone_copies, doubts, remarks, diagnostics }
}

fn plan_sites(cx: &mut Context) -> (BTreeMap<SiteId, RegionPlan>, Joints) {
    let (mut drafts, mut kernels) = (Vec::new(), Vec::new());
    for id in cx.unit.sites.keys() {
        let Site { kind, function, span, .. } = cx.unit.sites[id].clone();
        cx.function = function;
        match kind {
            SiteKind::Compute(region) => drafts.push((id, Draft::new(cx, *region, span))),
            SiteKind::Cuda(kernel) => kernels.push((id, cuda::kernel(cx, kernel.body, span))),
            kind => explain::data_directive(cx, &kind, span),
        }
    }
    let inputs = drafts.iter().flat_map(|(_, draft)| draft.inputs(cx.unit)).collect();
    let prepare = |(id, draft): (SiteId, Draft)| {
        cx.function = cx.unit.sites[id].function.clone();
        (id, draft.prepare(cx, &inputs))
    };
    let prepared: Vec<_> = drafts.into_iter().map(prepare).collect();
    let joints = plan_joints(cx, &prepared);
    let plan = |(id, region): (SiteId, Prepared)| {
        cx.function = cx.unit.sites[id].function.clone();
        (id, region.plan(cx))
    };
    (prepared.into_iter().map(plan).chain(kernels).collect(), joints)
}

fn plan_joints(cx: &mut Context, mut regions: &[(SiteId, Prepared)]) -> Joints {
    let mut joints = BTreeMap::new();
    while let [(first, _), _, ..] = regions {
        cx.function = cx.unit.sites[*first].function.clone();
        let joint = region::joint::leading_joint(cx, regions).map(Rc::new);
        joints.extend(joint.iter().flat_map(|joint| joint.sites.iter().map(|&site| (site, joint.clone()))));
        regions = &regions[joint.map_or(1, |joint| joint.sites.len())..];
    }
    joints
}

/// Planning one routine may add a copy of another.
fn plan_routines(cx: &mut Context) -> BTreeMap<FunctionId, RoutinePlan> {
    let (mut routines, mut planned) = (BTreeMap::new(), 0);
    while let Some(id) = cx.unit.functions.keys().nth(planned) {
        routines.extend(plan_routine(cx, id).map(|plan| (id, plan)));
        planned += 1;
    }
    routines
}

fn plan_routine(cx: &mut Context, id: FunctionId) -> Option<RoutinePlan> {
    let Function { name, parameters, level, body, span, .. } = cx.unit.functions[id].clone();
    let mut body = body?;
    cx.function = name;
    edit::tidy(cx.unit, &mut body);
    prepare::privates::privatize_loops(cx, &mut body);
    let mut live = analysis::uses::Uses::of(cx.unit, &body).declared;
    live.retain(|&var| !matches!(cx.unit.vars[var].storage, Storage::Local));
    prepare::decide_loops(cx, &mut body, &Rules::Routine(level), &live);
    let plan = schedule::routine(cx, body, level, &parameters);
    explain::routine(cx, &plan, level, span);
    Some(plan)
}
