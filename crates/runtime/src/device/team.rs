//! Runs work on the CPU's cores, through the OpenMP library that the program's own OpenMP code uses.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};

use corosensei::stack::DefaultStack;

use crate::error::{Fault, fail};

/// What it holds has a pair of cache lines to itself, as processors fetch them in pairs.
#[repr(align(128))]
pub struct Apart<T>(pub T);

/// Calls `work` with each member's index and the team's size, which may be smaller than was asked for.
pub fn run<Work: Fn(usize, usize) + Sync>(threads: usize, work: Work) {
    extern "C" fn member<Work: Fn(usize, usize)>(work: *mut c_void) {
        // SAFETY: `run` passed the address of its work, and waits for the team.
        unsafe {
            let work = &*work.cast::<Work>();
            work(omp_get_thread_num() as usize, omp_get_num_threads() as usize);
        }
    }
    if threads <= 1 {
        return work(0, 1);
    }
    let work = Apart(work);
    // SAFETY: `member` expects this argument.
    unsafe { GOMP_parallel(member::<Work>, (&raw const work.0).cast_mut().cast(), threads as c_uint, 0) }
}

/// Private arrays can be far larger than a thread's own stack.
pub fn on_large_stack(work: impl FnOnce()) {
    thread_local! {
        static STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }
    let mut stack = STACK.try_with(Cell::take).ok().flatten().unwrap_or_else(|| new_stack(256 << 20));
    corosensei::on_stack(&mut stack, work);
    let _ = STACK.try_with(|kept| kept.set(Some(stack)));
}

/// Only the pages that are touched take memory.
pub fn new_stack(bytes: usize) -> DefaultStack {
    DefaultStack::new(bytes).unwrap_or_else(|error| {
        fail(Fault::System, format!("cannot reserve a stack of {bytes} bytes: {error}"))
    })
}

#[link(name = "gomp")]
unsafe extern "C" {
    fn GOMP_parallel(member: extern "C" fn(*mut c_void), data: *mut c_void, threads: c_uint, flags: c_uint);
    fn omp_get_thread_num() -> c_int;
    fn omp_get_num_threads() -> c_int;
}
