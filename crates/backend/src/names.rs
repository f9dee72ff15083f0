//! The symbols that join the parts of a file's code, and how they are shown to users.

use std::hash::{DefaultHasher, Hasher};

const SEPARATOR: &str = ".oxacc.";

/// Follows gfortran's name in that of a routine's device version.
const FORTRAN_ROUTINE: &str = ".oxacc.fortran";

/// Sets one file's local names apart from those of every other file.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileTag(u64);

impl FileTag {
    /// Takes the text that Clang compiles. Its bitcode names a temporary file, and so differs from build to build.
    pub fn of(text: &[u8]) -> FileTag {
        let mut hasher = DefaultHasher::new();
        hasher.write(text);
        FileTag(hasher.finish())
    }

    pub(crate) fn unique(self, name: &str) -> String {
        format!("{name}{SEPARATOR}{:x}", self.0)
    }
}

/// The `GpuCode` of a GPU form that has this unique name.
pub fn gpu_code(form: &str) -> String {
    format!("{form}.gpu")
}

/// The text of its PTX, under a name that an assembler takes as it is.
pub fn ptx_text(form: &str) -> String {
    format!("oxacc.ptx.{:x}", FileTag::of(form.as_bytes()).0)
}

/// The `CpuEntry` of a CPU form that has this unique name.
pub fn cpu_entry(form: &str) -> String {
    format!("{form}.cpu")
}

/// A GPU form's name in its PTX.
pub fn ptx_entry(form: &str) -> String {
    original(form).replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '$', "_")
}

/// Whether a form is the one for arguments that a kernel's fast form cannot take.
pub fn is_general(form: &str) -> bool {
    original(form).ends_with("_general")
}

/// Whether a symbol, or a name from a line table, is that of the function which a lambda converts to.
pub fn is_lambda_wrapper(name: &str) -> bool {
    name.contains("8__invokeE") || name.ends_with("__invoke")
}

pub fn for_users(symbol: &str) -> String {
    let name = original(symbol);
    let demangle = || {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        cpp_demangle::Symbol::new(name).ok()?.demangle(&options).ok()
    };
    name.starts_with("_Z")
        .then(demangle)
        .flatten()
        .unwrap_or_else(|| fortran_name(symbol).unwrap_or(name).to_owned())
}

/// Undoes gfortran's `__module_MOD_name`, and its `name_` for an external routine.
fn fortran_name(symbol: &str) -> Option<&str> {
    let name = original(symbol);
    match name.strip_prefix("__").and_then(|name| name.split_once("_MOD_")) {
        Some((_, name)) => Some(name),
        None => name.strip_suffix('_').filter(|_| symbol.contains(FORTRAN_ROUTINE)),
    }
}

fn original(symbol: &str) -> &str {
    symbol.split_once(SEPARATOR).map_or(symbol, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_see_their_own_spelling() {
        let symbols = ["__eos_MOD_gamma", "flux_.oxacc.fortran_gpu", "count_.oxacc.1f", "_ZN3sea5depthEi"];
        assert_eq!(symbols.map(for_users), ["gamma", "flux", "count_", "sea::depth"]);
    }
}
