//! What is mapped around a region: the user's clauses, and one for each aggregate that has none.

use oxacc_ir::*;
use oxacc_source::{Code, Diagnostic, Span};

use super::scalars::ScalarSharing;
use crate::analysis::aliasing::may_overlap;
use crate::analysis::footprint::{touched_pointees, touched_range};
use crate::analysis::nests::as_loop;
use crate::analysis::reduction::reductions;
use crate::analysis::references::References;
use crate::analysis::uses::{Uses, Vars, is_host_code, is_scalar};
use crate::context::Context;
use crate::explain;
use crate::model::Mapping;
use crate::schedule::arguments::{needs_mapping, written_through_pointers};

pub fn mappings(
    cx: &mut Context,
    region: &Region,
    body: &[Stmt],
    sharing: &ScalarSharing,
    uploads: &Vars,
    span: Span,
) -> Vec<Mapping> {
    let stated = merged(&region.clauses);
    stated.iter().for_each(|clause| explain::data_clause(cx, clause, explain::Origin::Stated, span));
    let uses = Uses::of(cx.unit, body);
    let mut written = written_through_pointers(cx.unit, body, &uses);
    written.extend(&uses.written);
    let mut reduced: Vec<DataRef> =
        region.reductions.iter().map(|reduction| reduction.item.clone()).collect();
    visit::each_stmt(body, &mut |stmt| {
        reduced.extend(as_loop(stmt).into_iter().flat_map(reductions).map(|reduction| reduction.item.clone()))
    });
    let implicit = Implicit { region, body, sharing, uses: &uses, written, reduced, span };

    let is_named = |var: &VarId| {
        uploads.contains(var)
            || stated.iter().any(|clause| clause.item.var == *var && clause.action != DataAction::Attach)
    };
    let unnamed: Vec<VarId> =
        uses.free().filter(|&var| cx.unit.vars[var].host().is_some() && !is_named(&var)).collect();
    if region.default == Some(DefaultData::None) {
        implicit.demand_clauses(cx, &unnamed);
    }
    let found: Vec<Mapping> = unnamed.into_iter().filter_map(|var| implicit.mapping(cx, var)).collect();
    let needed = stated.into_iter().filter(|clause| !travels_with_launch(cx.unit, clause, &uses));
    needed.map(|clause| Mapping { clause, is_implicit: false }).chain(found).collect()
}

struct Implicit<'a> {
    region: &'a Region,
    body: &'a [Stmt],
    sharing: &'a ScalarSharing,
    uses: &'a Uses,
    written: Vars,
    reduced: Vec<DataRef>,
    span: Span,
}

impl Implicit<'_> {
    /// Programs for NVIDIA's compilers leave out scalars, which `default(none)` covers only since OpenACC 3.2.
    fn demand_clauses(&self, cx: &mut Context, unnamed: &[VarId]) {
        let help = "name it in a data, `private` or `firstprivate` clause";
        let is_in = |items: &[DataRef], var| items.iter().any(|item| item.var == var);
        let mut scalars = Vec::new();
        for &var in unnamed {
            if self.is_covered(cx.unit, var)
                || is_in(&self.reduced, var)
                || is_in(&self.region.firstprivates, var)
            {
                continue;
            }
            if needs_mapping(&cx.unit.vars[var]) {
                let message = format!("`{}` needs a data clause, because of `default(none)`", cx.name(var));
                cx.error(Code::NO_DATA_CLAUSE, self.span, message, help);
            } else {
                scalars.push(format!("`{}`", cx.name(var)));
            }
        }
        if !scalars.is_empty() {
            let message =
                format!("`default(none)` wants a clause for each scalar too: {}", scalars.join(", "));
            let warning = Diagnostic::warning(self.span, message);
            cx.diagnostics.push(warning.with_help("until they have one, they follow the usual rules"));
        }
    }

    fn is_covered(&self, unit: &Unit, var: VarId) -> bool {
        unit.vars[var].host().is_some_and(|host| host.visible_clause != VisibleClause::None)
            || self.is_part_of_named(unit, var)
    }

    fn mapping(&self, cx: &mut Context, var: VarId) -> Option<Mapping> {
        let visible = cx.unit.vars[var].host()?.visible_clause;
        let is_reduced = self.reduced.iter().any(|item| item.var == var);
        let is_covered = self.is_covered(cx.unit, var);
        let is_firstprivate = self.region.firstprivates.iter().any(|item| item.var == var);
        if self.sharing.private.contains(&var) {
            if !is_firstprivate {
                cx.remark(self.span, format!("Generating implicit firstprivate({})", cx.name(var)));
            }
            return None;
        }
        let is_default_present =
            self.region.default == Some(DefaultData::Present) && !is_covered && !is_reduced;
        let is_mapped = needs_mapping(&cx.unit.vars[var]);
        let action = match visible {
            VisibleClause::DevicePointer | VisibleClause::DeviceMemory => DataAction::DevicePointer,
            _ if is_default_present && is_mapped => DataAction::Present,
            _ if self.may_be_written(cx.unit, var) => DataAction::Copy,
            _ => DataAction::CopyIn,
        };
        let may_infer = visible == VisibleClause::None && !is_default_present && !cx.options.managed;
        let section = may_infer.then(|| self.section(cx, var)).flatten().unwrap_or_default();
        let is_sized = !section.is_empty() || cx.unit.vars[var].element_count().is_some();
        let pointees = (may_infer && is_sized).then(|| self.pointees(cx, var)).flatten().unwrap_or_default();
        let item = DataRef { var, section, pointees, span: self.span };
        let clause = DataClause { action, modifiers: DataModifiers::default(), item };
        let is_result = self.uses.written.contains(&var) || self.sharing.accumulated.contains(&var);
        if !is_covered && (is_mapped || is_result) {
            let origin = if action == DataAction::Present {
                explain::Origin::Default
            } else {
                explain::Origin::Implicit
            };
            explain::data_clause(cx, &clause, origin, self.span);
        }
        (is_mapped || action == DataAction::DevicePointer).then_some(Mapping { clause, is_implicit: true })
    }

    /// Under two names, whichever is released last copies the data back. Constant memory may be read-only.
    fn may_be_written(&self, unit: &Unit, var: VarId) -> bool {
        let variable = &unit.vars[var];
        let is_constant = variable.spelling.as_ref().is_some_and(|spelling| spelling.contains("const"));
        let overlaps = |other: &VarId| {
            needs_mapping(&unit.vars[*other]) && may_overlap(unit, variable, &unit.vars[*other])
        };
        self.written.contains(&var) || (!is_constant && self.written.iter().any(overlaps))
    }

    fn is_part_of_named(&self, unit: &Unit, var: VarId) -> bool {
        self.region.clauses.iter().any(|clause| {
            let rest = unit.vars[var].name.strip_prefix(&unit.vars[clause.item.var].name);
            rest.is_some_and(|rest| rest.starts_with(['%', '.', '-', '(', '[']))
        })
    }

    /// The part to map of an array whose last extent is unknown.
    fn section(&self, cx: &Context, var: VarId) -> Option<Vec<Range>> {
        let unit = &*cx.unit;
        // Old Fortran writes `a(1)` for `a(*)`.
        let is_open = |extent: &Expr| unit.language == Language::Fortran && extent.as_int() == Some(1);
        let (_, others) =
            unit.vars[var].dims.split_last().filter(|(last, _)| last.extent.as_ref().is_none_or(is_open))?;
        let is_known = |bound: &Expr| self.is_known(unit, bound);
        let is_whole_need = |item: &&DataRef| {
            item.var == var
                && item.section.iter().any(|range| range.count.as_int() != Some(1))
                && item.section.iter().all(|range| is_known(&range.first) && is_known(&range.count))
        };
        if let Some(item) = self.reduced.iter().find(is_whole_need) {
            return Some(item.section.clone());
        }
        let touched = touched_range(unit, &References::of(unit, &cx.views, self.body), var);
        let [first, count] = touched.filter(|range| range.iter().all(is_known))?;
        let whole = others.iter().map(|dim| Some(range(dim.lower.clone(), dim.extent.clone()?)));
        whole.chain([Some(range(first, count))]).collect()
    }

    /// The part to map of each row that an array of C pointers leads to.
    fn pointees(&self, cx: &Context, var: VarId) -> Option<Vec<Range>> {
        let (unit, array) = (&*cx.unit, &cx.unit.vars[var]);
        let has_rows = unit.language != Language::Fortran
            && array.dims.len() == 1
            && matches!(array.ty, Type::Pointer(_));
        (has_rows && !self.uses.written.contains(&var)).then_some(())?;
        let ranges = touched_pointees(unit, &References::of(unit, &cx.views, self.body), var)?;
        let is_known = ranges.iter().flatten().all(|bound| self.is_known(unit, bound));
        is_known.then(|| ranges.into_iter().map(|[first, count]| range(first, count)).collect())
    }

    /// Sections are evaluated from the host's own values, and its arrays may be stale.
    fn is_known(&self, unit: &Unit, bound: &Expr) -> bool {
        let uses = Uses::of_exprs(unit, [bound]);
        is_host_code(unit, bound)
            && uses.is_invariant_in(self.uses)
            && !uses.read.iter().any(|&var| unit.vars[var].is_array())
    }
}

fn range(first: Expr, count: Expr) -> Range {
    Range { first, count, step: Expr::int(1, Type::I64) }
}

/// Kernels take a scalar from the device if it is there and from the host if not, just as `copy` would. A routine
/// finds a global only on the device.
fn travels_with_launch(unit: &Unit, clause: &DataClause, uses: &Uses) -> bool {
    let var = &unit.vars[clause.item.var];
    let is_direct =
        |host: &HostVar| host.pointer.is_none() && !(host.is_global && uses.reach > Reach::Nothing);
    let is_plain = var.host().is_some_and(is_direct) && var.aliasing == Aliasing::None;
    clause.action == DataAction::Copy
        && clause.modifiers == DataModifiers::default()
        && is_scalar(var)
        && is_plain
}

/// Joins the clauses that name the same item, such as `copyin(a) copyout(a)`.
fn merged(clauses: &[DataClause]) -> Vec<DataClause> {
    let bounds = |item: &DataRef| -> Vec<[Expr; 3]> {
        item.section
            .iter()
            .chain(&item.pointees)
            .map(|range| [&range.first, &range.count, &range.step].map(Expr::clone))
            .collect()
    };
    let mut merged: Vec<DataClause> = Vec::new();
    for clause in clauses {
        let is_same = |other: &&mut DataClause| {
            other.item.var == clause.item.var
                && other.modifiers == clause.modifiers
                && bounds(&other.item) == bounds(&clause.item)
        };
        match merged
            .iter_mut()
            .filter(is_same)
            .find_map(|other| Some((joint_action(other.action, clause.action)?, other)))
        {
            Some((action, other)) => other.action = action,
            None => merged.push(clause.clone()),
        }
    }
    merged
}

fn joint_action(a: DataAction, b: DataAction) -> Option<DataAction> {
    use DataAction::*;
    match (a, b) {
        _ if a == b => Some(a),
        (Create, moved @ (Copy | CopyIn | CopyOut)) | (moved @ (Copy | CopyIn | CopyOut), Create) => {
            Some(moved)
        }
        (Copy | CopyIn | CopyOut, Copy | CopyIn | CopyOut) => Some(Copy),
        _ => None,
    }
}
