//! Fortran offloading as IR and as edits to the host code.

pub mod device;
mod host;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use oxacc_fortran_sema::{DefaultKinds, ModuleSummary, ReadModule, Sema};
use oxacc_ir as ir;
use oxacc_source::{Diagnostic, SourceText};

pub use host::with_double_intrinsics;

macro_rules! support_files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../support/", $name)))),*] };
}

/// The names and texts of the files that host code needs. A module comes after those that it uses.
pub const SUPPORT_FILES: &[(&str, &str)] = support_files![
    "oxacc_support.f90",
    "oxacc_addresses.f90",
    "oxacc_results.f90",
    "oxacc_c_pointer_tables.f90",
    "oxacc_c_routines.f90",
    "oxacc_arguments.f90",
    "oxacc_device_pointers.f90",
    "oxacc_device_routines.f90",
    "oxacc_queue_routines.f90",
    "oxacc_data_routines.f90",
    "oxacc_cuda_device.f90",
    "openacc.f90",
    "openacc_lib.h",
];

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub syntax: oxacc_fortran_syntax::Options,
    pub kinds: DefaultKinds,
    /// Whether to offload `do concurrent` outside compute regions.
    pub stdpar: bool,
    /// Whether all of the heap is managed memory.
    pub managed: bool,
    pub read_module: ReadModule<'a>,
}

pub struct Lowered {
    pub unit: ir::Unit,
    /// For gfortran, in the source's own form and with line markers.
    pub host_text: Vec<u8>,
    /// False if gfortran's optimiser would overlook what the runtime writes.
    pub may_optimise_host: bool,
    pub summaries: Vec<ModuleSummary>,
    pub warnings: Vec<Diagnostic>,
}

/// `source` is what [`oxacc_fortran_syntax::expand`] made. A failure holds the warnings too.
pub fn lower(source: &SourceText, options: &Options) -> Result<Lowered, Vec<Diagnostic>> {
    let file = oxacc_fortran_syntax::parse(source, &options.syntax);
    // gfortran judges a file in which nothing could be offloaded.
    if !file.errors.is_empty() && (file.has_directives || file.is_cuda || options.stdpar) {
        return Err(file.errors);
    }
    lower_file(source, &file, options, BTreeSet::new())
}

/// `aimed` names the pointer components that device code is known to aim. To find more is to start again.
fn lower_file(
    source: &SourceText,
    file: &oxacc_fortran_syntax::File,
    options: &Options,
    aimed: BTreeSet<String>,
) -> Result<Lowered, Vec<Diagnostic>> {
    let sema = Sema::new(file, options.kinds, options.read_module);
    let mut lowerer = device::Lowerer::new(source, file, &sema);
    lowerer.unit.name = unit_name(source);
    sema.aimed_on_device().replace(aimed.clone());
    let host::Rewritten { edits, may_optimise, mut diagnostics } =
        host::rewrite(source, file, &sema, options, &mut lowerer);
    diagnostics.extend(lowerer.finish());
    if *sema.aimed_on_device().borrow() != aimed {
        return lower_file(source, file, options, sema.aimed_on_device().take());
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }
    Ok(Lowered {
        unit: lowerer.unit,
        host_text: edits.apply(source),
        may_optimise_host: may_optimise,
        summaries: sema.summaries(),
        warnings: diagnostics,
    })
}

fn unit_name(source: &SourceText) -> String {
    let mut hasher = DefaultHasher::new();
    (source.name(), source.bytes()).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
