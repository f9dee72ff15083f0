//! Gives levels to the parallel loops of a kernel or routine, from the outside in.

use std::collections::BTreeMap;

use oxacc_ir::*;

use super::demand::{
    harmless_count, host_count, inner_demand, joined_loops, room_in_a_row, stated_demand, stays_in_lane,
    total_count, wants_threads,
};
use super::{Setting, registers, tuning};
use crate::analysis::nests::*;
use crate::analysis::reduction::reductions;
use crate::analysis::references::References;
use crate::analysis::uses::{Uses, Vars, is_local_array};
use crate::context::Context;
use crate::model::{GangCount, Gangs, Partition, Partitioned};

pub struct Partitioner<'a, 'b> {
    cx: &'a mut Context<'b>,
    references: References,
    uses: Uses,
    /// The user's clauses, to which those on loops are added.
    setting: Setting,
    /// The gangs' shares of reductions that cover the whole kernel.
    totals: Vars,
    loops: BTreeMap<LoopId, Partition>,
    gang_counts: BTreeMap<u8, GangCount>,
    /// The lanes of each worker, once a loop has been given several workers with few lanes.
    few_lanes: Option<Lanes>,
    may_use_gangs: bool,
    /// The iterations of each vector loop, or a likely bound on them, where the host can work that out.
    row_lengths: Vec<Option<Expr>>,
}

/// The outermost level that is still free, and for gangs the highest dimension.
type Room = Option<(Level, u8)>;

const HIGHEST_GANG_DIMENSION: u8 = 2;

impl<'a, 'b> Partitioner<'a, 'b> {
    pub fn new(cx: &'a mut Context<'b>, body: &[Stmt], setting: &Setting, totals: Vars) -> Self {
        Partitioner {
            references: References::of(cx.unit, &cx.views, body),
            uses: Uses::of(cx.unit, body),
            cx,
            setting: setting.clone(),
            totals,
            loops: BTreeMap::new(),
            gang_counts: BTreeMap::new(),
            few_lanes: None,
            may_use_gangs: false,
            row_lengths: Vec::new(),
        }
    }

    pub fn share(&mut self, body: &[Stmt], outermost: Option<Level>) {
        self.may_use_gangs |= outermost == Some(Level::Gang);
        self.share_within(body, outermost.map(|level| (level, HIGHEST_GANG_DIMENSION)), &[]);
    }

    /// The partitions, and the shape of a launch, without its code.
    pub fn finish(mut self) -> (BTreeMap<LoopId, Partition>, Gangs) {
        let int = |value| Expr::int(value, Type::I32);
        if self.uses.routine_level == Some(Level::Gang) {
            self.gang_counts.entry(0).or_insert(GangCount::Any);
        }
        let dimensions = self.gang_counts.keys().last().map_or(1, |highest| highest + 1);
        let stated = self.setting.num_gangs.iter().cloned().map(GangCount::Exactly);
        let gangs =
            (0..dimensions.max(stated.len() as u8)).zip(stated.map(Some).chain(std::iter::repeat(None)));
        let gangs = gangs.map(|(dimension, stated)| {
            let chosen = self.gang_counts.remove(&dimension).filter(|_| self.setting.num_gangs.is_empty());
            stated.or(chosen).filter(|_| self.may_use_gangs).unwrap_or(GangCount::Exactly(int(1)))
        });
        let gangs = gangs.collect();

        let ends_at = |level| self.loops.values().any(|partition| partition.innermost == level);
        let uses_lanes = ends_at(Level::Vector) || self.uses.routine_level.is_some();
        let needs_workers = ends_at(Level::Worker) || self.uses.routine_level >= Some(Level::Worker);
        let workers = match self.few_lanes {
            _ if !(needs_workers || uses_lanes) => Some(int(1)),
            _ if self.setting.num_workers.is_some() => self.setting.num_workers,
            Some(lanes) => lanes.fixed().map(|lanes| int(tuning::GANG_THREADS / lanes)),
            None => (!needs_workers).then(|| int(1)),
        };
        let vector_length = if uses_lanes {
            self.setting.vector_length.or(self.few_lanes.and_then(Lanes::fixed).map(int))
        } else {
            Some(int(1))
        };
        let longer = |one, other| Some(Expr::binary(BinaryOp::Max, one?, other?));
        let row_length = self.row_lengths.into_iter().reduce(longer).flatten();
        (self.loops, Gangs { code: Partitioned::default(), gangs, workers, vector_length, row_length })
    }

    fn share_within<'l>(&mut self, body: &'l [Stmt], room: Room, around: &[&'l Loop]) {
        let Some(room) = room else { return };
        for header in outermost_loops(body) {
            let Some((nest, partition)) = self.partition(header, room, around) else {
                self.share_within(&header.body, Some(room), around);
                continue;
            };
            let inner_room = match (partition.innermost, partition.gang_dimension) {
                (Level::Gang, dimension @ 1..) => Some((Level::Gang, dimension - 1)),
                (Level::Gang, _) => Some((Level::Worker, 0)),
                (Level::Worker, _) => Some((Level::Vector, 0)),
                (Level::Vector, _) => None,
            };
            self.note_sizes(&nest, &partition);
            self.share_within(&nest[partition.inner_loops].body, inner_room, &[around, &nest].concat());
            self.loops.insert(header.id, partition);
        }
    }

    fn partition<'l>(
        &mut self,
        header: &'l Loop,
        room: (Level, u8),
        around: &[&'l Loop],
    ) -> Option<(Vec<&'l Loop>, Partition)> {
        if !self.cx.is_parallel(header) {
            return None;
        }
        let mut nest = joined_loops(self.cx, &self.references, header);
        let outermost = if room.0 == Level::Gang && self.may_take_gangs(header) {
            Level::Gang
        } else {
            room.0.min(Level::Worker)
        };
        let gang_dimension = if outermost == Level::Gang { gang_dimension(header).min(room.1) } else { 0 };
        let is_gang_only = outermost == Level::Gang && self.needs_whole_gang(header);
        let chunk =
            if outermost == Level::Gang && self.setting.is_redundant { self.chunk(header) } else { None };
        if is_gang_only || gang_dimension > 0 || chunk.is_some() {
            nest.truncate(1 + header.directive.as_ref().map_or(0, |directive| directive.inner_loops));
        }
        let body = &nest.last()?.body;
        let routine = Uses::of(self.cx.unit, body).routine_level;
        let is_free = nest.iter().all(|header| stated_levels(header).is_empty());
        let firm_demand = if is_free { stated_demand(self.cx, body) } else { routine };
        let has_room = firm_demand < Some(outermost) || gang_dimension > 0;
        let is_wanted = outermost == Level::Gang
            || wants_threads(self.cx, &self.references, &nest, around, self.setting.rows);
        if !has_room || !is_wanted {
            return None;
        }
        let demand = inner_demand(self.cx, &self.references, &[around, &nest].concat(), self.setting.rows);
        let is_worker_loop = nest.iter().any(|header| stated_levels(header).contains(&Level::Worker));
        let innermost = match demand {
            _ if is_gang_only || gang_dimension > 0 => Level::Gang,
            None => Level::Vector,
            Some(_) if outermost < Level::Gang => outermost,
            Some(_) if routine < Some(Level::Worker) && is_worker_loop => Level::Worker,
            Some(Level::Vector) if routine.is_some() || self.takes_few_lanes(body) => Level::Worker,
            Some(_) => Level::Gang,
        };
        // A sparse row is seldom long enough for all of a lane's items, and only a reduction gains from some.
        let is_sparse = outermost == Level::Vector && self.length(&nest).is_none();
        let items = match (nest.len(), innermost) {
            (1, Level::Vector) if !is_sparse || !reductions(header).is_empty() => {
                tuning::items_for_a_lane(self.cx.unit, header, &self.references)
            }
            _ => 1,
        };
        let partition = Partition {
            items,
            outermost,
            innermost,
            gang_dimension,
            chunk,
            inner_loops: nest.len() - 1,
            reductions: Vec::new(),
        };
        Some((nest, partition))
    }

    fn chunk(&mut self, header: &Loop) -> Option<Chunk> {
        Some(match static_chunk(header)? {
            Chunk::Even => Chunk::Even,
            Chunk::Of(size) => Chunk::Of(self.cx.capture("chunk", size, header.directive.as_ref()?.span)),
        })
    }

    /// In redundant code only a `loop` directive can share iterations among gangs. One that names another level
    /// and fills the gang's own variables is taken at its word.
    fn may_take_gangs(&self, header: &Loop) -> bool {
        let levels = stated_levels(header);
        if levels.contains(&Level::Gang) || !self.setting.is_redundant {
            return true;
        }
        let fills_own = || self.gang_outputs(header).any(|var| !self.totals.contains(&var));
        self.cx.decisions[&header.id].is_marked && (levels.is_empty() || !fills_own())
    }

    /// Whether iterations use the gang's variables as scratch space, so that a gang runs one at a time.
    fn needs_whole_gang(&self, header: &Loop) -> bool {
        let is_reduced = |var| reductions(header).iter().any(|reduction| reduction.item.var == var);
        stated_levels(header).iter().all(|&level| level == Level::Gang)
            && self.gang_outputs(header).any(|var| !is_reduced(var))
            || self.setting.is_redundant && has_static_gangs(header)
    }

    /// What a loop writes of the variables that are declared around it.
    fn gang_outputs(&self, header: &Loop) -> impl Iterator<Item = VarId> {
        let outputs: Vec<VarId> = Uses::of(self.cx.unit, &header.body).outputs().collect();
        outputs.into_iter().filter(|var| {
            let is_own = self.uses.declared.contains(var) || self.totals.contains(var);
            is_own && matches!(self.cx.unit.vars[*var].storage, Storage::Local)
        })
    }

    /// Whether the vector loops in `body` are short, and they fill no array of its own, which shared memory would
    /// serve. If they do fill one, short loops make each gang a single warp.
    fn takes_few_lanes(&mut self, body: &[Stmt]) -> bool {
        let unit = &self.cx.unit;
        let uses = Uses::of(unit, body);
        let (mut lanes, mut shared) = (Vec::new(), &uses.escaped | &uses.atomic);
        visit::each_stmt(body, &mut |stmt| {
            let Some(header) = as_loop(stmt).filter(|header| self.cx.is_parallel(header)) else { return };
            lanes.push(self.lanes_for(header));
            if !stays_in_lane(self.cx, &self.references, header) {
                shared.extend(Uses::of(unit, &header.body).outputs());
            }
        });
        let is_shared = |var: &VarId| shared.contains(var) || !registers::can_hold(unit, &unit.vars[*var]);
        let shares_array = uses.declared.iter().any(|var| is_local_array(&unit.vars[*var]) && is_shared(var));
        let lanes = lanes.into_iter().collect::<Option<Vec<_>>>().and_then(|lanes| lanes.into_iter().max());
        let lanes = match &self.setting.vector_length {
            Some(stated) => Lanes::stated(stated),
            None => lanes,
        };
        if shares_array {
            if let Some(Lanes::Fixed(_)) = lanes {
                self.setting.vector_length.get_or_insert(Expr::int(tuning::WARP, Type::I32));
            }
            return false;
        }
        self.few_lanes = self.few_lanes.max(lanes);
        lanes.is_some()
    }

    fn lanes_for(&self, header: &Loop) -> Option<Lanes> {
        if let Some(size) =
            header.directive.as_ref().and_then(|directive| directive.vector.as_ref()?.size.as_ref())
        {
            return Lanes::stated(size);
        }
        match total_count(&self.references, &[header]) {
            Some(count) => (count <= tuning::LONGEST_SHORT_VECTOR_LOOP)
                .then(|| Lanes::Fixed(tuning::lanes_for_short_loop(count, !reductions(header).is_empty()))),
            None => {
                let is_sparse = self.references.range(header.id)?.last.is_none();
                (is_sparse || self.length(&[header]).is_some()).then_some(Lanes::ChosenAtLaunch)
            }
        }
    }

    fn length(&self, nest: &[&Loop]) -> Option<Expr> {
        harmless_count(self.cx.unit, nest, &self.uses)
    }

    fn note_sizes(&mut self, nest: &[&Loop], partition: &Partition) {
        for directive in nest.iter().filter_map(|header| header.directive.as_ref()) {
            let clauses = [
                ("num_workers", &directive.worker, &mut self.setting.num_workers),
                ("vector_length", &directive.vector, &mut self.setting.vector_length),
            ];
            for (name, clause, size) in clauses.into_iter().filter(|(_, _, size)| size.is_none()) {
                *size = clause
                    .as_ref()
                    .and_then(|clause| Some(self.cx.capture(name, clause.size.as_ref()?, directive.span)));
            }
        }
        if partition.outermost < Level::Gang && partition.innermost == Level::Vector {
            let room = || room_in_a_row(self.cx.unit, &self.references, nest, &self.uses);
            self.row_lengths.push(self.length(nest).or_else(room));
        }
        if partition.outermost == Level::Gang {
            let count = match host_count(self.cx.unit, nest, &self.uses) {
                Some(iterations) if !self.gang_counts.contains_key(&partition.gang_dimension) => {
                    GangCount::For { iterations, innermost: partition.innermost }
                }
                _ => GangCount::Any,
            };
            self.gang_counts.insert(partition.gang_dimension, count);
        }
    }
}

/// The lanes of a worker that is part of a warp.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lanes {
    Fixed(i64),
    /// Only the launch knows how long the rows are. It may also give one worker the whole block.
    ChosenAtLaunch,
}

impl Lanes {
    fn stated(size: &Expr) -> Option<Lanes> {
        size.as_int().filter(|lanes| (1..=tuning::WARP).contains(lanes)).map(Lanes::Fixed)
    }

    fn fixed(self) -> Option<i64> {
        if let Lanes::Fixed(lanes) = self { Some(lanes) } else { None }
    }
}
