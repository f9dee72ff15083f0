//! The memory of LLVM and libclang. Mapping and unmapping its pages would take a tenth of a short run.
#![allow(unsafe_code)]

use std::ffi::c_void;

/// Otherwise a thread's heap grows by one system call for each page.
const STEP_BYTES: i32 = 64 << 20;
/// The largest block that glibc will take from a heap, and not map by itself.
const LARGEST_BLOCK_BYTES: i32 = 32 << 20;
const PAGE_BYTES: u64 = 4096;
const HUGE_PAGE_BYTES: usize = 2 << 20;
const HUGE_PAGES: usize = 12;
const LARGE_CODE_BYTES: u64 = 16 << 20;

/// Has the calling thread's next allocations lie in huge pages. `GLIBC_TUNABLES` can do so only as a process starts.
pub fn prepare_heap() {
    // SAFETY: these only set numbers.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP_BYTES);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK_BYTES);
    }
    // Once it is freed, the heap deals it out again.
    let mut block = Vec::<u8>::new();
    if block.try_reserve((HUGE_PAGES + 1) * HUGE_PAGE_BYTES).is_err() {
        return;
    }
    let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(HUGE_PAGE_BYTES));
    // SAFETY: the range lies in the block, and the advice changes no contents.
    unsafe { libc::madvise(start.cast(), HUGE_PAGES * HUGE_PAGE_BYTES, libc::MADV_HUGEPAGE) };
}

/// Unmaps the free heap and the large libraries' code, which would otherwise delay the end of the process. Code that
/// runs after all is mapped again.
pub fn release_pages() {
    unsafe extern "C" fn release(library: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> i32 {
        // SAFETY: the loader lends a library's description. Pages that are never written are read again from its file.
        unsafe {
            let segments = std::slice::from_raw_parts((*library).dlpi_phdr, (*library).dlpi_phnum.into());
            for segment in
                segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_W == 0)
            {
                if segment.p_memsz >= LARGE_CODE_BYTES {
                    let start = ((*library).dlpi_addr + segment.p_vaddr).next_multiple_of(PAGE_BYTES);
                    libc::madvise(
                        start as *mut c_void,
                        (segment.p_memsz - 2 * PAGE_BYTES) as usize,
                        libc::MADV_DONTNEED,
                    );
                }
            }
        }
        0
    }
    // SAFETY: `release` needs no data.
    unsafe {
        libc::dl_iterate_phdr(Some(release), std::ptr::null_mut());
        libc::malloc_trim(0)
    };
}
