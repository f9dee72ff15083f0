//! Finds the arrays that a loop goes along element by element, so that several trips' elements can move at once.

use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::visit::{Part, any_stmt, each_part_in, each_stmt, has_jumps};
use oxacc_ir::*;

use super::registers::is_written_out;
use super::tuning;
use crate::analysis::cost::cost;
use crate::analysis::nests::{as_loop, iteration_uses};
use crate::analysis::polynomial::{Atom, Polynomial};
use crate::analysis::references::{Reference, References, Selector};
use crate::analysis::strides::{Stride, stride};
use crate::analysis::uses::{Uses, bounds};
use crate::model::{Row, Staging};

/// The sequential loops in a nest's `body` in which each thread goes along rows of its own, far from its
/// neighbours' rows.
pub fn staged_loops(
    unit: &Unit,
    references: &References,
    axes: &[Loop],
    body: &[Stmt],
) -> BTreeMap<LoopId, Staging> {
    let mut in_thread = Uses::of(unit, body);
    in_thread.declared.extend(axes.iter().map(|axis| axis.index));
    let mut staged = BTreeMap::new();
    each_stmt(body, &mut |stmt| {
        let Some(header) = as_loop(stmt) else { return };
        let count = references.range(header.id).and_then(|range| range.constant_count());
        if count.is_some_and(|count| count < tuning::SHORTEST_STAGED_LOOP)
            || !Uses::of_exprs(unit, bounds(header)).is_invariant_in(&in_thread)
            || cost(unit, &header.body) > tuning::MOST_STAGED_COST
        {
            return;
        }
        let leaps = |reference: &Reference| {
            matches!(stride(references, reference, axes[0].index), Stride::Leaping(_))
        };
        let mut rows = rows_along(unit, references, header, &header.body);
        rows.retain(|row| references.within(header.id).any(|it| it.place.var == row.var() && leaps(it)));
        // Such a loop makes all its loads at once, and the cache gives each the line that its neighbours fetched.
        if is_written_out(unit, header) && rows.iter().all(|row| row.written.is_none()) {
            return;
        }
        staged.extend(tuning::tile_width(&mut rows).map(|width| (header.id, Staging { rows, width })));
    });
    // A thread has room for one loop's tiles at a time, and the innermost makes the most trips.
    each_stmt(body, &mut |stmt| {
        let Some(header) = as_loop(stmt) else { return };
        if any_stmt(&header.body, &|stmt| as_loop(stmt).is_some_and(|inner| staged.contains_key(&inner.id))) {
            staged.remove(&header.id);
        }
    });
    staged
}

/// The arrays that change with the first axis, if each gives every iteration one element, next to its neighbours'.
pub fn wide_rows(unit: &Unit, references: &References, axis: &Loop, body: &[Stmt]) -> Vec<Row> {
    let rows = rows_along(unit, references, axis, body);
    let is_covered = |reference: &Reference| {
        stride(references, reference, axis.index) == Stride::None
            || rows.iter().any(|row| row.var() == reference.place.var && row.span() == 0)
    };
    let is_forward = axis.step.as_int() == Some(1);
    if is_forward && references.within(axis.id).all(is_covered) { rows } else { Vec::new() }
}

fn rows_along(unit: &Unit, references: &References, header: &Loop, body: &[Stmt]) -> Vec<Row> {
    let uses = iteration_uses(unit, &Loop { body: body.to_vec(), ..header.clone_without_body() });
    if !matches!(header.step.as_int(), Some(1 | -1)) || uses.reach > Reach::Nothing || has_jumps(body) {
        return Vec::new();
    }
    let is_plain = |var: &VarId| {
        let array = &unit.vars[*var];
        array.host().is_some()
            && array.dims.first().is_some_and(|dim| dim.stride.as_int().is_none_or(|stride| stride == 1))
            && matches!(array.ty, Type::Int { bytes: ..=8, .. } | Type::Real(..=8) | Type::Complex(4))
            && !array.is_volatile
            && !uses.addressed.contains(var)
            && !uses.atomic.contains(var)
    };
    let is_known_early = |place: &Place| {
        let mut subscripts = Uses::of_exprs(unit, &place.subscripts);
        subscripts.read.remove(&header.index);
        place.path.is_empty() && subscripts.is_invariant_in(&uses)
    };
    let arrays: BTreeSet<VarId> = references.within(header.id).map(|reference| reference.place.var).collect();
    let has_unnamed_memory = references.within(header.id).any(|reference| unit.is_unnamed(&reference.place));
    let row = |var: VarId| {
        let own: Vec<_> =
            references.within(header.id).filter(|reference| reference.place.var == var).collect();
        own.iter().all(|reference| is_known_early(&reference.place)).then_some(())?;
        row(&own, header, body, unit.size_of(&unit.vars[var].ty)? as u32)
    };
    arrays.into_iter().filter(|var| !has_unnamed_memory && is_plain(var)).filter_map(row).collect()
}

/// Only what every trip touches is sure to exist, and only what every trip writes may be stored.
fn row(references: &[&Reference], header: &Loop, body: &[Stmt], element_bytes: u32) -> Option<Row> {
    let (first, others) = split(references[0], header)?;
    let mut places = Vec::new();
    for reference in references {
        let (own, _) = split(reference, header).filter(|(_, own)| *own == others)?;
        places.push((reference.place.clone(), (own - first.clone()).as_constant()?));
    }
    places.sort_by_key(|(_, distance)| *distance);
    places.dedup();
    let lowest = places[0].1;
    let places =
        places.into_iter().map(|(place, distance)| Some((place, u32::try_from(distance - lowest).ok()?)));
    let places: Vec<(Place, u32)> = places.collect::<Option<_>>()?;

    let targets = || {
        body.iter()
            .filter_map(|stmt| if let StmtKind::Assign(place, _) = &stmt.kind { Some(place) } else { None })
    };
    let is_touched = |(place, _): &(Place, u32)| {
        targets().chain(body.iter().flat_map(Stmt::certain_loads)).any(|touched| touched == place)
    };
    let written = references.iter().find(|reference| reference.writes).map(|reference| &reference.place);
    let is_sound = is_touched(places.first()?)
        && is_touched(places.last()?)
        && references.iter().all(|reference| !reference.writes || Some(&reference.place) == written)
        && written.is_none_or(|written| targets().any(|target| target == written));
    let leading = if header.step.as_int() == Some(1) { places.last()? } else { places.first()? };
    let spellings: Vec<&Place> = places.iter().filter(|it| it.1 == leading.1).map(|it| &it.0).collect();
    let is_read = !is_set_first(&spellings, body);
    let written = places.iter().find(|(place, _)| Some(place) == written).map(|(_, distance)| *distance);
    is_sound.then_some(Row { places, element_bytes, is_read, written })
}

/// Whether the first statement that names an element, in any of its spellings, sets it without reading it.
fn is_set_first(spellings: &[&Place], body: &[Stmt]) -> bool {
    let mentions = |stmt: &Stmt| {
        let mut accesses = Vec::new();
        each_part_in(std::slice::from_ref(stmt), &mut |part| match part {
            Part::Place(named, access) if spellings.contains(&named) => accesses.push(access),
            _ => {}
        });
        (!accesses.is_empty())
            .then(|| matches!(stmt.kind, StmtKind::Assign(..)) && accesses == [Access::Write])
    };
    body.iter().find_map(mentions).unwrap_or(false)
}

/// The first subscript and the others, if the index adds itself to the first and leaves the others alone.
fn split(reference: &Reference, header: &Loop) -> Option<(Polynomial, Vec<Polynomial>)> {
    let mut factors = Vec::new();
    let mut subscripts = Vec::new();
    for step in &reference.location.steps {
        let Selector::Index(Some(subscript)) = step else { return None };
        factors.push(subscript.split(Atom::Index(header.index))?.0.as_constant()?);
        subscripts.push(subscript.clone());
    }
    let (first, others) = factors.split_first()?;
    (*first == 1 && others.iter().all(|&factor| factor == 0)).then(|| (subscripts.remove(0), subscripts))
}
