//! Finds nests whose rows a CPU form can run as one long row, because each starts where the last ends in memory.

use oxacc_ir::visit::{Part, each_part_in, each_var};
use oxacc_ir::*;

use super::builder::IndexRange;

/// The test for that, at run time. There is none unless the first two indices serve only as the first two
/// subscripts of arrays, so that going past a row's end means the same as going to the next row.
pub fn rows_adjoin(unit: &Unit, ranges: &[IndexRange], body: &[Stmt]) -> Option<Expr> {
    let [row, rows, ..] = ranges else { return None };
    let is_plain = |range: &IndexRange| range.step.as_int() == Some(1) && range.has_plain_index(unit);
    let (mut tests, mut subscripts, mut mentions) = (Vec::new(), 0, 0);
    each_var(body, &mut |var, _| mentions += usize::from(var == row.index || var == rows.index));
    each_part_in(body, &mut |part| {
        if let Part::Place(place, _) = part
            && let ([first, second, ..], [along, across, ..]) =
                (&place.subscripts[..], &unit.vars[place.var].dims[..])
            && unit.vars[place.var].host().is_some()
            && follows(first, row.index)
            && follows(second, rows.index)
        {
            subscripts += 2;
            let [along, across] = [along, across].map(|dim| dim.stride.clone().cast(Type::I64));
            let test = Expr::binary(BinaryOp::Equal, across, along * row.count.clone());
            if !tests.contains(&test) {
                tests.push(test);
            }
        }
    });
    Expr::all_of(tests).filter(|_| is_plain(row) && is_plain(rows) && subscripts == mentions)
}

/// Whether the subscript is the index plus something, in arithmetic that a longer row cannot overflow.
fn follows(subscript: &Expr, index: VarId) -> bool {
    subscript.as_shift_of(index).is_some_and(|shift| !shift.is_reversed && !shift.is_narrow)
}
