//! Optimisation and code generation.

use std::ffi::{CStr, c_char};

use inkwell::OptimizationLevel;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::support::LLVMParseCommandLineOptions;

use super::{Module, UNNAMED};
use crate::Error;

const LLVM_COMMAND_LINE: [&CStr; 9] = [
    c"oxacc",
    // That would verify each module whenever it is read.
    c"-disable-auto-upgrade-debug-info",
    // Without this, libdevice takes approximate square roots.
    c"-nvvm-reflect-add=__CUDA_PREC_SQRT=1",
    // That pass turns a sum of 32-bit offsets into one of 64-bit ones, which costs a GPU twice the work.
    c"-disable-separate-const-offset-from-gep",
    // A masked loop then has masks that `masked_ends` can recognise.
    c"-force-tail-folding-style=data",
    // That pass turns a choice into a branch, which a search or a maximum mispredicts.
    c"-x86-cmov-converter=false",
    // CPU forms ask for memory this many instructions ahead.
    c"-prefetch-distance=1000",
    c"-cache-line-size=64",
    c"-loop-prefetch-writes",
];

pub struct Machine(TargetMachine);

impl Machine {
    /// The machine that clang compiled `module` for. Each function names its own processor.
    pub fn host(module: &Module, optimizes: bool) -> Result<Machine, Error> {
        let is_fixed = module.integer_flag("PIC Level").is_none_or(|level| level == 0);
        let relocation = if is_fixed { RelocMode::Static } else { RelocMode::PIC };
        let model = match module.integer_flag("Code Model") {
            Some(3) => CodeModel::Medium,
            Some(4) => CodeModel::Large,
            _ => CodeModel::Default,
        };
        let triple = module.inner.get_triple();
        Machine::new(target(&triple)?.create_target_machine(
            &triple,
            "x86-64",
            "",
            level(optimizes),
            relocation,
            model,
        ))
    }

    pub fn gpu(capability: u32, ptx_version: u32, optimizes: bool) -> Result<Machine, Error> {
        let triple = TargetTriple::create("nvptx64-nvidia-cuda");
        Machine::new(target(&triple)?.create_target_machine(
            &triple,
            &format!("sm_{capability}"),
            &format!("+ptx{ptx_version}"),
            level(optimizes),
            RelocMode::Default,
            CodeModel::Default,
        ))
    }

    /// Makes `module` this machine's.
    pub fn adopt(&self, module: &Module) {
        module.inner.set_triple(&self.0.get_triple());
        module.inner.set_data_layout(&self.0.get_target_data().get_data_layout());
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub fn run(&self, module: &Module, passes: &str) -> Result<(), Error> {
        self.run_with(module, passes, false)
    }

    pub fn run_vectorizing(&self, module: &Module, passes: &str) -> Result<(), Error> {
        self.run_with(module, passes, true)
    }

    pub fn object(&self, module: &Module) -> Result<Vec<u8>, Error> {
        self.emit(module, FileType::Object)
    }

    pub fn assembly(&self, module: &Module) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.emit(module, FileType::Assembly)?).into_owned())
    }

    fn new(machine: Option<TargetMachine>) -> Result<Machine, Error> {
        machine.map(Machine).ok_or_else(|| Error::new("LLVM cannot generate code for this target"))
    }

    fn run_with(&self, module: &Module, passes: &str, vectorizes: bool) -> Result<(), Error> {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(vectorizes);
        options.set_loop_interleaving(vectorizes);
        options.set_loop_slp_vectorization(vectorizes);
        options.set_call_graph_profile(false);
        module.inner.run_passes(passes, &self.0, options).map_err(|error| Error::new(error.to_string()))?;
        module.session.check(0)
    }

    fn emit(&self, module: &Module, kind: FileType) -> Result<Vec<u8>, Error> {
        // The code generator would abort on a module that is not well formed.
        module.inner.verify().map_err(|error| Error::new(format!("oxacc made invalid code: {error}")))?;
        let output = self.0.write_to_memory_buffer(&module.inner, kind);
        module.session.check(0)?;
        Ok(output.map_err(|error| Error::new(error.to_string()))?.as_slice().to_vec())
    }
}

fn level(optimizes: bool) -> OptimizationLevel {
    if optimizes { OptimizationLevel::Default } else { OptimizationLevel::None }
}

/// Once, when LLVM has been loaded.
pub(super) fn initialize() {
    Target::initialize_x86(&InitializationConfig::default());
    Target::initialize_nvptx(&InitializationConfig::default());
    ffi!(LLVMInstallFatalErrorHandler(Some(give_up)));
    let words = LLVM_COMMAND_LINE.map(CStr::as_ptr);
    ffi!(LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), UNNAMED));
}

fn target(triple: &TargetTriple) -> Result<Target, Error> {
    let name = triple.as_str().to_string_lossy();
    Target::from_triple(triple).map_err(|_| Error::new(format!("oxacc builds for x86-64, not for {name}")))
}

/// LLVM cannot go on, and would abort. Other threads may be inside it, so its destructors must not run.
extern "C" fn give_up(reason: *const c_char) {
    unsafe extern "C" {
        safe fn _exit(status: i32) -> !;
    }
    eprintln!(
        "error: oxacc cannot generate code for this file: {}",
        ffi!(CStr::from_ptr(reason)).to_string_lossy()
    );
    _exit(1)
}
