//! Links a program or a shared library.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::PoisonError;

use bstr::ByteSlice;
use oxacc_abi::{FOR_CHECK, FOR_GPU, FOR_HOST, FOR_MULTICORE, MANAGED_HEAP};
use oxacc_ir::Language;

use crate::failure::{Failure, Result, show};
use crate::options::{Input, LINKER, MODULE_LIBRARIES, Options, SourceKind, Stage, joined};
use crate::pipeline::Build;
use crate::process::Started;
use crate::scratch::{publish, publish_file, read, write};
use crate::support::{self, EXPORTS, FORTRAN_ARCHIVE, FORTRAN_LIBRARY, RUNTIME_ARCHIVE, SHARED_RUNTIME};
use crate::toolchain::{self, GFORTRAN, host_compiler};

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

/// A link that has begun. Clang takes longer to start and end than `ld` takes to link, so it is asked for `ld`'s
/// command while the objects are being made.
pub struct Link {
    arguments: Vec<OsString>,
    linked: PathBuf,
    question: Option<Started>,
}

impl Build {
    /// A compile calls this once it has a core to spare. gfortran starts at once, and needs no head start.
    pub fn start_link(&self) -> Result<()> {
        let mut link = self.link.lock().unwrap_or_else(PoisonError::into_inner);
        let Options { stage, verbose, .. } = self.options;
        if link.is_none() && stage == Stage::Link && self.language != Language::Fortran && !verbose {
            let Link { arguments, linked, .. } = begin(self)?;
            // Clang looks for a file, unless it is only to pass its name on.
            let unseen = arguments.iter().flat_map(|word| {
                let is_to_come = Path::new(word).starts_with(self.runner.scratch.path());
                is_to_come.then(|| "-Xlinker".into()).into_iter().chain([word.clone()])
            });
            let question = self.runner.start(linker(self, &Vec::from_iter(unseen), &linked)?.arg("-###"))?;
            *link = Some(Link { arguments, linked, question: Some(question) });
        }
        Ok(())
    }
}

fn begin(build: &Build) -> Result<Link> {
    let name = build.output_or(DEFAULT_OUTPUT.into());
    let linked =
        build.runner.scratch.folder("linked")?.join(name.file_name().unwrap_or(DEFAULT_OUTPUT.as_ref()));
    let mut arguments = users_inputs(build);
    arguments.extend(our_inputs(build, openmp_library(build, &arguments))?);
    Ok(Link { arguments, linked, question: None })
}

/// What Clang would run, unless it has more to run or to say.
fn lone_command(answer: Output) -> Option<Command> {
    let [before, line] = answer.stderr.split_str("\n \"").collect::<Vec<_>>()[..] else { return None };
    if !answer.status.success() || before.contains_str("warning: ") {
        return None;
    }
    let mut words = shlex::bytes::split(&[b"\"", line].concat())?.into_iter().map(OsString::from_vec);
    let mut command = Command::new(words.next()?);
    command.args(words);
    Some(command)
}

/// The sources' objects must exist by now.
pub fn link(build: &Build) -> Result<()> {
    let begun = build.link.lock().unwrap_or_else(PoisonError::into_inner).take();
    let Link { arguments, linked, question } = begun.map_or_else(|| begin(build), Ok)?;
    let direct = question.map(Started::finish).transpose()?.and_then(lone_command);
    run(build, direct.map_or_else(|| linker(build, &arguments, &linked), Ok)?)?;
    let output = build.output_or(DEFAULT_OUTPUT.into());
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
        run(build, linker(build, &[additions, arguments].concat(), &linked)?)?;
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

fn run(build: &Build, mut linker: Command) -> Result<()> {
    // Its messages are read in English, and in other locales `ld` is slow to match symbols against patterns.
    let output = build.runner.capture(linker.env("LC_ALL", "C").stdout(Stdio::inherit()))?;
    show(&output.stderr);
    if output.status.success() {
        return Ok(());
    }
    if output.stderr.is_empty() {
        return Err(Failure::new(format!("{} failed", linker.get_program().display())));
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

/// libgomp is left for later, because it has `acc_` routines of its own. So are our own archives: CMake and
/// Autoconf learn their paths once, and pass them on to links that need the shared runtime, or a newer one.
fn users_inputs(build: &Build) -> Vec<OsString> {
    let mut objects = build.jobs().map(|job| job.product);
    let inputs = build.options.inputs.iter().filter_map(|input| match input {
        Input::Source(_) => objects.next().map(OsString::from),
        Input::Linker(word) => {
            let is_file = |name| Path::new(word).ends_with(name);
            let is_ours = ["-lgomp", "libgomp.so", RUNTIME_ARCHIVE, FORTRAN_ARCHIVE].into_iter().any(is_file);
            (!is_ours).then(|| word.clone())
        }
    });
    inputs.collect()
}

fn our_inputs(build: &Build, openmp_library: &str) -> Result<Vec<OsString>> {
    let options = &build.options;
    let mut inputs = cuda_libraries(build);
    inputs.extend(configuration(build)?.map(OsString::from));
    let is_managed = options.offload.is_on() && options.offload.runtime_options & MANAGED_HEAP != 0;
    if is_managed || options.offload.cuda {
        inputs
            .push(support::object(&build.runner, support::MANAGED_SOURCE, &["-fno-builtin".into()])?.into());
    }
    if is_managed {
        inputs.extend(support::MANAGED_WRAPS.lines().map(|name| joined("-Wl,--wrap=", name)));
    }
    inputs.push("-Wl,--push-state,--as-needed".into());
    inputs.extend(fortran_libraries(build)?.into_iter().map(OsString::from));
    inputs.extend(runtime(build)?);
    inputs.extend(toolkit(build));
    let has_cxx = options.sources().any(|source| source.kind == SourceKind::Cxx);
    inputs.extend(has_cxx.then(|| "-lstdc++".into()));
    inputs.extend([openmp_library, "-lm", "-ldl", "-lpthread", "-Wl,--pop-state"].map(OsString::from));
    Ok(inputs)
}

/// Any command may be given Fortran objects. A program that has none takes nothing from these.
fn fortran_libraries(build: &Build) -> Result<Vec<PathBuf>> {
    if GFORTRAN.find().is_err() {
        return Ok(Vec::new());
    }
    let folder = support::fortran(&build.runner)?;
    let library = Some(folder.join(FORTRAN_LIBRARY))
        .filter(|path| build.language != Language::Fortran && path.exists());
    let offload = &build.options.offload;
    let may_use_cuda = build.language == Language::Fortran
        || offload.cuda
        || !offload.cuda_libraries.is_empty()
        || build.options.linker_words().any(|word| Path::new(word).ends_with(FORTRAN_ARCHIVE));
    let folders =
        may_use_cuda.then(|| support::cuda_fortran(&build.runner)).transpose()?.into_iter().chain([folder]);
    Ok(folders.map(|folder| folder.join(FORTRAN_ARCHIVE)).chain(library).collect())
}

/// Clang's OpenMP code needs LLVM's library. That serves as libgomp too, and a program must have only one.
fn openmp_library(build: &Build, inputs: &[OsString]) -> &'static str {
    let calls_llvms = |path: &OsString| {
        std::fs::read(path)
            .is_ok_and(|bytes| bytes.split(|&byte| byte == 0).any(|name| name.starts_with(b"__kmpc_")))
    };
    let is_needed =
        build.options.openmp && (build.language != Language::Fortran || inputs.iter().any(calls_llvms));
    if is_needed { "-lomp" } else { "-lgomp" }
}

/// A process must have one runtime. A program holds it and exports it; libraries share one that gives way to that.
fn runtime(build: &Build) -> Result<Vec<OsString>> {
    // The runtime has timers of its own. With libc first, they alone do not draw it into a plain program.
    let mut inputs = Vec::from_iter((!build.options.offload.is_on()).then(|| "-lc".into()));
    if build.options.shared {
        inputs.push(support::shared_runtime()?.join(SHARED_RUNTIME).into());
    } else {
        let folder = support::runtime()?;
        inputs.extend([
            folder.join(RUNTIME_ARCHIVE).into(),
            "-Xlinker".into(),
            joined("--dynamic-list=", folder.join(EXPORTS)),
        ]);
    }
    Ok(inputs)
}

/// Each object says which devices it has code for, so a link that names none rules none out.
fn configuration(build: &Build) -> Result<Option<PathBuf>> {
    let offload = &build.options.offload;
    let devices = match offload.chosen_devices {
        0 => FOR_GPU | FOR_MULTICORE | FOR_HOST | FOR_CHECK,
        chosen => chosen,
    };
    let flags = [format!("-DOPTIONS={}", devices | offload.runtime_options)];
    offload.is_on().then(|| support::object(&build.runner, support::CONFIGURE_SOURCE, &flags)).transpose()
}

/// Finds `-lcublas` and its kin for a program that asks for CUDA, and gives it CUDA's own runtime if it calls that.
fn toolkit(build: &Build) -> Vec<OsString> {
    let offload = &build.options.offload;
    let is_cudas =
        |word: &OsString| ["-lcu", "-lnv"].iter().any(|start| word.as_bytes().starts_with(start.as_bytes()));
    let is_asked = offload.cuda
        || !offload.cuda_libraries.is_empty()
        || offload.is_on() && build.options.linker_words().any(is_cudas);
    let Some(library) = is_asked.then(|| toolchain::cuda_library("cudart")).flatten() else {
        return Vec::new();
    };
    let folder = library.parent().unwrap_or(&library);
    vec![joined("-L", folder), "-Xlinker".into(), joined("-rpath=", folder), library.into()]
}

/// The Fortran modules look for their libraries again when the program runs, so those may be missing here.
fn cuda_libraries(build: &Build) -> Vec<OsString> {
    let mut flags = Vec::new();
    for name in &build.options.offload.cuda_libraries {
        let file = if name.starts_with("nvtx") { "nvtx3interop" } else { name };
        match toolchain::cuda_library(file) {
            Some(library) => {
                let folder = library.parent().unwrap_or(&library);
                flags.extend(["-Xlinker".into(), joined("-rpath=", folder)]);
                flags.extend(["-Wl,--push-state,--no-as-needed".into(), library.into()]);
                flags.push("-Wl,--pop-state".into());
            }
            None if build.language != Language::Fortran || !MODULE_LIBRARIES.contains(&name.as_str()) => {
                flags.push(joined("-l", file));
            }
            None if name.starts_with("nvtx") => {}
            None => {
                let problem =
                    format!("no CUDA toolkit here has lib{name}, so only its Fortran module can call it");
                build.warn(&format!(
                    "{problem}. The program will look for it when it runs; CUDA_HOME names a toolkit"
                ));
            }
        }
    }
    flags
}
