//! Suits glibc's heap to LLVM and libclang, which otherwise spend a tenth of a short run on page faults.
#![allow(unsafe_code)]

use std::hint::black_box;

/// Otherwise a thread's heap grows by one system call for each page.
const STEP_BYTES: i32 = 64 << 20;
/// The largest block that glibc will take from a heap, and not map by itself.
const LARGEST_BLOCK_BYTES: i32 = 32 << 20;
const HUGE_PAGE_BYTES: usize = 2 << 20;
const HUGE_PAGES: usize = 12;

/// Has the calling thread's next allocations lie in huge pages. `GLIBC_TUNABLES` can do so only as a process starts.
pub fn prepare_heap() {
    // SAFETY: these only set numbers.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP_BYTES);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK_BYTES);
    }
    // Once it is freed, the heap deals it out again.
    let mut block = black_box(Vec::<u8>::with_capacity((HUGE_PAGES + 1) * HUGE_PAGE_BYTES));
    let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(HUGE_PAGE_BYTES));
    // SAFETY: the range lies in the block, and the advice changes no contents.
    unsafe { libc::madvise(start.cast(), HUGE_PAGES * HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE) };
}
