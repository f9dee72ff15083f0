//! Loads LLVM when it is first needed. That takes as long as compiling a small file, and most commands never need it.
//!
//! The build script gives each function of the C API a stub that jumps through `ADDRESSES`. The linker finds the
//! stubs first, and so does not make the commands depend on the library.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libloading::os::unix::Library;

use crate::Error;

include!(concat!(env!("OUT_DIR"), "/llvm_functions.rs"));

std::arch::global_asm!(include_str!(concat!(env!("OUT_DIR"), "/llvm_stubs.s")), addresses = sym ADDRESSES);

static ADDRESSES: [AtomicPtr<c_void>; FUNCTIONS.len()] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

/// Must succeed before anything else here is used.
pub fn load() -> Result<(), Error> {
    static LOADED: OnceLock<Result<Library, Error>> = OnceLock::new();
    let open = || {
        crate::prepare_heap();
        // SAFETY: LLVM's initialisers ask nothing of the process.
        let library = unsafe { Library::new(LIBRARY) }.map_err(|error| {
            Error::new(format!("cannot load LLVM: {error}")).with_help("install it (Debian: libllvm22)")
        })?;
        for (name, address) in FUNCTIONS.iter().zip(&ADDRESSES) {
            // SAFETY: only the address is taken. A build of LLVM may lack targets that oxacc never uses.
            if let Ok(function) = unsafe { library.get::<*mut c_void>(name.to_bytes_with_nul()) } {
                address.store(function.into_raw(), Relaxed);
            }
        }
        super::machine::initialize();
        Ok(library)
    };
    LOADED.get_or_init(open).as_ref().map(drop).map_err(Error::clone)
}
