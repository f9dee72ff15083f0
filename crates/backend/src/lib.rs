//! Bitcode to PTX and to host objects.
//!
//! Clang compiles host code and kernels together, for the host. [`compile`] takes each kernel's call graph
//! out of that bitcode, builds it for its devices, and puts the results back beside the host's code.

mod arithmetic;
mod compile;
mod device;
mod embed;
mod error;
mod extract;
mod gpu;
mod host;
mod link;
mod llvm;
mod marks;
mod memory;
mod names;
mod options;
mod pages;
mod record;
mod remarks;
mod sums;
mod threads;
mod trampoline;

pub use compile::compile;
pub use error::{Error, Frame};
pub use link::link_device;
pub use llvm::load;
pub use names::FileTag;
pub use options::{CLANG_FLAGS, Device, Host, LINE_TABLES_FLAG, Level, Options};
pub use pages::{prepare_heap, release_pages};
pub use threads::Core;

pub struct Output {
    /// An ELF object for the host.
    pub object: Vec<u8>,
    /// The text of each GPU form that was finished, in the file's order. Each is a whole module.
    pub ptx: Vec<String>,
    /// What `-Minfo` says of them, or else of the CPU forms.
    pub remarks: String,
}

impl Output {
    fn new(object: Vec<u8>, images: Vec<embed::Ptx>) -> Result<Output, Error> {
        Ok(Output {
            object: embed::fill(object, &images)?,
            remarks: images.iter().map(gpu::remarks::shown).collect(),
            ptx: images.into_iter().map(|ptx| ptx.text).collect(),
        })
    }
}
