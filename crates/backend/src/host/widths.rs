//! The width of the vectors that a function uses.

use crate::llvm::Value;

const WIDTH_ATTRIBUTE: &str = "prefer-vector-width";

/// How wide the function's vectors are, if it has AVX2 or more.
pub fn vector_bytes(function: Value) -> Option<u64> {
    let is_wide =
        function.has_feature("avx512f") && function.attribute(WIDTH_ATTRIBUTE).as_deref() == Some("512");
    function.has_feature("avx2").then_some(if is_wide { 64 } else { 32 })
}

/// Lets the function use all 512 bits, where its processor keeps its speed with them and the user has not chosen.
pub fn widen(function: Value) {
    if function.has_feature("avx512vbmi") && function.attribute(WIDTH_ATTRIBUTE).is_none() {
        function.set_attribute(WIDTH_ATTRIBUTE, "512");
    }
}
