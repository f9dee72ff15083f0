//! Keeps an array element in a variable while a loop updates it, as `c(i, j) = c(i, j) + a(i, k) * b(k, j)` does,
//! or while the loop only reads it.

use std::collections::BTreeSet;

use oxacc_ir::visit::{Part, changed_in_loop, each_part_in, each_part_in_mut, has_jumps};
use oxacc_ir::*;
use oxacc_plan::is_read_first;

use super::Builder;
use super::batch::loads_before_jumps;

impl Builder<'_> {
    /// The elements that every trip updates, and that are all that the loop can reach of their arrays. No arrays overlap.
    pub fn running_totals(&self, header: &Loop) -> Vec<Place> {
        let body = &header.body;
        let changed = changed_in_loop(header.index, body);
        let is_only_way = |total: &Place| {
            let mut is_only = true;
            each_part_in(body, &mut |part| {
                is_only &= match part {
                    Part::Place(place, _) => {
                        (place.var != total.var || place == total) && !self.unit.is_unnamed(place)
                    }
                    Part::Expr(expr) => {
                        self.unit.reach(expr) == Reach::Nothing && !takes_address_of(expr, total.var)
                    }
                }
            });
            is_only
        };
        if has_jumps(body) || !self.is_straightforward(body) {
            return Vec::new();
        }
        always_set(body)
            .into_iter()
            .filter(|total| {
                stays(total, &changed) && is_only_way(total) && is_read_first(self.unit, body, total.var)
            })
            .cloned()
            .collect()
    }

    /// A loop with no trips must not touch the element, which may not exist.
    pub fn hold_in_loop(&mut self, mut header: Loop, total: Place) -> Stmt {
        let (mut body, name) = (Vec::new(), format!("{}_total", self.unit.vars[total.var].name));
        let held =
            self.variable(&mut body, &name, self.unit.type_of(&total), Some(self.unit.load(total.clone())));
        each_part_in_mut(&mut header.body, &mut |part| match part {
            Part::Place(place, _) if *place == total => *place = held.into(),
            _ => {}
        });
        self.remark(&format!(
            "The element of {} that the inner loop updates stays in a register",
            self.unit.vars[total.var].name
        ));
        let has_trips = has_trips(&header);
        body.extend([
            StmtKind::Loop(Box::new(header)).at(self.span),
            self.assign(total, self.unit.value(held)),
        ]);
        self.when(has_trips, body)
    }

    /// The numbers that every trip loads from the same place. The loop writes no memory.
    pub fn unchanging_loads(&self, header: &Loop) -> Vec<Place> {
        let (changed, mut found) = (changed_in_loop(header.index, &header.body), Vec::new());
        let is_call = |expr: &Expr| matches!(expr.kind, ExprKind::Call(..) | ExprKind::Verbatim(_));
        for place in loads_before_jumps(&header.body) {
            let is_number = matches!(self.unit.type_of(place), Type::Int { .. } | Type::Real(_));
            let is_plain =
                !self.unit.vars[place.var].is_volatile && !place.indices().any(|index| index.any(&is_call));
            if is_number && is_plain && stays(place, &changed) && !found.contains(place) {
                found.push(place.clone());
            }
        }
        if self.is_straightforward(&header.body) { found } else { Vec::new() }
    }

    pub fn load_ahead_of(&mut self, mut header: Loop, places: &[Place]) -> Stmt {
        let mut body = Vec::new();
        for place in places {
            let array = self.unit.vars[place.var].name.clone();
            let value = self.named(&mut body, &format!("{array}_held"), self.unit.load(place.clone()));
            each_part_in_mut(&mut header.body, &mut |part| match part {
                Part::Expr(expr) if matches!(&expr.kind, ExprKind::Load(loaded) if loaded == place) => {
                    *expr = value.clone()
                }
                _ => {}
            });
            self.remark(&format!(
                "Loads of {array} that the inner loop does not change are made ahead of it"
            ));
        }
        let has_trips = has_trips(&header);
        body.push(StmtKind::Loop(Box::new(header)).at(self.span));
        self.when(has_trips, body)
    }
}

fn has_trips(header: &Loop) -> Expr {
    Expr::binary(BinaryOp::Greater, header.count(), Expr::int(0, Type::I64))
}

fn stays(place: &Place, changed: &BTreeSet<VarId>) -> bool {
    let mut stays = true;
    place.indices().for_each(|index| index.each_var(&mut |var, _| stays &= !changed.contains(&var)));
    stays
}

fn always_set(body: &[Stmt]) -> Vec<&Place> {
    let each = body.iter().map(|stmt| match &stmt.kind {
        StmtKind::Assign(place, _) => vec![place],
        StmtKind::Block(_, inner) => always_set(inner),
        StmtKind::Loop(inner) if inner.count().as_int() > Some(0) => always_set(&inner.body),
        _ => Vec::new(),
    });
    each.flatten().collect()
}

fn takes_address_of(expr: &Expr, var: VarId) -> bool {
    matches!(expr.kind, ExprKind::Address(..) | ExprKind::Verbatim(_))
        && expr.parts().iter().any(|part| matches!(part, Part::Place(place, _) if place.var == var))
}
