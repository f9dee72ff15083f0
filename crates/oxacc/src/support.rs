//! The headers, modules and libraries that are embedded in the driver, as files.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use oxacc_fortran_lower::SUPPORT_FILES;

use crate::cache;
use crate::failure::{FileContext, Result};
use crate::library_routines;
use crate::options::joined;
use crate::process::Runner;
use crate::scratch::write;
use crate::toolchain::{self, AR, CLANG, GFORTRAN};

pub const RUNTIME_ARCHIVE: &str = "liboxacc_runtime.a";
pub const SHARED_RUNTIME: &str = "liboxacc_runtime.so";
pub const NO_DIRECTIVES: &str = "oxacc_no_directives.h";
pub const EXPORTS: &str = "exports.list";
pub const FORTRAN_ARCHIVE: &str = "liboxacc_fortran.a";
/// A link to the folder of gfortran's `omp_lib` and other modules.
pub const GFORTRANS_OWN: &str = "finclude";
/// A link to gfortran's library.
pub const FORTRAN_LIBRARY: &str = "libgfortran.so";

/// The support file whose linker names depend on the user's flags. It is built for each way of naming.
const EXTERNAL_PROCEDURES: &str = "oxacc_addresses.f90";

const HEADERS: &[(&str, &str)] = &[
    ("acc_callback.h", include_str!("../../runtime/include/acc_callback.h")),
    ("acc_prof.h", include_str!("../../runtime/include/acc_prof.h")),
    ("accel.h", include_str!("../../runtime/include/accel.h")),
    ("accelmath.h", include_str!("../../runtime/include/accelmath.h")),
    ("openacc.h", include_str!("../../runtime/include/openacc.h")),
    ("openacc_curand.h", include_str!("../../runtime/include/openacc_curand.h")),
    ("oxacc_curand.h", include_str!("../../fortran-lower/support/intrinsics/curand.h")),
    (NO_DIRECTIVES, include_str!("../support/oxacc_no_directives.h")),
];

macro_rules! cuda_files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../support/cuda/", $name)))),*] };
}

/// A module comes after those that it uses.
const CUDA_MODULES: &[(&str, &str)] = cuda_files![
    "oxacc_cuda_types.f90",
    "oxacc_cuda_constants.f90",
    "oxacc_cuda_support.f90",
    "oxacc_cuda_devices.f90",
    "oxacc_cuda_streams.f90",
    "oxacc_cuda_copies.f90",
    "allocation.inc",
    "oxacc_cuda_memory.F90",
    "cudafor.f90",
    "oxacc_cublas_handles.F90",
    "cublas.F90",
    "cufft.F90",
    "curand.F90",
    "cusolver.F90",
    "cusparse.F90",
    "libm.F90",
    "oxacc_nvtx_library.f90",
    "nvtx.f90",
    "openacc_extensions.f90",
];

const RUNTIME: &[(&str, &[u8])] = &[
    (RUNTIME_ARCHIVE, include_bytes!(concat!(env!("OUT_DIR"), "/liboxacc_runtime.a"))),
    (EXPORTS, include_bytes!("../../runtime/link/exports.list")),
];

pub const SHARED_RUNTIME_BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liboxacc_runtime.so"));

pub const CONFIGURE_SOURCE: &str = include_str!("../support/configure.c");
pub const MANAGED_SOURCE: &str = include_str!("../../runtime/link/managed.c");
/// The allocators that a program's own objects get from [`MANAGED_SOURCE`], one a line.
pub const MANAGED_WRAPS: &str = include_str!("../../runtime/link/managed.wraps");

/// The folder of `openacc.h` and of the header that kernels include.
pub fn headers() -> Result<PathBuf> {
    let device_header = oxacc_emit::support_header();
    cache::entry("include", (HEADERS, &device_header), |folder| {
        write(folder, oxacc_emit::SUPPORT_HEADER, &device_header)?;
        unpack(folder, HEADERS)
    })
}

/// The folder of the runtime that goes into programs.
pub fn runtime() -> Result<PathBuf> {
    cache::entry("runtime", env!("OXACC_RUNTIME_HASH"), |folder| unpack(folder, RUNTIME))
}

/// The folder of the runtime that shared libraries load: that of the installation, or else the user's own.
pub fn shared_runtime() -> Result<PathBuf> {
    let is_current = |folder: &PathBuf| {
        std::fs::read(folder.join(SHARED_RUNTIME)).is_ok_and(|bytes| bytes == SHARED_RUNTIME_BYTES)
    };
    if let Some(installed) = toolchain::prefix().map(|prefix| prefix.join("lib/oxacc")).filter(is_current) {
        return Ok(installed);
    }
    cache::lasting_entry("runtime", env!("OXACC_RUNTIME_HASH"), |folder| {
        write(folder, SHARED_RUNTIME, SHARED_RUNTIME_BYTES).map(drop)
    })
}

/// The folder of the `openacc` module and its kin. A module file suits only the gfortran that made it.
pub fn fortran(runner: &Runner) -> Result<PathBuf> {
    let gfortran = GFORTRAN.find()?;
    let installed = gfortran.metadata().and_then(|file| file.modified()).when("read", &gfortran)?;
    let contents = (SUPPORT_FILES, EXTERNAL_PROCEDURES, GFORTRANS_OWN, FORTRAN_LIBRARY, &gfortran, installed);
    cache::entry("fortran", contents, |folder| {
        for name in [GFORTRANS_OWN, FORTRAN_LIBRARY] {
            let path = runner.read(GFORTRAN.command()?.arg(format!("-print-file-name={name}")))?;
            symlink(OsStr::from_bytes(path.trim_ascii_end()), folder.join(name)).when("write to", folder)?;
        }
        let renamed = ["-fno-underscoring", "-fsecond-underscore"].map(|flag| (EXTERNAL_PROCEDURES, flag));
        build_archive(runner, folder, SUPPORT_FILES, &renamed, &["-O2".into()])
    })
}

/// The folder of `cudafor` and the CUDA libraries' modules. Users have modules of the same names, which must win.
pub fn cuda_fortran(runner: &Runner) -> Result<PathBuf> {
    let base = fortran(runner)?;
    cache::entry("cuda", (CUDA_MODULES, library_routines::SOURCES, &base), |folder| {
        unpack(folder, &library_routines::included_files())?;
        build_archive(runner, folder, CUDA_MODULES, &[], &["-O0".into(), joined("-I", &base)])
    })
}

/// An object made from a C file that goes into the link.
pub fn object(runner: &Runner, source: &str, flags: &[String]) -> Result<PathBuf> {
    let folder = cache::entry("object", (source, flags), |folder| {
        write(folder, "oxacc.c", source)?;
        runner.run(CLANG.command()?.args(["-c", "-O2", "-fPIC", "oxacc.c"]).args(flags).current_dir(folder))
    })?;
    Ok(folder.join("oxacc.o"))
}

/// Compiles each Fortran source in turn, then each of `renamed` with its flag.
fn build_archive(
    runner: &Runner,
    folder: &Path,
    files: &[(&str, &str)],
    renamed: &[(&str, &str)],
    flags: &[OsString],
) -> Result<()> {
    unpack(folder, files)?;
    let mut objects = Vec::new();
    let sources = files.iter().map(|(name, _)| *name).filter(|name| name.to_lowercase().ends_with(".f90"));
    for (source, naming) in sources.map(|source| (source, "-funderscoring")).chain(renamed.iter().copied()) {
        let object = format!("{source}{naming}.o");
        let mut compile = GFORTRAN.command()?;
        compile.args(["-c", "-fPIC", "-w", "-frecursive", "-ffree-line-length-none"]);
        compile.args(["-fallow-leading-underscore", naming, source]);
        runner.run(compile.args(flags).args(["-o", &object]).current_dir(folder))?;
        objects.push(object);
    }
    runner.run(AR.command()?.args(["rcs", FORTRAN_ARCHIVE]).args(objects).current_dir(folder))
}

fn unpack(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    files.iter().try_for_each(|(name, contents)| write(folder, name, contents).map(drop))
}
