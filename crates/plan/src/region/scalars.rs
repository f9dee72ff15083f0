//! Which of the host's scalars a region shares with the host.

use std::collections::HashSet;

use oxacc_ir::*;
use oxacc_source::Span;

use crate::analysis::liveness::exposed;
use crate::analysis::nests::{as_loop, outermost_loops, stated_levels, users_directive};
use crate::analysis::reduction::{find_reduction, reductions};
use crate::analysis::uses::{Uses, Vars, is_scalar};
use crate::model::Mapping;

pub struct ScalarSharing {
    /// The region works on a copy, and the host's variable keeps its value.
    pub private: Vars,
    /// Those that are shared only because they are reduced or updated atomically.
    pub accumulated: Vars,
    /// Something may read what the region leaves in them.
    pub live: Vars,
}

impl ScalarSharing {
    /// `inputs` are the identities of the variables that any region may read on entry.
    pub fn of(unit: &Unit, region: &Region, inputs: &HashSet<u32>) -> ScalarSharing {
        let uses = Uses::of(unit, &region.body);
        let mut indices = Vars::new();
        visit::each_stmt(&region.body, &mut |stmt| indices.extend(as_loop(stmt).map(|header| header.index)));
        let accumulated = accumulated(unit, region, &uses);
        let (mut private, mut live) = (Vars::new(), Vars::new());
        for var in uses.read.iter().chain(&uses.written).chain(&indices).copied() {
            let Some(host) = unit.vars[var].host().filter(|_| !unit.vars[var].is_array()) else { continue };
            let has_clause = host.visible_clause != VisibleClause::None
                || region.clauses.iter().any(|clause| clause.item.var == var);
            let is_shared = match () {
                _ if region.firstprivates.iter().any(|item| item.var == var) => false,
                _ if has_clause || accumulated.contains(&var) => true,
                _ if indices.contains(&var) && unit.language == Language::Fortran => false,
                _ => host.is_aggregate || region.construct == Construct::Kernels,
            };
            if !is_shared {
                private.insert(var);
            } else if has_clause
                || host.is_aggregate
                || host.is_read_by_host
                || inputs.contains(&host.identity)
            {
                live.insert(var);
            }
        }
        ScalarSharing { private, accumulated, live }
    }
}

/// Scalars travel with a launch by name. A pointer, an associate name or `equivalence` sees what `kernels` writes to
/// one only if it has a single home on the device.
pub fn map_those_with_two_names(unit: &mut Unit, region: &Region, span: Span) -> Vec<Mapping> {
    if unit.language != Language::Fortran || region.construct != Construct::Kernels {
        return Vec::new();
    }
    let uses = Uses::of(unit, &region.body);
    let is_reachable = |var: &VarId| {
        let variable = &unit.vars[*var];
        variable.host().is_some() && is_scalar(variable) && variable.aliasing != Aliasing::None
    };
    let names = Vec::from_iter(uses.free().filter(is_reachable));
    let is_pointer = |var: VarId| unit.vars[var].aliasing == Aliasing::Pointer;
    let has_other_name =
        |var: VarId| names.iter().any(|&other| other != var && (is_pointer(var) || is_pointer(other)));
    let is_unmapped = |var: VarId| {
        unit.vars[var].host().is_some_and(|host| host.visible_clause == VisibleClause::None)
            && region.clauses.iter().all(|clause| clause.item.var != var)
    };
    let written = names.iter().copied().filter(|var| uses.written.contains(var));
    let chosen = Vec::from_iter(written.filter(|&var| has_other_name(var) && is_unmapped(var)));
    let map = |var| {
        if let Storage::Host(host) = &mut unit.vars[var].storage {
            host.visible_clause = VisibleClause::Data;
        }
        let (modifiers, item) = (DataModifiers::default(), DataRef::whole(var, span));
        Mapping { clause: DataClause { action: DataAction::Copy, modifiers, item }, is_implicit: true }
    };
    chosen.into_iter().map(map).collect()
}

/// As NVIDIA's compilers do, this takes a sum in a parallel loop for a reduction even without a clause.
fn accumulated(unit: &Unit, region: &Region, uses: &Uses) -> Vars {
    let exposed = exposed(unit, &region.body);
    let mut accumulated: Vars = region.reductions.iter().map(|reduction| reduction.item.var).collect();
    accumulated.extend(uses.atomic.intersection(&exposed));
    let mut pending = outermost_loops(&region.body);
    while let Some(header) = pending.pop() {
        let Some(directive) = users_directive(header) else {
            pending.extend(outermost_loops(&header.body));
            continue;
        };
        let levels = stated_levels(header);
        let is_sequential = directive.mode == Some(LoopMode::Sequential);
        let spans_gangs = !is_sequential && (levels.is_empty() || levels.contains(&Level::Gang));
        let stated = reductions(header).iter().map(|reduction| reduction.item.var);
        accumulated.extend(stated.filter(|var| spans_gangs || exposed.contains(var)));
        if is_sequential || region.construct == Construct::Serial {
            pending.extend(outermost_loops(&header.body));
        } else {
            let written = Uses::of(unit, &header.body).written;
            accumulated.extend(
                written.intersection(&exposed).filter(|&&var| !find_reduction(unit, header, var).is_empty()),
            );
        }
    }
    accumulated
}
