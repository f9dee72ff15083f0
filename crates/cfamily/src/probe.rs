//! The text that libclang reads.
//!
//! Clang skips directives, so each becomes code that shows where it stands and gives types to the expressions
//! in its clauses: `if (sizeof((void)(a), (void)(n), 0)); else` for `data copy(a[:n])`.

use std::collections::HashMap;
use std::ops::Range;

use oxacc_directive::Kind;
use oxacc_source::{SourceText, Span};

use crate::clang::Cursor;
use crate::const_writes::ConstWrites;
use crate::pragma::Pragma;

pub struct Probe<'a> {
    pub source: &'a SourceText,
    pub pragmas: &'a [Pragma],
    pub text: Vec<u8>,
    /// The parts that are the user's own, in order.
    copies: Vec<Copy>,
    /// Which pragma's code starts at an offset.
    starts: HashMap<u32, usize>,
    /// It is here for every tree to reach.
    pub const_writes: ConstWrites,
}

struct Copy {
    offset: u32,
    from: Span,
}

/// Text that stands for a span of the user's, in what libclang reads and in what is compiled.
pub struct Repair {
    pub span: Span,
    pub text: String,
}

impl<'a> Probe<'a> {
    pub fn new(source: &'a SourceText, pragmas: &'a [Pragma], mut repair: Option<&Repair>) -> Probe<'a> {
        let mut probe = Probe {
            source,
            pragmas,
            text: Vec::new(),
            copies: Vec::new(),
            starts: HashMap::new(),
            const_writes: ConstWrites::default(),
        };
        let length = source.bytes().len() as u32;
        let mut start = 0;
        for number in 0..=pragmas.len() {
            let line = pragmas.get(number).map_or(Span { start: length, end: length }, |pragma| pragma.line);
            if let Some(repair) = repair.take_if(|repair| repair.span.end <= line.start) {
                probe.copy(Span { start, end: repair.span.start });
                probe.text.extend(repair.text.bytes());
                start = repair.span.end;
            }
            probe.copy(Span { start, end: line.start });
            if pragmas.get(number).is_some_and(|pragma| pragma.kind() != Kind::Routine) {
                probe.stand_in(number);
            }
            start = line.end;
        }
        probe
    }

    /// Where an offset of this text is in the user's. Added text counts as the end of what precedes it.
    pub fn source_offset(&self, offset: u32) -> u32 {
        let copy = self.copy_before(offset);
        (copy.from.start + (offset - copy.offset)).min(copy.from.end)
    }

    pub fn is_users(&self, offset: u32) -> bool {
        let copy = self.copy_before(offset);
        offset - copy.offset < copy.from.end - copy.from.start
    }

    /// Whether the range is exactly one of the parts that were copied.
    pub fn is_copy(&self, range: &Range<u32>) -> bool {
        let copy = self.copy_before(range.start);
        copy.offset == range.start && copy.from.range().len() == range.len()
    }

    pub fn span(&self, cursor: Cursor) -> Option<Span> {
        let extent = cursor.extent()?;
        Some(Span { start: self.source_offset(extent.start), end: self.source_offset(extent.end) })
    }

    /// Where a declaration's name is.
    pub fn position(&self, declaration: Cursor) -> Option<Span> {
        let start = self.source_offset(declaration.offset()?);
        Some(Span { start, end: start })
    }

    /// The pragma that a statement or declaration stands in for.
    pub fn pragma_of(&self, cursor: Cursor) -> Option<&'a Pragma> {
        self.starts.get(&cursor.extent()?.start).map(|&number| &self.pragmas[number])
    }

    pub fn pragmas_in(&self, span: Span) -> &'a [Pragma] {
        let before = |offset| self.pragmas.partition_point(|pragma| pragma.line.start < offset);
        &self.pragmas[before(span.start)..before(span.end.max(span.start))]
    }

    fn copy_before(&self, offset: u32) -> &Copy {
        &self.copies[self.copies.partition_point(|copy| copy.offset <= offset) - 1]
    }

    fn copy(&mut self, from: Span) {
        self.copies.push(Copy { offset: self.text.len() as u32, from });
        self.text.extend(self.source.slice(from));
    }

    fn stand_in(&mut self, number: usize) {
        let pragma = &self.pragmas[number];
        let (before, after) = match pragma.kind() {
            Kind::Declare => (format!("enum {{ ox_directive_{number} = "), " };"),
            _ if pragma.has_statement() => ("if (".to_owned(), "); else"),
            _ => ("{ ".to_owned(), "; }"),
        };
        self.starts.insert(self.text.len() as u32, number);
        self.text.extend(before.bytes().chain(*b"sizeof("));
        for operand in pragma.operands() {
            self.text.extend(b"(void)(");
            self.copy(operand);
            self.text.extend(b"), ");
        }
        self.text.extend(b"0)".iter().chain(after.as_bytes()));
    }
}
