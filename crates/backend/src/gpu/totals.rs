//! The functions that end the commonest reductions. They come as PTX, which LLVM need not compile again.

use std::collections::HashMap;
use std::sync::LazyLock;

const LIBRARY: &str = include_str!(concat!(env!("OUT_DIR"), "/totals.ptx"));

const DECLARATION: &str = ".extern .func";

pub fn has(function: &str) -> bool {
    definition(function).is_some()
}

/// Puts each one's definition in the place of its declaration.
pub fn define(ptx: &str) -> String {
    let mut pieces = ptx.split(DECLARATION);
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(opening, |text, piece| match name(piece).and_then(definition).zip(piece.split_once(';')) {
        Some((definition, (_, rest))) => text + definition + rest,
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
