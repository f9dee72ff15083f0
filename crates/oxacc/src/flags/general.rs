//! Flags that are the same for every language.

use std::ffi::OsStr;

use oxacc_backend::Level;

use super::Effect::*;
use super::{Flag, flag, forward};
use crate::dependencies::quoted_for_make;
use crate::failure::{Failure, Result, Warnings};
use crate::options::*;

#[rustfmt::skip]
pub(super) const STAGES: &[Flag] = &[
    flag("-o FILE", Take(output), "the file to write"),
    flag("-c", Set(|o| o.stage = o.stage.min(Stage::Object)), "write objects, and do not link"),
    flag("-S", Set(|o| o.stage = o.stage.min(Stage::Assembly)), "write the assembly of the host code"),
    flag("-E", Set(|o| o.stage = o.stage.min(Stage::Preprocess)), "only preprocess"),
    flag("-fsyntax-only", Set(|o| o.stage = o.stage.min(Stage::Check)), "only check, and write module files"),
    flag("-x LANGUAGE", Take(language), "the language of the files that follow: `c`, `c++`, `f95`, `f95-cpp-input`, `f77`, `f77-cpp-input` or `none`"),
    flag("-M", Set(|o| (o.stage, o.dependencies.are_wanted) = (Stage::ListDependencies, true)), "print Make rules, and do not compile"),
    flag("-MD", Set(|o| o.dependencies.are_wanted = true), "compile, and write Make rules to a `.d` file"),
    flag("-MM", Set(|o| { o.stage = Stage::ListDependencies; user_dependencies(o) }), "`-M` without system headers"),
    flag("-MMD", Set(user_dependencies), "`-MD` without system headers"),
    flag("-MF FILE", Take(dependency_file), "the file for the rules"),
    flag("-MT TARGET", Take(dependency_target), "the rule's target"),
    flag("-MQ TARGET", Take(|o, target| dependency_target(o, &quoted_for_make(target))), "the same, quoted for Make"),
    flag("-MP", Set(|o| o.dependencies.has_phony_targets = true), "an empty rule for each header"),
    flag("-pipe, -Mlist, -Mnolist, -Manno, -Mkeepasm", Nothing, "no listing or intermediate file is kept"),
];

#[rustfmt::skip]
pub(super) const PREPROCESSING: &[Flag] = &[
    flag("-I DIR", Take(include_folder), "look for headers, included files and modules here"),
    flag("-isystem DIR, -idirafter DIR, -iquote DIR", Take(include_folder_of_system), "look here after the folders of `-I`"),
    flag("-D NAME, -U NAME", Pass(PREPROCESSOR), "define or undefine a macro"),
    flag("-include FILE, -imacros FILE, -nostdinc, -nostdinc++, -undef, -P, -dM, -dD, -H, -Wp,*", Pass(PREPROCESSOR), "as in GCC"),
];

#[rustfmt::skip]
pub(super) const CODE: &[Flag] = &[
    flag("-O0", Set(|o| o.level = Some(Level::O0)), "host code is not optimised, which is the default with `-g`. Kernels always are"),
    flag("-O1, -Og", Set(|o| o.level = Some(Level::O1)), "the default"),
    flag("-O2, -O", Set(|o| o.level = Some(Level::O2)), "optimise more"),
    flag("-O3, -O4, -O5", Set(|o| o.level = Some(Level::O3)), "optimise most"),
    flag("-Os, -Oz", Set(|o| o.level = Some(Level::Size)), "optimise for size"),
    flag("-fast, -fastsse", Alias(&["-O3", "-funroll-loops"]), "NVIDIA's usual set"),
    flag("-Ofast", Alias(&["-O3", "-ffast-math"]), "as in GCC"),
    flag("-g*", Take(debug), "debugging information, as in GCC"),
    flag("-gopt", Set(|o| forward(o, COMPILERS, &["-g"])), "debugging information, with no change in optimisation"),
    flag("-mp[=LIST], -fopenmp[=LIBRARY], -openmp", Take(openmp), "OpenMP on the host"),
    flag("-nomp, -fno-openmp", Set(|o| o.openmp = false), "no OpenMP (the default)"),
    flag("-march=NAME, -mcpu=NAME", Take(architecture), "the processor to compile for"),
    flag("-tp NAME, -tp=NAME", Take(processor), "the same, by NVIDIA's name for it. Of a list, the first counts"),
    flag("-Kieee, -Mnofprelaxed", Become(COMPILERS, &["-fno-fast-math"]), "IEEE arithmetic, which is the default"),
    flag("-Mnofma", Alias(&["-ffp-contract=off"]), "keep multiplications and additions apart"),
    flag("-ffp-contract=off", Set(no_contraction), "as in GCC, and `-gpu=nofma`"),
    flag("-Ktrap=LIST", List(|_| {}, TRAPS), "Fortran host code stops at these exceptions: `fp`, `inv`, `divz`, `ovf`, `unf`, `inexact`, `denorm`, `none`"),
    flag("-Mbounds, -C", Become(GFORTRAN, &["-fcheck=bounds"]), "check subscripts in Fortran host code"),
    flag("-Mchkptr", Become(GFORTRAN, &["-fcheck=pointer"]), "check pointers in Fortran host code"),
    flag("-traceback", Become(GFORTRAN, &["-fbacktrace"]), "show the calls that led to a crash"),
    flag("-Minstrument[=functions]", Become(COMPILERS, &["-finstrument-functions"]), "call a profiler's hooks in each host procedure"),
    flag("-Mframe", Become(COMPILERS, &["-fno-omit-frame-pointer"]), "keep frame pointers"),
    flag("-Munroll[=LIST]", Become(COMPILERS, &["-funroll-loops"]), "unroll host loops"),
    flag("-Mnovect", Become(COMPILERS, &["-fno-tree-vectorize"]), "do not vectorise host loops"),
    flag("-Mnobuiltin", Become(CLANG, &["-fno-builtin"]), "call the C library's functions as they are written"),
    flag("-KPIC, -Kpic, -Mpic", Alias(&["-fPIC"]), "code for a shared library"),
    flag("-Mdaz, -Mflushz, -Mfprelaxed[=LIST], -Mfpapprox[=LIST], -Mrecip-div, -Knoieee", Nothing, "they allow less exact arithmetic, and oxacc does not take that up"),
    flag("-Mnodaz, -Mnoflushz, -Mnofpapprox, -Mno-recip-div, -Mdalign, -Mdepchk, -Mlfs, -Mfma, -Mnobounds, -Mnoframe, -notraceback, -Mnoopenmp, -m64", Nothing, "this is the default"),
    flag("-Mipa[=LIST], -Mnoipa, -flto[=KIND], -Minline[=LIST], -Mautoinline, -Mnoautoinline, -Mvect[=LIST], -Mnounroll, -Mlre, -Mpre, -Mscalarsse, -Mcache_align, -Mprefetch[=LIST], -Mconcur[=LIST], -Msmart, -Msmartalloc[=LIST], -Mnoidiom, -Mnoinline, -Mnolre, -Mnopre, -Mnoprefetch, -Mnodepchk, -Mmovnt, -Mnontemporal, -Muniform, -Mnouniform, -Mzerotrip, -Mnozerotrip, -Mnoconcur, -Mnosmart, -Mnosmartalloc, -Mnoscalarsse, -Mnocache_align, -Mnomovnt, -Mbuiltin, -Mfunc32, -Mloop32, -Mfpmisalign, -Mnovintr, -Mstride0, -Mnostride0, -Msignextend, -Mnosignextend", Nothing, "the host compiler makes these choices"),
    flag("-Mchkstk, -Mchkfpstk, -Meh_frame, -Mdwarf*, -Mllvm, -Mnollvm, -Mprof[=LIST], -Mnorpath, -nvmalloc, -nonvmalloc, -Minstrument-exclude-*", Nothing, "these have no counterpart"),
    flag("-mcmodel=NAME", Pass(COMPILERS | KERNELS | LINKER), "as in GCC"),
    flag("-f*, -m*, -pg, -pthread, --coverage, --sysroot=DIR, --param NAME=N", Pass(COMPILERS | LINKER), "for the host compiler, which names any that it does not know"),
    flag("-Xclang FLAG, -Qunused-arguments, --gcc-toolchain=DIR", Pass(CLANG), "for Clang"),
    flag("-m32", Unsupported, "programs are 64-bit"),
];

#[rustfmt::skip]
const TRAPS: &[Flag] = &[
    flag("fp", Become(GFORTRAN, &["-ffpe-trap=invalid,zero,overflow"]), ""),
    flag("inv", Become(GFORTRAN, &["-ffpe-trap=invalid"]), ""),
    flag("divz", Become(GFORTRAN, &["-ffpe-trap=zero"]), ""),
    flag("ovf", Become(GFORTRAN, &["-ffpe-trap=overflow"]), ""),
    flag("unf", Become(GFORTRAN, &["-ffpe-trap=underflow"]), ""),
    flag("inexact", Become(GFORTRAN, &["-ffpe-trap=inexact"]), ""),
    flag("denorm", Become(GFORTRAN, &["-ffpe-trap=denormal"]), ""),
    flag("none, align", Nothing, ""),
];

#[rustfmt::skip]
pub(super) const LINKING: &[Flag] = &[
    flag("-shared", Set(|o| o.shared = true), "make a shared library"),
    flag("-l NAME, -L DIR, -Wl,*, -Xlinker FLAG, -u SYMBOL, -z KEYWORD, -T SCRIPT, -Bstatic, -Bdynamic", Link, "as in GCC"),
    flag("-s, -pie, -no-pie, -rdynamic, -static-lib*, -shared-libgcc, -nostartfiles, -nodefaultlibs", Pass(LINKER), "as in GCC"),
    flag("-R DIR, -rpath DIR", Take(run_path), "look for shared libraries here when the program runs"),
    flag("-soname NAME", Take(shared_name), "the name by which programs will ask for this shared library"),
    flag("-lnvhpcwrapnvtx, -lnvToolsExt", Alias(&["-cudalib=nvtx"]), "NVTX's ranges, from the toolkit or else from oxacc"),
    flag("-cudaforlibs", Alias(&["-cuda"]), "link CUDA Fortran objects"),
    flag("-fortranlibs, -pgf90libs, -pgf77libs", Nothing, "Fortran's library is linked whenever an object needs it"),
    flag("-c++libs, -pgc++libs", Alias(&["-lstdc++"]), "link C++'s library into a Fortran or C program"),
    flag("-static-nvidia, -Bstatic_pgi, -acclibs", Nothing, "the runtime is always part of the program"),
    flag("-static", Unsupported, "the CUDA driver is a shared library. Try `-static-libgfortran`"),
];

#[rustfmt::skip]
pub(super) const MESSAGES: &[Flag] = &[
    flag("--help, -help", Set(|o| o.question = Some(Question::Help)), "print the flags"),
    flag("--version", Set(|o| o.question = Some(Question::Version)), "print the versions of oxacc and of the host compiler"),
    flag("-V", Set(|o| o.question = Some(Question::VersionFirst)), "the same, and then compile any files"),
    flag("-dump*", Take(|o, rest| ask_host(o, "-dump", rest)), "for the host compiler to answer"),
    flag("-print-*, --print-*", Take(|o, rest| ask_host(o, "-print-", rest)), "likewise"),
    flag("-v", Set(|o| o.verbose = true), "show each command that is run"),
    flag("-w, -silent, --no_warnings, -Minform=severe, -Minform=fatal", Set(|o| { o.warnings = Warnings::Hidden; forward(o, COMPILERS, &["-w"]) }), "no warnings"),
    flag("-W*, -pedantic, -pedantic-errors", Pass(COMPILERS), "the host compiler's warnings"),
    flag("-Minform=LEVEL, -Mneginfo[=LIST], -noswitcherror, --display_error_number, --diag_suppress=LIST, --diag_suppress LIST, --diag_warning=LIST, --diag_warning LIST, --brief_diagnostics", Nothing, "they choose among NVIDIA's messages"),
];

/// NVIDIA's names for processors, where they are not GCC's.
const PROCESSORS: &[(&str, &str)] = &[
    ("px", "x86-64"),
    ("x64", "x86-64"),
    ("p7", "x86-64"),
    ("amd64", "x86-64"),
    ("host", "native"),
    ("penryn", "core2"),
    ("shanghai", "amdfam10"),
    ("istanbul", "amdfam10"),
    ("bulldozer", "bdver1"),
    ("piledriver", "bdver2"),
    ("skylake", "skylake-avx512"),
    ("icelake", "icelake-server"),
    ("zen", "znver1"),
    ("zen2", "znver2"),
    ("zen3", "znver3"),
    ("zen4", "znver4"),
];

fn output(options: &mut Options, path: &OsStr) -> Result<()> {
    options.output = Some(path.into());
    Ok(())
}

fn language(options: &mut Options, name: &OsStr) -> Result<()> {
    let fortran =
        |is_fixed, is_preprocessed| Some(SourceKind::Fortran { is_fixed, is_preprocessed, is_cuda: false });
    options.forced_kind = match name.to_str() {
        Some("none") => None,
        Some("c") => Some(SourceKind::C),
        Some("c++") => Some(SourceKind::Cxx),
        Some("f95") => fortran(false, false),
        Some("f95-cpp-input") => fortran(false, true),
        Some("f77") => fortran(true, false),
        Some("f77-cpp-input") => fortran(true, true),
        _ => return Err(Failure::new(format!("unknown language `{}` after `-x`", name.display()))),
    };
    Ok(())
}

fn user_dependencies(options: &mut Options) {
    options.dependencies.are_wanted = true;
    options.dependencies.skips_system_headers = true;
}

fn dependency_file(options: &mut Options, path: &OsStr) -> Result<()> {
    options.dependencies.file = Some(path.into());
    Ok(())
}

fn dependency_target(options: &mut Options, target: &OsStr) -> Result<()> {
    options.dependencies.targets.push(target.into());
    Ok(())
}

fn include_folder(options: &mut Options, folder: &OsStr) -> Result<()> {
    options.include_folders.push(folder.into());
    Ok(())
}

/// A folder that is named both ways counts as a system folder, and Fortran finds modules in it too.
fn include_folder_of_system(options: &mut Options, folder: &OsStr) -> Result<()> {
    forward(options, PREPROCESSOR, &["-isystem".as_ref(), folder]);
    include_folder(options, folder)
}

fn debug(options: &mut Options, rest: &OsStr) -> Result<()> {
    options.debug = rest != "0";
    forward(options, COMPILERS, &[joined("-g", rest)]);
    Ok(())
}

fn openmp(options: &mut Options, list: &OsStr) -> Result<()> {
    if list.to_string_lossy().split(',').any(|item| item == "gpu") {
        return Err(Failure::with_help("`-mp=gpu` is not supported", "OpenMP runs on the host; use `-mp`"));
    }
    options.openmp = true;
    Ok(())
}

fn processor(options: &mut Options, name: &OsStr) -> Result<()> {
    let list = name.to_string_lossy();
    let name = list.split(',').next().unwrap_or_default();
    let name = name.strip_suffix("-64").filter(|_| name != "x86-64").unwrap_or(name);
    let name = PROCESSORS.iter().find(|(theirs, _)| *theirs == name).map_or(name, |(_, ours)| ours);
    architecture(options, name.as_ref())
}

fn architecture(options: &mut Options, name: &OsStr) -> Result<()> {
    options.names_processor = true;
    forward(options, COMPILERS | KERNELS, &[joined("-march=", name)]);
    Ok(())
}

fn no_contraction(options: &mut Options) {
    options.offload.device.no_fma = true;
    forward(options, COMPILERS, &["-ffp-contract=off"]);
}

fn run_path(options: &mut Options, folder: &OsStr) -> Result<()> {
    options.inputs.extend(["-Xlinker".into(), joined("-rpath=", folder)].map(Input::Linker));
    Ok(())
}

fn shared_name(options: &mut Options, name: &OsStr) -> Result<()> {
    options.inputs.extend(["-Xlinker".into(), joined("-soname=", name)].map(Input::Linker));
    Ok(())
}

fn ask_host(options: &mut Options, start: &str, rest: &OsStr) -> Result<()> {
    options.question = Some(Question::ForHost(joined(start, rest)));
    Ok(())
}
