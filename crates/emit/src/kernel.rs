//! The text of a kernel's forms.

use std::collections::BTreeSet;

use oxacc_ir::visit::any_stmt;
use oxacc_ir::{Language, Level, StmtKind, Storage, Unit, VarId};
use oxacc_plan::{Kernel, Work};
use oxacc_source::Span;

use crate::Context;
use crate::c::{Names, Printer, Side, Style, declarator, line_directive};
use crate::forms::{Interface, Parameter, Variant, code_of, kernel_form};

pub struct KernelCode {
    /// Its parameters now end with the bounds and strides that any form uses.
    pub interface: Interface,
    pub forms: Vec<FormCode>,
    /// Whether it may reach memory that is not an argument.
    pub reaches_further: bool,
    pub remarks: Vec<(Span, String)>,
}

pub struct FormCode {
    pub variant: Variant,
    is_cuda: bool,
    /// Says which of the user's lines it starts at.
    marker: String,
    pub name: String,
    /// The parameter list and body, which a name or a lambda's `[]` can precede.
    pub text: String,
}

/// A form whose parameter list waits until all forms have been printed.
struct Draft {
    variant: Variant,
    body: String,
    names: Names,
    style: Style,
}

pub fn kernel_code(unit: &mut Unit, context: &Context, kernel: &Kernel, needs_cpu_form: bool) -> KernelCode {
    let mut interface = Interface::new(unit, kernel);
    let mut values = BTreeSet::new();
    let mut drafts = Vec::new();
    for variant in variants(kernel, &interface, context.options.gpu_forms, needs_cpu_form) {
        drafts.push(kernel_form(unit, kernel, &interface, variant, |unit, body, style| {
            let described = is_described(kernel, variant, context).then(|| {
                let is_address = |parameter: &Parameter| matches!(parameter, Parameter::Address { .. });
                let dummies = interface
                    .parameters
                    .iter()
                    .filter(|(_, parameter)| kernel.is_cuda && is_address(parameter));
                context.describer(unit, &kernel.homes).describe(body, dummies.map(|(var, _)| *var).collect())
            });
            let body = described.as_deref().unwrap_or(body);
            let mut printer = Printer::new(unit, &context.file, context.source, style);
            printer.avoid_names_in(body);
            for &(var, _) in &interface.parameters {
                printer.name(var);
            }
            let body = printer.function_body(body, kernel.span);
            values.extend(
                printer.free.iter().filter(|&&var| matches!(unit.vars[var].storage, Storage::Value(_))),
            );
            Draft { variant, body, names: printer.names, style: printer.style }
        }));
    }
    interface.parameters.extend(values.into_iter().map(|var| (var, Parameter::Value)));
    let reaches_further = code_of(&kernel.work).iter().any(|body| context.reach.goes_further(unit, body));
    let may_restrict = Restrict::new(kernel, reaches_further);
    // Beside a GPU's remarks, those on the CPU's form would only distract.
    let side = if context.options.gpu_forms || kernel.is_cuda { Side::Gpu } else { Side::Cpu };
    let is_shown =
        |draft: &&Draft| draft.variant.side == side && (draft.variant.is_fast || side == Side::Gpu);
    let remarks = drafts.iter().filter(is_shown).flat_map(|draft| draft.style.remarks.clone()).collect();
    let finish = |draft: Draft| {
        let mut printer = Printer::new(unit, &context.file, context.source, draft.style);
        printer.names = draft.names;
        let is_apart =
            draft.variant.is_fast && (draft.variant.side == Side::Gpu || interface.has_general_cpu_form);
        let head = head(&mut printer, &interface, if is_apart { may_restrict } else { Restrict::Nothing });
        let text = format!("{head}{}}}", draft.body);
        FormCode {
            variant: draft.variant,
            is_cuda: kernel.is_cuda,
            marker: line_directive(context.source.location(kernel.span.start)),
            name: form_name(kernel, draft.variant),
            text,
        }
    };
    KernelCode { forms: drafts.into_iter().map(finish).collect(), interface, reaches_further, remarks }
}

impl FormCode {
    /// The function at file scope, with a comment that says when it runs.
    pub fn definition(&self) -> String {
        let purpose = match (self.variant.side, self.variant.is_fast) {
            (_, true) if self.is_cuda => "What each thread runs.",
            (_, false) if self.is_cuda => {
                "What each thread runs, for arrays whose elements are not adjacent."
            }
            (Side::Gpu, true) => "On the GPU, when no written array overlaps another and offsets fit an int.",
            (Side::Gpu, false) => "On the GPU, for any arguments and any grid.",
            (_, true) => "On the CPU: one gang's share of the work.",
            (_, false) => "On the CPU, for arrays that overlap or whose elements are not adjacent.",
        };
        let linkage = if self.variant.side == Side::Gpu { "__global__" } else { "static" };
        format!("\n/* {purpose} */\n{}{linkage} void {}{}\n", self.marker, self.name, self.text)
    }
}

fn variants(kernel: &Kernel, interface: &Interface, on_gpu: bool, on_cpu: bool) -> Vec<Variant> {
    let is_serial = matches!(kernel.work, Work::Serial(_));
    let is_rare = matches!(&kernel.work, Work::Nest(nest) if nest.is_rare);
    let (on_gpu, on_cpu) = (on_gpu || kernel.is_cuda, on_cpu && !kernel.is_cuda);
    let wanted = [
        (Side::Gpu, true, on_gpu && !is_rare && (!is_serial || kernel.is_cuda)),
        (Side::Gpu, false, on_gpu && !(kernel.is_cuda && interface.strided.is_empty())),
        (Side::Cpu, true, on_cpu),
        (Side::Cpu, false, on_cpu && interface.has_general_cpu_form),
    ];
    wanted
        .into_iter()
        .filter(|(.., is_wanted)| *is_wanted)
        .map(|(side, is_fast, _)| Variant { side, is_fast })
        .collect()
}

/// The `check` device runs a nest's general form.
fn is_described(kernel: &Kernel, variant: Variant, context: &Context) -> bool {
    context.options.checks
        && variant.side == Side::Gpu
        && !(variant.is_fast && matches!(kernel.work, Work::Nest(_)))
}

fn form_name(kernel: &Kernel, variant: Variant) -> String {
    let side = if variant.side == Side::Gpu { "gpu" } else { "cpu" };
    let is_only = variant.side == Side::Gpu && matches!(kernel.work, Work::Serial(_)) && !kernel.is_cuda;
    format!("{}_{side}{}", kernel.name, if variant.is_fast || is_only { "" } else { "_general" })
}

/// Which pointer parameters are the only way to their memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Restrict {
    Nothing,
    /// A compiler moves accesses through a `restrict` pointer across barriers and atomics.
    WhatIsOnlyRead,
    All,
}

impl Restrict {
    fn new(kernel: &Kernel, reaches_further: bool) -> Restrict {
        let is_atomic = |stmt: &oxacc_ir::Stmt| matches!(stmt.kind, StmtKind::Atomic(_));
        match &kernel.work {
            _ if reaches_further && !kernel.is_cuda => Restrict::Nothing,
            Work::Nest(nest) if nest.staged.is_empty() && !any_stmt(&nest.body, &is_atomic) => Restrict::All,
            _ => Restrict::WhatIsOnlyRead,
        }
    }
}

/// From the parameter list's `(` to the body. It is one line, as a debugger would take more for the user's next ones.
fn head(printer: &mut Printer, interface: &Interface, restrict: Restrict) -> String {
    let mut unboxing = String::new();
    let mut parameters = Vec::new();
    for (var, parameter) in &interface.parameters {
        let name = printer.name(*var);
        let pointer = |is_written| pointer_parameter(printer, *var, is_written, restrict);
        let ty = match parameter {
            Parameter::Value | Parameter::Computed(_) if printer.is_narrowed(*var) => "int".to_owned(),
            Parameter::Value | Parameter::Computed(_) => printer.element_type(*var),
            Parameter::Direction | Parameter::Fold | Parameter::Singly | Parameter::Tally { .. } => {
                printer.element_type(*var)
            }
            Parameter::Address { is_written } => pointer(*is_written),
            Parameter::Buffer(buffer) if buffer.owner == Level::Vector => pointer(true),
            Parameter::Upload | Parameter::LargeValue { .. } => pointer(false),
            Parameter::Result { .. } | Parameter::Buffer(_) | Parameter::Counter => {
                printer.pointer_type(*var)
            }
            Parameter::Boxed => {
                let (ty, boxed) = (printer.pointer_type(*var), printer.names.unique(&format!("{name}_box")));
                unboxing += &format!(" {} = ({ty}){boxed}.bytes;", declarator(&ty, &name));
                parameters
                    .push(format!("OX_BOX({}) {boxed}", printer.macro_argument(printer.element_type(*var))));
                continue;
            }
        };
        parameters.push(declarator(&ty, &name));
    }
    if printer.style.side == Side::Cpu {
        parameters.push("const OxGang *ox_gang".into());
    }
    let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    format!("({parameters}) {{{unboxing}\n")
}

fn pointer_parameter(printer: &Printer, var: VarId, is_written: bool, restrict: Restrict) -> String {
    // In C and C++, `const` could change which overload the user's text calls.
    let is_const = !is_written && printer.unit.language == Language::Fortran;
    let ty = printer.pointer_type(var);
    let ty = match is_const {
        true if printer.element_type(var).ends_with('*') => ty,
        true => format!("const {ty}"),
        false => ty,
    };
    let is_restrict = restrict >= if is_written { Restrict::All } else { Restrict::WhatIsOnlyRead };
    if is_restrict && !printer.unit.vars[var].is_volatile { ty + "__restrict__" } else { ty }
}
