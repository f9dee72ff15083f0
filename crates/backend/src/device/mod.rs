//! GPU forms, up to the point where the GPU and the `check` device part ways.

mod aims;
mod arrays;
mod blocks;
pub mod code;
mod probes;
pub mod slots;
pub mod split;
mod support;
pub mod survey;
mod vet;

use crate::llvm::{Builder, Machine, Module, Value};
use crate::{Error, extract, host};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/device.bc"));

/// With this, LLVM moves no load out of its branch, where the `check` device would take it for a fault.
const NO_SPECULATIVE_LOADS: &str = "sanitize_thread";

/// Removes what only the host needs, and simplifies, so that code which cannot run is not held against a kernel.
pub fn prepare(module: &Module, roots: &[&str], machine: &Machine) -> Result<(), Error> {
    module.link_library(LIBRARY)?;
    empty_sanitizer_reports(module);
    extract::make_local_except(module, roots.iter().copied());
    let is_checked = module.function(probes::DESCRIBE).is_some();
    for function in module.functions().into_iter().filter(|function| !function.name().starts_with("llvm.")) {
        function.forget_processor();
        host::SANITIZERS.iter().for_each(|(mark, _)| function.remove_flag(mark));
        if is_checked {
            function.add_flag(NO_SPECULATIVE_LOADS);
        }
        // Any call may reach a barrier, which must not be copied into the arms of a branch.
        function.add_flag("convergent");
        function.add_flag("nounwind");
    }
    machine.run(module, "function(lower-invoke,unreachableblockelim)")?;
    for function in module.definitions() {
        function.drop_personality();
    }
    extract::simplify(module, machine)?;
    if module.instructions().filter_map(Value::callee).any(|callee| !callee.is_function()) {
        // This slower pass often finds where a virtual call or a function pointer leads.
        machine.run(module, "ipsccp,function(gvn)")?;
        extract::simplify(module, machine)?;
    }
    module.functions().into_iter().for_each(|function| function.remove_flag(NO_SPECULATIVE_LOADS));
    if arrays::lower(module) {
        module.link_library(LIBRARY)?;
    }
    empty_virtual_tables(module);
    extract::keep_only(module, roots.iter().copied(), machine)
}

/// Clang puts the tests of `-fsanitize=undefined` in all code, and only the host can report what they find.
fn empty_sanitizer_reports(module: &Module) {
    let is_report =
        |function: &Value| function.is_declaration() && function.name().starts_with("__ubsan_handle_");
    for report in module.functions().into_iter().filter(is_report) {
        Builder::define(module.session, report).finish(None);
    }
}

/// A virtual call that is left is an error, so nothing reads these tables. Constructors still store their addresses.
fn empty_virtual_tables(module: &Module) {
    for table in module.variables().into_iter().filter(|variable| variable.name().starts_with("_ZTV")) {
        table.set_initializer(Some(table.contents().zero()));
        table.make_constant();
    }
}
