//! The stages that all languages share: from IR to C text, and from that text to an object.

use std::path::Path;

use oxacc_abi::{FOR_CHECK, FOR_GPU, MANAGED_HEAP};
use oxacc_backend::{Device, FileTag, Frame, Host};
use oxacc_emit::Emitted;
use oxacc_ir::Unit;
use oxacc_source::{Code, Diagnostic, Location, SourceText, Span};

use crate::bitcode::BitcodeMaker;
use crate::failure::{Failure, Result, report, show};
use crate::options::Stage;
use crate::pipeline::Job;
use crate::scratch::{publish, write};
use crate::toolchain;

pub fn has_code(unit: &Unit) -> bool {
    !unit.sites.is_empty()
        || !unit.startup.is_empty()
        || unit.functions.values().any(|function| function.body.is_some())
}

/// The error for a host compiler's complaint about text that oxacc wrote.
pub fn untranslatable(place: &str, complaint: &str) -> Failure {
    Failure::with_help(
        format!("{place}: oxacc cannot translate this code ({complaint})"),
        "this is a fault in oxacc. Please report it with your file",
    )
}

impl Job<'_> {
    /// Plans the unit, writes the plan as C or C++, and shows the remarks.
    pub fn emit(&self, unit: &mut Unit, source: &SourceText) -> Result<Emitted> {
        let offload = &self.build.options.offload;
        let (gpu, multicore) = (offload.has_gpu_forms(), offload.has_cpu_forms());
        let managed = offload.runtime_options & MANAGED_HEAP != 0;
        let checks = offload.devices() & FOR_CHECK != 0;
        let options = oxacc_plan::Options { autopar: !offload.no_autopar, gpu, multicore, managed, checks };
        let plan = oxacc_plan::plan(unit, source, &options);
        report(&plan.diagnostics, source, self.build.options.warnings)?;
        let options = oxacc_emit::Options {
            gpu_forms: gpu,
            cpu_forms: multicore,
            deep_copy: offload.deep_copy,
            checks,
        };
        let emitted = oxacc_emit::emit(unit, &plan, source, &options);
        if offload.remarks {
            let remarks = plan.remarks.iter().chain(emitted.sites.values().flat_map(|site| &site.remarks));
            show(oxacc_plan::render_remarks(&oxacc_plan::in_order(remarks.cloned().collect())));
        }
        Ok(emitted)
    }

    /// C text that tells the runtime which devices this object has code for, whatever the link's flags are.
    pub fn configuration(&self) -> String {
        let offload = &self.build.options.offload;
        let bits = offload.devices() | (offload.runtime_options & !MANAGED_HEAP);
        format!(
            "\n__attribute__((constructor(101))) static void ox_configure_file(void) {{ ox_configure({bits}); }}\n"
        )
    }

    /// Under `-gpu=keep`, leaves a file that is named after the source.
    fn keep(&self, suffix: &str, text: &[u8]) -> Result<()> {
        if self.build.options.offload.keep { publish(&self.source.named(suffix), text) } else { Ok(()) }
    }

    /// The same for the text that is compiled, with the header that it includes.
    pub fn keep_code(&self, suffix: &str, text: &[u8]) -> Result<()> {
        if !self.build.options.offload.keep {
            return Ok(());
        }
        publish(oxacc_emit::SUPPORT_HEADER.as_ref(), oxacc_emit::support_header().as_bytes())?;
        self.keep(suffix, &oxacc_emit::readable(text))
    }

    /// Whether kernels are to be compiled at this stage.
    pub fn wants_kernels(&self) -> bool {
        let stage = self.build.options.stage;
        if stage == Stage::Assembly {
            self.build.warn("`-S` writes host code only; `-gpu=keep` with `-c` leaves the kernels' PTX");
        }
        stage >= Stage::Object
    }

    /// Makes an object from the emitted `text`.
    pub fn compile_emitted(
        &self,
        clang: BitcodeMaker,
        text: &[u8],
        host: Host,
        source: &SourceText,
        object: &Path,
    ) -> Result<()> {
        let bitcode = clang.finish(text, source, || _ = oxacc_backend::load())?;
        let offload = &self.build.options.offload;
        let (gpu, check) = (offload.devices() & FOR_GPU != 0, offload.has_check_code());
        let device = Device { gpu, check, probes: offload.devices() & FOR_CHECK != 0, ..offload.device };
        let file_name = self.source.path.file_name().unwrap_or_default().display().to_string();
        let (tag, libdevice) = (FileTag::of(text), toolchain::libdevice());
        let options = oxacc_backend::Options { file_name, tag, host, device, libdevice };
        let compiled = oxacc_backend::compile(&bitcode, &options).map_err(|errors| {
            errors.iter().for_each(|error| show(render(error, source) + "\n"));
            Failure::Reported
        })?;
        if offload.remarks {
            show(&compiled.remarks);
        }
        if !compiled.ptx.is_empty() {
            self.keep(".ptx", compiled.ptx.concat().as_bytes())?;
        }
        write(&self.folder, object, compiled.object).map(drop)
    }
}

/// A fault in device code, at the user's line, with the calls that lead to it.
fn render(error: &oxacc_backend::Error, source: &SourceText) -> String {
    let Some(spans) = error.chain.iter().map(|frame| span_of(frame, source)).collect::<Option<Vec<_>>>()
    else {
        return error.to_string();
    };
    let is_in_file = |frame: &Frame| frame.file == source.name();
    let Some(primary) = error.chain.iter().position(is_in_file).or(spans.len().checked_sub(1)) else {
        return format!("{}: {error}", source.name());
    };
    let mut diagnostic = Diagnostic {
        help: error.help.clone(),
        ..Diagnostic::error(spans[primary], &error.message).coded(Code::HOST_ONLY)
    };
    for (index, (frame, span)) in
        error.chain.iter().zip(spans).enumerate().filter(|(index, _)| *index != primary)
    {
        let label = match index.checked_sub(1).map(|callee| &error.chain[callee]) {
            Some(callee) => format!("`{}` is called here", callee.function.as_deref().unwrap_or("it")),
            None => format!("here, in `{}`", frame.function.as_deref().unwrap_or("the kernel")),
        };
        diagnostic = diagnostic.with_related(span, label);
    }
    diagnostic.render(source)
}

/// The frame's line, without its indentation.
fn span_of(frame: &Frame, source: &SourceText) -> Option<Span> {
    let wanted = Location { file: &frame.file, line: frame.line };
    source.lines().filter(|(location, _)| *location == wanted).find_map(|(_, line)| {
        let text = source.slice(line).trim_ascii_start();
        let start = line.end as usize - text.len();
        (!text.is_empty()).then(|| Span::new(start, start + text.trim_ascii_end().len()))
    })
}
