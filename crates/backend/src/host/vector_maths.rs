//! Lets loops that call mathematical functions vectorise, through glibc's libmvec, which `-lm` brings.
//! Its results are within 4 units in the last place, about as the GPU's are.

use super::widths::vector_bytes;
use crate::llvm::{Builder, Linkage, Module, Predicate, Value};

/// What every libmvec has.
const OLD_FUNCTIONS: [&str; 5] = ["sin", "cos", "exp", "log", "pow"];

/// What came with glibc 2.35.
const NEW_FUNCTIONS: [&str; 21] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cosh", "erf", "erfc", "exp10",
    "exp2", "expm1", "hypot", "log10", "log1p", "log2", "sinh", "tan", "tanh",
];

/// LLVM's suffix, C's suffix, and the lanes in a vector of 128 bits.
const PRECISIONS: [(&str, &str, u32); 2] = [("f64", "", 2), ("f32", "f", 4)];

/// The vector ABI's letters for SSE, AVX2 and AVX-512, with their widths in units of 128 bits.
const WIDTHS: [(char, u32); 3] = [('b', 1), ('d', 2), ('e', 4)];

/// Keeps the declarations until the vectoriser has run.
const KEEP_LIST: &str = "llvm.compiler.used";

pub fn offer(module: &Module) {
    let mut declared = Vec::new();
    for name in OLD_FUNCTIONS.into_iter().chain(NEW_FUNCTIONS) {
        for (llvm_suffix, c_suffix, lanes) in PRECISIONS {
            let c_name = format!("{name}{c_suffix}");
            let scalars = [format!("llvm.{name}.{llvm_suffix}"), c_name.clone()];
            let is_maths = |function: &Value| function.is_declaration() && function.is_pure();
            for scalar in scalars.iter().filter_map(|name| module.function(name)).filter(is_maths) {
                let (calls, arity) = (scalar.calls(), scalar.parameters().len());
                let variants = WIDTHS.map(|(letter, width)| {
                    let shape = format!("N{}{}", lanes * width, "v".repeat(arity));
                    let vector = scalar.contents().parts()[0].vector(lanes * width);
                    let symbol = format!("_ZGV{letter}{shape}_{c_name}");
                    let mut function =
                        module.declare_function(&symbol, vector.function(&vec![vector; arity]));
                    if NEW_FUNCTIONS.contains(&name) {
                        function = with_fallback(module, function, scalar, letter);
                    }
                    declared.push(function.declare_pure());
                    format!("_ZGV_LLVM_{shape}_{}({})", scalar.name(), function.name())
                });
                for call in calls {
                    let Some(bytes) = vector_bytes(call.function()) else { continue };
                    let usable = if bytes == 64 { &variants } else { &variants[..2] };
                    call.set_attribute("vector-function-abi-variant", &usable.join(","));
                }
            }
        }
    }
    if declared.is_empty() {
        return;
    }
    let list = module.session.pointer().array_of(&declared);
    module.define_variable(KEEP_LIST, list, Linkage::LLVMAppendingLinkage).set_section("llvm.metadata");
}

pub fn withdraw(module: &Module) {
    module.variable(KEEP_LIST).inspect(|list| list.delete());
}

/// A function that calls `vector` if the program's libmvec has it, and otherwise `scalar` for each lane.
fn with_fallback<'s>(module: &Module<'s>, vector: Value<'s>, scalar: Value<'s>, letter: char) -> Value<'s> {
    let session = module.session;
    vector.set_linkage(Linkage::LLVMExternalWeakLinkage);
    // The linker would not take libmvec for weak references alone.
    module.append_assembly(".globl _ZGVbN2v_sin");
    let [each_lane, either] = ["each_lane", "either"].map(|role| {
        let function =
            module.declare_function(&format!("{role}.{letter}.{}", scalar.name()), vector.contents());
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.add_features(if letter == 'e' { "+avx512f" } else { "+avx2" });
        function
    });

    let (builder, whole) = (Builder::define(session, each_lane), vector.contents().parts()[0]);
    let result = (0..whole.lanes()).fold(whole.zero(), |so_far, lane| {
        let lane = session.integer(32).constant(lane.into());
        let arguments: Vec<_> = each_lane.parameters().into_iter().map(|it| builder.lane(it, lane)).collect();
        builder.with_lane(so_far, lane, builder.call(scalar, &arguments))
    });
    builder.finish(Some(result));

    let builder = Builder::define(session, either);
    let is_missing = builder.compare(Predicate::LLVMIntEQ, vector, session.pointer().zero());
    let chosen = builder.select(is_missing, each_lane, vector);
    builder.finish(Some(builder.call_address(vector.contents(), chosen, &either.parameters())));
    either
}
