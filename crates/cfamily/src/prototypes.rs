//! Blanks the system headers' prototypes that a C file never names. Clang would spend most of a small file's parse on them.

use std::ops::Range;

use oxacc_source::MarkerFlags;
use rustc_hash::FxHashMap;

use crate::macros::words;

/// `text` is preprocessed. Its other bytes keep their places.
pub fn blank_unused_prototypes(text: &mut [u8]) {
    let mut mentions = FxHashMap::<_, u32>::default();
    words(text).for_each(|word| *mentions.entry(word).or_default() += 1);
    let mut unused = system_declarations(text);
    unused.retain(|place| function_name(&text[place.clone()]).is_some_and(|name| mentions[name] == 1));
    for place in unused {
        text[place].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
}

/// Those that follow a `;`, start with `extern`, and hold no literal, brace or directive.
fn system_declarations(text: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut end, mut is_system) = (Vec::new(), 0, false);
    let (mut start, mut is_between) = (None, false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        if let Some(marker) = MarkerFlags::of(line) {
            (is_system, start, end) = (marker.is_system, None, end + line.len());
            continue;
        }
        let is_plain = is_system && !line.iter().any(|byte| b"\"'{}#".contains(byte));
        for piece in line.split_inclusive(|&byte| byte == b';') {
            let begins = is_between && piece.trim_ascii_start().starts_with(b"extern ");
            start = start.or(begins.then_some(end)).filter(|_| is_plain);
            end += piece.len();
            is_between = piece.ends_with(b";") || is_between && piece.trim_ascii().is_empty();
            found.extend(start.take_if(|_| is_between).map(|start| start..end));
        }
    }
    found
}

/// `None` if the declaration may declare anything but one function, such as a tag.
fn function_name(declaration: &[u8]) -> Option<&[u8]> {
    let (head, parameters) = declaration.split_at(declaration.iter().position(|&byte| byte == b'(')?);
    let (mut depth, mut brackets) = (0, 0);
    let outside_brackets = parameters.split(|byte| {
        brackets += usize::from(*byte == b'(' && depth == 0);
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth > 0 || b"); \n".contains(byte)
    });
    let attributes: Vec<_> = outside_brackets.filter(|word| !word.is_empty()).collect();
    let is_alone = attributes.iter().all(|word| word == b"__attribute__")
        && brackets == attributes.len() + 1
        && !matches!(parameters[1..].trim_ascii_start().first(), Some(b'*' | b'('))
        && head.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_* \n".contains(byte))
        && !words(head).any(|word| matches!(word, b"struct" | b"union" | b"enum"));
    words(head).skip(2).last().filter(|_| is_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_blanked(header: &str) -> bool {
        let text = format!(
            "int first;\n# 1 \"system.h\" 1 3\n{header}\n# 2 \"user.c\" 2\nextern int own(void); used();\n"
        );
        let mut blanked = text.clone().into_bytes();
        blank_unused_prototypes(&mut blanked);
        blanked != text.as_bytes()
    }

    #[test]
    fn only_a_lone_prototype_that_nothing_names_is_blanked() {
        assert!(is_blanked("extern char *f (int a, int b)\n  __attribute__ ((__const__));"));
        for header in [
            "extern int used(void);",
            "extern int f(void), used(void);",
            "extern int x, f(void);",
            "extern struct tag *f(void);",
            "extern const _Bool (*used)(void);",
            "extern long double (used)(void);",
            "extern const __typeof(first) used;",
            "extern int f(void) __asm__(\"g\");",
            "extern inline int f(void)\n{ return 0; }",
            "#pragma acc routine seq\nextern int f(void);",
            "__attribute__((weak))\nextern int f(void);",
            "char *text = \"; extern int f(void);\";",
        ] {
            assert!(!is_blanked(header), "{header}");
        }
    }
}
