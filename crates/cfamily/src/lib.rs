//! C and C++ offloading as IR and as edits to the host code.
//!
//! The caller preprocesses a file twice, with [`directive_script`] and [`with_expanded_directives`] between
//! and after the passes. [`lower`] reads the result, and [`HostText::splice`] puts the emitted code into it.

// Libclang's constants keep their C names.
#![allow(non_upper_case_globals)]

mod atomic;
mod clang;
mod const_writes;
mod device;
mod effects;
mod file;
mod habits;
mod host;
mod lengths;
mod library;
mod macros;
mod neighbours;
mod parse;
mod path;
mod pragma;
mod probe;
mod prototypes;
mod routine;
mod sequential;
mod splice;
mod syntax;
mod text;
mod tree;
mod types;
mod usage;

use std::path::Path;

use oxacc_ir::{Language, Unit};
use oxacc_source::{Diagnostic, SourceText};

pub use macros::{directive_script, may_use_macros, with_expanded_directives};
pub use prototypes::blank_unused_prototypes;
pub use splice::{HostText, Slot, likely_opening, without_warnings};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

pub struct Options<'a> {
    pub language: Language,
    /// The user's flags that bear on what the text means, such as `-std=` and `-funsigned-char`.
    pub flags: &'a [String],
}

pub struct Lowered {
    pub unit: Unit,
    pub host: HostText,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub enum Failure {
    /// Clang finds fault with the program itself. Compiling the user's file as it is shows why; this is the
    /// first error, for the rare file that then compiles.
    RejectedByClang(Diagnostic),
    /// At least one of these is an error.
    Diagnostics(Vec<Diagnostic>),
}

/// Loads the libclang that was installed with `clang`, or says what is missing and how to get it. Call this
/// before starting any thread: it tells the library's loader where to look through the environment.
pub fn load(clang: &Path) -> Result<(), String> {
    clang::load(clang)
}

/// This thread must have called [`load`].
pub fn lower(source: &SourceText, options: &Options) -> Result<Lowered, Failure> {
    let mut diagnostics = Vec::new();
    let pragmas = pragma::find(source, options.language, &mut diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(Failure::Diagnostics(diagnostics));
    }
    let parsed = parse::parse(source, &pragmas, options)?;
    let mut file = file::File::new(&parsed.probe, options.language, diagnostics);
    if let Some(repair) = &parsed.repair {
        let message = "the second parameter of `main` must be `char **`, and is taken as that";
        file.diagnostics.push(Diagnostic::warning(repair.span, message));
        file.host.replace(repair.span, &repair.text);
    }
    file.lower(parsed.unit.cursor());
    let file::File { unit, host, mut diagnostics, .. } = file;
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    match diagnostics.iter().any(Diagnostic::is_error) {
        true => Err(Failure::Diagnostics(diagnostics)),
        false => Ok(Lowered { unit, host, warnings: diagnostics }),
    }
}
