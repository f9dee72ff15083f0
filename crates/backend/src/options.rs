//! What the user's flags ask of the back end.

use std::path::PathBuf;

use crate::FileTag;

/// Clang makes the back end's input with the user's flags, then these. The level is fixed because `-O0` would
/// forbid inlining in kernels; [`Host::level`] says what becomes of host code.
pub const CLANG_FLAGS: &[&str] =
    &["-c", "-emit-llvm", "-O2", "-fno-math-errno", "-Xclang", "-disable-llvm-passes"];

/// Goes before the user's flags, so that errors have lines whether or not the user gives `-g`.
pub const LINE_TABLES_FLAG: &str = "-gline-tables-only";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The name of the user's file, for the object's symbol table.
    pub file_name: String,
    pub tag: FileTag,
    pub host: Host,
    pub device: Device,
    /// Only kernels that call mathematical functions need it.
    pub libdevice: Option<PathBuf>,
}

/// Position independence, the processor and the like are read from the bitcode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Host {
    pub level: Level,
    /// Whether the object keeps the bitcode's debugging information.
    pub debug: bool,
    /// Whether the user chose the processor. If not, CPU forms are built for old and new ones.
    pub names_processor: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
    O3,
    Size,
}

/// How kernels are built. A kernel that is finished at link time keeps the settings of its own file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Device {
    /// Whether GPU forms become PTX.
    pub gpu: bool,
    /// Whether GPU forms become code for the `check` device.
    pub check: bool,
    /// Whether that code tells the runtime of its accesses.
    pub probes: bool,
    /// The oldest compute capability to serve, such as 80.
    pub capability: Option<u32>,
    pub max_registers: Option<u32>,
    pub fast_math: bool,
    /// Keeps multiplications and additions apart, in CPU forms too.
    pub no_fma: bool,
    pub flush_to_zero: bool,
    pub line_info: bool,
}

impl Device {
    /// Whether GPU forms are built, for either device that runs them.
    pub(crate) fn has_code(self) -> bool {
        self.gpu || self.check
    }
}
