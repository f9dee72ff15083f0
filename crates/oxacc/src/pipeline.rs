//! One command, from its inputs to its outputs.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use oxacc_ir::Language;

use crate::failure::{Failure, FileContext, Result, Warnings, print, show};
use crate::flags::{self, CommandLine};
use crate::options::{Input, Options, Question, Source, SourceKind, Stage, command_name};
use crate::process::Runner;
use crate::scratch::{Scratch, publish_file};
use crate::toolchain::host_compiler;
use crate::{cfamily, fortran, link};

pub struct Build {
    /// That of the command. Each source has its own.
    pub language: Language,
    pub options: Options,
    pub runner: Runner,
}

/// The compilation of one source.
pub struct Job<'a> {
    pub build: &'a Build,
    pub source: &'a Source,
    /// For its temporary files.
    pub folder: PathBuf,
    /// The temporary file to write the object, assembly or preprocessed text to.
    pub product: PathBuf,
}

pub fn run(CommandLine { language, options }: CommandLine) -> Result<()> {
    let runner = Runner { scratch: Scratch::new()?, verbose: options.verbose };
    let build = Build { language, options, runner };
    build.options.notes.iter().for_each(|note| build.warn(note));
    if let Some(question) = &build.options.question {
        build.answer(question)?;
        if !matches!(question, Question::VersionFirst) || build.options.inputs.is_empty() {
            return Ok(());
        }
    }
    if build.options.sources().next().is_none() && build.options.stage != Stage::Link
        || build.options.inputs.is_empty()
    {
        return build.without_sources();
    }
    build.check_files()?;
    // Later sources may need the modules of earlier ones.
    build.jobs().try_for_each(|job| build.compile(&job))?;
    if build.options.stage == Stage::Link { link::link(&build) } else { Ok(()) }
}

impl Build {
    pub fn output_or(&self, default: PathBuf) -> PathBuf {
        self.options.output.clone().unwrap_or(default)
    }

    pub fn warn(&self, message: &str) {
        if self.options.warnings != Warnings::Hidden {
            show(format!("{}: warning: {message}\n", command_name(self.language)));
        }
    }

    fn answer(&self, question: &Question) -> Result<()> {
        let name = command_name(self.language);
        match question {
            Question::Help => print(flags::help(name)),
            Question::Version | Question::VersionFirst => {
                // Meson takes the first number for the host compiler's version.
                let host = self.runner.read(host_compiler(self.language)?.arg("--version"))?;
                let host = String::from_utf8_lossy(&host);
                let (first, rest) = host.split_once('\n').unwrap_or((&host, ""));
                print(format!("{name}, on {first}: oxacc {}\n{rest}", env!("CARGO_PKG_VERSION")))
            }
            Question::ForHost(flag) => self.runner.run(host_compiler(self.language)?.arg(flag)),
        }
    }

    /// Build tools learn about a compiler from `-v`, and by preprocessing an empty input.
    fn without_sources(&self) -> Result<()> {
        let mut host = host_compiler(self.language)?;
        match self.options.inputs.last() {
            Some(Input::Linker(file)) if self.options.stage == Stage::Preprocess => {
                host.args(["-E", "-x", "c"]).args(self.options.verbose.then_some("-v"));
                if self.language == Language::Fortran {
                    host.args(["-x", "f95-cpp-input", "-ffree-form"]);
                }
                self.runner.run(host.args(self.options.preprocessor_flags()).arg(file))
            }
            _ if self.options.verbose => self.runner.run(host.arg("-v")),
            _ => Err(Failure::with_help("no source files", "name one, or try `--help`")),
        }
    }

    fn check_files(&self) -> Result<()> {
        let identity =
            |path: &Path| path.metadata().map(|file| file.is_file().then(|| (file.dev(), file.ino())));
        let output = self.options.output.as_deref().and_then(|path| identity(path).ok()?);
        for Source { path, .. } in self.options.sources().filter(|source| source.path != Path::new("-")) {
            if identity(path).when("read", path)?.is_some_and(|source| Some(source) == output) {
                return Err(Failure::new(format!("`-o` would overwrite the source {}", path.display())));
            }
        }
        let has_one_each = !matches!(self.options.stage, Stage::Link | Stage::Check);
        if has_one_each && self.options.output.is_some() && self.options.sources().count() > 1 {
            return Err(Failure::new("`-o` names one file, but each of the sources gives its own"));
        }
        Ok(())
    }

    /// One for each source.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.options.sources().enumerate().map(|(index, source)| {
            let folder = self.runner.scratch.path().join(index.to_string());
            // The linker's messages name this file.
            Job { build: self, source, product: folder.join(source.named(".o")), folder }
        })
    }

    fn compile(&self, job: &Job) -> Result<()> {
        std::fs::create_dir(&job.folder).when("make", &job.folder)?;
        match job.source.kind {
            SourceKind::Fortran { is_fixed, is_preprocessed, .. } => {
                fortran::compile(job, fortran::Suffix { is_fixed, is_preprocessed })?
            }
            SourceKind::C => cfamily::compile(job, Language::C)?,
            SourceKind::Cxx => cfamily::compile(job, Language::Cxx)?,
            SourceKind::Assembly => cfamily::assemble(job)?,
        }
        self.publish_product(job)
    }

    fn publish_product(&self, job: &Job) -> Result<()> {
        let default = match self.options.stage {
            Stage::ListDependencies | Stage::Check | Stage::Link => return Ok(()),
            Stage::Preprocess => "-".into(),
            Stage::Assembly => job.source.named(".s"),
            Stage::Object => job.source.named(".o"),
        };
        publish_file(&self.output_or(default), &job.product)
    }
}

impl Stage {
    /// What makes a host compiler stop at this stage.
    pub fn flag(self) -> &'static str {
        match self {
            Stage::ListDependencies | Stage::Preprocess => "-E",
            Stage::Check => "-fsyntax-only",
            Stage::Assembly => "-S",
            Stage::Object | Stage::Link => "-c",
        }
    }
}
