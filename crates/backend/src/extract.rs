//! Takes call graphs out of a module.

use std::collections::HashSet;

use crate::Error;
use crate::llvm::{Linkage, Machine, Module, Value};
use crate::memory::SHARED_SPACE;
use crate::names::{self, FileTag};

/// Nearly everything is inlined, as nvcc does: loops vectorise, and local arrays become registers.
const INLINE_THRESHOLD: &str = "3000";

const SIMPLIFY: &str = "function(sroa,early-cse,simplifycfg),\
    cgscc(devirt<4>(inline,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg))),\
    globaldce";

/// A function to take, and the name that it gets.
pub struct Root {
    pub name: String,
    pub new_name: String,
}

/// Copies the roots, with the functions and constants that they reach. Variables stay in the host
/// module, which is changed so that other modules can name them.
pub fn copy<'s>(
    host: &Module<'s>,
    roots: &[Root],
    tag: FileTag,
    machine: &Machine,
) -> Result<Module<'s>, Error> {
    let part = host.clone();
    publish(host, &reduce(&part, roots, tag, machine)?, tag);
    Ok(part)
}

/// Makes such a copy out of a module that is like the host's. Returns the variables that the host must [`publish`].
pub fn reduce(part: &Module, roots: &[Root], tag: FileTag, machine: &Machine) -> Result<Vec<String>, Error> {
    let locals: HashSet<_> =
        part.variables().into_iter().filter(|it| it.is_local()).map(Value::name).collect();
    part.clear_assembly();
    for (alias, target) in part.aliases() {
        alias.replace_uses(target);
        alias.set_linkage(Linkage::LLVMInternalLinkage);
    }
    for chosen_at_load in part.indirect_functions() {
        chosen_at_load.set_linkage(Linkage::LLVMInternalLinkage);
    }
    for variable in part.variables() {
        if variable.linkage() == Linkage::LLVMAppendingLinkage {
            variable.delete();
        } else if !variable.is_read_only() && variable.address_space() != SHARED_SPACE {
            variable.set_initializer(None);
            variable.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
    for symbol in part.functions().into_iter().chain(part.variables()) {
        symbol.set_group(None);
        symbol.set_section("");
    }
    for root in roots {
        part.function(&root.name).inspect(|function| function.set_name(&root.new_name));
    }
    keep_only(part, roots.iter().map(|root| root.new_name.as_str()), machine)?;
    for wrapper in roots.iter().filter(|root| names::is_lambda_wrapper(&root.name)) {
        part.function(&wrapper.new_name).inspect(|&wrapper| forward_without_copies(wrapper));
    }
    let declared = part.variables().into_iter().filter(|variable| variable.is_declaration());
    let names: Vec<_> = declared.map(Value::name).collect();
    for name in names.iter().filter(|name| locals.contains(*name)) {
        part.variable(name).inspect(|&reference| make_unique(reference, tag));
    }
    Ok(names)
}

/// Keeps the host's optimiser from folding or dropping these variables.
pub fn publish(host: &Module, names: &[String], tag: FileTag) {
    for variable in names.iter().filter_map(|name| host.variable(name)) {
        if variable.is_local() {
            make_unique(variable, tag);
        } else if variable.linkage() == Linkage::LLVMLinkOnceODRLinkage {
            variable.set_linkage(Linkage::LLVMWeakODRLinkage);
        }
    }
}

/// Makes these symbols external and all others local, and drops what they do not reach.
pub fn keep_only<'a>(
    module: &Module,
    names: impl IntoIterator<Item = &'a str>,
    machine: &Machine,
) -> Result<(), Error> {
    make_local_except(module, names);
    machine.run(module, "globaldce")
}

pub fn make_local_except<'a>(module: &Module, names: impl IntoIterator<Item = &'a str>) {
    let names: HashSet<_> = names.into_iter().collect();
    for symbol in module.functions().into_iter().chain(module.variables()) {
        if names.contains(symbol.name().as_str()) {
            symbol.set_linkage(Linkage::LLVMExternalLinkage);
        } else if !symbol.is_declaration() && !symbol.is_local() {
            symbol.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
}

/// Inlines and tidies, in ways that suit every target.
pub fn simplify(module: &Module, machine: &Machine) -> Result<(), Error> {
    for function in module.definitions() {
        function.set_attribute("function-inline-threshold", INLINE_THRESHOLD);
        for hindrance in ["optnone", "optsize", "minsize", "ssp", "sspstrong", "sspreq"] {
            function.remove_flag(hindrance);
        }
    }
    machine.run(module, SIMPLIFY)
}

/// A lambda's body can use its wrapper's copy of a structure. A second copy would be in the GPU's local memory.
fn forward_without_copies(wrapper: Value) {
    for call in wrapper.instructions() {
        let body = call.callee().filter(|callee| callee.is_function() && !callee.is_declaration());
        body.filter(|body| body.users().len() == 1).inspect(|body| body.stop_copying_parameters(call));
    }
}

fn make_unique(variable: Value, tag: FileTag) {
    variable.set_name(&tag.unique(&variable.name()));
    variable.set_linkage(Linkage::LLVMExternalLinkage);
    variable.hide();
}
