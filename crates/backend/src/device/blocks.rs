//! Makes GPU forms quick on the CPU, where nothing watches them.

use oxacc_abi::SYNCHRONIZES;

use super::survey::Kernel;
use crate::llvm::{Builder, Linkage, Machine, Module, Value};
use crate::{Error, extract};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/blocks.bc"));

/// They keep their values while a thread runs.
const COORDINATES: [&str; 4] = ["ox_thread_index", "ox_block_index", "ox_block_size", "ox_grid_size"];

/// An entry that runs all of a block's threads in a loop, if they never wait for each other and `form` itself
/// is all that asks for their coordinates. `thread` is the entry that runs one.
pub fn whole_block_entry<'s>(
    module: &Module<'s>,
    kernel: &Kernel,
    [form, thread]: [Value<'s>; 2],
) -> Option<Value<'s>> {
    let is_defined = |callee: Value| callee.is_function() && !callee.is_declaration();
    let calls_routines = form.instructions().into_iter().filter_map(Value::callee).any(is_defined);
    if calls_routines || kernel.traits & SYNCHRONIZES != 0 {
        return None;
    }
    let session = module.session;
    let run = module.declare_function("ox_run_block", session.void().function(&[session.pointer(); 2]));
    let entry = module.declare_function(&format!("{}.block", kernel.name), thread.contents());
    let builder = Builder::define(session, entry);
    builder.call(run, &[thread, entry.parameters()[0]]);
    builder.finish(None);
    for inlined in [form, thread] {
        inlined.set_linkage(Linkage::LLVMInternalLinkage);
        inlined.add_flag("alwaysinline");
    }
    Some(entry)
}

/// Completes those entries, and optimises all the code.
pub fn optimize(module: &Module, machine: &Machine) -> Result<(), Error> {
    module.link_library(LIBRARY)?;
    module.function("ox_run_block").inspect(|run| run.set_linkage(Linkage::LLVMInternalLinkage));
    extract::simplify(module, machine)?;
    let marks = module.function("ox_thread_is_at").map_or(Vec::new(), Value::calls);
    marks.into_iter().for_each(|mark| read_thread_index_from(module, mark));
    for coordinate in COORDINATES.into_iter().filter_map(|name| module.function(name)) {
        coordinate.declare_pure().add_flag("speculatable");
        coordinate.remove_flag("convergent");
    }
    machine.run_vectorizing(module, "default<O2>")
}

fn read_thread_index_from<'s>(module: &Module<'s>, mark: Value<'s>) {
    let (int, asked) = (module.session.integer(32), module.function(COORDINATES[0]));
    for call in
        mark.function().instructions().into_iter().filter(|call| asked.is_some() && call.callee() == asked)
    {
        let builder = Builder::before(module.session, call);
        call.replace_with(builder.load(int, builder.address(int, mark.operands()[0], &call.operands()[..1])));
    }
    mark.delete();
}
