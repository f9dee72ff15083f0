//! Compiles the support libraries to bitcode. They are built for the host, as users' code is, so that
//! both agree on how complex numbers and structures are passed. Also writes the stubs through which LLVM is called.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FLAGS: &[&str] = &[
    "-c",
    "-emit-llvm",
    "-O2",
    "-fPIC",
    "-Wall",
    "-fno-math-errno",
    "-fconvergent-functions",
    "-fcx-fortran-rules",
    "-U_FORTIFY_SOURCE",
    "-Xclang",
    "-disable-llvm-passes",
];

/// For the oldest GPU that oxacc serves.
const PTX_FLAGS: &[&str] = &[
    "-S",
    "-O2",
    "--target=nvptx64-nvidia-cuda",
    "-march=sm_70",
    "--cuda-feature=+ptx63",
    "-fno-verbose-asm",
];

const LLVM: &str = "libLLVM.so.22.1";

fn main() {
    println!("cargo::rerun-if-changed=library");
    println!("cargo::rerun-if-changed=../emit/support");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("abi.h"), oxacc_abi::c_declarations()).expect("OUT_DIR is writable");

    let libraries = PathBuf::from(env::var_os("DEP_LLVM_22_LIBDIR").expect("LLVM 22 is not installed"));
    write_stubs(&libraries, &out);
    let clang = libraries.with_file_name("bin").join("clang");
    println!("cargo::rustc-env=OXACC_BUILD_CLANG={}", clang.display());
    let compile = |name: &str, flags: &[&str], suffix: &str| {
        let status = Command::new(&clang)
            .args(flags)
            .arg("-I")
            .arg(&out)
            .arg(format!("library/{name}.c"))
            .arg("-o")
            .arg(out.join(format!("{name}.{suffix}")))
            .status()
            .unwrap_or_else(|error| panic!("cannot run {}: {error}", clang.display()));
        assert!(status.success(), "library/{name}.c does not compile");
    };
    for name in ["blocks", "check", "cpu", "device", "gpu"] {
        compile(name, FLAGS, "bc");
    }
    compile("totals", PTX_FLAGS, "ptx");
}

/// See `src/llvm/library.rs`.
fn write_stubs(libraries: &Path, out: &Path) {
    let mut nm = Command::new("nm");
    nm.args(["--dynamic", "--defined-only"]).arg(libraries.join(LLVM));
    let symbols =
        String::from_utf8(nm.output().expect("binutils is installed").stdout).expect("names are text");
    let functions = symbols.lines().filter_map(|line| line.split_once(" T ")?.1.split('@').next());
    let functions: Vec<_> = functions.filter(|name| name.starts_with("LLVM")).collect();
    assert!(!functions.is_empty(), "{nm:?} lists no functions");
    let stub = |(number, name)| {
        format!(".globl {name}\n.hidden {name}\n{name}: jmp qword ptr [rip + {{addresses}} + 8 * {number}]\n")
    };
    let stubs: String = functions.iter().enumerate().map(stub).collect();
    let names: String = functions.iter().map(|name| format!("c{name:?},")).collect();
    let names = format!("const LIBRARY: &str = {LLVM:?};\nconst FUNCTIONS: &[&std::ffi::CStr] = &[{names}];");
    for (file, text) in [("llvm_stubs.s", stubs), ("llvm_functions.rs", names)] {
        fs::write(out.join(file), text).expect("OUT_DIR is writable");
    }
}
