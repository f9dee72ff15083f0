//! The way of a C or C++ file.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use oxacc_backend::{Host, LINE_TABLES_FLAG};
use oxacc_cfamily::{Failure as Rejection, Lowered, Slot};
use oxacc_emit::{Emitted, support_header};
use oxacc_ir::Language;
use oxacc_source::SourceText;

use crate::bitcode::BitcodeMaker;
use crate::dependencies::without_file;
use crate::failure::{Failure, Result, report, show};
use crate::options::{CLANG_C, CLANG_CXX, PREPROCESSOR, Stage, Tools};
use crate::pipeline::Job;
use crate::process::Started;
use crate::scratch::{read, write};
use crate::support;
use crate::toolchain::{CLANG, cuda_headers, host_compiler};

/// Old C that NVIDIA's compiler takes, and that Clang refuses by default.
const OLD_C: &[&str] = &[
    "-fcommon",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
];

/// NVIDIA's C++ has C's keyword.
const RESTRICT_IN_CXX: &str = "-Drestrict=__restrict";

/// Kernels are lambdas, so text that was preprocessed as C++98 is compiled as C++11.
const WITH_LAMBDAS: &[&str] = &["-std=gnu++11", "-Wno-c++11-narrowing"];

pub fn compile(job: &Job, language: Language) -> Result<()> {
    let file = File::new(job, language)?;
    let options = &job.build.options;
    // These flags ask the preprocessor for its macros, which the expansion of directives would drop.
    let lists_macros = options.stage == Stage::Preprocess
        && options.flags_for(PREPROCESSOR).any(|flag| flag == "-dM" || flag == "-dD");
    let has_directives_on = options.offload.openacc && options.stage >= Stage::Preprocess && !lists_macros;
    if has_directives_on {
        file.compile_for_openacc()?;
    } else {
        file.compile_plainly(options.stage)?;
    }
    if options.dependencies.are_wanted {
        let rules = read(&job.folder.join(RULES))?;
        let rules = without_file(&rules, &support::headers()?.join(support::NO_DIRECTIVES));
        job.build.publish_rules(job.source, &rules)?;
    }
    Ok(())
}

pub fn assemble(job: &Job) -> Result<()> {
    let options = &job.build.options;
    let mut clang = host_compiler(Language::C)?;
    clang.arg(options.stage.flag()).args(options.preprocessor_flags());
    job.build.runner.run(clang.arg(&job.source.path).arg("-o").arg(&job.product))
}

const RULES: &str = "rules.d";
const PREPROCESSED: &str = "preprocessed";

struct File<'a> {
    job: &'a Job<'a>,
    language: Language,
    /// The source, or a copy of standard input, since it is read more than once.
    path: PathBuf,
}

impl<'a> File<'a> {
    fn new(job: &'a Job, language: Language) -> Result<File<'a>> {
        let path = &job.source.path;
        let is_copied = path == "-" && job.build.options.offload.openacc;
        let path = if is_copied { write(&job.folder, "stdin", job.source.read()?)? } else { path.clone() };
        Ok(File { job, language, path })
    }

    fn compile_plainly(&self, stage: Stage) -> Result<()> {
        self.job.build.runner.run(self.on_users_file()?.arg(stage.flag()).arg("-o").arg(&self.job.product))
    }

    fn compile_for_openacc(&self) -> Result<()> {
        let (job, stage) = (self.job, self.job.build.options.stage);
        let text = read(&self.path)?;
        let names_acc =
            text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(|word| word == b"acc");
        if stage > Stage::Preprocess && !names_acc && self.compiles_as_plain()? {
            return Ok(());
        }
        let preprocessor = self.start_preprocessor()?;
        let mut clang = self.clang()?;
        clang.args([LINE_TABLES_FLAG, "-undef", "-w"]).args(self.flags());
        clang.args(if self.is_old_cxx() { WITH_LAMBDAS } else { &[] });
        let mut clang = BitcodeMaker::new(job, clang, "edited".into());
        if stage >= Stage::Object && oxacc_cfamily::directive_script(&text).is_some() {
            clang.start()?;
            load_libclang()?;
        }
        match self.expand_directives(preprocessor)? {
            Some(text) if stage == Stage::Preprocess => write(&job.folder, &job.product, text).map(drop),
            Some(mut text) => {
                if self.language == Language::C {
                    oxacc_cfamily::blank_unused_prototypes(&mut text);
                }
                self.compile_with_directives(
                    &SourceText::new(&job.source.path.to_string_lossy(), text),
                    clang,
                )
            }
            None => self.compile_plainly(stage),
        }
    }

    /// Compiles a file that seems to have no directive, without preprocessing it first. Fails if it has one after all.
    fn compiles_as_plain(&self) -> Result<bool> {
        let mut clang = self.on_users_file()?;
        clang.args([
            "-Wfatal-errors",
            "-imacros",
            support::NO_DIRECTIVES,
            self.job.build.options.stage.flag(),
        ]);
        let output = self.job.build.runner.capture(clang.arg("-o").arg(&self.job.product))?;
        if output.status.success() {
            show(&output.stderr);
        }
        Ok(output.status.success())
    }

    fn start_preprocessor(&self) -> Result<Started> {
        let text = self.job.folder.join(PREPROCESSED);
        self.job.build.runner.start(self.on_users_file()?.args(["-E", "-dD", "-o"]).arg(text))
    }

    /// The text with the macros in its directives expanded too, or `None` if it has no directive.
    fn expand_directives(&self, preprocessor: Started) -> Result<Option<Vec<u8>>> {
        let runner = &self.job.build.runner;
        let path = self.job.folder.join(PREPROCESSED);
        let first = preprocessor.finish_at(&path)?;
        if !first.status.success() {
            show(&first.stderr);
            return Err(Failure::Reported);
        }
        let text = read(&path)?;
        let Some(script) = oxacc_cfamily::directive_script(&text) else { return Ok(None) };
        show(&first.stderr);
        let mut second = Vec::new();
        if oxacc_cfamily::may_use_macros(&script) {
            let script = write(&self.job.folder, "directives", script)?;
            second = runner.read(self.clang()?.args(["-E", "-P", "-undef", "-w"]).arg(script))?;
        }
        Ok(Some(oxacc_cfamily::with_expanded_directives(&text, &second)))
    }

    fn compile_with_directives(&self, source: &SourceText, mut clang: BitcodeMaker) -> Result<()> {
        let (job, options) = (self.job, &self.job.build.options);
        let support = |prelude: &str| oxacc_cfamily::without_warnings(&(support_header() + prelude));
        if options.stage >= Stage::Object {
            clang.expect(&[support("").into(), oxacc_cfamily::likely_opening(source)].concat())?;
        }
        report(crate::limits::check_c(source).as_slice(), source, options.warnings)?;
        let Lowered { mut unit, host, warnings } = self.lower(source)?;
        report(&warnings, source, options.warnings)?;
        let emitted = job.emit(&mut unit, source)?;
        let edited = host.splice(source, |slot| code_for(slot, &emitted));
        let text = [support(&emitted.prelude).into(), edited, job.configuration().into()].concat();
        job.keep_code(if self.language == Language::C { ".gpu.c" } else { ".gpu.cpp" }, &text)?;
        if !job.wants_kernels() {
            return self.compile_plainly(options.stage);
        }
        let debug = options
            .flags_for(CLANG_C)
            .any(|flag| flag.as_encoded_bytes().starts_with(b"-g") && flag != "-g0");
        let host = Host { level: options.level(), debug, names_processor: options.names_processor };
        std::thread::scope(|scope| {
            // Only the user's own text gives warnings that make sense to the user.
            let warnings =
                self.asks_for_warnings().then(|| scope.spawn(|| self.compile_plainly(Stage::Check)));
            let compiled = job.compile_emitted(clang, &text, host, source, &job.product);
            warnings.map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Failure::Reported))).and(compiled)
        })
    }

    fn is_old_cxx(&self) -> bool {
        let flags = self.job.build.options.flags_for(self.tool()).map(|flag| flag.as_encoded_bytes());
        let standard = flags.filter(|flag| flag.starts_with(b"-std=")).last();
        standard.is_some_and(|flag| flag.ends_with(b"++98") || flag.ends_with(b"++03"))
    }

    fn asks_for_warnings(&self) -> bool {
        self.job.build.options.flags_for(self.tool()).any(|flag| flag.as_encoded_bytes().starts_with(b"-W"))
    }

    fn lower(&self, source: &SourceText) -> Result<Lowered> {
        let flags: Vec<_> = self.flags().iter().map(|flag| flag.display().to_string()).collect();
        load_libclang()?;
        let options = oxacc_cfamily::Options { language: self.language, flags: &flags };
        let diagnostics = match oxacc_cfamily::lower(source, &options) {
            Ok(lowered) => return Ok(lowered),
            Err(Rejection::Diagnostics(diagnostics)) => diagnostics,
            Err(Rejection::RejectedByClang(first)) => {
                self.compile_plainly(Stage::Check)?;
                vec![first]
            }
        };
        report(&diagnostics, source, self.job.build.options.warnings)?;
        Err(Failure::Reported)
    }

    fn on_users_file(&self) -> Result<Command> {
        let build = self.job.build;
        let mut clang = self.clang()?;
        clang.args((self.language == Language::Cxx).then_some(RESTRICT_IN_CXX));
        clang.arg(build.options.level_flag()).args(self.flags()).args(build.options.preprocessor_flags());
        clang.arg("-isystem").arg(support::headers()?).args(build.options.verbose.then_some("-v"));
        if let Some(folder) = build.options.offload.may_use_toolkit().then(cuda_headers).flatten() {
            clang.arg("-idirafter").arg(folder);
        }
        clang.args(build.options.offload.openacc.then_some("-Wno-source-uses-openacc"));
        let dependencies = &build.options.dependencies;
        if dependencies.are_wanted {
            clang.arg(if dependencies.skips_system_headers { "-MMD" } else { "-MD" });
            clang
                .args(dependencies.has_phony_targets.then_some("-MP"))
                .arg("-MF")
                .arg(self.job.folder.join(RULES));
            clang.args(
                build.rule_targets(self.job.source).into_iter().flat_map(|target| ["-MT".into(), target]),
            );
        }
        clang.args((self.path != self.job.source.path).then_some("-iquote.")).arg(&self.path);
        Ok(clang)
    }

    fn clang(&self) -> Result<Command> {
        let mut clang = host_compiler(self.language)?;
        clang.args(["-x", if self.language == Language::C { "c" } else { "c++" }]);
        Ok(clang)
    }

    /// The flags that say what the text means and how to compile it.
    fn flags(&self) -> Vec<OsString> {
        let options = &self.job.build.options;
        let leniency = if self.language == Language::C { OLD_C } else { &[] };
        let ours = leniency
            .iter()
            .copied()
            .chain(options.openmp.then_some("-fopenmp"))
            .chain(["-Wno-unknown-warning-option"]);
        ours.map(OsString::from).chain(options.flags_for(self.tool()).map(OsString::from)).collect()
    }

    fn tool(&self) -> Tools {
        if self.language == Language::C { CLANG_C } else { CLANG_CXX }
    }
}

fn load_libclang() -> Result<()> {
    oxacc_backend::prepare_heap();
    oxacc_cfamily::load(&CLANG.find()?).map_err(Failure::new)
}

fn code_for(slot: Slot, emitted: &Emitted) -> &str {
    match slot {
        Slot::Statements(site) => &emitted.sites[&site].statements,
        Slot::Declarations(site) => &emitted.sites[&site].declarations,
        Slot::Definitions(site) => &emitted.sites[&site].definitions,
        Slot::RoutineDeclaration(function) => &emitted.routines[&function].declaration,
        Slot::RoutineDefinition(function) => &emitted.routines[&function].definition,
    }
}
