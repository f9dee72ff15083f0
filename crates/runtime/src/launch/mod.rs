//! What a launch needs on any device: its arguments' addresses, and the form of the kernel that may run.

mod fast;
mod form;

use std::cell::Cell;
use std::ffi::c_void;

use oxacc_abi::{self as abi, Argument, Data, Global, GpuCode, Kernel, Launch};
use smallvec::SmallVec;

use crate::compare::Comparison;
use crate::context::{Context, is_always_synchronous};
use crate::device::Queue;
use crate::error::{self, Fault, Origin, fail_at};
use crate::settings::built_with;
use crate::shape::Shape;
use crate::{cudafor, raw, timers, trace};

/// One launch on its way to a device.
pub struct Call<'a> {
    pub launch: &'a Launch,
    pub kernel: &'static Kernel,
    pub arguments: &'a [Argument],
    pub queue: Queue,
    /// What the kernel receives for each argument that is an address. The device fills in those that are 0.
    pub addresses: SmallVec<[usize; USUAL_ARGUMENTS]>,
    /// If there is none, the device chooses.
    pub grid: Option<Grid>,
    context: &'static Context,
    /// Something other than the runtime can reach the kernel's data.
    is_exposed: bool,
}

/// An argument for which the device finds memory.
pub struct Need<'a> {
    pub index: usize,
    pub argument: &'a Argument,
    /// Its place in one block of memory that serves all needs.
    pub offset: usize,
    pub bytes: usize,
}

/// What a CUDA Fortran launch states.
#[derive(Clone, Copy)]
pub struct Grid {
    pub shape: Shape,
    pub shared_bytes: usize,
}

pub fn launch(context: &'static Context, launch: &Launch, queue: Queue) {
    let mut call = Call::new(context, launch, queue);
    let is_empty = call.kernel.model == abi::NEST && launch.iterations.iter().any(|&count| count <= 0);
    if !is_empty || [abi::RESULT, abi::BUSY_RESULT, abi::COUNTER].into_iter().any(|kind| call.has(kind)) {
        let comparison = Comparison::begin(context, &call);
        call.run();
        if let Some(comparison) = comparison {
            comparison.finish(&mut call);
        }
    }
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(context: &'static Context, launch: &'a Launch, queue: Queue) -> Call<'a> {
        Call {
            launch,
            kernel: raw::required(launch.kernel),
            arguments: raw::slice(launch.arguments, launch.argument_count),
            queue: context.effective(queue),
            addresses: SmallVec::new(),
            grid: None,
            context,
            is_exposed: false,
        }
    }

    pub fn run(&mut self) {
        let context = self.context;
        self.is_exposed = self.grid.is_some();
        self.find_addresses();
        let prints = self.prints();
        if prints {
            flush_fortran_output();
        }
        trace::launch(context, || _ = context.device.launch(self));
        if prints {
            error::flush_c_output();
        }
        // The next region's host code reads a pointer in managed memory where it lies.
        if matches!(self.queue, Queue::Numbered(_)) && built_with(abi::MANAGED_HEAP) && self.aims() {
            context.device.wait(Some(self.queue));
        }
    }

    /// The form of a kernel that the user wrote for the GPU.
    pub fn users_form(&self) -> &'static GpuCode {
        let [fast, general] = self.gpu_forms();
        let code = if self.launch.fast_allowed != 0 { fast.or(general) } else { general.or(fast) };
        code.unwrap_or_else(|| self.fail_without_code())
    }

    pub fn shared_bytes(&self) -> usize {
        self.grid.map_or(0, |grid| grid.shared_bytes)
    }

    /// Along all axes together. 0 if that is unknown.
    pub fn iterations(&self) -> i64 {
        self.launch.iterations.iter().fold(1, |all, &count| all.saturating_mul(count.max(0)))
    }

    /// The size of the arrays, counting at most `most_elements` of each. One of unknown size counts as an element for
    /// each iteration.
    pub fn data_bytes(&self, most_elements: u64) -> u64 {
        let bytes = |data: &Data| {
            let elements = Some(elements_in(data)).filter(|&count| count > 0);
            let elements = elements.unwrap_or(self.iterations() as u64).min(most_elements);
            elements.saturating_mul(data.element_bytes.max(0) as u64)
        };
        let arrays = self.arguments.iter().filter(|argument| matches!(argument.kind, abi::READ | abi::WRITE));
        arrays.map(data_of).map(bytes).fold(0, u64::saturating_add)
    }

    pub fn has(&self, kind: u32) -> bool {
        self.arguments.iter().any(|argument| argument.kind == kind)
    }

    pub fn prints(&self) -> bool {
        self.any_gpu_code().is_some_and(|code| code.traits & abi::PRINTS != 0)
    }

    fn aims(&self) -> bool {
        self.kernel.writes_pointers != 0
            && self.any_gpu_code().is_some_and(|code| code.traits & abi::AIMS != 0)
            && !self.context.device.shares_memory()
    }

    pub fn needs(&self, shape: Shape) -> SmallVec<[Need<'a>; 8]> {
        let mut needs = SmallVec::new();
        let mut offset = 0usize;
        for (index, argument) in self.arguments.iter().enumerate() {
            let owners = match argument.kind {
                abi::RESULT | abi::BUSY_RESULT | abi::UPLOAD | abi::COUNTER if self.addresses[index] == 0 => {
                    1
                }
                abi::LANE_SCRATCH => shape.blocks() * shape.block_threads(),
                abi::WORKER_SCRATCH => shape.blocks() * u64::from(shape.block[1] * shape.block[2]),
                abi::GANG_SCRATCH => shape.blocks(),
                _ => continue,
            };
            let each =
                if argument.kind == abi::COUNTER { size_of::<u32>() } else { argument.bytes.max(0) as usize };
            let bytes = each.saturating_mul(owners as usize).min(1 << 56);
            needs.push(Need { index, argument, offset, bytes });
            offset += bytes.max(1).next_multiple_of(256);
        }
        needs
    }

    /// The address of each argument's value. They are valid until `addresses` changes.
    pub fn parameters(&self) -> SmallVec<[*mut c_void; USUAL_ARGUMENTS]> {
        let parameter = |(argument, address): (&Argument, &usize)| match argument.kind {
            abi::VALUE => argument.address.cast_mut(),
            _ => (&raw const *address).cast_mut().cast(),
        };
        self.arguments.iter().zip(&self.addresses).map(parameter).collect()
    }

    /// Each host variable that the form's routines name, with the address of its device copy.
    pub fn globals(&self, code: &'static GpuCode) -> impl Iterator<Item = (&'static Global, usize)> {
        raw::slice(code.globals, code.global_count).iter().map(|global| {
            let is_written = self.kernel.writes_indirectly != 0;
            let address = self.context.mapper(self.queue).global(global, is_written, self.aims());
            let address =
                address.or_else(|| cudafor::variables::mirror(self.context, global)).unwrap_or_else(|| {
                    let name = raw::text(global.name);
                    let problem =
                        format!("a routine that this region calls uses `{name}`, which is not on the device");
                    self.fail(Fault::NotPresent, format!("{problem}. Name it in a `declare` directive"))
                });
            (global, address)
        })
    }

    /// `start` starts the kernel, and the user's traces and tools hear of that.
    pub fn enqueue(&self, shape: Shape, start: impl FnOnce()) {
        self.enqueue_timed(shape, |_| start());
    }

    /// `start` is given a sample if the kernel is to be timed.
    pub fn enqueue_timed(&self, shape: Shape, start: impl FnOnce(Option<trace::Sample>)) {
        trace::enqueue_launch(self.context, self.kernel, shape, self.queue, start);
    }

    /// Whether the host could not tell if this synchronous kernel were still running when the launch returns.
    pub fn may_outlast_launch(&self, code: &GpuCode) -> bool {
        self.is_unobservable(code) && timers::allow_running_on(self.context)
    }

    /// Records that the host has waited for the kernel.
    pub fn note_end(&self) {
        if self.queue == Queue::Synchronous {
            timers::note_idle(self.context);
        }
    }

    /// Whether the kernel is so short that it may as well start later, with others.
    pub fn may_be_held(&self, code: &GpuCode) -> bool {
        let fits = |argument: &Argument| argument.kind != abi::VALUE || argument.bytes <= 8;
        self.kernel.model == abi::NEST
            && self.iterations().saturating_mul(self.kernel.cost.max(LEAST_COST).into()) <= MOST_HELD_WORK
            && code.global_count == 0
            && !matches!(self.queue, Queue::Stream(_))
            && self.is_unobservable(code)
            && !trace::is_on()
            && self.arguments.iter().all(fits)
    }

    /// The arguments of a kernel that may be held. Its data fits the cache, so it always runs forwards.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        let word =
            |(index, it): (usize, &Argument)| if it.kind == abi::DIRECTION { 0 } else { self.word(index) };
        self.arguments.iter().enumerate().map(word)
    }

    /// For an argument that is no longer than a word.
    pub fn word(&self, index: usize) -> u64 {
        let argument = &self.arguments[index];
        match argument.kind {
            abi::VALUE => {
                let mut word = [0; 8];
                raw::copy(word.as_mut_ptr() as usize, argument.address as usize, argument.bytes as usize);
                u64::from_ne_bytes(word)
            }
            _ => self.addresses[index] as u64,
        }
    }

    fn is_unobservable(&self, code: &GpuCode) -> bool {
        !self.is_exposed
            && code.traits & (abi::PRINTS | abi::MAY_STOP) == 0
            && !built_with(abi::MANAGED_HEAP)
            && !is_always_synchronous()
    }

    pub fn remark(&self, text: &'static str) {
        trace::remark(Origin::Directive(&self.kernel.site), text);
    }

    pub fn fail(&self, fault: Fault, message: String) -> ! {
        fail_at(Origin::Directive(&self.kernel.site), fault, message)
    }

    pub fn fail_without_code(&self) -> ! {
        let flag = self.context.choice.kind.flag();
        self.fail(
            Fault::WrongDeviceType,
            format!("this region has no code for the device. Compile it with -acc={flag}"),
        )
    }

    pub fn fail_without_memory(&self, bytes: usize) -> ! {
        let message = format!("the device has no room for the {bytes} bytes of this region's private data");
        self.fail(Fault::OutOfMemory, message)
    }

    fn find_addresses(&mut self) {
        let mut runs_backwards = false;
        let shares_memory = self.context.device.shares_memory();
        let mut mapper = self.context.mapper(self.queue);
        let aims = self.aims();
        if aims {
            mapper.note_aiming_kernel(self.kernel.writes_indirectly != 0 || self.grid.is_some());
        }
        if self.kernel.writes_indirectly != 0 {
            self.is_exposed |= mapper.note_indirect_write();
        }
        for argument in self.arguments {
            let host = argument.address as usize;
            self.addresses.push(match argument.kind {
                abi::READ | abi::WRITE => {
                    let data = data_of(argument);
                    self.is_exposed |= mapper.note_use(data, argument.kind == abi::WRITE, aims);
                    data.device as usize
                }
                abi::RESULT | abi::BUSY_RESULT | abi::UPLOAD
                    if cudafor::memory::is_on_device(host) || mapper.is_only_on_device(host) =>
                {
                    self.is_exposed = true;
                    host
                }
                abi::RESULT | abi::BUSY_RESULT => match mapper.result_address(host, aims) {
                    Some((address, is_exposed)) => {
                        self.is_exposed |= is_exposed;
                        address
                    }
                    None if shares_memory => host,
                    None => 0,
                },
                abi::UPLOAD if shares_memory => host,
                abi::TALLY if shares_memory => tallied_elements(argument),
                abi::TALLY => is_worth_gathering(argument).into(),
                abi::DIRECTION => {
                    runs_backwards = !RAN_BACKWARDS.get();
                    runs_backwards.into()
                }
                _ => 0,
            });
        }
        RAN_BACKWARDS.set(runs_backwards);
    }

    fn gpu_forms(&self) -> [Option<&'static GpuCode>; 2] {
        [self.launch.gpu.fast, self.launch.gpu.general].map(|code| raw::optional(code.cast()))
    }

    fn any_gpu_code(&self) -> Option<&'static GpuCode> {
        let [fast, general] = self.gpu_forms();
        general.or(fast)
    }
}

impl Need<'_> {
    /// The size of the block that serves these needs.
    pub fn total(needs: &[Need]) -> usize {
        needs.last().map_or(0, |need| need.offset + need.bytes.max(1))
    }

    pub fn host(&self) -> usize {
        self.argument.address as usize
    }

    /// Whether the kernel expects the host's value there.
    pub fn is_filled(&self) -> bool {
        matches!(self.argument.kind, abi::RESULT | abi::BUSY_RESULT | abi::UPLOAD) && self.host() != 0
    }

    /// A variable that the kernel left as it was may be a constant, in memory that cannot be written.
    pub fn copy_back(&self, from: usize) {
        if raw::bytes(from, self.bytes) != raw::bytes(self.host(), self.bytes) {
            raw::copy(self.host(), from, self.bytes);
        }
    }

    pub fn is_copied_back(&self) -> bool {
        matches!(self.argument.kind, abi::RESULT | abi::BUSY_RESULT) && self.host() != 0
    }
}

/// Operations that a large GPU does in about the time that a launch takes.
const MOST_HELD_WORK: i64 = 8 << 20;
/// In multiples of what a block can gather.
const LARGEST_TALLIED: u64 = 16;
const LEAST_COST: u32 = 32;
const USUAL_ARGUMENTS: usize = 128;

thread_local!(static RAN_BACKWARDS: Cell<bool> = const { Cell::new(false) });

fn data_of<'a>(argument: &Argument) -> &'a Data {
    raw::required(argument.address.cast())
}

/// 0 if that is unknown.
fn elements_in(data: &Data) -> u64 {
    if data.device_end == usize::MAX {
        0
    } else {
        (data.device_end - data.device_start) as u64 / data.element_bytes.max(1) as u64
    }
}

/// Additions that are spread over a much larger array than a block can gather seldom meet.
fn is_worth_gathering(tally: &Argument) -> bool {
    let bytes = |data: &Data| elements_in(data) * data.element_bytes as u64;
    raw::optional(tally.address.cast()).map_or(0, bytes) <= LARGEST_TALLIED * tally.bytes as u64
}

/// 0 if that is unknown, or too many for an `int`.
fn tallied_elements(tally: &Argument) -> usize {
    i32::try_from(raw::optional(tally.address.cast()).map_or(0, elements_in)).unwrap_or(0) as usize
}

/// Device code prints through C's stdout, so what Fortran has buffered must come out first.
fn flush_fortran_output() {
    const OUTPUT_UNIT: i32 = 6;
    // SAFETY: where libgfortran is loaded, this is its FLUSH subroutine, which takes a unit by reference.
    unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"_gfortran_flush_i4".as_ptr());
        if let Some(flush) = std::mem::transmute::<*mut c_void, Option<extern "C" fn(&i32)>>(symbol) {
            flush(&OUTPUT_UNIT);
        }
    }
}
