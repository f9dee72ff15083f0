//! The heap of `-gpu=managed`, whose memory has one address on the host and the device.
//!
//! `link/managed.c` sends the program's `malloc`, `new` and `allocate` here.

use std::alloc::{GlobalAlloc, Layout};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::context::Context;
use crate::device::check::{Check, RED_ZONE};
use crate::device::pool::{Pool, Source};
use crate::error::{self, Origin};
use crate::selection::Choice;
use crate::{cudafor, thread};

pub struct Heap {
    pool: Pool<Managed>,
    /// It is told of each block.
    check: Option<&'static Check>,
}

impl Heap {
    pub fn allocate(&self, bytes: usize) -> Option<usize> {
        let Some(check) = self.check else { return self.pool.allocate(bytes) };
        let address = self.pool.allocate(bytes.saturating_add(RED_ZONE))?;
        check.note_block(address, bytes);
        Some(address)
    }

    /// For a `managed` variable, which the `check` device keeps on pages of its own.
    pub fn allocate_variable(&self, bytes: usize) -> Option<usize> {
        match self.check {
            Some(check) => check.allocate_pages(bytes, |bytes| self.pool.allocate(bytes)),
            None => self.pool.allocate(bytes),
        }
    }

    /// The address may lie anywhere in its block.
    pub fn release(&self, address: usize) {
        let Some(block) = self.pool.block_at(address) else { return };
        self.check.inspect(|check| _ = check.forget_block(block.start));
        self.pool.release(block.start);
    }
}

/// There is one, on the device that first asks. A device that shares the host's memory needs none.
pub fn heap(choice: Choice) -> Option<&'static Heap> {
    let create = || {
        let context = Context::open(choice);
        let pool = Pool::new(Managed(context), ALIGNMENT, IDLE_BYTES);
        (!context.device.shares_memory()).then(|| Heap { pool, check: context.device.as_check() })
    };
    HEAP.get_or_init(create).as_ref()
}

/// The heap block that holds this address.
#[inline]
pub fn block_at(address: usize) -> Option<Range<usize>> {
    if address < LOWEST.load(Relaxed) || address >= HIGHEST.load(Relaxed) {
        return None;
    }
    HEAP.get()?.as_ref()?.pool.block_at(address)
}

/// Null if the caller is to use the C library's heap, or if memory has run out, which `is_refused` tells.
#[unsafe(no_mangle)]
extern "C" fn ox_managed_allocate(bytes: usize, is_refused: &mut bool) -> usize {
    // What the runtime and the CPU forms of kernels allocate never goes to a GPU.
    if thread::origin().is_some() || error::is_stopping() {
        return 0;
    }
    thread::enter(Origin::Routine("malloc"), |thread| {
        let Some(heap) = heap(thread.choice()) else { return 0 };
        let address = heap.allocate(bytes);
        *is_refused = address.is_none();
        address.unwrap_or(0)
    })
}

/// The bytes from `address` to the end of its block, or 0 if it is from neither this heap nor CUDA Fortran.
#[unsafe(no_mangle)]
extern "C" fn ox_managed_size(address: usize) -> usize {
    let exact_end = || HEAP.get()?.as_ref()?.check?.end_of(address);
    block_at(address)
        .map(|block| exact_end().unwrap_or(block.end) - address)
        .or_else(|| cudafor::memory::bytes_from(address))
        .unwrap_or(0)
}

/// Whether the address was from either. It may point into its block, as an aligned allocation's does.
#[unsafe(no_mangle)]
extern "C" fn ox_managed_release(address: usize) -> bool {
    if cudafor::memory::end_loan(address) || cudafor::memory::release(address) {
        return true;
    }
    let (Some(block), Some(Some(heap))) = (block_at(address), HEAP.get()) else { return false };
    if !error::is_stopping() {
        thread::enter(Origin::Routine("free"), |_| heap.release(block.start));
    }
    true
}

const ALIGNMENT: usize = 16;
const IDLE_BYTES: usize = 1 << 30;

static HEAP: OnceLock<Option<Heap>> = OnceLock::new();
/// Bounds on the heap, which spare most addresses the lock.
static LOWEST: AtomicUsize = AtomicUsize::new(usize::MAX);
static HIGHEST: AtomicUsize = AtomicUsize::new(0);

pub struct Managed(&'static Context);

impl Source for Managed {
    fn obtain(&self, bytes: usize) -> Option<usize> {
        let address = self.0.device.allocate_managed(bytes)?;
        LOWEST.fetch_min(address, Relaxed);
        HIGHEST.fetch_max(address + bytes, Relaxed);
        Some(address)
    }

    fn give_back(&self, address: usize) {
        self.0.device.release_managed(address);
    }
}

/// The runtime's own memory bypasses `malloc` and `free`, which lead back here in a program with this heap.
struct LibraryHeap;

#[global_allocator]
static LIBRARY_HEAP: LibraryHeap = LibraryHeap;

// Sanitizers replace `__libc_memalign`, and neither of these.
unsafe extern "C" {
    fn __libc_malloc(bytes: usize) -> *mut u8;
    fn __libc_free(memory: *mut u8);
}

// SAFETY: each block comes from the C library's allocator, and goes back to it. It is padded at the front, where
// a word holds its true start.
unsafe impl GlobalAlloc for LibraryHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let alignment = layout.align().max(ALIGNMENT);
        // SAFETY: the start is aligned to `ALIGNMENT`, so at least that many bytes lie before the next boundary.
        unsafe {
            let start = __libc_malloc(layout.size() + alignment);
            if start.is_null() {
                return start;
            }
            let memory = start.add(alignment - start.addr() % alignment);
            memory.cast::<*mut u8>().sub(1).write(start);
            memory
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        // SAFETY: the memory came from `alloc`.
        unsafe { __libc_free(memory.cast::<*mut u8>().sub(1).read()) }
    }
}
