//! The commands: flags, the pipeline for each language, and the link.

mod bitcode;
mod cache;
mod cfamily;
mod dependencies;
mod explain;
mod failure;
mod flags;
mod fortran;
mod library_routines;
mod limits;
mod link;
mod offload;
mod options;
mod pipeline;
mod process;
mod profile;
mod scratch;
mod support;
mod tool;
mod toolchain;

use std::process::ExitCode;

pub use explain::{Page, index as error_index, pages as error_pages};
pub use flags::manual as flag_manual;
pub use oxacc_ir::Language;
pub use toolchain::ptxas;

use failure::{Failure, Result};

/// The front ends recurse over expressions that may nest thousands deep. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;

/// `oxfortran`, `oxcc` or `oxcxx`.
pub fn compiler_main(language: Language) -> ExitCode {
    let name = options::command_name(language);
    run(name, move || pipeline::run(flags::parse(language, std::env::args_os().skip(1))?))
}

/// `oxacc`.
pub fn tool_main() -> ExitCode {
    run("oxacc", tool::run)
}

fn run(name: &'static str, work: impl FnOnce() -> Result<()> + Send + 'static) -> ExitCode {
    std::panic::set_hook(Box::new(move |panic| {
        eprintln!(
            "{name}: internal error: {panic}\nThis is a fault in oxacc. Please report it with your file."
        );
        let _no_more_output = scratch::abandon();
        std::process::exit(1)
    }));
    let work_and_end = move || {
        let outcome = work().inspect_err(|failure| failure.report(name));
        // LLVM's destructors would take a hundredth of a short run.
        signal_hook::low_level::exit(outcome.is_err().into())
    };
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work_and_end) {
        Ok(thread) => _ = thread.join(),
        Err(error) => Failure::new(format!("cannot start a thread: {error}")).report(name),
    }
    ExitCode::FAILURE
}
