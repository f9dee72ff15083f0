//! Makes each kernel's `GpuCode`: its PTX, its code for the `check` device, and its table.

use std::collections::HashMap;

use super::slots::{self, Slot};
use super::survey::Kernel;
use super::{blocks, probes};
use crate::embed::{self, Ptx};
use crate::extract;
use crate::llvm::{Linkage, Machine, Module, Value};
use crate::memory::SHARED_SPACE;
use crate::{Device, Error, gpu, names, trampoline};

/// Host code and CPU forms need it too, for their copies of device routines.
pub const CHECK_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/check.bc"));

/// Turns `module`, which holds the kernels, into host code that defines their tables, and returns their PTX.
/// `meanwhile` is given that code, and runs on this thread while others make the PTX.
pub fn finish<'s, T>(
    module: Module<'s>,
    kernels: &[Kernel],
    settings: Device,
    supplies: gpu::Supplies,
    machine: &Machine,
    meanwhile: impl FnOnce(Module<'s>) -> Result<T, Error>,
) -> Result<(T, Vec<Ptx>), Error> {
    extract::keep_only(&module, kernels.iter().map(|kernel| kernel.name.as_str()), machine)?;
    let probed = settings.probes.then(|| probes::locate(&module));
    if !settings.line_info {
        module.strip_debug_info();
    }
    let slots = slots::introduce(&module);
    let for_gpu = kernels.iter().filter(|_| settings.gpu).map(|kernel| gpu::Image {
        form: &kernel.name,
        slots: kernel.variables.iter().map(|variable| &slots[variable]).collect(),
        parameter_bytes: kernel.parameter_bytes,
        uses_services: kernel.traits & oxacc_abi::MAY_STOP != 0,
    });
    let images: Vec<_> = for_gpu.collect();
    gpu::Batch::new(&module, &images).generate(settings, supplies, || {
        module.strip_debug_info();
        if let Some(probed) = probed {
            probes::insert(&module, &probed, kernels);
        }
        leave_tables(&Tables { module: &module, slots: &slots, settings }, kernels, machine)?;
        meanwhile(module)
    })
}

/// Leaves the module with the kernels' tables, and the code for the `check` device that those name.
fn leave_tables(tables: &Tables, kernels: &[Kernel], machine: &Machine) -> Result<(), Error> {
    let Tables { module, settings, .. } = tables;
    let defined: Vec<_> = kernels.iter().map(|kernel| tables.define(kernel)).collect();
    if settings.check {
        module.link_library(CHECK_LIBRARY)?;
    }
    extract::keep_only(module, defined.iter().map(String::as_str), machine)?;
    if settings.check && !settings.probes {
        blocks::optimize(module, machine)?;
    }
    for shared in module.variables().into_iter().filter(|variable| variable.address_space() == SHARED_SPACE) {
        // The threads of a block take turns on one of the host's.
        shared.make_thread_local();
    }
    Ok(())
}

/// Gives an incomplete kernel a table with no code, which the device link's own overrides.
pub fn define_placeholder(host: &Module, form: &str) {
    let Some(declared) = host.variable(&names::gpu_code(form)) else { return };
    let empty = host.session.structure(&[host.session.pointer().zero(); size_of::<oxacc_abi::GpuCode>() / 8]);
    declared.set_name("");
    let placeholder = host.define_variable(&names::gpu_code(form), empty, Linkage::LLVMWeakAnyLinkage);
    placeholder.hide();
    declared.replace_uses(placeholder);
    declared.delete();
}

struct Tables<'a, 's> {
    module: &'a Module<'s>,
    slots: &'a HashMap<String, Slot>,
    settings: Device,
}

impl<'s> Tables<'_, 's> {
    /// The fields are those of `oxacc_abi::GpuCode`. Returns the table's name.
    fn define(&self, kernel: &Kernel) -> String {
        let (module, session) = (self.module, self.module.session);
        let form = module.function(&kernel.name).filter(|_| self.settings.check);
        let check =
            form.map(|form| trampoline::define(module, &format!("{}.check", kernel.name), form, 0, |_| form));
        let unwatched = form.zip(check).filter(|_| !self.settings.probes);
        let block = unwatched.and_then(|entries| blocks::whole_block_entry(module, kernel, entries.into()));
        let traits = kernel.traits | block.map_or(0, |_| oxacc_abi::RUNS_BLOCKS);
        let globals: Vec<_> = kernel.variables.iter().map(|variable| self.global(variable)).collect();
        let table = session.structure(&[
            self.text(&names::ptx_entry(&kernel.name)),
            self.or_null(self.settings.gpu.then(|| embed::reserve(module, &kernel.name))),
            self.or_null(block.or(check)),
            session.integer(32).constant(traits.into()),
            module.private_constant(session.structure(&globals)),
            session.integer(64).constant(globals.len() as u64),
        ]);
        let table =
            module.define_variable(&names::gpu_code(&kernel.name), table, Linkage::LLVMExternalLinkage);
        table.make_constant();
        table.hide();
        table.name()
    }

    /// The fields are those of `oxacc_abi::Global`.
    fn global(&self, variable: &str) -> Value<'s> {
        let slot = &self.slots[variable];
        self.module.session.structure(&[
            self.text(&names::for_users(variable)),
            self.or_null(self.module.variable(variable)),
            self.module.session.integer(64).constant(slot.bytes),
            self.text(&slot.name),
            self.or_null(self.module.variable(&slot.name)),
        ])
    }

    fn text(&self, text: &str) -> Value<'s> {
        self.module.private_constant(self.module.session.text(text))
    }

    fn or_null(&self, address: Option<Value<'s>>) -> Value<'s> {
        address.unwrap_or(self.module.session.pointer().zero())
    }
}
