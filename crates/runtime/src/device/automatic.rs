//! Memory for the automatic and private arrays of kernels that run on the CPU.
//!
//! A routine takes the same few arrays at every call. The C library may hand large ones back to the system each
//! time, so a thread keeps those that it released last.

use std::cell::RefCell;

use super::pool::{allocate_on_host, release_on_host};
use crate::error::{Fault, fail};
use crate::raw;

/// It holds the block's size, and leaves the array on a cache line of its own.
const HEADER_BYTES: usize = 64;
const MOST_SPARE_BLOCKS: usize = 32;
const LARGEST_SPARE_BLOCK: usize = 4 << 20;

struct Block(usize);

thread_local! {
    static SPARE: RefCell<Vec<Block>> = const { RefCell::new(Vec::new()) };
}

impl Block {
    fn new(size: usize) -> Option<Block> {
        let block = Block(allocate_on_host(size)?);
        *block.size() = size;
        Some(block)
    }

    fn size(&self) -> &'static mut usize {
        &mut raw::slice_mut(self.0 as *mut usize, 1)[0]
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        release_on_host(self.0);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ox_allocate(bytes: i64) -> usize {
    let needed = HEADER_BYTES + bytes.max(0) as usize;
    let size = if needed <= LARGEST_SPARE_BLOCK { needed.next_power_of_two() } else { needed };
    let spare = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        spare.iter().rposition(|block| *block.size() == size).map(|position| spare.remove(position))
    });
    let Some(block) = spare.ok().flatten().or_else(|| Block::new(size)) else {
        fail(
            Fault::OutOfMemory,
            format!("there is no room for an automatic or private array of {bytes} bytes"),
        )
    };
    std::mem::ManuallyDrop::new(block).0 + HEADER_BYTES
}

#[unsafe(no_mangle)]
pub extern "C" fn ox_release(array: usize) {
    let block = (array != 0).then(|| Block(array - HEADER_BYTES));
    let Some(block) = block.filter(|block| *block.size() <= LARGEST_SPARE_BLOCK) else { return };
    let _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        if spare.len() == MOST_SPARE_BLOCKS {
            spare.remove(0);
        }
        spare.push(block);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_arrays_serve_again_and_held_ones_never_overlap() {
        let [first, second] = [160_000; 2].map(|bytes| ox_allocate(bytes));
        assert!(first.abs_diff(second) >= 160_000);
        ox_release(first);
        assert_eq!(ox_allocate(160_008), first);
        assert!(![first, second].contains(&ox_allocate(160_000)));
    }
}
