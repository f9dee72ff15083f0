//! Lets loops that call mathematical functions vectorise, through glibc's libmvec, which `-lm` brings.
//! Its results are within 4 units in the last place, about as the GPU's are.

use super::widths::vector_bytes;
use crate::llvm::{Linkage, Module};

/// What every libmvec has, with the number of arguments.
const FUNCTIONS: [(&str, usize); 5] = [("sin", 1), ("cos", 1), ("exp", 1), ("log", 1), ("pow", 2)];

/// LLVM's suffix, C's suffix, and the lanes in a vector of 128 bits.
const PRECISIONS: [(&str, &str, u32); 2] = [("f64", "", 2), ("f32", "f", 4)];

/// The vector ABI's letters for SSE, AVX2 and AVX-512, with their widths in units of 128 bits.
const WIDTHS: [(char, u32); 3] = [('b', 1), ('d', 2), ('e', 4)];

/// Keeps the declarations until the vectoriser has run.
const KEEP_LIST: &str = "llvm.compiler.used";

pub fn offer(module: &Module) {
    let mut declared = Vec::new();
    for (name, arity) in FUNCTIONS {
        for (llvm_suffix, c_suffix, lanes) in PRECISIONS {
            let scalar_name = format!("llvm.{name}.{llvm_suffix}");
            let Some(scalar) = module.function(&scalar_name) else { continue };
            let variants = WIDTHS.map(|(letter, width)| {
                let shape = format!("N{}{}", lanes * width, "v".repeat(arity));
                let symbol = format!("_ZGV{letter}{shape}_{name}{c_suffix}");
                let vector = scalar.contents().parts()[0].vector(lanes * width);
                declared.push(
                    module.declare_function(&symbol, vector.function(&vec![vector; arity])).declare_pure(),
                );
                format!("_ZGV_LLVM_{shape}_{scalar_name}({symbol})")
            });
            for call in scalar.calls() {
                let Some(bytes) = vector_bytes(call.function()) else { continue };
                let usable = if bytes == 64 { &variants } else { &variants[..2] };
                call.set_attribute("vector-function-abi-variant", &usable.join(","));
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
