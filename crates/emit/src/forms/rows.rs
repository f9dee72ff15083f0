//! Moves several neighbouring elements of an array at once: through shared memory for a sequential loop's
//! trips, and as one wide access for a thread's items.

use std::collections::BTreeMap;

use oxacc_ir::visit::{Part, each_part_in_mut};
use oxacc_ir::*;
use oxacc_plan::{Row, Staging, tuning};

use super::Builder;
use super::builder::support;
use crate::c::LoopStyle;

/// A staged loop's places in shared memory.
struct Tiles<'a> {
    of_rows: Vec<(&'a Row, VarId)>,
    /// The threads that copy each other's tiles.
    lanes: Expr,
    /// The bytes from one thread's tiles to the next's.
    pitch: &'a Expr,
    width: u32,
}

impl Tiles<'_> {
    /// The arguments that copy `count` elements from `skipped` on, between a tile and its row from `start` on.
    fn to_copy(
        &self,
        unit: &Unit,
        row: &Row,
        tile: VarId,
        start: &Expr,
        [skipped, count]: [Expr; 2],
    ) -> Vec<Expr> {
        let array = unit.address(row.var().into(), Access::ReadWrite);
        let offset =
            Expr { ty: Type::I64, ..start.clone() - array.clone() }.cast(Type::I32) + skipped.clone();
        let tile = unit.address(Place::element(tile, vec![skipped]), Access::ReadWrite);
        vec![self.lanes.clone(), tile, self.pitch.clone(), array, offset, count, int(self.width)]
    }
}

impl Builder<'_> {
    /// Runs each staged loop in a thread's `work` a tile at a time.
    pub fn stage_rows(&mut self, work: &mut Vec<Stmt>, staged: &BTreeMap<LoopId, Staging>) {
        let Some(words) = staged.values().map(Staging::words).max() else { return };
        // With an odd number of words for each thread, neighbours use different banks.
        let pitch = Expr::int(i64::from(words | 1) * 8, Type::I32);
        let arguments = vec![Expr::int(tuning::STAGING_THREADS, Type::I32), pitch.clone()];
        let mut before = Vec::new();
        let own = support("OX_OWN_TILES", arguments, Type::I8.pointer());
        let tiles = self.named(&mut before, "tiles", own);
        self.stage_in(work, staged, [&tiles, &pitch]);
        work.splice(..0, before);
    }

    fn stage_in(&mut self, body: &mut [Stmt], staged: &BTreeMap<LoopId, Staging>, memory: [&Expr; 2]) {
        for stmt in body {
            stmt.bodies_mut().into_iter().for_each(|inner| self.stage_in(inner, staged, memory));
            let StmtKind::Loop(header) = &stmt.kind else { continue };
            let Some(staging) = staged.get(&header.id) else { continue };
            self.span = stmt.span;
            let shortest = Expr::int(tuning::SHORTEST_STAGED_LOOP as i64, Type::I64);
            let condition = Expr::binary(BinaryOp::GreaterOrEqual, header.count(), shortest);
            let then = self.in_tiles(header, staging, memory);
            self.style.rolled.insert(header.id);
            *stmt = match header.count().as_int() {
                Some(_) => self.block(then),
                None => StmtKind::If { condition, then, otherwise: vec![stmt.clone()] }.at(self.span),
            };
        }
    }

    fn in_tiles(&mut self, header: &Loop, staging: &Staging, [memory, pitch]: [&Expr; 2]) -> Vec<Stmt> {
        let mut body = Vec::new();
        let lanes = Callee::Effect("OX_NEIGHBOURING_LANES".into());
        let lanes =
            self.named(&mut body, "lanes", Expr::call(lanes, Vec::new(), Type::Opaque("OxLanes".into())));
        let name = format!("{}_count", self.unit.vars[header.index].name);
        let count = self.named(&mut body, &name, header.count().cast(Type::I32));
        let mut tiles = Tiles { of_rows: Vec::new(), lanes, pitch, width: staging.width };
        let mut start = 0;
        for row in &staging.rows {
            let tile = self.flat_view(row.var(), "tile");
            body.push(self.declare(tile, Some((memory.clone() + int(start * 8)).cast(Type::Void.pointer()))));
            start += row.words(staging.width);
            tiles.of_rows.push((row, tile));
        }
        let most = int(staging.width - staging.rows.iter().map(Row::span).max().unwrap_or(0));
        let bounds = [int(0), count.clone(), most.clone()];
        body.push(self.up_to("done", LoopStyle::Striding, bounds, |builder, done| {
            let trips = Expr::binary(BinaryOp::Min, count - done.clone(), most);
            builder.through_tiles(header, &tiles, done, trips)
        }));
        body.push(self.perform("ox_sync_lanes", vec![tiles.lanes]));
        body
    }

    /// Fills the tiles, makes `trips` of the loop's trips after the first `done`, and stores what they wrote.
    fn through_tiles(&mut self, header: &Loop, tiles: &Tiles, done: Expr, trips: Expr) -> Vec<Stmt> {
        let Var { name, ty, .. } = self.unit.vars[header.index].clone();
        // The first barrier also lets other lanes load what this one has stored by itself.
        let barrier = self.perform("ox_sync_lanes", vec![tiles.lanes.clone()]);
        let mut body = vec![barrier.clone()];
        let trips = self.named(&mut body, "trips", trips);
        let first = (header.first.clone() + done * header.step.clone()).cast(ty.clone());
        let first = self.named(&mut body, &format!("{name}_first"), first);
        let last = (first.clone() + (trips.clone() - 1) * header.step.clone()).cast(ty);
        let last = self.named(&mut body, &format!("{name}_last"), last);
        let is_forward = header.step.as_int() == Some(1);
        let lowest = if is_forward { &first } else { &last };
        let (mut work, mut stores) = (header.body.clone(), Vec::new());
        for &(row, tile) in &tiles.of_rows {
            let start = self.start_of(row, header.index, lowest);
            let to_copy = |part| tiles.to_copy(self.unit, row, tile, &start, part);
            let to_load = match (row.is_read, is_forward) {
                (true, _) => [int(0), trips.clone() + int(row.span())],
                (false, true) => [int(0), int(row.span())],
                (false, false) => [trips.clone(), int(row.span())],
            };
            if to_load[1].as_int() != Some(0) {
                let room = int(tiles.width) - to_load[0].clone();
                body.push(self.perform("OX_LOAD_TILES", [to_copy(to_load), vec![room]].concat()));
            }
            stores.extend(
                row.written.map(|at| self.perform("OX_STORE_TILES", to_copy([int(at), trips.clone()]))),
            );
            redirect(&mut work, row, tile, &(self.unit.value(header.index) - lowest.clone()).cast(Type::I32));
        }
        let inner = Loop { id: self.unit.new_loop(), first, last, body: work, ..header.clone_without_body() };
        [body, vec![barrier.clone(), StmtKind::Loop(Box::new(inner)).at(self.span), barrier], stores].concat()
    }

    /// Whether a thread's first elements lie where wide accesses can reach them, if `index` starts at `first`.
    pub fn are_aligned(&self, rows: &[Row], items: i64, index: VarId, first: &Expr) -> Expr {
        let is_aligned = |row: &Row| {
            let bytes = Expr::int(items * i64::from(row.element_bytes), Type::I32);
            support("ox_is_aligned", vec![self.start_of(row, index, first), bytes], Type::Bool)
        };
        Expr::all_of(rows.iter().map(is_aligned)).unwrap_or(Expr::int(1, Type::I32))
    }

    /// Runs `work` for `items` values of `index` from `first` on, with one access for each row.
    pub fn widened(
        &mut self,
        rows: &[Row],
        items: i64,
        index: VarId,
        first: &Expr,
        work: &[Stmt],
    ) -> Vec<Stmt> {
        let (mut body, mut stores, mut work) = (Vec::new(), Vec::new(), work.to_vec());
        let item = self.unit.new_local("item", Type::I32, self.span);
        for row in rows {
            let Var { name, ty, .. } = self.unit.vars[row.var()].clone();
            let held = self.array(&mut body, &format!("{name}_items"), ty, items);
            let arguments =
                vec![self.unit.address(held.into(), Access::ReadWrite), self.start_of(row, index, first)];
            body.extend(row.is_read.then(|| self.perform("OX_LOAD_WIDE", arguments.clone())));
            stores.extend(row.written.map(|_| self.perform("OX_STORE_WIDE", arguments)));
            redirect(&mut work, row, held, &self.unit.value(item));
        }
        let value = (first.clone() + self.unit.value(item)).cast(self.unit.vars[index].ty.clone());
        work.insert(0, self.declare(index, Some(value)));
        let bounds = [0, items - 1, 1].map(|bound| Expr::int(bound, Type::I32));
        body.push(self.styled_loop(item, LoopStyle::Unrolled, bounds, work));
        [body, stores].concat()
    }

    /// The address of the row's lowest element when the index has this value.
    fn start_of(&self, row: &Row, index: VarId, value: &Expr) -> Expr {
        let mut place = row.places[0].0.clone();
        place.subscripts[0].substitute(index, value);
        self.unit.address(place, Access::ReadWrite)
    }
}

fn int(value: u32) -> Expr {
    Expr::int(value.into(), Type::I32)
}

/// Has `work` use `copy` for the row. `position` is where its lowest place is in the copy.
fn redirect(work: &mut [Stmt], row: &Row, copy: VarId, position: &Expr) {
    each_part_in_mut(work, &mut |part| {
        if let Part::Place(place, _) = part
            && let Some((_, distance)) = row.places.iter().find(|(own, _)| own == place)
        {
            *place = Place::element(copy, vec![position.clone() + i64::from(*distance)]);
        }
    });
}
