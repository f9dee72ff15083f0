//! Limits on the nesting and size of C and C++, past which Clang would take minutes or run out of stack.

use bstr::ByteSlice;
use oxacc_source::{Diagnostic, MarkerFlags, SourceText, Span};

const MOST_NESTED: usize = 256;
const MOST_OPERATORS: usize = 5000;
const MOST_BRANCHES: usize = 2000;

/// `source` is preprocessed. No literal spans lines but a raw string, so each line is read by itself.
pub fn check_c(source: &SourceText) -> Option<Diagnostic> {
    let mut counts = Counts::default();
    let lines = source.bytes().lines().map(<[u8]>::trim_ascii);
    for text in lines.filter(|text| MarkerFlags::of(text).is_none()) {
        let mut word_end = 0;
        for (offset, byte) in outside_literals(text) {
            if offset < word_end || byte == b' ' {
                continue;
            }
            if !is_in_word(byte) {
                counts.punctuation(byte);
            } else {
                word_end = offset + text[offset..].iter().take_while(|&&byte| is_in_word(byte)).count();
                counts.word(&text[offset..word_end]);
            }
            if let Some(excess) = counts.excess() {
                let start = text.as_ptr().addr() - source.bytes().as_ptr().addr() + offset;
                let error = Diagnostic::past_limit(Span::new(start, start + 1), excess);
                return Some(error.with_help("split it into parts"));
            }
        }
    }
    None
}

#[derive(Default)]
struct Counts {
    operators: usize,
    statement: Statement,
    /// The statements around this one, one for each open bracket.
    outer: Vec<Statement>,
}

/// The parts of one statement that nest without brackets.
#[derive(Default)]
struct Statement {
    branches: usize,
    loops: usize,
    /// Whether it is over, unless `else` follows.
    may_have_ended: bool,
}

impl Counts {
    fn word(&mut self, word: &[u8]) {
        if std::mem::take(&mut self.statement.may_have_ended) && word != b"else" {
            self.statement = Statement::default();
        }
        self.statement.branches += usize::from(matches!(word, b"else" | b"case"));
        self.statement.loops += usize::from(matches!(word, b"for" | b"while" | b"do"));
    }

    fn punctuation(&mut self, byte: u8) {
        match byte {
            b'(' | b'[' | b'{' => self.outer.push(std::mem::take(&mut self.statement)),
            b')' | b']' | b'}' => self.statement = self.outer.pop().unwrap_or_default(),
            _ => {}
        }
        self.statement.may_have_ended |= matches!(byte, b';' | b'}');
        match byte {
            b';' | b',' | b'{' | b'}' => self.operators = 0,
            _ => self.operators += usize::from(b"(+-*/%!~&|^<>?=".contains(&byte)),
        }
    }

    fn excess(&self) -> Option<String> {
        if self.outer.len() > MOST_NESTED {
            Some(format!("brackets nest more than {MOST_NESTED} deep"))
        } else if self.statement.loops > MOST_NESTED {
            Some(format!("loops nest more than {MOST_NESTED} deep"))
        } else if self.statement.branches > MOST_BRANCHES {
            Some(format!("this statement has more than {MOST_BRANCHES} branches"))
        } else {
            (self.operators > MOST_OPERATORS)
                .then(|| format!("this statement has more than {MOST_OPERATORS} operators"))
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn outside_literals(line: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut bytes = line.iter().copied().enumerate();
    let (mut in_number, mut in_word) = (false, false);
    std::iter::from_fn(move || {
        let (offset, byte) = bytes.next()?;
        // In a number, an apostrophe separates digits.
        if byte == b'"' || byte == b'\'' && !in_number {
            while let Some((_, inner)) = bytes.next().filter(|(_, inner)| *inner != byte) {
                if inner == b'\\' {
                    bytes.next();
                }
            }
        }
        in_number = if in_number { byte.is_ascii_alphanumeric() } else { byte.is_ascii_digit() && !in_word };
        in_word = is_in_word(byte);
        Some((offset, byte))
    })
}
