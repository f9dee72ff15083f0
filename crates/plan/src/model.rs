//! What the planner decides, in the form that the emitter carries out.
//!
//! In planned code privacy is explicit: every private copy is a local variable with a declaration in
//! the scope that owns it, and loop directives no longer matter.

use std::collections::BTreeMap;

use oxacc_ir::{BinaryOp, Chunk, DataClause, Expr, Level, Loop, LoopId, Place, SiteId, Stmt, Unit, VarId};
use oxacc_source::Span;

use crate::analysis::uses::Uses;

#[derive(Clone, Debug)]
pub struct RegionPlan {
    /// What is mapped around the whole region. It covers every host variable that a kernel takes as
    /// [`Passing::Address`].
    pub data: Vec<Mapping>,
    pub steps: Vec<Step>,
}

/// Neighbouring regions that run as one, at the site of the last, if all of `data` is already present and the
/// condition holds. Otherwise each runs there by its own plan. The sites before the last do nothing.
#[derive(Clone, Debug)]
pub struct Joint {
    pub sites: Vec<SiteId>,
    /// A variable may have several sections, which must then lie in one mapping.
    pub data: Vec<Mapping>,
    /// Declarations for the condition and the steps.
    pub snapshots: Vec<Step>,
    pub condition: Condition,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Mapping {
    /// Its section is host code, as in [`Step`].
    pub clause: DataClause,
    /// The user wrote no clause, so whatever part of the variable is already present serves.
    pub is_implicit: bool,
}

/// What the host does for a region, between mapping its data and releasing it.
///
/// Expressions in steps are *host code*: pure device code whose places have no pointer in their paths.
/// Reading a host variable gives its device copy if there is one, and its host value otherwise; an
/// assignment goes to the same place. A local variable lives on the host.
#[derive(Clone, Debug)]
pub enum Step {
    /// Declares a local scalar for the steps after it in its list.
    Declare(VarId, Option<Expr>),
    /// Declares a local scalar with a host variable's own value, whatever the device holds: `firstprivate`.
    Snapshot {
        local: VarId,
        host: VarId,
    },
    Assign(Place, Expr),
    If {
        condition: Condition,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// The header's own body is empty, and its index is a declared local.
    Loop {
        header: Box<Loop>,
        body: Vec<Step>,
    },
    /// Runs `before`, stops unless the condition holds, runs `body`, and repeats.
    While {
        before: Vec<Step>,
        condition: Expr,
        body: Vec<Step>,
    },
    /// Gives a local array device memory while `body` runs. Its dimensions are host code.
    Temporary {
        var: VarId,
        body: Vec<Step>,
    },
    Launch(Box<Kernel>),
}

#[derive(Clone, Debug)]
pub enum Condition {
    Holds(Expr),
    /// In each pair the two stretches of memory do not overlap.
    Disjoint(Vec<[Stretch; 2]>),
    /// The region runs on a GPU, or on the `check` device.
    OnGpu,
    All(Vec<Condition>),
}

/// Elements of a host array, or a host scalar, which need not be mapped.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub var: VarId,
    /// The least and greatest offset in elements. `None` is all that the variable or its mapping holds.
    pub offsets: Option<[Expr; 2]>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    /// A C identifier that is unique in the unit: `reset_20`.
    pub name: String,
    pub span: Span,
    /// Whether every thread of the user's own grid runs its work, which is [`Work::Serial`].
    pub is_cuda: bool,
    /// Each host variable or host-side local that the work uses, in dimensions and reductions too.
    /// [`oxacc_ir::Storage::Value`] variables, and those that only the bounds of a nest's axes use, are not listed.
    pub arguments: Vec<Argument>,
    /// Combined across the whole launch. Every thread of a nest, and every gang otherwise, has its own copy
    /// from the start of the kernel to its end.
    pub reductions: Vec<Accumulator>,
    pub homes: Homes,
    /// How many a thread of the fast GPU form is to have, if that is not left to NVIDIA's assembler.
    pub registers: Option<u32>,
    pub work: Work,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub var: VarId,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A variable without dimensions, read as host code reads it. Each thread has a copy that it may change.
    Value,
    /// Mapped or temporary memory. `is_written` also covers what pointers in it lead to.
    Address { is_written: bool },
    /// A variable without dimensions that the kernel may read and write in place. If it is not present, it is
    /// copied to the device and back for this launch alone. It needs no mapping.
    Result,
    /// A read-only copy of the host's own values, made for this launch: the source of a `firstprivate`
    /// array. Every extent is known: for a section, the planner makes a host variable that is just that part.
    Upload,
}

#[derive(Clone, Debug)]
pub enum Work {
    /// One thread runs it.
    Serial(Vec<Stmt>),
    Nest(Nest),
    Gangs(Gangs),
}

/// A rectangular space of independent iterations, each run whole by one thread.
#[derive(Clone, Debug)]
pub struct Nest {
    /// CUDA's x, then y, then z, which all the axes after the second share. On the CPU the first is innermost.
    pub axes: Vec<Axis>,
    /// What each thread runs once before its iterations: copies for `firstprivate`.
    pub setup: Vec<Stmt>,
    pub body: Vec<Stmt>,
    /// Variables that the nest only adds to atomically. A block may gather its additions before it makes them.
    pub tallies: Vec<VarId>,
    /// Whether the body ends in a short loop whose trips a block may deal out among its threads, when no arrays
    /// overlap. Only declarations come before it, and no axis has several items.
    pub is_spread: bool,
    /// The sequential loops whose rows go through shared memory when no arrays overlap. If there are any, no axis
    /// has several items, and `threads` is at most [`crate::tuning::STAGING_THREADS`].
    pub staged: BTreeMap<LoopId, Staging>,
    /// The arrays whose elements for a thread's items can move as one. If there are any, only the first axis has
    /// several items.
    pub wide: Vec<Row>,
    /// On the CPU, how many iterations along the first axis run side by side through the loops in the body.
    /// It is 1 if the body holds a label.
    pub cpu_items: u32,
    /// Whether it reads neighbouring planes, so that a core should take them in strips that its cache can hold.
    pub has_cpu_strips: bool,
    /// Host code for the user's `vector_length` times `num_workers`.
    pub threads: Option<Expr>,
    /// Host code for the most blocks that the user allows.
    pub gangs: Option<Expr>,
    /// A rough count of the operations in one iteration.
    pub cost: u32,
    /// Whether only odd programs run it, so that a fast form is not worth compiling.
    pub is_rare: bool,
}

#[derive(Clone, Debug)]
pub struct Axis {
    /// Its bounds are host code and its body is empty. The emitter declares the index, a local variable.
    pub header: Loop,
    /// Host code for the threads of a block along this axis, from `vector(16)` or `tile`.
    pub threads: Option<Expr>,
    /// How many iterations one thread runs side by side. Above 1 only on the first three axes, and only if
    /// the body holds no label.
    pub items: u32,
}

/// The elements of an array that a loop goes along, one further in each trip.
#[derive(Clone, Debug)]
pub struct Row {
    /// All that the loop names of the array, each with its distance from the first. Every trip touches the first
    /// and the last, and nothing in the loop changes their subscripts but its index.
    pub places: Vec<(Place, u32)>,
    pub element_bytes: u32,
    /// Otherwise each trip sets a new element, and reads only that and those behind it.
    pub is_read: bool,
    /// The distance of the place that every trip writes. No other is written.
    pub written: Option<u32>,
}

/// Neighbouring threads copy one another's rows in and out, a tile at a time. The loop's bounds are the same in all.
#[derive(Clone, Debug)]
pub struct Staging {
    pub rows: Vec<Row>,
    /// The elements in a tile: a power of two.
    pub width: u32,
}

/// OpenACC's full model: gangs of workers of vector lanes, with code between the loops.
#[derive(Clone, Debug)]
pub struct Gangs {
    pub code: Partitioned,
    /// Host code, for each gang dimension in use.
    pub gangs: Vec<GangCount>,
    /// Host code. `None` leaves the choice to the launch; the constant 1 if nothing uses the level.
    pub workers: Option<Expr>,
    pub vector_length: Option<Expr>,
    /// Host code for the most iterations that a vector loop is likely to have, which guides the launch's choice.
    pub row_length: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum GangCount {
    Exactly(Expr),
    /// Enough for a loop of this many iterations, which the gangs share with these inner levels.
    For {
        iterations: Expr,
        innermost: Level,
    },
    /// Enough to fill the device.
    Any,
}

/// Code in which some loops are shared out. Code outside vector loops behaves as if one lane ran it.
#[derive(Clone, Debug, Default)]
pub struct Partitioned {
    pub body: Vec<Stmt>,
    pub loops: BTreeMap<LoopId, Partition>,
}

/// The levels from `outermost` to `innermost` share a loop's iterations.
///
/// No level is skipped on the way in, other than between gang dimensions: a loop directly inside a gang
/// loop starts at `Worker` or at another gang dimension. A loop that holds no shared loop and calls no
/// parallel routine ends at `Vector`, unless it is a gang loop that writes the gang's own variables or is
/// along a higher gang dimension. Nothing jumps out of a shared loop.
#[derive(Clone, Debug)]
pub struct Partition {
    pub outermost: Level,
    pub innermost: Level,
    pub gang_dimension: u8,
    /// Set if the gangs must take chunks in turn. A size reads only [`oxacc_ir::Storage::Value`] variables.
    pub chunk: Option<Chunk>,
    /// How many tightly nested rectangular loops inside this one are collapsed with it.
    /// The emitter declares all the indices, which are local variables.
    pub inner_loops: usize,
    /// How many iterations a lane runs side by side when no arrays overlap. Above 1 only for a single loop that
    /// ends at `Vector` and holds no label.
    pub items: u32,
    /// Combined among the workers and lanes of this loop when it ends. Never across gangs.
    pub reductions: Vec<Accumulator>,
}

/// The emitter declares `private`, sets it to the operator's identity, and at the end combines all copies
/// with `target`. For an array, `target` is a whole array, of which the elements within the bounds of
/// `private` take part. A struct is reduced member by member.
#[derive(Clone, Debug)]
pub struct Accumulator {
    pub op: BinaryOp,
    pub private: VarId,
    pub target: Place,
}

/// Where local variables live. One that is not listed has a constant size and is each thread's own. If it is
/// declared outside a vector loop, all lanes keep their copies equal, so no worker or vector loop in its scope
/// may write it, and no parallel routine may be given its address for writing.
pub type Homes = BTreeMap<VarId, Home>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    /// There is one copy for each gang, worker or lane.
    pub owner: Level,
    pub memory: Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// CUDA shared memory, for something of constant size that a gang owns.
    Shared,
    /// Device memory set aside for the launch. The dimensions read only kernel arguments that keep their
    /// value. If interleaved, neighbouring lanes' elements are neighbours, so its address is never taken.
    Scratch { is_interleaved: bool },
    /// Allocated where it is declared, because only the device knows the size, or in a routine.
    Dynamic,
}

#[derive(Clone, Debug)]
pub struct RoutinePlan {
    pub code: Partitioned,
    pub homes: Homes,
}

impl Condition {
    pub(crate) fn uses(&self, unit: &Unit) -> Uses {
        Uses::of_exprs(unit, self.exprs())
    }

    fn exprs(&self) -> Vec<&Expr> {
        match self {
            Condition::Holds(test) => vec![test],
            Condition::OnGpu => Vec::new(),
            Condition::Disjoint(pairs) => {
                pairs.iter().flatten().flat_map(|stretch| &stretch.offsets).flatten().collect()
            }
            Condition::All(conditions) => conditions.iter().flat_map(Condition::exprs).collect(),
        }
    }
}

impl Work {
    /// All its statements, without the loops of a nest's axes.
    pub(crate) fn code(&self) -> Vec<Stmt> {
        match self {
            Work::Serial(body) => body.clone(),
            Work::Nest(nest) => [nest.setup.as_slice(), &nest.body].concat(),
            Work::Gangs(gangs) => gangs.code.body.clone(),
        }
    }
}

impl Row {
    pub fn var(&self) -> VarId {
        self.places[0].0.var
    }

    /// The distance from its first place to its last.
    pub fn span(&self) -> u32 {
        self.places.last().map_or(0, |(_, distance)| *distance)
    }

    /// How many 8-byte words a tile takes.
    pub fn words(&self, width: u32) -> u32 {
        (self.element_bytes * width).div_ceil(8)
    }
}

impl Staging {
    pub fn words(&self) -> u32 {
        self.rows.iter().map(|row| row.words(self.width)).sum()
    }
}

impl Gangs {
    pub(crate) fn is_one_gang(&self) -> bool {
        self.gangs.iter().all(|count| matches!(count, GangCount::Exactly(count) if count.as_int() == Some(1)))
    }
}
