//! Tells the user what the runtime does: `NV_ACC_NOTIFY`, `NV_ACC_TIME`, remarks, profiles and NVTX ranges.

mod notify;
mod nvtx;
mod profile;
mod record;
mod remarks;
mod repeats;
mod summary;
mod table;
mod timeline;

use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use oxacc_abi::Kernel;

use self::record::{Activity, EntryId, RECORD, Span, Track, Unchanged, timeline_end};
pub use self::record::{Nanoseconds, Sample, now};
pub use self::remarks::remark;
use crate::context::Context;
use crate::device::{Queue, cuda};
use crate::error::{Origin, say};
use crate::selection::Choice;
use crate::settings::ENVIRONMENT;
use crate::shape::Shape;
use crate::tools::{Detail, Event, Subject};
use crate::{raw, thread};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
}

pub struct Transfer {
    pub direction: Direction,
    pub variable: *const c_char,
    pub host: usize,
    pub device: usize,
    pub bytes: usize,
    pub is_contiguous: bool,
    pub queue: Queue,
}

/// Runs before the first device starts.
pub fn start() {
    listen(is_recording());
}

/// Starts the profile's clock.
pub fn note_program_start() {
    LazyLock::force(&record::PROGRAM_START);
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

#[inline]
pub fn is_recording() -> bool {
    ENVIRONMENT.time || ENVIRONMENT.profile_folder.is_some()
}

/// Hears the start and the end of every event that a tool could.
pub fn observe(subject: &Subject, event: Event, is_end: bool) {
    thread_local!(static STARTS: RefCell<Vec<Nanoseconds>> = const { RefCell::new(Vec::new()) });
    notify::event(subject, event, is_end);
    let Some(construct) = construct_name(event) else { return };
    if !subject.is_implicit && nvtx::is_attached() {
        if is_end { nvtx::pop() } else { nvtx::push(&format!("{construct} {}", origin())) }
    }
    // A profile needs constructs only for its timeline. NVIDIA's summary counts them all.
    let is_wanted = ENVIRONMENT.time || is_recording() && !subject.is_implicit && timeline_end().is_none();
    let Some(device) = subject.device.filter(|_| is_wanted) else { return };
    if !is_end {
        _ = STARTS.try_with(|starts| starts.borrow_mut().push(now()));
    } else if let Ok(Some(start)) = STARTS.try_with(|starts| starts.borrow_mut().pop()) {
        let mut record = RECORD.lock();
        let id = record.entry(device, Activity::Construct(event));
        record.add(id, Span::until_now(start));
    }
}

pub fn transfer(context: &Context, transfer: Transfer, work: impl FnOnce()) {
    let Transfer { direction, variable: name, host, device, bytes, queue, .. } = transfer;
    let event = if direction == Direction::Upload { Event::Upload } else { Event::Download };
    let subject = Subject::new(context.choice, queue).with(Detail::Data { name, bytes, host, device });
    if !is_recording() {
        return subject.around(event, work);
    }
    // These wait for the queue's kernels in any case, and that time is not theirs.
    if context.device.as_cuda().is_some()
        && (direction == Direction::Download || bytes > cuda::LARGEST_PINNED)
    {
        context.device.wait(Some(queue));
    }
    let start = now();
    subject.around(event, work);
    if ENVIRONMENT.time {
        context.device.wait(Some(queue));
    }
    let span = Span::until_now(start);
    let earlier = ENVIRONMENT.profile_folder.as_ref().and_then(|_| repeats::find(context.choice, &transfer));

    let mut record = RECORD.lock();
    record.comparing += now() - span.end;
    let id = record.entry(context.choice, Activity::Transfer(direction, name));
    record.add(id, span);
    record[id].bytes += bytes as u64;
    if let Some(earlier) = earlier {
        let (count, time) = record[id].unchanged.as_ref().map_or((0, 0), |it| (it.count, it.time));
        record[id].unchanged = Some(Unchanged { count: count + 1, time: time + span.length(), earlier });
    }
}

/// On a CPU device, `work` runs the kernel to its end. A GPU reports its times later, to [`ran_on_gpu`].
pub fn enqueue_launch(
    context: &Context,
    kernel: &'static Kernel,
    shape: Shape,
    queue: Queue,
    work: impl FnOnce(Option<Sample>),
) {
    let subject = Subject::new(context.choice, queue).with(Detail::Launch { name: kernel.name, shape });
    notify::launch(&subject, kernel, shape);
    if !is_recording() {
        return subject.around(Event::Launch, || work(None));
    }
    let is_gpu = context.device.as_cuda().is_some();
    let mut record = RECORD.lock();
    let entry = record.entry(context.choice, Activity::Kernel(kernel));
    let is_timed = record.count_launch(entry, shape, is_gpu && !ENVIRONMENT.time && timeline_end().is_some());
    drop(record);

    let start = (ENVIRONMENT.time || !is_gpu).then(now);
    subject.around(Event::Launch, || work(is_timed.then_some(entry)));
    LAST_LAUNCH.set(start.map(|start| (entry, start)));
    if let Some(start) = start.filter(|_| !is_gpu) {
        let span = Span::until_now(start);
        RECORD.lock().add(entry, span);
    }
}

pub fn launch(context: &Context, work: impl FnOnce()) {
    work();
    if ENVIRONMENT.time
        && let Some((id, start)) = LAST_LAUNCH.take()
    {
        context.device.wait(Some(Queue::Synchronous));
        RECORD.lock()[id].elapsed.add(now() - start);
    }
}

/// Each timed kernel's queue, start and end.
pub fn ran_on_gpu(kernels: impl Iterator<Item = (Sample, Queue, Nanoseconds, Nanoseconds)>) {
    let mut record = RECORD.lock();
    for (entry, queue, start, end) in kernels {
        record.add(entry, Span { track: Track::Queue(queue.argument()), start, end });
    }
}

/// Times work that the runtime does once, for no line in particular.
pub fn preparing<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    if ENVIRONMENT.profile_folder.is_none() {
        return work();
    }
    let (start, result) = (now(), work());
    let mut record = RECORD.lock();
    let id = record.entry(Choice::HOST, Activity::Preparation(what));
    record.add(id, Span::until_now(start));
    result
}

/// Runs at exit, when the devices are idle.
pub fn finish() {
    if !is_recording() {
        return;
    }
    let (end, contexts) = (now(), Context::all());
    contexts.iter().filter_map(|context| context.device.as_cuda()).for_each(|cuda| cuda.read_stopwatch());
    let record = RECORD.lock();
    if ENVIRONMENT.time && !record.entries.is_empty() {
        say(&summary::describe(&record.entries));
    }
    if let Some(folder) = &ENVIRONMENT.profile_folder {
        let name = |context: &&Context| raw::text(context.device.description().name.as_ptr());
        let devices = contexts.iter().map(name).collect::<Vec<_>>().join(" and ");
        if let Err(error) = profile::write(folder, &record, &devices, end) {
            say(&format!("oxacc: warning: cannot write the profile in {}: {error}", folder.display()));
        }
    }
}

static IS_ON: AtomicBool = AtomicBool::new(false);

thread_local! {
    static LAST_LAUNCH: Cell<Option<(EntryId, Nanoseconds)>> = const { Cell::new(None) };
}

/// A profile needs to hear of events only while its timeline has room.
fn listen(for_timeline: bool) {
    IS_ON.store(for_timeline || ENVIRONMENT.notify != 0 || ENVIRONMENT.time || nvtx::is_attached(), Relaxed);
}

pub fn origin() -> Origin {
    thread::origin().unwrap_or(Origin::Routine("oxacc"))
}

fn construct_name(event: Event) -> Option<&'static str> {
    match event {
        Event::Compute => Some("compute"),
        Event::EnterData => Some("enter data"),
        Event::ExitData => Some("exit data"),
        Event::Update => Some("update"),
        Event::Wait => Some("wait"),
        _ => None,
    }
}

/// `32x4`, without trailing ones.
fn sizes(sizes: [u32; 3]) -> String {
    let used = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    sizes[..=used].iter().map(u32::to_string).collect::<Vec<_>>().join("x")
}

/// `1,234,567`.
fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    digits
}

/// `1 time` or `2 times`.
fn times(count: u64) -> String {
    format!("{count} time{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_nvidias_spelling() {
        assert_eq!([7, 999, 1000, 1234567].map(grouped), ["7", "999", "1,000", "1,234,567"]);
        assert_eq!([[1, 1, 1], [32, 4, 1], [5, 1, 2]].map(sizes), ["1", "32x4", "5x1x2"]);
    }
}
