//! From one file's bitcode to its object.

use std::sync::mpsc;

use crate::device::code;
use crate::device::split::{self, ToHost};
use crate::extract::{self, Root};
use crate::host::{self, cpu};
use crate::llvm::{Machine, Module, Session};
use crate::marks::Marked;
use crate::record::Record;
use crate::{Core, Error, Level, Options, Output, threads};

/// Compiles what clang made of one file with [`crate::CLANG_FLAGS`].
pub fn compile(bitcode: &[u8], options: &Options) -> Result<Output, Vec<Error>> {
    std::thread::scope(|scope| {
        let ((variables, used_variables), (part, from_device)) = (mpsc::channel(), mpsc::channel());
        let to_host = ToHost { variables, part };
        let has_gpu_code = options.device.has_code();
        let build =
            move || if has_gpu_code { split::build(bitcode, options, to_host) } else { Ok(Vec::new()) };
        let core = Core::claim();
        let wait_for_images = threads::start(scope, build)?;
        let session = Session::new()?;
        let Marked { module: host, cpu_forms, .. } = Marked::read(&session, bitcode, options)?;
        host::tables::copy_from_constants(&host);
        let machine = Machine::host(&host, options.host.level != Level::O0 || !cpu_forms.is_empty())?;
        // Nothing comes if there is no device code, or if it has errors. Those are reported first.
        extract::publish(&host, &used_variables.recv().unwrap_or_default(), options.tag);
        let object = optimize(&host, &cpu_forms, options, &machine).and_then(|cpu_remarks| {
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
