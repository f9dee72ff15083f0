//! Reads a thread's own list of indices, such as its neighbours, a few entries at a time.
//!
//! The lists of a warp's threads lie far apart, so in every trip one of them would miss the cache, and all the
//! trip's gathers would wait for it.

use oxacc_ir::visit::{Part, each_part_in_mut};
use oxacc_ir::*;
use oxacc_plan::tuning::ENTRIES_IN_A_BATCH;

use super::Builder;
use super::builder::is_zero;
use crate::c::LoopStyle;

impl Builder<'_> {
    /// Each trip of the loop must load `entry`, which nothing in the loop changes. The body stays single.
    pub fn with_list_in_batches(&mut self, mut header: Loop, entry: &Place) -> Stmt {
        let int = |value: i64| Expr::int(value, Type::I32);
        let (mut body, name) = (Vec::new(), self.unit.vars[entry.var].name.clone());
        let index = self.unit.vars[header.index].name.clone();
        header.first = self.named(&mut body, &format!("{index}_first"), header.first);
        header.last = self.named(&mut body, &format!("{index}_last"), header.last);
        let ty = self.unit.type_of(entry);
        let held = self.array(&mut body, &format!("{name}_ahead"), ty.clone(), ENTRIES_IN_A_BATCH);
        let left =
            self.variable(&mut body, &format!("{name}_left"), Type::I32, Some(int(ENTRIES_IN_A_BATCH)));
        let current = self.variable(&mut body, &format!("{name}_entry"), ty, None);
        let held = |position: Expr| Place::element(held, vec![position]);

        let fill = |builder: &mut Self, from: Expr, skipped: i64| {
            let positions = [0, ENTRIES_IN_A_BATCH, 1].map(int);
            builder.up_to("entry", LoopStyle::Unrolled, positions, |builder, position| {
                let mut body = Vec::new();
                let later = builder.in_later_trip(
                    &mut body,
                    &header,
                    entry,
                    from.clone(),
                    position.clone() + skipped,
                );
                body.push(builder.assign(held(position), builder.unit.load(later)));
                body
            })
        };
        let has_trips = Expr::binary(BinaryOp::Less, Expr::int(0, header.count().ty), header.count());
        let then = vec![fill(self, header.first.clone(), 0)];
        body.push(StmtKind::If { condition: has_trips, then, otherwise: Vec::new() }.at(self.span));

        let shift = [0, ENTRIES_IN_A_BATCH - 1, 1].map(int);
        let shift = self.up_to("entry", LoopStyle::Unrolled, shift, |builder, position| {
            vec![builder.assign(held(position.clone()), builder.unit.load(held(position + 1)))]
        });
        let index = self.unit.value(header.index);
        let then = vec![fill(self, index, 1), self.assign(left, int(ENTRIES_IN_A_BATCH))];
        let opening = [
            self.assign(current, self.unit.load(held(int(0)))),
            self.assign(left, self.unit.value(left) - 1),
            StmtKind::If { condition: is_zero(self.unit.value(left)), then, otherwise: vec![shift] }
                .at(self.span),
        ];

        each_part_in_mut(&mut header.body, &mut |part| match part {
            Part::Expr(Expr { kind: ExprKind::Load(loaded), .. }) if loaded == entry => {
                *loaded = current.into()
            }
            _ => {}
        });
        let trip = match &mut header.body[..] {
            [Stmt { kind: StmtKind::Block(_, trip), .. }] => trip,
            _ => &mut header.body,
        };
        trip.splice(..0, opening);
        header.id = self.unit.new_loop();
        self.style.rolled.insert(header.id);
        body.push(StmtKind::Loop(Box::new(header)).at(self.span));
        self.block(body)
    }

    /// Where `place` is some trips after the one at `index`, or in the last if there are not that many.
    fn in_later_trip(
        &mut self,
        body: &mut Vec<Stmt>,
        header: &Loop,
        place: &Place,
        index: Expr,
        trips: Expr,
    ) -> Place {
        let most = (header.last.clone() - index.clone()) * header.step.clone();
        let trips = Expr::binary(BinaryOp::Min, trips.cast(most.ty.clone()), most);
        let counter = &self.unit.vars[header.index];
        let (name, ty) = (format!("{}_later", counter.name), counter.ty.clone());
        let later = self.named(body, &name, (index + trips * header.step.clone()).cast(ty));
        let mut place = place.clone();
        place.indices_mut().for_each(|subscript| subscript.substitute(header.index, &later));
        place
    }
}
