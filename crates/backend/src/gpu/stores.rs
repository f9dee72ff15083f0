//! Narrows a value before it is stored.
//!
//! LLVM stores the low bits of a register directly. If the register holds a floating-point result, NVIDIA's
//! assembler converts the number to an integer instead of taking its bits.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

pub fn narrow_first(ptx: &str) -> String {
    static STORE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\t(st\.[\w.:]*b(8|16|32)\s+\[[^\]]*\]), (%(rd|r)\d+);").expect("it is a valid pattern")
    });
    let narrowed = |store: &Captures| {
        let (head, value) = (&store[1], &store[3]);
        let from = if &store[4] == "rd" { 64 } else { 32 };
        let to = if &store[2] == "32" { 32 } else { 16 };
        match from > to {
            true => format!("\t{{ .reg .b{to} %low; cvt.u{to}.u{from} %low, {value}; {head}, %low; }}"),
            false => store[0].to_owned(),
        }
    };
    // The pattern is slow to search with.
    let lines = ptx.split_inclusive('\n');
    lines
        .map(|line| if line.contains("\tst.") { STORE.replace_all(line, narrowed) } else { line.into() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_wider_registers_are_narrowed() {
        let whole = "\tst.global.b32 \t[%rd1], %r2;\n\tst.b64 \t[%rd1], %rd2;\n\tst.b8 \t[%rd1], %rs2;\n";
        assert_eq!(narrow_first(whole), whole);
        assert_eq!(
            narrow_first("\tst.global.b32 \t[%rd1+4], %rd2;\n\tst.b8 \t[%rd1], %r2;\n"),
            "\t{ .reg .b32 %low; cvt.u32.u64 %low, %rd2; st.global.b32 \t[%rd1+4], %low; }\n\
             \t{ .reg .b16 %low; cvt.u16.u32 %low, %r2; st.b8 \t[%rd1], %low; }\n"
        );
    }
}
