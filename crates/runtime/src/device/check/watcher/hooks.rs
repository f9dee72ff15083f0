//! The functions that probed kernels call. They do nothing where no watcher runs the kernel.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::ptr;

use oxacc_abi::Probe;

use super::{RED_ZONE, Watcher};
use crate::device::automatic;
use crate::raw;

/// Lets the hooks reach the watcher while `run` runs a kernel on this thread.
pub fn watching(watcher: &mut Watcher, run: impl FnOnce()) {
    RUNNING.set(watcher);
    run();
    RUNNING.set(ptr::null_mut());
}

/// `work` must not let another of the kernel's threads run.
#[inline(always)]
pub fn with_running(work: impl FnOnce(&mut Watcher)) {
    // SAFETY: `watching` has lent the watcher to this thread, and calls of this function do not nest.
    if let Some(watcher) = unsafe { RUNNING.get().as_mut() } {
        work(watcher);
    }
}

thread_local! {
    static RUNNING: Cell<*mut Watcher> = const { Cell::new(ptr::null_mut()) };
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_read(probe: *mut Probe, address: usize, bytes: usize) {
    with_probe(probe, |watcher, probe| watcher.read(probe, address, bytes));
}

/// The new bytes are at `value`.
#[unsafe(no_mangle)]
extern "C" fn ox_check_write(probe: *mut Probe, address: usize, bytes: usize, value: usize) {
    with_probe(probe, |watcher, probe| watcher.write(probe, address, bytes, Some(value)));
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_update(probe: *mut Probe, address: usize, bytes: usize) {
    with_probe(probe, |watcher, probe| {
        watcher.read(probe, address, bytes);
        watcher.write(probe, address, bytes, None);
    });
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_fill(probe: *mut Probe, address: usize, bytes: usize, byte: usize) {
    let value = [byte as u8; 256];
    for offset in (0..bytes).step_by(value.len()) {
        ox_check_write(probe, address + offset, value.len().min(bytes - offset), value.as_ptr() as usize);
    }
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_fence() {
    with_running(Watcher::fence);
}

/// An access to a described variable at `base` that is the thread's own. `value` is 0 unless it is a known write.
#[unsafe(no_mangle)]
extern "C" fn ox_check_own(probe: *mut Probe, address: usize, bytes: usize, base: usize, value: usize) {
    with_probe(probe, |watcher, probe| watcher.touch_own(probe, address, bytes, base, value));
}

/// Stands for `ox_describe`. Probes of the variable hold `identity`.
#[unsafe(no_mangle)]
extern "C" fn ox_check_describe(
    identity: *const c_void,
    name: *const c_char,
    kind: u32,
    base: usize,
    shape: *const i64,
    length: usize,
) {
    with_running(|watcher| watcher.describe(identity, name, kind, base, raw::slice(shape, length)));
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_barrier(probe: *mut Probe) {
    with_probe(probe, |watcher, probe| {
        let place = watcher.mark_for(probe).place();
        watcher.reach_barrier(place);
    });
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_shared(start: usize, bytes: usize, name: *const c_char) {
    with_running(|watcher| watcher.share(start, bytes, name));
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_allocate(bytes: i64) -> usize {
    let start = automatic::ox_allocate(bytes.max(0).saturating_add(RED_ZONE as i64));
    with_running(|watcher| {
        super::super::poison(start..start + bytes.max(0) as usize);
        watcher.add_allocation(start, bytes.max(0) as usize);
    });
    start
}

#[unsafe(no_mangle)]
extern "C" fn ox_check_release(start: usize) {
    with_running(|watcher| watcher.remove_allocation(start));
    automatic::ox_release(start);
}

#[inline(always)]
fn with_probe(probe: *mut Probe, work: impl FnOnce(&mut Watcher, &mut Probe)) {
    with_running(|watcher| work(watcher, &mut raw::slice_mut(probe, 1)[0]));
}
