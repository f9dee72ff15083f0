//! The objects and libraries that go into a link: the user's, and then oxacc's.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use oxacc_abi::{FOR_CHECK, FOR_GPU, FOR_HOST, FOR_MULTICORE, MANAGED_HEAP};
use oxacc_ir::Language;

use crate::failure::Result;
use crate::options::{Input, MODULE_LIBRARIES, SourceKind, joined};
use crate::pipeline::Build;
use crate::support::{self, EXPORTS, FORTRAN_ARCHIVE, FORTRAN_LIBRARY, RUNTIME_ARCHIVE, SHARED_RUNTIME};
use crate::toolchain::{self, GFORTRAN};

pub fn all(build: &Build) -> Result<Vec<OsString>> {
    let mut inputs = users_inputs(build);
    inputs.extend(our_inputs(build, openmp_library(build, &inputs))?);
    Ok(inputs)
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
