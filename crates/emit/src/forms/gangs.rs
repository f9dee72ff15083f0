//! The GPU form of gangs, workers and vector lanes.
//!
//! Outside vector loops all threads of a group run the code together, each on its own copies of the private
//! scalars. What would change shared memory is left to the group's first thread.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use oxacc_ir::visit::{Part, any_stmt, each_part_in, each_stmt};
use oxacc_ir::*;
use oxacc_plan::{Gangs, Kernel, Memory, Partition, Partitioned};

use super::builder::{collapsed, coordinate, is_zero, size_of, support, total};
use super::hazards::Touches;
use super::lane::Lane;
use super::reduction::Among;
use super::{Builder, Interface, declared_in};
use crate::c::LoopStyle;

/// The threads that run a piece of code together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Block,
    Worker,
}

/// Writes one statement list that a group runs together.
struct Together<'a, 'b> {
    builder: &'a mut Builder<'b>,
    code: &'a Partitioned,
    group: Group,
    /// Accesses since the last barrier.
    pending: Touches,
    done: Vec<Stmt>,
    /// Statements that are next, for the first thread alone.
    alone: Vec<Stmt>,
}

impl Builder<'_> {
    pub fn gangs_on_gpu(&mut self, gangs: &Gangs, kernel: &Kernel, interface: &Interface) -> Vec<Stmt> {
        let work = [self.begin_reductions(&kernel.reductions), gangs.code.body.clone()].concat();
        let mut body = self.together(&gangs.code, Group::Block, Touches::default(), work);
        // With the lanes known, a worker's reductions unroll and its masks are simple.
        if let [Some(lanes @ (1 | 2 | 4 | 8 | 16 | 32)), Some(2..)] =
            [&gangs.vector_length, &gangs.workers].map(|size| size.as_ref().and_then(Expr::as_int))
        {
            let has_lanes =
                Expr::binary(BinaryOp::Equal, coordinate("blockDim", 0), Expr::int(lanes, Type::I32));
            body.insert(0, self.perform("__builtin_assume", vec![has_lanes]));
        }
        self.span = kernel.span;
        body.extend(self.finish_on_gpu(
            kernel,
            interface,
            support("ox_block_in_grid", Vec::new(), Type::I64),
        ));
        body
    }

    pub fn routine_on_gpu(&mut self, code: &Partitioned, group: Group) -> Vec<Stmt> {
        self.together(code, group, Touches::default(), code.body.clone())
    }

    fn together(&mut self, code: &Partitioned, group: Group, pending: Touches, body: Vec<Stmt>) -> Vec<Stmt> {
        let mut list = Together { builder: self, code, group, pending, done: Vec::new(), alone: Vec::new() };
        body.into_iter().for_each(|stmt| list.add(stmt));
        list.flush();
        list.done
    }
}

impl Together<'_, '_> {
    fn add(&mut self, stmt: Stmt) {
        let whole = std::slice::from_ref(&stmt);
        let has_effect = self.builder.touches(whole).writes();
        let needs_all = any_stmt(whole, &|stmt| self.needs_all(stmt));
        self.builder.span = stmt.span;
        match stmt.kind {
            StmtKind::Loop(header) if let Some(partition) = self.code.loops.get(&header.id) => {
                self.shared_loop(*header, partition);
            }
            StmtKind::Declare(var, Some(value)) if has_effect && !self.is_address(var) => {
                self.push(self.builder.declare_for(var, &value));
                self.add(self.builder.assign(var, value));
            }
            StmtKind::Declare(..) if !has_effect && !needs_all => self.by_all(stmt),
            _ if needs_all || can_jump_across(&stmt) || matches!(stmt.kind, StmtKind::Declare(..)) => {
                self.take_apart(stmt)
            }
            _ if has_effect => self.alone.push(stmt),
            _ => self.by_all(stmt),
        }
    }

    fn is_address(&self, var: VarId) -> bool {
        matches!(self.builder.unit.vars[var].storage, Storage::Indirect)
    }

    /// Whether every thread of the group must reach the statement.
    fn needs_all(&self, stmt: &Stmt) -> bool {
        let calls = |part: Part<&Expr, &Place>| {
            let test = |expr: &Expr| routine_level(self.builder.unit, expr).is_some();
            match part {
                Part::Expr(expr) => expr.any(&test),
                Part::Place(place, _) => place.indices().any(|index| index.any(&test)),
            }
        };
        stmt.parts().into_iter().any(calls)
            || match &stmt.kind {
                StmtKind::Loop(header) => self.code.loops.contains_key(&header.id),
                StmtKind::Declare(var, _) => {
                    self.builder.homes.get(var).is_some_and(|home| home.memory == Memory::Dynamic)
                }
                _ => false,
            }
    }

    /// Adds a statement that all threads must pass through, though some of its parts are for one alone.
    fn take_apart(&mut self, mut stmt: Stmt) {
        if let StmtKind::While { condition, body } = &mut stmt.kind
            && condition.any(&|expr| self.has_own_effect(expr))
        {
            let label = self.builder.unit.new_label();
            let test = std::mem::replace(condition, Expr::int(1, Type::I32));
            let leave = vec![StmtKind::Leave(label).at(stmt.span)];
            body.insert(0, self.builder.when(Expr::unary(UnaryOp::Not, test), leave));
            return self.add(StmtKind::Block(Some(label), vec![stmt]).at(self.builder.span));
        }
        if let StmtKind::Evaluate(call) = &mut stmt.kind
            && routine_level(self.builder.unit, call).is_some()
        {
            call.parts_mut().into_iter().for_each(|part| self.hoist_effects(part));
            return self.call(call.clone(), None);
        }
        stmt.parts_mut().into_iter().for_each(|part| self.hoist_effects(part));
        if matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Evaluate(_) | StmtKind::Atomic(_)) {
            return self.add(stmt);
        }
        let own = self.builder.own_touches(&stmt);
        self.wait_for(&own);
        let all = self.builder.touches(std::slice::from_ref(&stmt));
        let mut on_entry = self.pending.clone();
        if matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. }) {
            on_entry.add(&all);
        }
        let retests = matches!(stmt.kind, StmtKind::While { .. }) && all.conflicts_with(&own);
        for body in stmt.bodies_mut() {
            *body = self.builder.together(self.code, self.group, on_entry.clone(), std::mem::take(body));
            if retests {
                *body = vec![self.builder.block(std::mem::take(body)), self.barrier()];
            }
        }
        self.pending.add(&if holds_label(&stmt) { Touches::everything() } else { all });
        self.push(stmt);
    }

    fn has_own_effect(&self, expr: &Expr) -> bool {
        let writes = |part: Part<&Expr, &Place>| matches!(part, Part::Place(place, access) if access.writes() && !self.builder.is_replicated(place));
        let is_given_memory = |part: Part<&Expr, &Place>| match part {
            Part::Expr(argument) => argument.parts().into_iter().any(writes),
            place => writes(place),
        };
        matches!(expr.kind, ExprKind::Call(..) | ExprKind::Verbatim(_))
            && (self.builder.unit.reach(expr) == Reach::Writes
                || routine_level(self.builder.unit, expr).is_some()
                || expr.parts().into_iter().any(is_given_memory))
    }

    /// Makes each call that has an effect a statement of its own, and leaves its result in its place.
    fn hoist_effects(&mut self, part: Part<&mut Expr, &mut Place>) {
        let expr = match part {
            Part::Expr(expr) => expr,
            Part::Place(place, _) => {
                return place.indices_mut().for_each(|index| self.hoist_effects(Part::Expr(index)));
            }
        };
        if !expr.any(&|inner| self.has_own_effect(inner)) {
            return;
        }
        let choice = as_choice(expr);
        // Text may evaluate only some of its holes, so it stays whole if one thread can run it.
        let stays_whole = matches!(expr.kind, ExprKind::Verbatim(_))
            && !expr.any(&|inner| routine_level(self.builder.unit, inner).is_some());
        if choice.is_none() && !stays_whole {
            expr.parts_mut().into_iter().for_each(|part| self.hoist_effects(part));
            if !self.has_own_effect(expr) {
                return;
            }
        }
        let result = self.builder.unit.new_local("result", expr.ty.clone(), self.builder.span);
        let hoisted = std::mem::replace(expr, self.builder.unit.value(result));
        if matches!(hoisted.ty, Type::Opaque(_)) {
            self.builder.unit.vars[result].typing = Typing::Deduced;
        }
        self.push(self.builder.declare_for(result, &hoisted));
        match choice {
            Some([condition, then, otherwise]) => {
                let [then, otherwise] =
                    [then, otherwise].map(|value| vec![self.builder.assign(result, value)]);
                self.add(StmtKind::If { condition, then, otherwise }.at(self.builder.span));
            }
            None => self.call(hoisted, Some(result)),
        }
    }

    fn call(&mut self, call: Expr, result: Option<VarId>) {
        let level = routine_level(self.builder.unit, &call);
        let stmt = match result {
            Some(result) => self.builder.assign(result, call),
            None => StmtKind::Evaluate(call).at(self.builder.span),
        };
        if level.is_none() {
            return self.alone.push(stmt);
        }
        self.wait_for(&Touches::everything());
        if level == Some(Level::Vector) && self.group == Group::Block {
            self.push(self.builder.when(is_zero(coordinate("threadIdx", 1)), vec![stmt]));
            self.broadcast(result);
        } else {
            self.push(stmt);
        }
    }

    fn shared_loop(&mut self, header: Loop, partition: &Partition) {
        let span = self.builder.span;
        let touches = self.builder.touches(&[StmtKind::Loop(Box::new(header.clone())).at(span)]);
        let (headers, inside) = collapsed(header, partition.inner_loops);
        self.wait_for(&touches);
        let mut body = Vec::new();
        let ranges = self.builder.ranges(&mut body, &headers);
        body.extend(self.builder.begin_reductions(&partition.reductions));
        let reused = self.builder.reused(&touches);
        let inside = match partition.innermost {
            Level::Gang => self.builder.together(self.code, Group::Block, reused, inside),
            Level::Worker => self.builder.together(self.code, Group::Worker, reused, inside),
            Level::Vector => inside,
        };
        self.builder.span = span;
        let is_short = partition.outermost != Level::Gang
            && matches!(&headers[..], [only] if self.builder.unit.vars[only.index].ty == Type::I32);
        let ty = if is_short { Type::I32 } else { Type::I64 };
        let mut count = total(&ranges, &ty);
        let gang = place_among(partition, Level::Gang..=Level::Gang, &ty);
        let chunks =
            partition.chunk.as_ref().map(|it| self.builder.chunks(&mut body, it, count.clone(), gang));
        let mut outermost = partition.outermost;
        if let Some(chunks) = &chunks {
            (count, outermost) = (chunks.count.clone(), Level::Worker);
        }
        let [first, step] = place_among(partition, partition.innermost..=outermost, &ty);
        let indices = |builder: &Builder, own: Expr| {
            builder.indices_at(&ranges, chunks.as_ref().map_or(own.clone(), |chunks| chunks.number(own)))
        };
        let name = format!("{}_number", self.builder.unit.vars[headers[0].index].name);
        let style =
            if partition.outermost == Level::Gang { LoopStyle::Striding } else { LoopStyle::Ascending };
        let items = if self.builder.variant.is_fast { i64::from(partition.items) } else { 1 };
        // With no store in the way, items that are written out overlap their loads in a row's last batch too.
        let is_written_out = partition.outermost != Level::Gang && !touches.writes();
        let lane = Lane { items, step: step.clone(), count: count.clone(), is_written_out };
        body.push(self.builder.up_to(&name, style, [first, count, step * items], |builder, start| {
            let iteration = |builder: &Builder, number| [indices(builder, number), inside.clone()].concat();
            lane.run_items(builder, start, &partition.reductions, iteration)
        }));
        let first_lane = (partition.innermost == Level::Worker).then(|| is_zero(coordinate("threadIdx", 0)));
        if partition.innermost != Level::Gang {
            body.extend(self.builder.reduce_among(
                &partition.reductions,
                Among::Group(self.group),
                first_lane,
            ));
        }
        let results = self.builder.add_to_targets(&partition.reductions);
        let results_touch = self.builder.touches(&results);
        body.extend(self.builder.together(self.code, self.group, self.pending.clone(), results));
        self.pending.add(&results_touch);
        self.push(self.builder.block(body));
    }

    fn by_all(&mut self, stmt: Stmt) {
        self.wait_for(&self.builder.touches(std::slice::from_ref(&stmt)));
        self.push(stmt);
    }

    /// Adds a barrier if code that `touches` memory needs one before it, and counts that code as run.
    fn wait_for(&mut self, touches: &Touches) {
        self.flush();
        if self.pending.conflicts_with(touches) {
            self.done.push(self.barrier());
            self.pending = Touches::default();
        }
        self.pending.add(touches);
    }

    fn push(&mut self, stmt: Stmt) {
        self.flush();
        self.done.push(stmt);
    }

    /// Has the first thread run what is waiting for it, and tell the others how that changed its variables.
    fn flush(&mut self) {
        let alone = std::mem::take(&mut self.alone);
        if alone.is_empty() {
            return;
        }
        self.wait_for(&self.builder.touches(&alone));
        let mut changed = BTreeSet::new();
        each_stmt(&alone, &mut |stmt| {
            if let StmtKind::Loop(header) = &stmt.kind
                && !self.builder.style.loops.contains_key(&header.id)
            {
                changed.extend(self.builder.is_replicated(&header.index.into()).then_some(header.index));
            }
        });
        each_part_in(&alone, &mut |part| match part {
            Part::Place(place, access) if access.writes() && self.builder.is_replicated(place) => {
                changed.insert(place.var);
            }
            _ => {}
        });
        let changed = &changed - &declared_in(&alone);
        let first = match self.group {
            Group::Block => support("ox_thread_in_block", Vec::new(), Type::I32),
            Group::Worker => coordinate("threadIdx", 0),
        };
        self.done.push(self.builder.when(is_zero(first), alone));
        self.broadcast(changed);
    }

    fn broadcast(&mut self, vars: impl IntoIterator<Item = VarId>) {
        let name = if self.group == Group::Block { "ox_broadcast_block" } else { "ox_broadcast_worker" };
        for var in vars {
            let address = self.builder.unit.address(var.into(), Access::ReadWrite);
            self.done.push(self.builder.perform(name, vec![address, size_of(self.builder.unit, var)]));
        }
    }

    fn barrier(&self) -> Stmt {
        let name = if self.group == Group::Block { "ox_sync_block" } else { "ox_sync_worker" };
        self.builder.perform(name, Vec::new())
    }
}

/// The calling thread's number among those that share a loop at these levels, and how many they are.
fn place_among(partition: &Partition, shared: RangeInclusive<Level>, ty: &Type) -> [Expr; 2] {
    let dimension = usize::from(partition.gang_dimension);
    let levels = [
        (Level::Gang, coordinate("blockIdx", dimension), coordinate("gridDim", dimension)),
        (Level::Worker, coordinate("threadIdx", 1), coordinate("blockDim", 1)),
        (Level::Vector, coordinate("threadIdx", 0), coordinate("blockDim", 0)),
    ];
    (levels.into_iter())
        .filter(|(level, ..)| shared.contains(level))
        .map(|(_, index, size)| [index.cast(ty.clone()), size.cast(ty.clone())])
        .reduce(|[number, count], [index, size]| [number * size.clone() + index, count * size])
        .unwrap_or([0, 1].map(|value| Expr::int(value, ty.clone())))
}

/// The condition and the two values of an expression that evaluates only one of them.
fn as_choice(expr: &Expr) -> Option<[Expr; 3]> {
    let truth = |value| Expr::int(value, expr.ty.clone());
    let test = |value: &Expr| Expr::unary(UnaryOp::Not, Expr::unary(UnaryOp::Not, value.clone()));
    match &expr.kind {
        ExprKind::Select(operands) => Some((**operands).clone()),
        ExprKind::Binary(BinaryOp::And, left, right) => Some([(**left).clone(), test(right), truth(0)]),
        ExprKind::Binary(BinaryOp::Or, left, right) => Some([(**left).clone(), truth(1), test(right)]),
        _ => None,
    }
}

fn routine_level(unit: &Unit, expr: &Expr) -> Option<Level> {
    match expr.kind {
        ExprKind::Call(Callee::Function(id), _) => unit.functions[id].level,
        _ => None,
    }
}

fn holds_label(stmt: &Stmt) -> bool {
    visit::has_labels(std::slice::from_ref(stmt))
}

/// Whether control can enter or leave the statement other than at its ends.
fn can_jump_across(stmt: &Stmt) -> bool {
    let (mut left, mut blocks, mut jumps) = (BTreeSet::new(), BTreeSet::new(), false);
    each_stmt(std::slice::from_ref(stmt), &mut |stmt| match stmt.kind {
        StmtKind::Leave(label) => drop(left.insert(label)),
        StmtKind::Block(Some(label), _) => drop(blocks.insert(label)),
        StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Return(_) => jumps = true,
        _ => {}
    });
    jumps || !left.is_subset(&blocks)
}
