//! Plans one compute construct.

mod data;
pub mod joint;
mod redundancy;
mod scalars;
mod split;
mod unify;

use std::collections::HashSet;

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::liveness::exposed;
use crate::analysis::references::views_in;
use crate::analysis::uses::{Uses, Vars};
use crate::context::Context;
use crate::edit::{Renaming, rename, rename_item, tidy};
use crate::model::{Mapping, RegionPlan, Step};
use crate::prepare::classify::Rules;
use crate::prepare::decide_loops;
use crate::prepare::privates::{pass_to_loops_if_never_set, privatize, privatize_loops, upload_source};
use crate::reshape;
use crate::schedule::Setting;
use scalars::ScalarSharing;
use split::Splitter;

/// A region whose `private` and `firstprivate` clauses have been carried out, but for those on scalars.
pub struct Draft {
    region: Region,
    span: Span,
    uploads: Vars,
}

/// A region whose data and parallel loops are settled, and which is yet to be divided into kernels.
pub struct Prepared {
    data: Vec<Mapping>,
    /// The locals that stand for its private scalars.
    snapshots: Vec<Step>,
    body: Vec<Stmt>,
    /// What may be read after it.
    live: Vars,
    setting: Setting,
    /// Whether its loops can be launches of their own.
    is_divisible: bool,
    span: Span,
}

impl Draft {
    pub fn new(cx: &mut Context, mut region: Region, span: Span) -> Draft {
        note_device_pointers(cx.unit, &region);
        let mut body = std::mem::take(&mut region.body);
        tidy(cx.unit, &mut body);
        if cx.options.checks {
            pass_to_loops_if_never_set(cx.unit, &mut region.privates, &mut body);
        }
        privatize_loops(cx, &mut body);
        let uses = Uses::of(cx.unit, &body);
        let is_reduced =
            |item: &&DataRef| region.reductions.iter().any(|reduction| reduction.item.var == item.var);
        let mut copies: Vec<_> = region
            .privates
            .iter()
            .filter(|item| !is_reduced(item))
            .map(|item| (item.clone(), None))
            .collect();
        let (mut uploads, mut read_only) = (Vars::new(), Renaming::new());
        for item in region.firstprivates.iter().filter(|item| uses.mentions(item.var)) {
            // Of a pointer with no bounds, only the pointer is private.
            let var = &cx.unit.vars[item.var];
            if !var.is_array() || (item.section.is_empty() && var.element_count().is_none()) {
                continue;
            }
            let source = upload_source(cx, item);
            uploads.insert(source);
            if uses.written.contains(&item.var) || uses.escaped.contains(&item.var) {
                copies.push((DataRef::whole(source, item.span), Some(source)));
            }
            read_only.insert(item.var, source);
        }
        rename(cx.unit, &mut body, read_only);
        privatize(cx, &mut body, copies);
        Draft { region: Region { body, ..region }, span, uploads }
    }

    /// The identities of the host variables whose values on entry it may read.
    pub fn inputs(&self, unit: &Unit) -> impl Iterator<Item = u32> {
        let reduced = self.region.reductions.iter().map(|reduction| reduction.item.var);
        let inputs = exposed(unit, &self.region.body).into_iter().chain(reduced);
        inputs.filter_map(|var| Some(unit.vars[var].host()?.identity))
    }

    /// `inputs` are those of all the unit's regions.
    pub fn prepare(self, cx: &mut Context, inputs: &HashSet<u32>) -> Prepared {
        let Draft { mut region, span, uploads } = self;
        let named_twice = scalars::map_those_with_two_names(cx.unit, &region, span);
        let sharing = ScalarSharing::of(cx.unit, &region, inputs);
        if asks_for_one_thread(&region) {
            region.construct = Construct::Serial;
        }
        let mut body = std::mem::take(&mut region.body);
        let rules = Rules::Compute {
            construct: region.construct,
            reductions: &region.reductions,
            privates: &sharing.private,
        };
        decide_loops(cx, &mut body, &rules, &sharing.live);
        let mut data = data::mappings(cx, &region, &body, &sharing, &uploads, span);
        // They come last, as they may lie within arrays.
        data.extend(named_twice);

        let mut setting = Setting { uploads, ..shape(cx, &region, span) };
        let snapshots = snapshots(cx, &mut body, &mut region.reductions, &sharing.private);
        let is_divisible =
            region.construct != Construct::Serial && !redundancy::needs_redundant_gangs(cx, &region, &body);
        if is_divisible {
            reshape::widen(cx, &mut body);
        } else {
            setting.is_redundant = region.construct == Construct::Parallel;
            setting.reductions = region.reductions;
        }
        Prepared { data, snapshots, body, live: sharing.live, setting, is_divisible, span }
    }
}

impl Prepared {
    pub fn plan(self, cx: &mut Context) -> RegionPlan {
        let Prepared { data, snapshots: mut steps, mut body, live, setting, is_divisible, span } = self;
        cx.views = views_in(cx.unit, &body);
        if is_divisible {
            reshape::combine(cx, &mut body);
            steps.extend(Splitter::new(cx, &setting, &body).region(body, &live, span));
        } else {
            steps.extend(Splitter::new(cx, &setting, &body).launch(body, &live, span));
        }
        RegionPlan { data, steps }
    }
}

/// The host must not read through these, whichever directive names them.
fn note_device_pointers(unit: &mut Unit, region: &Region) {
    for clause in region.clauses.iter().filter(|clause| clause.action == DataAction::DevicePointer) {
        if let Storage::Host(host) = &mut unit.vars[clause.item.var].storage {
            host.visible_clause = VisibleClause::DevicePointer;
        }
    }
}

/// That is how programs older than `serial` run loops whose iterations depend on one another.
fn asks_for_one_thread(region: &Region) -> bool {
    let mut sizes = region.num_gangs.iter().chain(&region.num_workers).chain(&region.vector_length);
    region.construct == Construct::Parallel
        && !region.num_gangs.is_empty()
        && region.vector_length.is_some()
        && sizes.all(|size| size.as_int() == Some(1))
}

fn shape(cx: &mut Context, region: &Region, span: Span) -> Setting {
    if region.construct == Construct::Serial {
        let one = Some(Expr::int(1, Type::I32));
        return Setting { num_workers: one.clone(), vector_length: one, ..Setting::default() };
    }
    Setting {
        num_gangs: region.num_gangs.iter().map(|count| cx.capture("num_gangs", count, span)).collect(),
        num_workers: region.num_workers.as_ref().map(|count| cx.capture("num_workers", count, span)),
        vector_length: region.vector_length.as_ref().map(|count| cx.capture("vector_length", count, span)),
        ..Setting::default()
    }
}

/// Puts locals on the host in place of the scalars that are private to the region.
fn snapshots(cx: &mut Context, body: &mut [Stmt], reductions: &mut [Reduction], private: &Vars) -> Vec<Step> {
    let (uses, exposed) = (Uses::of(cx.unit, body), exposed(cx.unit, body));
    let copies: Vec<_> =
        private.iter().filter(|&&var| uses.mentions(var)).map(|&var| (var, cx.local_like(var))).collect();
    let renaming: Renaming = copies.iter().copied().collect();
    reductions.iter_mut().for_each(|reduction| rename_item(&mut reduction.item, &renaming));
    rename(cx.unit, body, renaming);
    cx.views = views_in(cx.unit, body);
    let step = |(host, local)| {
        if exposed.contains(&host) { Step::Snapshot { local, host } } else { Step::Declare(local, None) }
    };
    copies.into_iter().map(step).collect()
}
