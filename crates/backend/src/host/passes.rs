//! The passes that optimise CPU forms, in their order.

use std::collections::HashMap;

use super::{
    empty_stores, forks, guarded_loads, hints, late_stores, loops, masked_ends, origins, prefetch, streams,
    subscripts, totals, vector_maths, widths,
};
use crate::llvm::{Machine, Module, Value};
use crate::{Error, Options};

/// The remarks on a form, each with how often it applies.
pub type Counts = Vec<(&'static str, usize)>;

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

pub fn prepare(module: &Module, machine: &Machine) -> Result<(), Error> {
    for function in module.definitions() {
        function.add_features(NO_GATHERS);
    }
    machine.run(module, PREPARE)
}

/// Finishes a prepared module. Returns the remarks on each of the forms.
pub fn vectorize<'s>(
    module: &Module<'s>,
    forms: &[&str],
    options: &Options,
    machine: &Machine,
) -> Result<Vec<Counts>, Error> {
    let (session, mut counts) = (module.session, vec![Counts::new(); forms.len()]);
    let mut run = |remark, pass: &dyn Fn(Value<'s>) -> usize| {
        let made: HashMap<_, _> = module.definitions().into_iter().map(|it| (it.name(), pass(it))).collect();
        for (counts, form) in counts.iter_mut().zip(forms) {
            counts.extend(made.get(*form).map(|&count| (remark, count)));
        }
    };
    module.definitions().into_iter().for_each(widths::widen);
    run("Loads from one of two rows that become two masked loads", &|function| {
        forks::separate(module, function)
    });
    run("Loops left scalar, since their accesses are scattered", &|function| hints::give(module, function));
    if !options.device.no_fma {
        vector_maths::offer(module);
    }
    machine.run(module, "function(loop-vectorize)")?;
    vector_maths::withdraw(module);
    run("SIMD loops", &|function| loops::innermost(function).iter().filter(|it| it.is_simd()).count());
    run("SIMD loops that end in one masked trip", &|function| masked_ends::unmask(session, function));
    run("Conditional loads that all lanes share", &|function| guarded_loads::restore(module, function));
    run("Reductions of reals whose lanes are combined as a tree", &|function| {
        totals::shorten(session, function)
    });
    machine.run(module, FINISH)?;
    run("Lists of subscripts that lanes load one by one", &|function| {
        subscripts::load_singly(session, function)
    });
    run("Accesses whose rows' addresses are worked out ahead", &|function| {
        origins::regroup(module, function)
    });
    machine.run(module, "function(instsimplify,early-cse<memssa>,dce)")?;
    run("Stores moved after later loads", &|function| late_stores::store_late(session, function));
    run("Stores skipped when no lane makes them", &|function| empty_stores::skip(session, function));
    prefetch::request(module, machine)?;
    let is_form = |function: Value| forms.contains(&function.name().as_str());
    run("Stores that bypass the caches, if the data far outgrows them", &|function| {
        if is_form(function) { streams::offer(module, function) } else { 0 }
    });
    run("Prefetches, made if the data outgrows the caches", &|function| {
        if is_form(function) { prefetch::guard(module, function) } else { 0 }
    });
    Ok(counts)
}
