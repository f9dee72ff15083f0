//! Walks each kernel's call graph, to learn what it needs and whether it can run.

use std::collections::{HashMap, HashSet};

use super::vet::Fault;
use super::{aims, support};
use crate::llvm::{Module, Value};
use crate::memory::SHARED_SPACE;
use crate::{Error, Frame, gpu, names};

/// A GPU form that can run.
pub struct Kernel {
    pub name: String,
    pub traits: u32,
    pub parameter_bytes: u64,
    /// The host variables that it names.
    pub variables: Vec<String>,
}

#[derive(Default)]
pub struct Survey {
    pub complete: Vec<Kernel>,
    /// The forms that call functions from other files.
    pub incomplete: Vec<String>,
}

/// With `is_whole_program`, an undefined function is an error.
pub fn survey(module: &Module, forms: &[&str], is_whole_program: bool) -> Result<Survey, Vec<Error>> {
    let supplied = module.session.functions_defined_in(gpu::LIBRARY)?.into_iter().collect();
    let surveyor = Surveyor { module, supplied };
    let summaries = module.definitions().into_iter().map(|function| (function, surveyor.summarize(function)));
    let summaries: HashMap<_, _> = summaries.collect();

    let (mut survey, mut errors) = (Survey::default(), Vec::new());
    for form in forms.iter().filter_map(|name| module.function(name)) {
        let graph = Graph::from(form, &summaries);
        let kernel = graph.kernel(module);
        let too_large = Fault::of_sizes(graph.shared_bytes(module), kernel.parameter_bytes);
        let too_large = too_large.and_then(|fault| Some((fault, form.instructions().pop()?)));
        let faults: Vec<_> =
            graph.summaries().flat_map(|summary| &summary.faults).chain(&too_large).collect();
        match faults.iter().find(|(fault, _)| is_whole_program || !matches!(fault, Fault::Undefined(_))) {
            Some((fault, place)) => {
                errors.push(Error { chain: graph.chain(module, *place), ..fault.error() })
            }
            None if faults.is_empty() => survey.complete.push(kernel),
            None => survey.incomplete.push(form.name()),
        }
    }
    // A kernel's fast and general forms have the same faults.
    let mut seen = HashSet::new();
    errors.retain(|error| seen.insert(error.to_string()));
    if errors.is_empty() { Ok(survey) } else { Err(errors) }
}

/// What one function does itself. Each pair ends with the instruction at issue.
#[derive(Default)]
struct Summary<'s> {
    callees: Vec<(Value<'s>, Value<'s>)>,
    faults: Vec<(Fault, Value<'s>)>,
    variables: Vec<Value<'s>>,
    /// The functions without a body that it names.
    declared: Vec<Value<'s>>,
    traits: u32,
}

struct Surveyor<'a, 's> {
    module: &'a Module<'s>,
    supplied: HashSet<String>,
}

impl<'s> Surveyor<'_, 's> {
    fn summarize(&self, function: Value<'s>) -> Summary<'s> {
        let (mut summary, mut seen) = (Summary::default(), HashSet::new());
        for instruction in function.instructions() {
            let mut faults = Vec::from_iter(Fault::of_instruction(self.module, instruction));
            if aims::may_aim(self.module, instruction) {
                summary.traits |= oxacc_abi::AIMS;
            }
            // Each value comes with whether it is part of an initialiser.
            let mut pending: Vec<_> =
                instruction.operands().into_iter().map(|value| (value, false)).collect();
            while let Some((value, is_stored)) = pending.pop() {
                if !value.is_constant() || !seen.insert((value, is_stored)) {
                    continue;
                }
                if value.is_function() && !value.is_declaration() {
                    summary.callees.push((value, instruction));
                } else if value.is_function() {
                    summary.traits |= support::traits(&value.name());
                    summary.declared.push(value);
                    faults.extend(self.vet_declared(value));
                } else if value.is_variable() {
                    faults.extend(vet_variable(value, is_stored));
                    summary.variables.push(value);
                    pending.extend(value.initializer().map(|contents| (contents, true)));
                } else {
                    pending.extend(value.operands().into_iter().map(|part| (part, is_stored)));
                }
            }
            summary.faults.extend(faults.into_iter().map(|fault| (fault, instruction)));
        }
        summary
    }

    fn vet_declared(&self, function: Value) -> Option<Fault> {
        let name = function.name();
        if self.supplied.contains(&name)
            || support::DRIVER_FUNCTIONS.contains(&name.as_str())
            || support::is_native_intrinsic(&name)
            || gpu::totals::has(&name)
            || gpu::maths::can_bind(function)
            // The variable itself is the fault.
            || name.starts_with("llvm.threadlocal.")
        {
            None
        } else if name.starts_with("llvm.") {
            Some(Fault::Intrinsic(name))
        } else if support::is_host_only(&name) {
            Some(Fault::HostOnly(name))
        } else {
            Some(Fault::Undefined(name))
        }
    }
}

fn vet_variable(variable: Value, is_stored: bool) -> Option<Fault> {
    if variable.is_thread_local() {
        Some(Fault::ThreadLocal(variable.name()))
    } else if is_host_variable(variable) {
        is_stored.then(|| Fault::AddressInConstant(variable.name()))
    } else {
        variable.contents().holds_long_real().then_some(Fault::LongReal)
    }
}

/// At most this many, with padding.
fn parameter_bytes<'s>(module: &Module<'s>, form: Value<'s>) -> u64 {
    form.parameters().into_iter().enumerate().fold(0, |offset: u64, (index, parameter)| {
        let bytes = module.size_of(form.copied_parameter(index).unwrap_or(parameter.type_of()));
        offset.next_multiple_of(bytes.next_power_of_two().min(16)) + bytes
    })
}

pub fn is_host_variable(value: Value) -> bool {
    value.is_variable() && value.is_declaration() && value.address_space() != SHARED_SPACE
}

/// The functions that a form reaches, nearest first.
struct Graph<'a, 's> {
    functions: Vec<Value<'s>>,
    first_call_of: HashMap<Value<'s>, Value<'s>>,
    summaries: &'a HashMap<Value<'s>, Summary<'s>>,
}

impl<'a, 's> Graph<'a, 's> {
    fn from(form: Value<'s>, summaries: &'a HashMap<Value<'s>, Summary<'s>>) -> Graph<'a, 's> {
        let (mut functions, mut first_call_of) = (vec![form], HashMap::new());
        let mut next = 0;
        while let Some(function) = functions.get(next) {
            for &(callee, call) in &summaries[function].callees {
                if callee != form && !first_call_of.contains_key(&callee) {
                    first_call_of.insert(callee, call);
                    functions.push(callee);
                }
            }
            next += 1;
        }
        Graph { functions, first_call_of, summaries }
    }

    fn summaries(&self) -> impl Iterator<Item = &'a Summary<'s>> {
        self.functions.iter().map(|function| &self.summaries[function])
    }

    fn variables(&self) -> HashSet<Value<'s>> {
        self.summaries().flat_map(|summary| &summary.variables).copied().collect()
    }

    fn shared_bytes(&self, module: &Module<'s>) -> u64 {
        let shared = self.variables().into_iter().filter(|variable| variable.address_space() == SHARED_SPACE);
        let declared: HashSet<_> = self.summaries().flat_map(|summary| &summary.declared).collect();
        let of_totals = declared.into_iter().map(|function| gpu::totals::shared_bytes(&function.name()));
        shared.map(|variable| module.size_of(variable.contents())).chain(of_totals).sum()
    }

    fn kernel(&self, module: &Module<'s>) -> Kernel {
        let form = self.functions[0];
        let variables = self.variables().into_iter().filter(|variable| is_host_variable(*variable));
        let mut variables: Vec<_> = variables.map(Value::name).collect();
        variables.sort();
        let traits = self.summaries().fold(0, |traits, summary| traits | summary.traits);
        Kernel { name: form.name(), traits, parameter_bytes: parameter_bytes(module, form), variables }
    }

    fn chain(&self, module: &Module<'s>, place: Value<'s>) -> Vec<Frame> {
        let places =
            std::iter::successors(Some(place), |place| self.first_call_of.get(&place.function()).copied());
        let mut chain: Vec<_> = places.flat_map(|place| place.frames(module.session)).collect();
        // A lambda's function pointer leads to this wrapper, which the user never wrote.
        let is_wrapper = |frame: &mut Frame| frame.function.as_deref().is_some_and(names::is_lambda_wrapper);
        if chain.len() > 1 {
            chain.pop_if(is_wrapper);
        }
        if let Some(kernel) = chain.last_mut() {
            kernel.function = None;
        }
        chain
    }
}
