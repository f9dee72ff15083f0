//! On the CPU, the items are SIMD lanes, and some may be idle at a row's end.

use oxacc_ir::visit::{Part, each_part_in_mut};
use oxacc_ir::*;
use oxacc_plan::tuning;

use super::{Jam, uses};
use crate::c::{LoopStyle, Side};

impl Jam<'_, '_> {
    pub fn as_lanes(&mut self, bounds: [Expr; 3], body: Vec<Stmt>) -> Stmt {
        let widened = self.widened.values().copied().collect();
        let style = match self.items == tuning::CPU_CHAINS.into() {
            true => LoopStyle::Plain,
            false => self.builder.lane_style(&body, &self.accumulators, &widened),
        };
        let lanes = self.builder.styled_loop(self.item, style, bounds, body);
        // If LLVM unrolled it first, it would forget that the items are independent.
        if let StmtKind::Loop(header) = &lanes.kind
            && style != LoopStyle::Plain
            && self.count.as_int().is_some()
        {
            self.builder.style.rolled.insert(header.id);
        }
        lanes
    }

    pub fn if_busy(&self, body: Vec<Stmt>) -> Vec<Stmt> {
        match &self.is_busy {
            Some(is_busy) => vec![self.builder.when(is_busy.clone(), body)],
            None => body,
        }
    }

    /// An idle item passes its scalars on unchanged. With no mask on their stores, they can stay in registers.
    pub fn with_copies_of_scalars(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let (mut before, mut after, mut body) = (Vec::new(), Vec::new(), self.if_busy(body));
        for var in
            uses(&body).1.into_iter().filter(|var| self.is_busy.is_some() && self.widened.contains_key(var))
        {
            let unit = &mut *self.builder.unit;
            if !unit.vars[var].is_array() && !self.addressed.contains(&var) {
                let copy = unit.vars.push(unit.vars[var].clone());
                each_part_in_mut(&mut body, &mut |part| match part {
                    Part::Place(place, _) if place.var == var => place.var = copy,
                    _ => {}
                });
                before.push(self.builder.declare(copy, Some(self.builder.unit.value(var))));
                after.push(self.builder.assign(var, self.builder.unit.value(copy)));
            }
        }
        [before, body, after].concat()
    }

    /// LLVM moves no loads out of a loop that holds SIMD loops, where each item's may lie far from the next one's.
    pub fn steady_loads(&self, header: &Loop) -> Vec<Place> {
        let writes_own =
            uses(&header.body).1.iter().all(|&var| self.is_changed(var) && !self.addressed.contains(&var));
        if self.builder.variant.side == Side::Gpu || !writes_own {
            return Vec::new();
        }
        let differs = |place: &Place| place.indices().any(|index| !self.is_common(index));
        self.builder
            .unchanging_loads(header)
            .into_iter()
            .filter(|place| self.is_memory(place.var) && differs(place))
            .collect()
    }
}
