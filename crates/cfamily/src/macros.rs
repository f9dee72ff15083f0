//! Expands the macros in directives, which clang's preprocessor leaves alone.

use std::collections::HashSet;

use crate::pragma::directive_text;

const MARK: &[u8] = b"ox_directive";
const END_MARK: &[u8] = b"ox_directive_end";

/// The input for the second pass: the macro definitions and directives of `first_pass`, which is the output
/// of `clang -E -dD`. `None` if there is no directive.
///
/// The rest of the program stays out, because a macro that names itself would be expanded twice.
pub fn directive_script(first_pass: &[u8]) -> Option<Vec<u8>> {
    let (mut script, mut end) = (Vec::new(), None);
    for line in first_pass.split_inclusive(|&byte| byte == b'\n') {
        if is_definition(line) {
            script.extend(line);
        } else if let Some(text) = directive_text(line) {
            script.extend([MARK, b" ", line[text].trim_ascii_end(), b"\n", END_MARK, b"\n"].concat());
            end = Some(script.len());
        }
    }
    script.truncate(end?);
    Some(script)
}

/// Whether a second pass could change the directives of a [`directive_script`]. Built-in macros start with `_`.
pub fn may_use_macros(script: &[u8]) -> bool {
    let (definitions, directives): (Vec<_>, Vec<_>) =
        script.split(|&byte| byte == b'\n').partition(|line| is_definition(line));
    let defines = definitions.into_iter().filter_map(|line| line.strip_prefix(b"#define "));
    let macros: HashSet<_> = defines.filter_map(|line| words(line).next()).collect();
    directives.into_iter().flat_map(words).any(|word| word.starts_with(b"_") || macros.contains(word))
}

/// `first_pass` without its macro definitions, and with the directives of `second_pass`, which is the
/// output of `clang -E -P -undef -w` for [`directive_script`], or nothing if they use no macro.
pub fn with_expanded_directives(first_pass: &[u8], second_pass: &[u8]) -> Vec<u8> {
    let mut expansions = expansions(second_pass).into_iter();
    let mut output = Vec::with_capacity(first_pass.len());
    for line in first_pass.split_inclusive(|&byte| byte == b'\n') {
        if is_definition(line) {
            output.push(b'\n');
        } else if let Some(text) = directive_text(line)
            && let Some(expansion) = expansions.next()
        {
            output.extend([&line[..text.start], expansion.trim_ascii_end(), b"\n"].concat());
        } else {
            output.extend(line);
        }
    }
    output
}

/// The names and numbers in C text.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    text.split(move |byte| !is_in_name(byte)).filter(|word| !word.is_empty())
}

fn is_definition(line: &[u8]) -> bool {
    line.starts_with(b"#define ") || line.starts_with(b"#undef ")
}

fn expansions(second_pass: &[u8]) -> Vec<Vec<u8>> {
    let mut expansions: Vec<Vec<u8>> = Vec::new();
    let lines = second_pass.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    for line in lines.filter(|line| *line != END_MARK) {
        match (line.strip_prefix(MARK), expansions.last_mut()) {
            (Some(text), _) => expansions.push(text.strip_suffix(END_MARK).unwrap_or(text).to_vec()),
            (None, Some(last)) => last.extend([b" ", line].concat()),
            (None, None) => {}
        }
    }
    expansions
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_PASS: &[u8] = b"#define N 4\nint a[4];\n#pragma acc update self(a[:N])\n#undef N\n";

    #[test]
    fn only_definitions_and_directives_are_read_again() {
        let script = directive_script(FIRST_PASS).unwrap();
        assert_eq!(script, b"#define N 4\nox_directive  update self(a[:N])\nox_directive_end\n");
        assert!(may_use_macros(&script));
        assert!(!may_use_macros(&directive_script(b"#define N n\n#pragma acc wait(n)\n").unwrap()));
        assert!(!may_use_macros(&directive_script(b"#undef exit\n#pragma acc exit data\n").unwrap()));
        assert_eq!(directive_script(b"#define N 4\n#pragma accuracy\n"), None);
    }

    #[test]
    fn lines_keep_their_numbers() {
        let text =
            with_expanded_directives(FIRST_PASS, b"ox_directive update self(a[:4])\nox_directive_end\n");
        assert_eq!(text, b"\nint a[4];\n#pragma acc update self(a[:4])\n\n");
    }
}
