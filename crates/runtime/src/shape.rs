//! Chooses a launch's grid and block. The choice depends only on its inputs, so every run makes the same one.

use oxacc_abi::{GANGS, NEST};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

/// What one form of a kernel has to do. The fields are those of `oxacc_abi::Launch` and `Kernel`.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub model: u32,
    pub iterations: [i64; 3],
    pub items: [u32; 3],
    pub strides: bool,
    pub cost: u32,
    pub depth: [u32; 3],
    pub gangs: [i64; 3],
    pub block: [i64; 3],
    pub threads: i64,
    pub row_length: i64,
    pub scratch: Scratch,
    /// The elements of its largest array.
    pub most_elements: u64,
    pub most_waves: u32,
    /// Its threads work together, in code that counts on no warp being short.
    pub needs_whole_warps: bool,
}

/// Bytes for each owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scratch {
    pub lane: u64,
    pub worker: u64,
    pub gang: u64,
}

/// What a device offers one form of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub block_threads: u64,
    pub processors: u64,
    /// How many threads a processor holds at once.
    pub resident_threads: u64,
    pub scratch_bytes: u64,
    /// With no more than this, tiles of items would leave too few threads to hide the memory's latency.
    pub few_iterations: u64,
}

impl Shape {
    pub const SINGLE: Shape = Shape { grid: [1; 3], block: [1; 3] };

    /// `None` if only a form that strides can do the work.
    pub fn choose(work: &Work, limits: &Limits) -> Option<Shape> {
        let (grid, block) = match work.model {
            NEST => nest(work, limits)?,
            GANGS => gangs(work, limits),
            _ => return Some(Shape::SINGLE),
        };
        Some(Shape::of(grid, block))
    }

    /// For a nest that does not stride and is too long along its `outer` axis. Also gives [`oxacc_abi::FOLD`].
    pub fn folded(work: &Work, limits: &Limits, outer: usize) -> Option<(Shape, u32)> {
        let (mut grid, block) = covering(work, limits);
        let layers = grid[outer].div_ceil(LARGEST_GRID[outer]).next_power_of_two();
        (grid[0], grid[outer]) = (grid[0].saturating_mul(layers), grid[outer].div_ceil(layers));
        let is_legal = layers <= grid[outer] && (0..3).all(|axis| grid[axis] <= LARGEST_GRID[axis]);
        is_legal.then(|| (Shape::of(grid, block), layers.ilog2()))
    }

    fn of(grid: Sizes, block: Sizes) -> Shape {
        Shape { grid: grid.map(|size| size as u32), block: block.map(|size| size as u32) }
    }

    pub fn blocks(&self) -> u64 {
        product(self.grid.map(u64::from))
    }

    pub fn block_threads(&self) -> u64 {
        product(self.block.map(u64::from))
    }

    /// The coordinates of a block, counting with x fastest.
    pub fn block_index(&self, number: u64) -> [u32; 3] {
        let [x, y, _] = self.grid.map(u64::from);
        [number % x, number / x % y, number / x / y].map(|index| index as u32)
    }

    /// Whether a thread's index stays below 2^31 even one stride past the end.
    pub fn has_narrow_indices(&self, work: &Work) -> bool {
        (0..3).all(|axis| {
            let span = u64::from(self.grid[axis]) * u64::from(self.block[axis]) * u64::from(work.items[axis]);
            let span =
                if work.model == NEST { span } else { u64::from(self.grid[axis]) * self.block_threads() };
            span.saturating_add(work.iterations[axis].max(0) as u64) < 1 << 31
        })
    }
}

const WARP: u64 = 32;
const NEST_THREADS: u64 = 256;
/// A costly body uses many registers, and smaller blocks fit a processor better.
const COSTLY_NEST_THREADS: u64 = 128;
const COSTLY: u32 = 200;
const MANY_ITEMS: u64 = 16;
/// More blocks than fill the device balance its load, which is worth this much memory.
const MODEST_SCRATCH: u64 = 1 << 30;
/// An axis up to this long is one row of a block, so that no lane idles.
const SHORT_AXIS: u64 = 256;
const WIDEST_ROW: u64 = 128;
/// The share of idle lanes, as 1 in this many, that a wider row is worth.
const TOLERATED_WASTE: u64 = 16;
const ELEMENTS_FOR_A_LANE: u64 = 4;
const TRIPS_FOR_A_WAVE: u64 = 3;
const USUAL_WAVES: u64 = 4;
const ITERATIONS_FOR_A_FURTHER_WAVE: u64 = 32;
const GANG_THREADS: u64 = 128;
const RESIDENT_BLOCKS: u64 = 32;
pub const LARGEST_GRID: [u64; 3] = [(1 << 31) - 1, 65535, 65535];
pub const LARGEST_BLOCK: [u64; 3] = [1024, 1024, 64];

type Sizes = [u64; 3];

/// The grid and block that give each thread of a nest one set of items.
fn covering(work: &Work, limits: &Limits) -> (Sizes, Sizes) {
    let threads: Sizes = std::array::from_fn(|axis| {
        (work.iterations[axis].max(1) as u64).div_ceil(work.items[axis].max(1).into())
    });
    let block = nest_block(work, threads, limits);
    (std::array::from_fn(|axis| threads[axis].div_ceil(block[axis])), block)
}

fn nest(work: &Work, limits: &Limits) -> Option<(Sizes, Sizes)> {
    let (covering, block) = covering(work, limits);
    let mut most = given(work.gangs[0]).unwrap_or(u64::MAX).min(blocks_with_scratch(work, block, limits));
    if work.strides && work.most_waves > 0 {
        // More waves even out the processors' loads, but only long work can pay for them.
        let wave = blocks_that_fill(block, limits);
        let trips = product(covering) / wave;
        let long = trips.saturating_mul(product(work.items.map(u64::from))) / ITERATIONS_FOR_A_FURTHER_WAVE;
        let waves = (trips / TRIPS_FOR_A_WAVE).min(USUAL_WAVES).max(long);
        most = most.min(wave * waves.clamp(1, work.most_waves.into()));
    }
    let grid = shrink(covering, most);
    (work.strides || grid == covering).then_some((grid, block))
}

fn nest_block(work: &Work, threads: Sizes, limits: &Limits) -> Sizes {
    let fixed = work.block.map(given);
    let fixed_threads = product(fixed.map(|size| size.unwrap_or(1)));
    let items = product(work.items.map(u64::from));
    let usual = if work.cost >= COSTLY || items >= MANY_ITEMS { COSTLY_NEST_THREADS } else { NEST_THREADS };
    let wanted = given(work.threads).unwrap_or(if fixed_threads >= COSTLY_NEST_THREADS {
        fixed_threads
    } else {
        usual
    });

    let mut room = (wanted.min(limits.block_threads) / fixed_threads).max(1);
    let mut block = [1; 3];
    for axis in 0..3 {
        block[axis] = fixed[axis].unwrap_or_else(|| {
            let rows = threads[1].saturating_mul(threads[2]);
            let size = match axis {
                0 if rows == 1 && work.threads > 0 => room,
                0 if threads[0] <= SHORT_AXIS
                    && (threads[0] <= room
                        || work.threads <= 0 && fixed_threads == 1 && items < MANY_ITEMS) =>
                {
                    threads[0]
                }
                0 => row_width(threads[0], room, rows, items),
                _ => even_share(threads[axis], room.min(LARGEST_BLOCK[axis])),
            };
            room = (room / size).max(1);
            size
        });
    }
    let block = fit(block, limits);
    if !work.needs_whole_warps {
        return block;
    }
    // A kernel may have shared memory for no more threads than it asked for.
    let most = given(work.threads).map_or(u64::MAX, |threads| threads.next_multiple_of(WARP));
    let limits = Limits { block_threads: limits.block_threads.min(most), ..*limits };
    let rounded = [block[0].next_multiple_of(WARP), block[1], block[2]];
    let padded = whole_warps(fit(block, &limits), 0, &limits).unwrap_or_else(|| fit(rounded, &limits));
    let idles = padded[0].saturating_sub(threads[0]) * TOLERATED_WASTE > threads[0];
    let stacked = stacked_rows(block, threads, &limits).filter(|_| idles && fixed[1].is_none());
    stacked.unwrap_or(padded)
}

/// Makes whole warps of short rows by taking a fitting number of them, so that no lane idles.
fn stacked_rows([x, y, z]: Sizes, threads: Sizes, limits: &Limits) -> Option<Sizes> {
    let step = WARP >> (x * z).trailing_zeros().min(WARP.ilog2());
    let block = [x, (y / step).max(1) * step, z];
    let most = limits.block_threads.min(2 * NEST_THREADS);
    (block[1] <= threads[1] && product(block) <= most).then_some(block)
}

/// The widest multiple of a warp that leaves few lanes idle at the end of a row.
fn row_width(threads: u64, room: u64, rows: u64, items: u64) -> u64 {
    if room < WARP {
        return room;
    }
    if rows == 1 {
        return room / WARP * WARP;
    }
    // Threads with many items are stencils or products, which reuse more of a squarer tile.
    let widest = (WIDEST_ROW * 4 / items.max(4)).max(WARP).max(room / rows).min(room) / WARP;
    let wastes_little =
        |width: &u64| (threads.next_multiple_of(*width) - threads) * TOLERATED_WASTE <= threads;
    (1..=widest).rev().map(|warps| warps * WARP).find(wastes_little).unwrap_or(WARP)
}

/// Halves the outer sizes first, since the first is the one that coalesces.
fn fit(block: Sizes, limits: &Limits) -> Sizes {
    let mut block: Sizes = std::array::from_fn(|axis| block[axis].min(LARGEST_BLOCK[axis]));
    block[0] = block[0].min(limits.block_threads);
    while product(block) > limits.block_threads {
        let axis = if block[2] > 1 { 2 } else { 1 };
        block[axis] /= 2;
    }
    block
}

/// Lengthens one axis until the block is whole warps.
fn whole_warps(mut block: Sizes, axis: usize, limits: &Limits) -> Option<Sizes> {
    while !product(block).is_multiple_of(WARP) {
        block[axis] += 1;
    }
    (product(block) <= limits.block_threads).then_some(block)
}

fn gangs(work: &Work, limits: &Limits) -> (Sizes, Sizes) {
    let block = gang_block(work, limits);
    let filling = blocks_that_fill(block, limits);
    let wanted: Sizes = std::array::from_fn(|dimension| {
        let sharers = [1, block[1], block[0] * block[1]][work.depth[dimension].min(2) as usize];
        given(work.gangs[dimension]).unwrap_or(match work.iterations[dimension] {
            ..0 if dimension == 0 => filling,
            iterations => (iterations.max(1) as u64).div_ceil(sharers),
        })
    });

    let mut grid: Sizes = std::array::from_fn(|dimension| wanted[dimension].min(LARGEST_GRID[dimension]));
    if work.most_waves > 0 {
        let is_free = work.gangs.map(|gangs| gangs <= 0);
        let fixed =
            product(std::array::from_fn(|dimension| if is_free[dimension] { 1 } else { grid[dimension] }));
        let free = std::array::from_fn(|dimension| if is_free[dimension] { grid[dimension] } else { 1 });
        let free = shrink(free, filling / fixed);
        grid = std::array::from_fn(
            |dimension| if is_free[dimension] { free[dimension] } else { grid[dimension] },
        );
    }
    (shrink(grid, blocks_with_scratch(work, block, limits)), block)
}

fn gang_block(work: &Work, limits: &Limits) -> Sizes {
    let (stated, workers) = (given(work.block[0]), given(work.block[1]));
    let lanes = stated.or_else(|| lanes_for_rows(work, limits));
    let (lanes, workers) = match (lanes, workers) {
        (_, Some(1)) => (stated.or(lanes.map(|lanes| lanes.max(WARP))).unwrap_or(GANG_THREADS), 1),
        (Some(lanes), None) if lanes > WARP => (lanes, 1),
        (lanes, workers) => {
            let lanes = 1 << lanes.unwrap_or(WARP).min(WARP).ilog2();
            (lanes, workers.unwrap_or(GANG_THREADS / lanes))
        }
    };
    let lanes = lanes.min(limits.block_threads);
    let block = [lanes, workers.min(limits.block_threads / lanes), 1];
    let (axis, plain) = if block[1] > 1 { (1, [lanes, WARP / lanes, 1]) } else { (0, [WARP, 1, 1]) };
    if work.needs_whole_warps { whole_warps(block, axis, limits).unwrap_or(plain) } else { block }
}

/// Short rows would leave a warp idle, and few rows the device. Where the host cannot tell how long a worker's
/// rows are, the largest array shows it.
fn lanes_for_rows(work: &Work, limits: &Limits) -> Option<u64> {
    let rows = product(work.iterations.map(|count| given(count).unwrap_or(0)));
    let guess = || work.most_elements.checked_div(rows).filter(|&length| length > 1 && work.depth[0] == 1);
    let length = given(work.row_length).or_else(guess).filter(|_| rows > 0)?;
    let filling = limits.processors * limits.resident_threads / rows;
    let least = if work.depth[0] == 1 { WARP } else { GANG_THREADS };
    let balanced =
        (length / ELEMENTS_FOR_A_LANE).min((filling * TRIPS_FOR_A_WAVE).clamp(least, NEST_THREADS));
    // Spare lanes cost little on a device with room for them, and the length may be an estimate.
    let lanes =
        balanced.max(filling.min(length.max(WARP))).clamp(1, LARGEST_BLOCK[0].min(limits.block_threads));
    Some(1 << lanes.ilog2())
}

fn blocks_that_fill(block: Sizes, limits: &Limits) -> u64 {
    limits.processors
        * (limits.resident_threads / product(block).next_multiple_of(WARP)).clamp(1, RESIDENT_BLOCKS)
}

fn blocks_with_scratch(work: &Work, block: Sizes, limits: &Limits) -> u64 {
    let Scratch { lane, worker, gang } = work.scratch;
    let bytes = lane.saturating_mul(product(block)) + worker.saturating_mul(block[1] * block[2]) + gang;
    let blocks_in = |memory: u64| memory.checked_div(bytes).unwrap_or(u64::MAX);
    blocks_in(MODEST_SCRATCH).max(blocks_that_fill(block, limits)).min(blocks_in(limits.scratch_bytes))
}

/// A legal grid of at most `most` blocks, as many as can be found, in which all make about as many trips.
fn shrink(wanted: Sizes, most: u64) -> Sizes {
    let most = most.max(1);
    if product(wanted) <= most && (0..3).all(|axis| wanted[axis] <= LARGEST_GRID[axis]) {
        return wanted;
    }
    let x = even_share(wanted[0], most.min(LARGEST_GRID[0]));
    let leaving_for_z = |planes: u64| {
        let y = even_share(wanted[1], (most / x / planes).clamp(1, LARGEST_GRID[1]));
        [x, y, even_share(wanted[2], (most / x / y).min(LARGEST_GRID[2]))]
    };
    [8, 3, 2, 1].map(leaving_for_z).into_iter().max_by_key(|grid| product(*grid)).unwrap_or([1; 3])
}

/// The fewest takers, at most `most`, that get through `count` in the fewest trips.
fn even_share(count: u64, most: u64) -> u64 {
    count.div_ceil(count.div_ceil(most))
}

fn given(size: i64) -> Option<u64> {
    (size > 0).then_some(size as u64)
}

fn product(sizes: Sizes) -> u64 {
    sizes[0].saturating_mul(sizes[1]).saturating_mul(sizes[2])
}

#[cfg(test)]
mod tests;
