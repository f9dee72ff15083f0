//! CPU forms: what the `multicore` and `host` devices run.

use super::{lanes, late_stores, masked_ends, prefetch, totals, vector_maths};
use crate::extract::{self, Root};
use crate::llvm::{Machine, Module, Value};
use crate::{Error, Options, arithmetic, names, trampoline};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cpu.bc"));

/// What a form's twin may use. The library's `ox_has_NAME` tests for it.
struct InstructionSet {
    name: &'static str,
    features: &'static str,
}

const AVX2: InstructionSet = InstructionSet { name: "avx2", features: "+avx2,+fma,+bmi,+bmi2" };
const AVX512: InstructionSet =
    InstructionSet { name: "avx512", features: "+avx512f,+avx512vl,+avx512dq,+avx512bw,+avx512vbmi" };

/// Separate loads and stores are faster than these instructions on most processors.
const NO_GATHERS: &str = "+prefer-no-gather,+prefer-no-scatter";

/// LLVM's `-O3` up to its vectoriser, which the twins of a form share.
const PREPARE: &str = "thinlto-pre-link<O3>,elim-avail-extern,globaldce,\
    function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion),loop-simplify)";

/// What `-O3` does after the vectoriser.
const FINISH: &str = "function(instsimplify,loop(loop-rotate),infer-alignment,instcombine<no-verify-fixpoint>,\
    simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops>,\
    slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,sroa<preserve-cfg>,\
    instcombine<no-verify-fixpoint>,loop-mssa(licm<allowspeculation>),instsimplify,div-rem-pairs,\
    simplifycfg<switch-range-to-icmp>),globaldce";

/// Optimises the forms that `module` holds, and defines their entries.
pub fn build(module: &Module, forms: &[Root], options: &Options, machine: &Machine) -> Result<(), Error> {
    let forms: Vec<_> = forms.iter().map(|form| form.new_name.as_str()).collect();
    module.link_library(LIBRARY)?;
    extract::make_local_except(module, forms.iter().copied());
    extract::simplify(module, machine)?;
    arithmetic::set_contraction(module, !options.device.no_fma);
    arithmetic::let_extrema_associate(module);
    if options.host.names_processor {
        prepare(module, machine)?;
        vectorize(module, &forms, options, machine)?;
    } else {
        add_twins(module, &forms, options, machine)?;
    }

    let session = module.session;
    for (name, form) in forms.iter().filter_map(|name| Some((name, module.function(name)?))) {
        trampoline::define(module, &names::cpu_entry(name), form, 1, |builder| {
            [AVX2, AVX512].iter().fold(form, |older, set| {
                let Some(twin) = module.function(&set.twin_name(name)) else { return older };
                let test = module
                    .declare_function(&format!("ox_has_{}", set.name), session.integer(1).function(&[]));
                builder.select(builder.call(test, &[]), twin, older)
            })
        });
    }
    module.link_library(LIBRARY)
}

/// Every form gets a twin for AVX2. Few processors lack that, so little time is spent on the code that those run.
/// The usual forms that fill its vectors get another for AVX-512.
fn add_twins(module: &Module, forms: &[&str], options: &Options, machine: &Machine) -> Result<(), Error> {
    let narrow = module.clone();
    AVX2.allow(&narrow);
    prepare(&narrow, machine)?;
    let wide = narrow.clone();
    vectorize(&narrow, forms, options, machine)?;

    let gains = |name: &&str| {
        !names::is_general(name) && narrow.function(name).is_some_and(|form| fills_vectors(&narrow, form))
    };
    let wide_forms: Vec<_> = forms.iter().copied().filter(gains).collect();
    extract::keep_only(&wide, wide_forms.iter().copied(), machine)?;
    AVX512.allow(&wide);
    vectorize(&wide, &wide_forms, options, machine)?;

    module.strip_debug_info();
    for function in module.definitions() {
        function.leave_unoptimized();
    }
    for (set, twins) in [(AVX2, narrow), (AVX512, wide)] {
        for name in forms {
            twins.function(name).inspect(|form| form.set_name(&set.twin_name(name)));
        }
        module.link(twins)?;
    }
    Ok(())
}

fn prepare(module: &Module, machine: &Machine) -> Result<(), Error> {
    for function in module.definitions() {
        function.add_features(NO_GATHERS);
    }
    machine.run(module, PREPARE)?;
    for function in module.definitions() {
        lanes::advise(module, function);
    }
    Ok(())
}

fn vectorize(module: &Module, forms: &[&str], options: &Options, machine: &Machine) -> Result<(), Error> {
    if !options.device.no_fma {
        vector_maths::offer(module);
    }
    machine.run(module, "function(loop-vectorize)")?;
    vector_maths::withdraw(module);
    for function in module.definitions() {
        masked_ends::unmask(module.session, function);
        totals::shorten(module.session, function);
    }
    machine.run(module, FINISH)?;
    let forms = Vec::from_iter(forms.iter().filter_map(|name| module.function(name)));
    forms.iter().for_each(|&form| late_stores::store_late(module.session, form));
    prefetch::add(module, &forms, machine)
}

fn fills_vectors<'s>(module: &Module<'s>, form: Value<'s>) -> bool {
    let types = form.instructions().into_iter().map(Value::type_of);
    types.filter(|ty| ty.lanes() > 1).any(|vector| module.size_of(vector) >= 32)
}

impl InstructionSet {
    fn allow(&self, module: &Module) {
        module.definitions().into_iter().for_each(|function| function.add_features(self.features));
    }

    fn twin_name(&self, form: &str) -> String {
        format!("{form}.{}", self.name)
    }
}
