//! Links a program or a shared library.

mod direct;
mod inputs;

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use oxacc_ir::Language;

use crate::failure::{Failure, Result, print, show};
use crate::options::{LINKER, joined};
use crate::pipeline::Build;
use crate::scratch::{publish, publish_file, read, write};
use crate::support::{self, SHARED_RUNTIME};
use crate::toolchain::{self, host_compiler};

const DEFAULT_OUTPUT: &str = "a.out";

/// Words in the linker's messages, and what they mean.
const CAUSES: &[(&[&str], &str)] = &[
    (
        &["file format not recognized", "file truncated", "file too short", "malformed archive"],
        "an object or library is damaged",
    ),
    (&["`pgf90", "`pghpf_", "`__pgi_", "`__nv_"], "an object or library was built by NVIDIA's compiler"),
    (&["undefined reference to `ox_"], "an object or library was built by another version of oxacc"),
];

/// The sources' objects must exist by now.
pub fn link(build: &Build) -> Result<()> {
    let output = build.output_or(DEFAULT_OUTPUT.into());
    let linked =
        build.runner.scratch.folder("linked")?.join(output.file_name().unwrap_or(DEFAULT_OUTPUT.as_ref()));
    let arguments = inputs::all(build)?;
    _ = std::thread::Builder::new().spawn(oxacc_backend::release_pages);
    run(build, &arguments, &linked)?;
    // A query such as `-Wl,--version` writes nothing.
    if !linked.exists() {
        return Ok(());
    }
    let bytes = read(&linked)?;
    let mut additions = Vec::from_iter(link_device(build, &bytes, &output)?.map(OsString::from));
    if build.options.shared && bytes.contains_str(SHARED_RUNTIME) {
        additions.extend(["-Xlinker".into(), joined("-rpath=$ORIGIN:", support::shared_runtime()?)]);
    }
    if !additions.is_empty() {
        run(build, &[additions, arguments].concat(), &linked)?;
    }
    publish_file(&output, &linked)
}

fn linker(build: &Build, arguments: &[OsString], linked: &Path) -> Result<Command> {
    let options = &build.options;
    let mut linker = host_compiler(build.language)?;
    let switches = [(options.shared, "-shared"), (options.verbose, "-v")];
    linker.args(switches.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag));
    linker.args(options.flags_for(LINKER)).args(arguments).arg("-o").arg(linked);
    Ok(linker)
}

/// The linker's messages are read in English, and in other locales `ld` is slow to match symbols against patterns.
fn for_reading(mut linker: Command) -> Command {
    linker.env("LC_ALL", "C").stdout(Stdio::piped());
    linker
}

fn run(build: &Build, arguments: &[OsString], linked: &Path) -> Result<()> {
    let driver = || linker(build, arguments, linked);
    // gfortran starts at once.
    let direct = match build.language == Language::Fortran || build.options.verbose {
        true => None,
        false => direct::link(&build.runner, driver()?, arguments, linked)?,
    };
    let output = direct.map_or_else(|| build.runner.capture(&mut for_reading(driver()?)), Ok)?;
    print(&output.stdout)?;
    show(&output.stderr);
    if output.status.success() {
        return Ok(());
    }
    if output.stderr.is_empty() {
        return Err(Failure::new("the linker failed"));
    }
    if output.stderr.contains_str("undefined reference to `__cuda") {
        let help = "link with -cuda, and set CUDA_HOME to a toolkit that has libcudart";
        return Err(Failure::with_help("an object from nvcc needs CUDA's runtime library", help));
    }
    let cause = CAUSES.iter().find(|(signs, _)| signs.iter().any(|sign| output.stderr.contains_str(sign)));
    Err(cause.map_or(Failure::Reported, |(_, cause)| {
        Failure::with_help(cause, "rebuild all objects and libraries")
    }))
}

/// An object with the kernels that call routines in other files, if there are any.
fn link_device(build: &Build, linked: &[u8], output: &Path) -> Result<Option<PathBuf>> {
    // Another user's file could hold any code.
    let is_own =
        |file: std::fs::Metadata| file.is_file() && file.uid() == rustix::process::geteuid().as_raw();
    let replaced =
        || output.metadata().is_ok_and(is_own).then(|| read(output).ok()).flatten().unwrap_or_default();
    let finished = oxacc_backend::link_device(linked, toolchain::libdevice().as_deref(), replaced).map_err(
        |errors| {
            errors.iter().for_each(|error| show(format!("{error}\n")));
            Failure::Reported
        },
    )?;
    let Some(finished) = finished else { return Ok(None) };
    if build.options.offload.remarks {
        show(&finished.remarks);
    }
    if build.options.offload.keep && !finished.ptx.is_empty() {
        let name = joined(output.file_name().unwrap_or_default(), ".link.ptx");
        publish(name.as_ref(), finished.ptx.concat().as_bytes())?;
    }
    write(build.runner.scratch.path(), "kernels.o", finished.object).map(Some)
}
