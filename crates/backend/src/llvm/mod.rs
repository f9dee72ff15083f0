//! A narrow, safe view of LLVM. Inkwell owns contexts, modules and target machines. Its typed values
//! cannot walk arbitrary code (constant expressions, aliases, metadata), so values are wrapped here.
#![allow(unsafe_code)]

/// Calls LLVM's C API.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: each handle comes from a wrapper that borrows the session which owns it, and each
        // buffer outlives the call. A method that suits only one kind of value says so.
        unsafe { $call }
    };
}

mod attributes;
mod blocks;
mod build;
mod instruction;
mod library;
mod lines;
mod machine;
mod metadata;
mod module;
mod types;
mod value;

pub use build::Builder;
pub use library::load;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMIntPredicate as Predicate, LLVMLinkage as Linkage,
    LLVMOpcode as Opcode,
};
pub use machine::Machine;
pub use module::{Module, Session};
pub use types::Type;
pub use value::Value;

use std::ffi::c_char;

/// LLVM's name for what needs none.
const UNNAMED: *const c_char = c"".as_ptr();

/// Copies text that LLVM lends. `get` returns its start and stores its length.
fn lent_text<Length: Default + TryInto<usize>>(get: impl FnOnce(&mut Length) -> *const c_char) -> String {
    let mut length = Length::default();
    let start = get(&mut length);
    match length.try_into() {
        Ok(length) if !start.is_null() => {
            String::from_utf8_lossy(ffi!(std::slice::from_raw_parts(start.cast(), length))).into_owned()
        }
        _ => String::new(),
    }
}

/// Walks one of LLVM's linked lists.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(ffi!(next(item))))
}
