//! The devices, behind one trait.

mod automatic;
pub mod check;
mod cpu_code;
mod crowding;
pub mod cuda;
pub mod cuda_api;
pub mod multicore;
mod parameters;
mod pieces;
pub mod pool;
mod team;

use std::ffi::CString;
use std::ops::Range;

use oxacc_abi::NO_QUEUE;

use crate::launch::Call;
use crate::raw;
use crate::shape::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    Synchronous,
    Numbered(i64),
    /// A stream of the CUDA API, by its handle. The default stream, 0, also holds the synchronous work.
    Stream(usize),
}

/// Equal stretches of bytes, the same distance apart on the host and the device.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub bytes: usize,
    pub count: usize,
    pub pitch: usize,
}

pub struct Description {
    pub name: CString,
    pub vendor: CString,
    pub driver: CString,
}

/// Work on one queue runs in order, and after all synchronous work that came before it. The provided methods
/// suit a device whose memory the host can address and that does its work at once.
pub trait Device: Send + Sync {
    /// Whether kernels use the host's own variables.
    fn shares_memory(&self) -> bool {
        false
    }

    fn description(&self) -> &Description;

    /// Its free and total bytes.
    fn memory(&self) -> (usize, usize);

    /// Memory, aligned to 256, for work on this queue.
    fn allocate(&self, bytes: usize, queue: Queue) -> Option<usize>;

    /// The memory is reused only after the queue's earlier work.
    fn release(&self, address: usize, queue: Queue);

    fn release_idle_memory(&self);

    /// The block of device memory that holds this address, if it is one.
    fn allocation_at(&self, address: usize) -> Option<Range<usize>>;

    /// Memory that the host and the device both address.
    fn allocate_managed(&self, bytes: usize) -> Option<usize> {
        pool::allocate_on_host(bytes)
    }

    fn release_managed(&self, address: usize) {
        pool::release_on_host(address);
    }

    /// The host's memory may change as soon as this returns.
    fn upload(&self, device: usize, host: usize, rows: Rows, _queue: Queue) {
        rows.offsets().for_each(|row| raw::copy(device + row, host + row, rows.bytes));
    }

    /// The host's memory is up to date when this returns.
    fn download(&self, host: usize, device: usize, rows: Rows, _queue: Queue) {
        rows.offsets().for_each(|row| raw::copy(host + row, device + row, rows.bytes));
    }

    fn copy(&self, to: usize, from: usize, bytes: usize, _queue: Queue) {
        raw::copy(to, from, bytes);
    }

    fn zero(&self, address: usize, bytes: usize, _queue: Queue) {
        raw::bytes_mut(address, bytes).fill(0);
    }

    fn launch(&self, call: &mut Call) -> Shape;

    /// Waits for one queue or all of them, and always for synchronous work.
    fn wait(&self, _queue: Option<Queue>) {}

    fn is_idle(&self, _queue: Option<Queue>) -> bool {
        true
    }

    /// Holds back the later work of `then` until what is now in one queue, or in all, is done.
    fn order(&self, _first: Option<Queue>, _then: Queue) {}

    /// The program is ending.
    fn finish(&self) {
        self.wait(None);
    }

    fn as_check(&self) -> Option<&check::Check> {
        None
    }

    fn as_cuda(&self) -> Option<&cuda::Cuda> {
        None
    }
}

impl Queue {
    /// The async argument that names it.
    pub fn argument(self) -> i64 {
        match self {
            Queue::Synchronous => NO_QUEUE,
            Queue::Numbered(number) => number,
            Queue::Stream(handle) => FIRST_STREAM - handle as i64,
        }
    }

    pub fn from_argument(argument: i64) -> Queue {
        match argument {
            NO_QUEUE => Queue::Synchronous,
            ..=FIRST_STREAM => Queue::Stream((FIRST_STREAM - argument) as usize),
            _ => Queue::Numbered(argument),
        }
    }

    pub fn is_on_default_stream(self) -> bool {
        matches!(self, Queue::Synchronous | Queue::Stream(0))
    }
}

/// As arguments, streams count down from below those that OpenACC names.
const FIRST_STREAM: i64 = -16;

impl Rows {
    pub fn single(bytes: usize) -> Rows {
        Rows { bytes, count: 1, pitch: bytes }
    }

    /// From the first byte to the last.
    pub fn span(self) -> usize {
        self.count.checked_sub(1).map_or(0, |gaps| gaps * self.pitch + self.bytes)
    }

    pub fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |row| row * self.pitch)
    }
}

impl Description {
    fn new(name: &str, vendor: &str, driver: &str) -> Description {
        let [name, vendor, driver] =
            [name, vendor, driver].map(|text| CString::new(text).unwrap_or_default());
        Description { name, vendor, driver }
    }

    fn of_cpu_device(name: &str) -> Description {
        Description::new(name, "oxacc", env!("CARGO_PKG_VERSION"))
    }
}
