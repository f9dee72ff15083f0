//! NVPTX's kinds of memory, as LLVM's address spaces. A generic address may lead to any of them.

use crate::llvm::Value;

pub const GLOBAL_SPACE: u32 = 1;
pub const SHARED_SPACE: u32 = 3;
pub const CONSTANT_SPACE: u32 = 4;
pub const LOCAL_SPACE: u32 = 5;

/// Whether an address's own type rules out global memory.
pub fn is_near(address: Value) -> bool {
    [SHARED_SPACE, CONSTANT_SPACE, LOCAL_SPACE].contains(&address.address_space())
}
