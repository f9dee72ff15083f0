//! LLVM's passes for GPU forms.
//!
//! A fast form gets those of `default<O3>`, in the same order, less the repeats and the ones that are for CPUs.

use super::neighbours;
use crate::Error;
use crate::llvm::{Machine, Module};

/// For general forms, which seldom run. NVIDIA's assembler does most of the rest itself.
const QUICK: &str = "nvvm-reflect,function(nvvm-intr-range),\
    cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce,\
    function(loop-mssa(loop-rotate,licm),loop(loop-unroll-full),sroa,early-cse<memssa>,\
    instcombine<no-verify-fixpoint>,simplifycfg)";

/// Only `loop-unroll` can be given the limits of `-O3`.
const UP_TO_UNROLLING: &str = "nvvm-reflect,inferattrs,\
    function(nvvm-intr-range,lower-expect,simplifycfg,sroa,early-cse),ipsccp,globalopt,\
    cgscc(inline,function-attrs,argpromotion,function(\
        sroa,early-cse<memssa>,speculative-execution,jump-threading,correlated-propagation,\
        simplifycfg<switch-range-to-icmp>,instcombine<no-verify-fixpoint>,aggressive-instcombine,tailcallelim,\
        reassociate,constraint-elimination,\
        loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,\
            simple-loop-unswitch<nontrivial>),\
        simplifycfg<switch-range-to-icmp>,instcombine<no-verify-fixpoint>,\
        loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),\
        loop-unroll<O3;no-partial;no-runtime;no-upperbound;no-peeling>,sroa,early-cse<memssa>,mldst-motion)),\
    globaldce";

const AFTER_NUMBERING: &str = "function(\
        sccp,bdce,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,adce,memcpyopt,dse,\
        loop-mssa(licm),simplifycfg<switch-range-to-icmp;switch-to-arithmetic;hoist-common-insts;sink-common-insts>),\
    cgscc(function-attrs),globalopt,globaldce,\
    function(\
        lower-constant-intrinsics,loop(loop-rotate,loop-deletion),\
        simplifycfg<no-keep-loops;switch-to-lookup;hoist-common-insts;sink-common-insts>,loop-unroll<O3>,\
        sroa<preserve-cfg>,infer-alignment,instcombine<no-verify-fixpoint>,loop-mssa(licm),\
        alignment-from-assumptions,div-rem-pairs,simplifycfg<speculate-unpredictables>)";

pub fn optimize_general(module: &Module, machine: &Machine) -> Result<(), Error> {
    machine.run(module, QUICK)
}

pub fn optimize_fast(module: &Module, machine: &Machine) -> Result<(), Error> {
    machine.run(module, UP_TO_UNROLLING)?;
    // `gvn` compares each load with those before it, which takes long and finds only what `early-cse` does.
    let numbering =
        if neighbours::has_wide_stencil(module) { "gvn<no-memdep>,early-cse<memssa>" } else { "gvn" };
    machine.run(module, &format!("function({numbering}),{AFTER_NUMBERING}"))
}
