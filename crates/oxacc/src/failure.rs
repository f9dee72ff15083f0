use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use oxacc_source::{Diagnostic, SourceText};

pub type Result<T> = std::result::Result<T, Failure>;

/// Why a command stops.
#[derive(Debug)]
pub enum Failure {
    /// The user has seen why, from us or from a host compiler.
    Reported,
    Message(String),
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure::Message(message.into())
    }

    pub fn with_help(message: impl Display, help: impl Display) -> Failure {
        Failure::new(format!("{message}\n  help: {help}"))
    }

    pub fn report(&self, command: &str) {
        if let Failure::Message(message) = self {
            show(format!("{command}: error: {message}\n"));
        }
    }
}

/// Adds the file's name to a failure of I/O.
pub trait FileContext<T> {
    fn when(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> FileContext<T> for io::Result<T> {
    fn when(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Failure::new(format!("cannot {verb} {}: {error}", path.display())))
    }
}

/// Writes to stderr, which may be a pipe that has closed.
pub fn show(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut output = io::stdout();
    output
        .write_all(text.as_ref())
        .and_then(|()| output.flush())
        .when("write to", Path::new("standard output"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    Hidden,
    #[default]
    Shown,
    Fatal,
}

/// Shows the diagnostics, and fails if one of them stops the compilation.
pub fn report(diagnostics: &[Diagnostic], source: &SourceText, warnings: Warnings) -> Result<()> {
    for diagnostic in diagnostics {
        if diagnostic.is_error() || warnings != Warnings::Hidden {
            show(diagnostic.render(source) + "\n");
        }
    }
    if let Some(code) = diagnostics.iter().find_map(Diagnostic::error_code) {
        show(format!("For an explanation, run `oxacc explain {}`.\n", code.0));
    }
    let stops = |diagnostic: &Diagnostic| diagnostic.is_error() || warnings == Warnings::Fatal;
    if diagnostics.iter().any(stops) { Err(Failure::Reported) } else { Ok(()) }
}
