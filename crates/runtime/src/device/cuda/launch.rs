//! Launches a kernel on a stream.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use cudarc::driver::sys::{CUlaunchConfig, CUresult, CUstream};
use oxacc_abi as abi;
use parking_lot::Mutex;

use super::module::Function;
use super::stream::{LARGEST_PINNED, Stream};
use super::{Cuda, driver, overlap};
use crate::device::{Queue, Rows};
use crate::launch::{Call, Need};
use crate::raw;
use crate::shape::Shape;

impl Cuda {
    pub(super) fn launch_kernel(&self, call: &mut Call) -> Shape {
        let (code, function, shape) = call.choose_gpu_form(|call, code| {
            let function = self.function(call, code);
            (function, function.limits)
        });
        for (global, address) in call.globals(code) {
            self.bind();
            function.module.point(global, address);
        }
        // Kernels that allocate share the threads' stacks, so each ends before the next starts.
        let stack_user = (code.traits & abi::ALLOCATES != 0).then(|| STACKS.lock());
        let is_first = !function.has_run.load(Relaxed) && !function.has_run.swap(true, Relaxed);
        let must_wait = stack_user.is_some()
            || call.queue == Queue::Synchronous && (is_first || !call.may_outlast_launch(code));
        let needs = call.needs(shape);

        let mut stream = self.stream_for_holding(call.queue);
        let may_hold =
            !is_first && !must_wait && needs.is_empty() && !stream.is_shared && call.may_be_held(code);
        if !needs.is_empty() {
            self.flush();
            self.provide(&mut stream, call, &needs);
        }
        call.enqueue_timed(shape, |sample| {
            let is_timed = function.module.is_timed;
            if may_hold && sample.is_none() {
                stream.has_held = true;
                call.remark("the kernel is short, and is held to be launched with the next ones");
                return self.hold(
                    stream.handle,
                    function,
                    shape,
                    is_timed.then_some(0).into_iter().chain(call.words()),
                );
            }
            self.flush();
            let launch = |parameters: &mut [*mut c_void]| {
                self.start(function, shape, call.shared_bytes(), stream.handle, parameters)
            };
            let mut parameters = call.parameters();
            match is_timed {
                true => self.time_kernel(sample, call.queue, |mut lap| {
                    parameters.insert(0, (&raw mut lap).cast());
                    launch(&mut parameters);
                }),
                false => launch(&mut parameters),
            }
        });
        driver::note_launch(stream.handle, call.kernel);

        let results = || needs.iter().filter(|need| need.is_copied_back());
        let can_watch =
            call.kernel.stores_results_once != 0 && code.traits & (abi::PRINTS | abi::MAY_STOP) == 0;
        if !must_wait && can_watch && results().all(is_pinned) {
            results().for_each(|need| watch(&stream, need, call.addresses[need.index]));
        } else if must_wait || results().next().is_some() {
            self.collect(&mut stream, call, &needs);
        }
        // A result is a kernel's last work.
        if must_wait || results().next().is_some() {
            call.note_end();
        } else if call.queue == Queue::Synchronous {
            call.remark("the host goes on without waiting for the kernel");
        }
        if must_wait && !is_first {
            call.remark("the host waits for the kernel, as it could otherwise tell the difference");
        }
        if function.module.starts_early {
            call.remark("the kernel takes its places while the one before it is ending");
        }
        shape
    }

    pub(super) fn start(
        &self,
        function: &Function,
        shape: Shape,
        shared_bytes: usize,
        stream: CUstream,
        parameters: &mut [*mut c_void],
    ) {
        let status = self.making_room(|| function.launch(shape, shared_bytes, stream, parameters));
        driver::check(status, "cuLaunchKernelEx");
    }

    fn provide(&self, stream: &mut Stream, call: &mut Call, needs: &[Need]) {
        let bytes = Need::total(needs);
        if stream.workspace.len() < bytes {
            self.grow_workspace(stream, call, bytes);
        }
        let mut counters = 0;
        for need in needs.iter().filter(|need| !is_pinned(need)) {
            let mut address = stream.workspace.start + need.offset;
            if need.argument.kind == abi::COUNTER {
                address = self.counters(stream, call) + counters;
                counters += need.bytes;
            } else if need.is_filled() {
                self.upload_on(stream, address, need.host(), Rows::single(need.bytes));
            }
            call.addresses[need.index] = address;
        }
        // These come last and in one piece, because the ring is reused whenever it fills.
        let slots = || needs.iter().filter(|need| is_pinned(need));
        let bytes: usize = slots().map(|need| need.bytes.next_multiple_of(SLOT_ALIGNMENT)).sum();
        let mut slot = if bytes == 0 { 0 } else { self.pinned(stream, bytes) };
        for need in slots() {
            raw::copy(slot, need.host(), need.bytes);
            call.addresses[need.index] = slot;
            slot += need.bytes.next_multiple_of(SLOT_ALIGNMENT);
        }
    }

    /// Waits for the kernel, and gives the host its results.
    fn collect(&self, stream: &mut Stream, call: &Call, needs: &[Need]) {
        let results = || needs.iter().filter(|need| need.is_copied_back());
        // A download does its own waiting, and may reuse the ring.
        if results().any(is_pinned) || results().next().is_none() {
            self.settle(stream);
        }
        results().filter(|need| is_pinned(need)).for_each(|need| need.copy_back(call.addresses[need.index]));
        for need in results().filter(|need| !is_pinned(need)) {
            let mut value = vec![0u8; need.bytes];
            stream.expect_work();
            self.download_on(
                stream,
                value.as_mut_ptr() as usize,
                call.addresses[need.index],
                Rows::single(need.bytes),
            );
            need.copy_back(value.as_ptr() as usize);
        }
    }

    #[cold]
    fn grow_workspace(&self, stream: &mut Stream, call: &Call, bytes: usize) {
        if !stream.workspace.is_empty() {
            self.drain(stream);
            self.pool.release(stream.workspace.start);
        }
        let bytes = bytes.max(SMALLEST_WORKSPACE);
        let address = self.allocate_while_holding(stream, call, bytes);
        stream.workspace = address..address + bytes;
    }

    fn counters(&self, stream: &mut Stream, call: &Call) -> usize {
        if stream.counters == 0 {
            stream.counters = self.allocate_while_holding(stream, call, COUNTER_BYTES);
            call!(cuMemsetD8Async(stream.counters as _, 0, COUNTER_BYTES, stream.handle));
        }
        stream.counters
    }

    /// Another thread's synchronous work may have had the memory since this stream last caught up with it.
    fn allocate_while_holding(&self, stream: &mut Stream, call: &Call, bytes: usize) -> usize {
        let address = self.pool.allocate(bytes).unwrap_or_else(|| call.fail_without_memory(bytes));
        if !call.queue.is_on_default_stream() {
            self.follow_synchronous(stream);
        }
        address
    }
}

impl Function {
    pub(super) fn launch(
        &self,
        shape: Shape,
        shared_bytes: usize,
        stream: CUstream,
        parameters: &mut [*mut c_void],
    ) -> CUresult {
        let mut early_start = overlap::early_start();
        let configuration = CUlaunchConfig {
            gridDimX: shape.grid[0],
            gridDimY: shape.grid[1],
            gridDimZ: shape.grid[2],
            blockDimX: shape.block[0],
            blockDimY: shape.block[1],
            blockDimZ: shape.block[2],
            sharedMemBytes: shared_bytes as u32,
            hStream: stream,
            attrs: &mut early_start,
            numAttrs: self.module.starts_early.into(),
        };
        status!(cuLaunchKernelEx(&configuration, self.handle, parameters.as_mut_ptr(), ptr::null_mut()))
    }
}

/// A kernel has at most 4 KB of parameters, so all its counters and slots fit.
const MOST_ARGUMENTS: usize = 512;
const COUNTER_BYTES: usize = MOST_ARGUMENTS * size_of::<u32>();
const LARGEST_SLOT: usize = LARGEST_PINNED / MOST_ARGUMENTS;
const SLOT_ALIGNMENT: usize = 16;
const SMALLEST_WORKSPACE: usize = 256 << 10;

static STACKS: Mutex<()> = Mutex::new(());

/// Takes a result as soon as it reaches its slot, which is some microseconds before the driver sees the kernel end.
/// Only the driver can tell that a kernel failed, or that the result is the value that it started with.
fn watch(stream: &Stream, need: &Need, slot: usize) {
    const LOOKS_BETWEEN_QUERIES: usize = 256;
    let has_changed = || {
        std::hint::spin_loop();
        // SAFETY: the slot is pinned and has 16 aligned bytes, into which the GPU stores the number whole.
        let word = unsafe { (slot as *const u64).read_volatile() };
        word.to_le_bytes()[..need.bytes] != *raw::bytes(need.host(), need.bytes)
    };
    while !(0..LOOKS_BETWEEN_QUERIES).any(|_| has_changed())
        && !driver::is_done(status!(cuStreamQuery(stream.handle)))
    {}
    std::sync::atomic::fence(Acquire);
    need.copy_back(slot);
}

/// One thread writes it straight into the host's memory, so a reduction takes one kernel and one wait.
fn is_pinned(need: &Need) -> bool {
    need.argument.kind == abi::RESULT && need.is_copied_back() && need.bytes <= LARGEST_SLOT
}
