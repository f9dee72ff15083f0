//! The host's own code, and the object that holds everything.

mod constructors;
mod costs;
pub mod cpu;
mod empty_stores;
mod forks;
mod gang;
mod guarded_loads;
mod hints;
mod late_stores;
mod loops;
mod masked_ends;
mod origins;
mod passes;
mod prefetch;
mod streams;
mod subscripts;
pub mod tables;
mod totals;
mod vector_maths;
mod widths;

use crate::llvm::{Linkage, Machine, Module};
use crate::{Error, Level, marks, names};

/// Clang marks the functions that a sanitizer is to watch, and leaves the rest to these passes.
pub const SANITIZERS: [(&str, &str); 2] =
    [("sanitize_address", "asan"), ("sanitize_thread", "tsan-module,function(tsan)")];

/// Drops what only devices run, and optimises the rest as clang would.
pub fn optimize(host: &Module, level: Level, machine: &Machine) -> Result<(), Error> {
    drop_device_code(host, machine)?;
    for function in host.definitions().into_iter().filter(|function| !function.has_flag("alwaysinline")) {
        match level {
            Level::O0 => function.leave_unoptimized(),
            Level::Size if !function.has_flag("optnone") => function.add_flag("optsize"),
            _ => {}
        }
    }
    match level {
        Level::O0 => machine.run(host, "default<O0>"),
        Level::O1 => machine.run(host, "default<O1>"),
        Level::O2 => machine.run_vectorizing(host, "default<O2>"),
        Level::O3 => machine.run_vectorizing(host, "default<O3>"),
        Level::Size => machine.run_vectorizing(host, "default<Os>"),
    }
}

/// Links in code that only this file refers to.
pub fn absorb<'s>(host: &Module<'s>, part: Module<'s>) -> Result<(), Error> {
    let symbols = part.functions().into_iter().chain(part.variables());
    let defined = symbols.filter(|symbol| !symbol.is_declaration() && !symbol.is_local());
    let defined: Vec<_> = defined.map(|symbol| symbol.name()).collect();
    host.link(part)?;
    for symbol in defined.iter().filter_map(|name| host.function(name).or(host.variable(name))) {
        symbol.set_linkage(Linkage::LLVMInternalLinkage);
    }
    Ok(())
}

pub fn object(host: &Module, machine: &Machine) -> Result<Vec<u8>, Error> {
    for (mark, passes) in SANITIZERS {
        if host.definitions().into_iter().any(|function| function.has_flag(mark)) {
            machine.run(host, passes)?;
        }
    }
    constructors::lower(host);
    machine.object(host)
}

fn drop_device_code(host: &Module, machine: &Machine) -> Result<(), Error> {
    let gpu_only = || host.definitions().into_iter().filter(|function| marks::is_gpu_only(*function));
    for function in gpu_only() {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.set_group(None);
    }
    machine.run(host, "globaldce")?;
    let calls =
        gpu_only().flat_map(|function| function.calls().into_iter().map(move |call| (function, call)));
    match calls.into_iter().find(|(_, call)| !marks::is_gpu_only(call.function())) {
        Some((function, call)) => {
            let name = names::for_users(&function.name());
            let error = Error::new(format!("`{name}` runs only on the GPU, and host code calls it"));
            Err(Error { chain: call.frames(host.session), ..error })
        }
        None => Ok(()),
    }
}
