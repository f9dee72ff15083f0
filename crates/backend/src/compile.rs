//! From one file's bitcode to its object.

use std::cell::OnceCell;

use crate::device::survey::{self, Kernel};
use crate::device::{self, code};
use crate::extract::{self, Root};
use crate::host::{self, cpu};
use crate::llvm::{Linkage, Machine, Module, Session};
use crate::names::FileTag;
use crate::record::{self, Record};
use crate::{Device, Error, Level, Options, Output, gpu, marks};

/// Compiles what clang made of one file with [`crate::CLANG_FLAGS`].
pub fn compile(bitcode: &[u8], options: &Options) -> Result<Output, Vec<Error>> {
    let (session, tag, settings) = (Session::new()?, options.tag, options.device);
    let host = session.read(bitcode)?;
    host.set_file_name(&options.file_name);
    let has_gpu_code = settings.gpu || settings.check;
    let gpu_forms = marks::take_gpu_forms(&host, tag, has_gpu_code)?;
    let cpu_forms = marks::take_cpu_forms(&host, tag)?;
    let routines = marks::take_routines(&host);
    let machine = Machine::host(&host, options.host.level != Level::O0 || !cpu_forms.is_empty())?;

    let mut device = None;
    if has_gpu_code && !(gpu_forms.is_empty() && routines.is_empty()) {
        device = Some(split_device_code(&host, gpu_forms, routines, tag, settings, &machine)?);
    }
    if !options.host.debug {
        host.strip_debug_info();
    }
    let cpu_remarks = OnceCell::new();
    let build_for_host = || {
        host.link_library(code::CHECK_LIBRARY)?;
        let cpu =
            (!cpu_forms.is_empty()).then(|| extract::copy(&host, &cpu_forms, tag, &machine)).transpose()?;
        host::optimize(&host, options.host.level, &machine)?;
        let Some(cpu) = cpu else { return Ok(()) };
        _ = cpu_remarks.set(cpu::build(&cpu, &cpu_forms, options, &machine)?);
        host::absorb(&host, cpu)
    };
    let object = |tables: Option<_>| {
        build_for_host()?;
        tables.map_or(Ok(()), |tables| host::absorb(&host, tables))?;
        Record::STAMP.embed(&host);
        host::object(&host, &machine)
    };
    let supplies = gpu::Supplies { libdevice: options.libdevice.as_deref(), earlier: None };
    let (object, images) = match device {
        Some((device, kernels)) => {
            code::finish(device, &kernels, settings, supplies, &machine, |tables| object(Some(tables)))?
        }
        None => (object(None)?, Vec::new()),
    };
    let mut output = Output::new(object, images)?;
    output.remarks.extend(cpu_remarks.into_inner().filter(|_| !has_gpu_code));
    Ok(output)
}

/// Returns the kernels that can be finished now, in a module of their own. The others, and the routines,
/// go into the host's record.
fn split_device_code<'s>(
    host: &Module<'s>,
    mut roots: Vec<Root>,
    routines: Vec<Root>,
    tag: FileTag,
    settings: Device,
    machine: &Machine,
) -> Result<(Module<'s>, Vec<Kernel>), Vec<Error>> {
    let form_count = roots.len();
    roots.extend(routines);
    let names: Vec<_> = roots.iter().map(|root| root.new_name.as_str()).collect();
    let (forms, routines) = names.split_at(form_count);

    let device = extract::copy(host, &roots, tag, machine)?;
    device::prepare(&device, &names, machine)?;
    let survey = survey::survey(&device, forms, false)?;
    if !(survey.incomplete.is_empty() && routines.is_empty()) {
        let bitcode = export(device.clone(), &survey.incomplete, routines, settings, machine)?;
        Record { has_kernels: !survey.incomplete.is_empty(), bitcode: &bitcode }.embed(host);
        survey.incomplete.iter().for_each(|form| code::define_placeholder(host, form));
    }
    Ok((device, survey.complete))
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
