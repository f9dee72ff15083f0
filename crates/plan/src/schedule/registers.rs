//! What a GPU's thread keeps in its registers, and how many it may have.

use std::collections::{BTreeMap, BTreeSet};

use oxacc_ir::visit::{Part, each_part_in};
use oxacc_ir::*;

use super::homes::constant_bytes;
use super::tuning::{LIGHT_COST, LONGEST_LOOP_IN_A_THREAD, MEDIUM_COST};
use crate::analysis::cost::{cost, has_slow_arithmetic};
use crate::analysis::uses::{Uses, is_local_array};
use crate::model::Work;

/// With this many, a processor still holds 16 warps.
const MANY: u32 = 128;
/// And with this many, 12.
const MOST: u32 = 168;
const LARGEST_ARRAY_BYTES: u64 = 512;
const LONGEST_WRITTEN_OUT_LOOP: u64 = 40;
const LONGEST_RECORD: i64 = 8;

/// NVIDIA's assembler saves registers by making each load just before its use. That suits most kernels, but undoes
/// the work of those that are arranged to have many loads in flight. Given a budget, it spends it.
pub(crate) fn budget(unit: &Unit, work: &Work, reduces: bool) -> Option<u32> {
    match work {
        Work::Serial(_) => None,
        Work::Nest(nest) => match &nest.axes.iter().map(|axis| axis.items).collect::<Vec<_>>()[..] {
            [_, (2..), (2..), ..] => Some(MOST),
            [(2..), (2..), ..] => Some(MANY),
            _ if !nest.staged.is_empty() => Some(MANY),
            items => (reduces
                && nest.cost > LIGHT_COST
                && !has_slow_arithmetic(&nest.body)
                && items.iter().any(|&count| count > 1))
            .then_some(MANY),
        },
        Work::Gangs(gangs) => {
            let (body, mut loops) = (&gangs.code.body, gangs.code.loops.values());
            let uses = Uses::of(unit, body);
            // Anything more might need more than the budget.
            let is_plain = uses.reach == Reach::Nothing
                && !has_slow_arithmetic(body)
                && !uses.declared.iter().any(|&var| is_local_array(&unit.vars[var]));
            (is_plain && loops.any(|it| it.items > 1 && !it.reductions.is_empty())).then_some(MANY)
        }
    }
}

pub(crate) fn can_hold(unit: &Unit, array: &Var) -> bool {
    constant_bytes(unit, array).is_some_and(|bytes| bytes <= LARGEST_ARRAY_BYTES)
}

/// Whether a loop that is too long for LLVM's liking should be written out all the same, so that it has a private
/// array in registers, or a table's entries as constants. The directions of a lattice are the usual case.
pub fn is_written_out(unit: &Unit, header: &Loop) -> bool {
    let mut indexes_small_array = false;
    each_part_in(&header.body, &mut |part| {
        let Part::Place(place, _) = part else { return };
        let array = &unit.vars[place.var];
        indexes_small_array |= (is_local_array(array) || matches!(array.storage, Storage::Constant(_)))
            && can_hold(unit, array)
            && place.indices().any(|index| index.reads(header.index));
    });
    let is_modest =
        |count| (LONGEST_LOOP_IN_A_THREAD + 1..=LONGEST_WRITTEN_OUT_LOOP).contains(&(count as u64));
    indexes_small_array
        && header.count().as_int().is_some_and(is_modest)
        && cost(unit, &header.body) <= MEDIUM_COST
}

/// Those of `arrays` that hold records, each with how many of its elements make one. A lone object, such as `*this`,
/// is left out: it gains nothing, and is often not aligned.
pub fn records(unit: &Unit, work: &Work, arrays: impl Iterator<Item = VarId>) -> BTreeMap<VarId, i64> {
    let mut indexed = BTreeSet::new();
    each_part_in(&work.code(), &mut |part| match part {
        Part::Place(place, _) if place.subscripts.iter().any(|it| it.as_int().is_none()) => {
            indexed.insert(place.var);
        }
        Part::Expr(Expr { kind: ExprKind::Address(place, _), .. }) if place.path.is_empty() => {
            indexed.insert(place.var);
        }
        _ => {}
    });
    let with_length = |var| Some((var, record_length(&unit.vars[var])?));
    let is_lone = |var: VarId| unit.vars[var].element_count().is_some_and(|count| count.as_int() == Some(1));
    arrays.filter(|&var| indexed.contains(&var) && !is_lone(var)).filter_map(with_length).collect()
}

/// How many of an array's elements make a record, whose parts a thread is likely to load together.
fn record_length(array: &Var) -> Option<i64> {
    let row = match &array.dims[..] {
        [first, second, ..] if first.stride.as_int() == Some(1) => second.stride.as_int(),
        _ => None,
    };
    let row = row.filter(|row| row % 2 == 0 && (2..=LONGEST_RECORD).contains(row));
    let is_compound = matches!(array.ty, Type::Complex(_) | Type::Struct(_) | Type::Opaque(_));
    row.or(is_compound.then_some(1)).filter(|_| array.is_array() && !array.is_volatile)
}
