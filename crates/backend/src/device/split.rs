//! A file's device code, apart from its host code. Another thread reads the file's bitcode for itself, and builds it.

use std::sync::mpsc::Sender;

use super::{code, survey};
use crate::embed::Ptx;
use crate::llvm::{Linkage, Machine, Module, Session};
use crate::marks::Marked;
use crate::record::{self, Record};
use crate::{Device, Error, Options, extract, gpu, host};

/// The ways to the host's thread. If nothing receives, the host's code has an error of its own.
pub struct ToHost {
    /// The host's variables that device code uses. It may not optimise before it knows them.
    pub variables: Sender<Vec<String>>,
    pub part: Sender<ForHost>,
}

/// What the host's object needs of the device code.
pub struct ForHost {
    /// Those of the kernels that are finished.
    tables: Vec<u8>,
    /// The kernels that call into other files.
    incomplete: Vec<String>,
    /// Those kernels and the routines, for the device link.
    exported: Option<Vec<u8>>,
}

/// Tells the host what it needs as soon as that is ready, and returns the finished kernels' PTX.
pub fn build(bitcode: &[u8], options: &Options, to_host: ToHost) -> Result<Vec<Ptx>, Vec<Error>> {
    let (session, settings) = (Session::new()?, options.device);
    let Marked { module: device, gpu_forms: mut roots, routines, .. } =
        Marked::read(&session, bitcode, options)?;
    let form_count = roots.len();
    roots.extend(routines);
    if roots.is_empty() {
        return Ok(Vec::new());
    }
    let machine = Machine::host(&device, true)?;
    _ = to_host.variables.send(extract::reduce(&device, &roots, options.tag, &machine)?);
    let names: Vec<_> = roots.iter().map(|root| root.new_name.as_str()).collect();
    let (forms, routines) = names.split_at(form_count);
    super::prepare(&device, &names, &machine)?;
    let survey::Survey { complete, incomplete } = survey::survey(&device, forms, false)?;
    let exported = (!incomplete.is_empty() || !routines.is_empty())
        .then(|| export(device.clone(), &incomplete, routines, settings, &machine))
        .transpose()?;
    let send = |tables: Module| {
        _ = to_host.part.send(ForHost { tables: tables.bitcode(), incomplete, exported });
        Ok(())
    };
    let supplies = gpu::Supplies { libdevice: options.libdevice.as_deref(), earlier: None };
    Ok(code::finish(device, &complete, settings, supplies, &machine, send)?.1)
}

impl ForHost {
    pub fn add_to(self, host: &Module) -> Result<(), Error> {
        if let Some(bitcode) = &self.exported {
            Record { has_kernels: !self.incomplete.is_empty(), bitcode }.embed(host);
        }
        self.incomplete.iter().for_each(|form| code::define_placeholder(host, form));
        host::absorb(host, host.session.read(&self.tables)?)
    }
}

fn export(
    module: Module,
    kernels: &[String],
    routines: &[&str],
    settings: Device,
    machine: &Machine,
) -> Result<Vec<u8>, Error> {
    extract::keep_only(&module, kernels.iter().map(String::as_str).chain(routines.iter().copied()), machine)?;
    for kernel in kernels.iter().filter_map(|name| module.function(name)) {
        kernel.set_attribute(record::SETTINGS, &record::encode(settings));
    }
    // The host's linker has already judged any duplicates.
    for exported in module.definitions().into_iter().filter(|function| !function.is_local()) {
        exported.set_linkage(Linkage::LLVMWeakODRLinkage);
    }
    Ok(module.bitcode())
}
