//! The functions that end the commonest reductions. They come as PTX, which LLVM need not compile again.

use std::collections::HashMap;
use std::sync::LazyLock;

pub const LIBRARY: &str = include_str!(concat!(env!("OUT_DIR"), "/totals.ptx"));

const DECLARATION: &str = ".extern .func";

pub fn has(function: &str) -> bool {
    definition(function).is_some()
}

/// The size of the function's own shared array.
pub fn shared_bytes(function: &str) -> u64 {
    let array = definition(function).and_then(|text| text.lines().find(|line| line.contains("\t.shared ")));
    array.and_then(|line| line.strip_suffix("];")?.rsplit('[').next()?.parse().ok()).unwrap_or(0)
}

/// Puts each one's definition in the place of its declaration. With `flushes`, they take denormal floats for zero.
pub fn define(ptx: &str, flushes: bool) -> String {
    let single = if flushes { ".ftz.f32" } else { ".f32" };
    let adapted = |definition: &str| {
        let adapt = |text: String, name| text.replace(&format!("{name}.f32"), &format!("{name}{single}"));
        ["add.rn", "min", "max"].into_iter().fold(definition.to_owned(), adapt)
    };
    let mut pieces = ptx.split(DECLARATION);
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(opening, |text, piece| match name(piece).and_then(definition).zip(piece.split_once(';')) {
        Some((definition, (_, rest))) => text + &adapted(definition) + rest,
        None => text + DECLARATION + piece,
    })
}

fn definition(function: &str) -> Option<&'static str> {
    static DEFINITIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let entry = |text: &'static str| Some((name(text)?, text.split_inclusive("\n}").next()?));
        LIBRARY.split(".visible ").filter_map(entry).collect()
    });
    function.starts_with("ox_total_").then(|| DEFINITIONS.get(function).copied())?
}

/// That of the function whose heading opens the text.
fn name(text: &str) -> Option<&str> {
    text.lines().next()?.trim_end_matches('(').split(' ').next_back()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_totals_are_defined_and_they_need_nothing_else() {
        let declared = |name| format!("{DECLARATION}  (.param .b32 func_retval0) {name}\n(\n)\n;\n");
        let ptx = define(&[declared("ox_total_block_sum_float"), declared("vprintf")].concat(), true);
        assert!(ptx.starts_with(".func") && ptx.ends_with(&declared("vprintf")), "{ptx}");
        assert!(ptx.contains("add.rn.ftz.f32") && !ptx.contains("add.rn.f32"), "{ptx}");
        assert!(!LIBRARY.contains("call") && !LIBRARY.contains("\n.shared"));
    }

    #[test]
    fn a_block_shares_one_value_for_each_warp() {
        let names = ["ox_total_block_max_double", "ox_total_block_sum_int", "ox_total_gangs_sum_int", "sin"];
        assert_eq!(names.map(shared_bytes), [256, 128, 0, 0]);
    }
}
