//! Holds back kernels that take less time to run than to launch, and launches a run of them that keeps recurring
//! as one CUDA graph.
//!
//! Only the runtime can reach such a kernel's data, and whatever else it does on the device comes after a flush.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cudarc::driver::sys::{CUgraphExec, CUresult, CUstream, CUstreamCaptureMode};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Cuda;
use super::module::Function;
use super::stream::new_stream;
use crate::shape::Shape;
use crate::{raw, trace};

#[derive(Default)]
pub struct Batches {
    is_holding: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stream: usize,
    held: Run,
    known: FxHashMap<Run, Familiarity>,
    graphs: usize,
    /// A stream that only records.
    recorder: Option<CUstream>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Run {
    /// Each with the end of its parameters.
    kernels: Vec<(*const Function, Shape, usize)>,
    parameters: Vec<u64>,
}

enum Familiarity {
    Seen(u32),
    /// `None` if the driver could not make one.
    Graph(Option<CUgraphExec>),
}

const SHORTEST_GRAPH: usize = 3;
const LONGEST_RUN: usize = 32;
/// Making a graph costs about as much as it saves in this many launches.
const SIGHTINGS_BEFORE_A_GRAPH: u32 = 4;
const MOST_GRAPHS: usize = 256;
const MOST_KNOWN_RUNS: usize = 1024;

impl Cuda {
    /// The caller holds the stream's lock.
    pub(super) fn hold(
        &self,
        stream: CUstream,
        function: &'static Function,
        shape: Shape,
        parameters: impl Iterator<Item = u64>,
    ) {
        let mut state = self.batches.state.lock();
        if state.stream != stream as usize || state.held.kernels.len() == LONGEST_RUN {
            self.launch_held(&mut state);
        }
        state.stream = stream as usize;
        let Run { kernels, parameters: all } = &mut state.held;
        all.extend(parameters);
        kernels.push((function, shape, all.len()));
        self.batches.is_holding.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn flush(&self) {
        if self.batches.is_holding.load(Relaxed) {
            let mut state = self.batches.state.lock();
            self.launch_held(&mut state);
            self.batches.is_holding.store(false, Relaxed);
        }
    }

    /// The program's own CUDA calls may have waited for these kernels before they were launched.
    pub fn finish_held(&self) {
        self.bind();
        for stream in self.streams(None) {
            let mut stream = stream.lock();
            if stream.has_held {
                self.settle(&mut stream);
            }
        }
    }

    fn launch_held(&self, state: &mut State) {
        let stream = state.stream as CUstream;
        self.bind();
        match state.graph() {
            Some(graph) => {
                trace::remark(trace::origin(), "the kernels held before this are launched as one CUDA graph");
                call!(cuGraphLaunch(graph, stream))
            }
            None => state
                .held
                .each(|function, shape, parameters| self.start(function, shape, 0, stream, parameters)),
        }
        state.held.kernels.clear();
        state.held.parameters.clear();
    }
}

impl State {
    /// The graph for the held run, once that has come often enough.
    fn graph(&mut self) -> Option<CUgraphExec> {
        if self.held.kernels.len() < SHORTEST_GRAPH {
            return None;
        }
        match self.known.get_mut(&self.held) {
            Some(Familiarity::Graph(graph)) => return *graph,
            Some(Familiarity::Seen(times)) if *times < SIGHTINGS_BEFORE_A_GRAPH => *times += 1,
            Some(known) if self.graphs < MOST_GRAPHS => {
                self.graphs += 1;
                *known = Familiarity::Graph(self.held.record(*self.recorder.get_or_insert_with(new_stream)));
                return self.graph();
            }
            Some(_) => {}
            None => {
                if self.known.len() == MOST_KNOWN_RUNS {
                    self.known.retain(|_, known| matches!(known, Familiarity::Graph(_)));
                }
                self.known.insert(self.held.clone(), Familiarity::Seen(1));
            }
        }
        None
    }
}

impl Run {
    fn each(&self, mut launch: impl FnMut(&Function, Shape, &mut [*mut c_void])) {
        let mut addresses: Vec<*mut c_void> =
            self.parameters.iter().map(|word| ptr::from_ref(word).cast_mut().cast()).collect();
        let mut start = 0;
        for &(function, shape, end) in &self.kernels {
            launch(raw::required(function), shape, &mut addresses[start..end]);
            start = end;
        }
    }

    /// Drivers before CUDA 12.3 cannot record a kernel that starts early.
    fn record(&self, recorder: CUstream) -> Option<CUgraphExec> {
        let (mut graph, mut ready) = (ptr::null_mut(), ptr::null_mut());
        let is_fine = |status| status == CUresult::CUDA_SUCCESS;
        let mut is_whole = is_fine(status!(cuStreamBeginCapture_v2(
            recorder,
            CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED
        )));
        self.each(|function, shape, parameters| {
            is_whole = is_whole && is_fine(function.launch(shape, 0, recorder, parameters))
        });
        if is_fine(status!(cuStreamEndCapture(recorder, &mut graph))) {
            is_whole = is_whole && is_fine(status!(cuGraphInstantiateWithFlags(&mut ready, graph, 0)));
            call!(cuGraphDestroy(graph));
        }
        Some(ready).filter(|ready| is_whole && !ready.is_null())
    }
}
