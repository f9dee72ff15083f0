//! From one file's bitcode to its object.

use std::sync::mpsc;

use crate::device::code;
use crate::device::split::DeviceCode;
use crate::extract::{self, Root};
use crate::host::{self, cpu};
use crate::llvm::{Machine, Module, Session};
use crate::record::Record;
use crate::{Core, Error, Level, Options, Output, marks, threads};

/// Compiles what clang made of one file with [`crate::CLANG_FLAGS`].
pub fn compile(bitcode: &[u8], options: &Options) -> Result<Output, Vec<Error>> {
    let session = Session::new()?;
    let host = session.read(bitcode)?;
    host.set_file_name(&options.file_name);
    host::tables::copy_from_constants(&host);
    let has_gpu_code = options.device.gpu || options.device.check;
    let gpu_forms = marks::take_gpu_forms(&host, options.tag, has_gpu_code)?;
    let cpu_forms = marks::take_cpu_forms(&host, options.tag)?;
    let routines = marks::take_routines(&host);
    let machine = Machine::host(&host, options.host.level != Level::O0 || !cpu_forms.is_empty())?;
    let device = (has_gpu_code && !(gpu_forms.is_empty() && routines.is_empty()))
        .then(|| DeviceCode::take(&host, gpu_forms, routines, options, &machine))
        .transpose()?;

    std::thread::scope(|scope| {
        let (sender, from_device) = mpsc::channel();
        let build = move || device.map_or(Ok(Vec::new()), |device| device.build(options, sender));
        let wait_for_images = threads::start(scope, build)?;
        let core = Core::claim();
        let object = optimize(&host, &cpu_forms, options, &machine).and_then(|cpu_remarks| {
            // Nothing comes if there is no device code, or if it has errors. Those are reported first.
            from_device.iter().take(1).try_for_each(|part| part.add_to(&host))?;
            Record::STAMP.embed(&host);
            Ok((host::object(&host, &machine)?, cpu_remarks))
        });
        drop(core);
        let (images, (object, cpu_remarks)) = (wait_for_images()?, object?);
        let mut output = Output::new(object, images)?;
        output.remarks.extend(cpu_remarks.filter(|_| !has_gpu_code));
        Ok(output)
    })
}

/// Optimises the host's own code and the CPU forms. Returns the remarks on those, if there are any.
fn optimize(
    host: &Module,
    cpu_forms: &[Root],
    options: &Options,
    machine: &Machine,
) -> Result<Option<String>, Error> {
    if !options.host.debug {
        host.strip_debug_info();
    }
    host.link_library(code::CHECK_LIBRARY)?;
    let cpu =
        (!cpu_forms.is_empty()).then(|| extract::copy(host, cpu_forms, options.tag, machine)).transpose()?;
    host::optimize(host, options.host.level, machine)?;
    let Some(cpu) = cpu else { return Ok(None) };
    let remarks = cpu::build(&cpu, cpu_forms, options, machine)?;
    host::absorb(host, cpu).map(|()| Some(remarks))
}
