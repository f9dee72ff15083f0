//! Finds what the emitted text marks: kernels' forms, and routines for other files.

use std::collections::{HashMap, HashSet};

use crate::extract::Root;
use crate::llvm::{Builder, Linkage, Module, Opcode, Session, Value};
use crate::names::{self, FileTag};
use crate::{Error, Options};

const ROUTINE_ANNOTATION: &str = "oxacc_routine";
const GPU_ONLY_SECTION: &str = "oxacc_gpu_only";

/// A file's module, with its marks taken out. The same bitcode gives the same names on any thread.
pub struct Marked<'s> {
    pub module: Module<'s>,
    pub gpu_forms: Vec<Root>,
    pub cpu_forms: Vec<Root>,
    pub routines: Vec<Root>,
}

impl<'s> Marked<'s> {
    pub fn read(session: &'s Session, bitcode: &[u8], options: &Options) -> Result<Marked<'s>, Error> {
        let module = session.read(bitcode)?;
        module.set_file_name(&options.file_name);
        // A sanitizer's variables have no names. LLVM numbers those that would share one.
        let unnamed = module.variables().into_iter().filter(|variable| variable.name().is_empty());
        unnamed.for_each(|variable| variable.set_name("unnamed"));
        let gpu_forms = take_gpu_forms(&module, options.tag, options.device.has_code())?;
        let (cpu_forms, routines) = (take_cpu_forms(&module, options.tag)?, take_routines(&module));
        Ok(Marked { module, gpu_forms, cpu_forms, routines })
    }
}

/// Replaces each `ox_gpu_code` call with a declared `GpuCode`, or with null if there is to be none.
fn take_gpu_forms(host: &Module, tag: FileTag, is_built: bool) -> Result<Vec<Root>, Error> {
    let session = host.session;
    take_forms(host, "ox_gpu_code", tag, |form| {
        if !is_built {
            return session.pointer().zero();
        }
        let name = names::gpu_code(form);
        let code = host.variable(&name).unwrap_or_else(|| host.declare_variable(&name, session.integer(8)));
        code.hide();
        code
    })
}

/// Replaces each `ox_cpu_code` call with a declared `CpuEntry`.
fn take_cpu_forms(host: &Module, tag: FileTag) -> Result<Vec<Root>, Error> {
    let signature = host.session.void().function(&[host.session.pointer(); 2]);
    take_forms(host, "ox_cpu_code", tag, |form| {
        let entry = host.declare_function(&names::cpu_entry(form), signature);
        entry.hide();
        entry
    })
}

/// The functions that kernels in other files may call.
fn take_routines(host: &Module) -> Vec<Root> {
    let annotated = take_annotated(host);
    // Every file that calls an inline function has its body.
    let is_only_here = |function: &Value| {
        matches!(
            function.linkage(),
            Linkage::LLVMExternalLinkage | Linkage::LLVMWeakODRLinkage | Linkage::LLVMWeakAnyLinkage
        )
    };
    let is_routine = |function: &Value| annotated.contains(function);
    let routines = host.definitions().into_iter().filter(is_only_here).filter(is_routine);
    routines.map(|function| Root { name: function.name(), new_name: function.name() }).collect()
}

pub fn is_gpu_only(function: Value) -> bool {
    function.is_in_section(GPU_ONLY_SECTION)
}

fn take_forms<'s>(
    host: &Module<'s>,
    marker: &str,
    tag: FileTag,
    declare_code: impl Fn(&str) -> Value<'s>,
) -> Result<Vec<Root>, Error> {
    let Some(marker) = host.function(marker) else { return Ok(Vec::new()) };
    let null = host.session.pointer().zero();
    let calls: Vec<_> = host.instructions().filter(|call| call.callee() == Some(marker)).collect();
    let mentions: Option<Vec<_>> = calls.iter().map(|&call| mention_of_form(call)).collect();
    let mentions = mentions.ok_or_else(|| Error::new(format!("`{}` needs a function", marker.name())))?;

    let (mut forms, mut codes) = (Vec::new(), HashMap::new());
    for (call, (mention, form)) in calls.into_iter().zip(mentions) {
        let given = call.operands().get(1).and_then(|name| name.literal_text());
        let new_name = match given.filter(|given| *given != form.name()) {
            // The instances of a template's lambda all have one name.
            Some(given) => format!("{}.{}", tag.unique(&given), forms.len()),
            None => tag.unique(&form.name()),
        };
        let root = Root { name: form.name(), new_name };
        let code = *codes.entry(form).or_insert_with(|| {
            let code = declare_code(&root.new_name);
            forms.push(root);
            code
        });
        call.replace_uses(code);
        mention.set_operand(0, null);
    }
    // The inliner removes the calls, those that may unwind too.
    Builder::define(host.session, marker).finish(Some(null));
    marker.set_linkage(Linkage::LLVMInternalLinkage);
    marker.add_flag("alwaysinline");
    Ok(forms)
}

/// The instruction whose first operand is the form, and the form. A lambda's conversion returns it.
fn mention_of_form(call: Value) -> Option<(Value, Value)> {
    let argument = *call.operands().first()?;
    let mention = match argument.callee().filter(|callee| callee.is_function()) {
        Some(conversion) => {
            conversion.instructions().pop().filter(|last| last.opcode() == Some(Opcode::LLVMRet))?
        }
        None => call,
    };
    let form = *mention.operands().first()?;
    (form.is_function() && !form.is_declaration()).then_some((mention, form))
}

/// Removes the list of annotations, which would keep its functions in the object.
fn take_annotated<'s>(host: &Module<'s>) -> HashSet<Value<'s>> {
    let Some(list) = host.variable("llvm.global.annotations") else { return HashSet::new() };
    let entries = list.initializer().into_iter().flat_map(Value::operands).map(Value::operands);
    let annotated = entries
        .filter(|entry| entry[1].literal_text().is_some_and(|text| text == ROUTINE_ANNOTATION))
        .map(|entry| entry[0])
        .collect();
    list.delete();
    annotated
}
