//! How a loop index moves through memory, which decides whether neighbouring threads' accesses coalesce.

use oxacc_ir::VarId;

use super::polynomial::Atom;
use super::references::{Base, Reference, References, Selector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// The index does not move it, as far as the subscripts show.
    None,
    Contiguous,
    /// It moves along a later dimension, counted from 1, or in leaps.
    Leaping(usize),
}

/// Neighbours this many elements apart still share their memory transactions.
const LONGEST_CONTIGUOUS_STRIDE: i128 = 2;

pub fn stride(references: &References, reference: &Reference, index: VarId) -> Stride {
    if reference.location.base == Base::Pointer(None)
        && !reference.place.path.is_empty()
        && reference.place.subscripts.iter().any(|subscript| subscript.reads(index))
    {
        // Each iteration follows a pointer of its own, as in `rows[i][k]`.
        return Stride::Leaping(1);
    }
    let ranges = references.ranges_around(reference);
    let inside = ranges.iter().skip_while(|range| range.index != index).skip(1);
    // An inner loop that starts at a place loaded from memory starts far apart in each outer iteration.
    let leaping: Vec<_> =
        inside.filter(|range| range.first.is_none()).map(|range| Atom::Index(range.index)).collect();
    let mut result = Stride::None;
    for (position, step) in reference.location.steps.iter().enumerate() {
        let Selector::Index(Some(subscript)) = step else { continue };
        let Some((factor, _)) = subscript.split(Atom::Index(index)) else { return Stride::Leaping(1) };
        let is_short = factor.as_constant().is_some_and(|factor| factor.abs() <= LONGEST_CONTIGUOUS_STRIDE);
        match reference.location.fastest {
            _ if subscript.atoms().any(|atom| leaping.contains(&atom)) => return Stride::Leaping(1),
            _ if factor.is_zero() => {}
            Some(fastest) if fastest == position && is_short => result = Stride::Contiguous,
            Some(fastest) if fastest <= position => {
                return Stride::Leaping(position - fastest + factor.degree());
            }
            _ => return Stride::Leaping(reference.location.steps.len() - position),
        }
    }
    result
}
