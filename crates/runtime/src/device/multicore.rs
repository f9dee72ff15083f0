//! The host's cores as a device. It runs kernels' CPU forms in the host's memory.

use std::ffi::c_void;
use std::ops::Range;

use oxacc_abi::{self as abi, Argument, CpuEntry, Gang};

use super::pieces::{self, MOST_PIECES_IN_A_SHARE};
use super::pool::{self, HostMemory, Pool};
use super::{Description, Device, Queue, cpu_code, crowding};
use crate::launch::Call;
use crate::shape::Shape;

pub struct Multicore {
    cores: usize,
    alternates: bool,
    description: Description,
    pool: Pool<HostMemory>,
}

impl Multicore {
    pub fn new(cores: usize) -> Multicore {
        let name = if cores == 1 { "1 CPU core".to_owned() } else { format!("{cores} CPU cores") };
        Multicore {
            cores,
            alternates: cores > 1 && pieces::gains_from_alternating(),
            description: Description::of_cpu_device(&name),
            pool: Pool::new(HostMemory, 256, 1 << 30),
        }
    }

    /// It depends only on the work and the cores, so that a reduction gives the same bits on every run.
    fn gangs(&self, call: &Call, bytes_for_a_core: u64) -> [u32; 3] {
        let (launch, cores) = (call.launch, self.cores as i64);
        let seeks_reuse = self.alternates && bytes_for_a_core > CORE_CACHE_BYTES;
        let piece = if seeks_reuse { PIECE_FOR_THE_CACHE } else { PIECE_FOR_BALANCE };
        let pieces =
            |iterations| if cores > 1 { pieces_in_a_share(call, iterations / cores, piece) } else { 1 };
        let gangs = match call.kernel.model {
            abi::NEST => {
                let iterations = call.iterations();
                let rows = iterations / launch.iterations[0].max(1);
                let operations = (iterations.saturating_mul(call.kernel.cost.max(1).into()))
                    .saturating_add(rows.saturating_mul(OPERATIONS_TO_START_A_ROW));
                // libgomp ends and starts threads when a team's size changes, so it is all cores or one.
                let gangs = match launch.gangs[0] {
                    _ if operations < OPERATIONS_WORTH_A_TEAM => 1,
                    stated @ 1.. => stated.min(cores),
                    _ => cores * pieces(iterations),
                };
                [gangs.min(iterations), 1, 1]
            }
            abi::GANGS => {
                // Outer dimensions are shared out first.
                let (mut gangs, mut room) = (launch.gangs, cores);
                for (count, &iterations) in gangs.iter_mut().zip(&launch.iterations).rev() {
                    if *count <= 0 {
                        *count = match iterations {
                            abi::UNKNOWN => room,
                            _ if room < cores => iterations.clamp(1, room),
                            _ => iterations.clamp(1, cores * pieces(iterations)),
                        };
                    }
                    room = (room / *count).max(1);
                }
                gangs
            }
            _ => [1; 3],
        };
        gangs.map(|count| count.clamp(1, i32::MAX.into()) as u32)
    }
}

/// Each piece is a gang, so there is only one if a gang has much to set up or to pass on.
fn pieces_in_a_share(call: &Call, iterations: i64, operations_in_a_piece: i64) -> i64 {
    let is_large_scratch = |argument: &Argument| {
        matches!(argument.kind, abi::GANG_SCRATCH | abi::WORKER_SCRATCH | abi::LANE_SCRATCH)
            && argument.bytes > MOST_SCRATCH_IN_A_PIECE
    };
    if call.kernel.most_waves == 1 || call.arguments.iter().any(is_large_scratch) {
        return 1;
    }
    let shortest =
        (operations_in_a_piece / i64::from(call.kernel.cost.max(1))).max(FEWEST_ITERATIONS_IN_A_PIECE);
    (iterations / shortest).clamp(1, MOST_PIECES_IN_A_SHARE as i64)
}

impl Device for Multicore {
    fn shares_memory(&self) -> bool {
        true
    }

    fn description(&self) -> &Description {
        &self.description
    }

    fn memory(&self) -> (usize, usize) {
        pool::host_memory()
    }

    fn allocate(&self, bytes: usize, _: Queue) -> Option<usize> {
        self.pool.allocate(bytes)
    }

    fn release(&self, address: usize, _: Queue) {
        self.pool.release(address);
    }

    fn release_idle_memory(&self) {
        self.pool.release_idle();
    }

    fn allocation_at(&self, address: usize) -> Option<Range<usize>> {
        self.pool.block_at(address)
    }

    fn launch(&self, call: &mut Call) -> Shape {
        if let Some(grid) = call.grid {
            super::check::run_unwatched(self, self.cores, call, grid);
            return grid.shape;
        }
        let forms = call.launch.cpu;
        let is_fast = forms.general.is_null() || !forms.fast.is_null() && call.allows_fast_form();
        let code = if is_fast { forms.fast } else { forms.general };
        // SAFETY: a CPU form is null or such a function.
        let entry = unsafe { std::mem::transmute::<*const c_void, Option<CpuEntry>>(code) };
        let entry = entry.unwrap_or_else(|| call.fail_without_code());
        let bytes_for_a_core = call.data_bytes(u64::MAX) / self.cores as u64;
        let prefetches = (bytes_for_a_core > CACHED_BYTES).into();
        // A nest may go through only a slice of its arrays, such as one time level.
        let visited_bytes = || call.data_bytes(call.iterations() as u64) / self.cores as u64;
        let streams = (bytes_for_a_core > STREAMED_BYTES && visited_bytes() > STREAMED_BYTES).into();
        let shape = Shape { grid: self.gangs(call, bytes_for_a_core), block: [1; 3] };
        let (grid, gangs) = (shape.grid, shape.blocks() as usize);
        cpu_code::with_parameters(self, call, shape, |parameters| {
            let run_gang = move |number: usize| {
                let index = Shape { grid, block: [1; 3] }.block_index(number as u64);
                let gang =
                    Gang { index: index.map(i64::from), count: grid.map(i64::from), prefetches, streams };
                // SAFETY: the parameters are the ones that compiled code listed for this form.
                unsafe { entry(parameters as _, &gang) };
            };
            let shares = if gangs == 1 { 1 } else { self.cores };
            pieces::deal(gangs, shares, self.alternates, |pieces| crowding::run_shares(pieces, run_gang));
        });
        shape
    }
}

/// Starting and joining a team takes a few microseconds.
const OPERATIONS_WORTH_A_TEAM: i64 = 16384;
/// A short row, as at the side of a grid, takes a cache line that another core last used.
const OPERATIONS_TO_START_A_ROW: i64 = 32;
/// What a core's own cache holds.
const CORE_CACHE_BYTES: u64 = 1 << 20;
/// With its part of the shared cache, on a server.
const CACHED_BYTES: u64 = 12 << 20;
/// With more, a kernel's first results have left the caches when it ends.
const STREAMED_BYTES: u64 = 32 << 20;
/// The operations in a piece of a share that outgrows the core's cache, if launches alternate.
const PIECE_FOR_THE_CACHE: i64 = 128 << 10;
/// The same for a share that is cut only so that other cores can help.
const PIECE_FOR_BALANCE: i64 = 4 << 20;
/// A few of a CPU form's batches.
const FEWEST_ITERATIONS_IN_A_PIECE: i64 = 128;
/// In bytes. It allows for a scalar's partial result.
const MOST_SCRATCH_IN_A_PIECE: i64 = 64;
