//! gfortran's share of a file.

use std::path::{Path, PathBuf};
use std::process::Command;

use oxacc_fortran_lower::{Options, lower};
use oxacc_fortran_syntax::Form;
use oxacc_ir::Language;
use oxacc_source::{Edits, SourceText};

use super::File;
use super::messages::{self, Message};
use crate::failure::{Failure, FileContext, Result, show};
use crate::offload::untranslatable;
use crate::options::{GFORTRAN, Stage, joined};
use crate::pipeline::Build;
use crate::scratch::write;
use crate::toolchain::host_compiler;

/// What NVIDIA's compiler allows without being asked.
const DIALECT: &[&str] = &[
    "-std=legacy",
    "-fallow-invalid-boz",
    "-fallow-leading-underscore",
    "-fcray-pointer",
    "-fdec-format-defaults",
    "-fdollar-ok",
    "-fno-range-check",
];

/// Lifts the user's limits on language and warnings, which the code that stands for a directive may break.
const RELAXED: &[&str] = &["-std=legacy", "-w"];

impl File<'_> {
    /// Returns the folder that holds the module files.
    pub(super) fn compile_host(
        &self,
        text: &[u8],
        source: &SourceText,
        has_sites: bool,
        flags: &[&str],
        object: &Path,
    ) -> Result<PathBuf> {
        let Build { options, runner, .. } = self.job.build;
        let _core = oxacc_backend::Core::claim();
        let (mut gfortran, folder) = self.on_text("edited", text)?;
        gfortran.arg("-pipe").args(flags);
        gfortran.arg(options.stage.max(Stage::Check).flag()).arg("-o").arg(object);
        let output = runner.capture(&mut gfortran)?;
        let (ours, users): (Vec<_>, Vec<_>) = messages::read(&output.stderr, source, text)
            .into_iter()
            .partition(|message| has_sites && message.is_about_generated_text);
        let has_error = |messages: &[Message]| messages.iter().any(|message| message.complaint.is_some());
        if output.status.success() || has_error(&users) || !has_error(&ours) {
            users.iter().for_each(|message| show(&message.text));
            return if output.status.success() { Ok(folder) } else { Err(Failure::Reported) };
        }
        if self.show_faults_of_original(source)? {
            return Err(Failure::Reported);
        }
        let output = runner.capture(gfortran.args(RELAXED))?;
        if output.status.success() {
            return Ok(folder);
        }
        if options.verbose {
            show(&output.stderr);
        }
        let first_error = messages::read(&output.stderr, source, text)
            .into_iter()
            .find(|message| message.complaint.is_some());
        let Message { place, complaint, .. } = first_error.unwrap_or_default();
        Err(untranslatable(&place, &complaint.unwrap_or_default()))
    }

    /// Shows what gfortran says of the text without its directives, and returns whether that is an error.
    pub(super) fn show_faults_of_original(&self, source: &SourceText) -> Result<bool> {
        if self.syntax.cuda {
            return Ok(false);
        }
        // NVIDIA's dialect is no fault, so it is still respelled.
        let respelled = self.with_front_end(|front_end| {
            let syntax = oxacc_fortran_syntax::Options { openacc: false, ..front_end.syntax };
            lower(source, &Options { syntax, stdpar: false, ..*front_end })
        });
        let text = respelled.map_or_else(|_| Edits::default().apply(source), |lowered| lowered.host_text);
        let (mut gfortran, _) = self.on_text("original", &text)?;
        let output = self.job.build.runner.capture(gfortran.arg("-fsyntax-only"))?;
        messages::read(&output.stderr, source, &text).iter().for_each(|message| show(&message.text));
        Ok(!output.status.success())
    }

    /// gfortran, with the flags that say what the file means.
    pub(super) fn gfortran(&self) -> Result<Command> {
        let options = &self.job.build.options;
        let mut gfortran = host_compiler(Language::Fortran)?;
        match self.syntax.form {
            Form::Free => gfortran.args(["-ffree-form", "-ffree-line-length-none"]),
            Form::Fixed { line_length: usize::MAX } => {
                gfortran.args(["-ffixed-form", "-ffixed-line-length-none"])
            }
            Form::Fixed { line_length } => {
                gfortran.args(["-ffixed-form", &format!("-ffixed-line-length-{line_length}")])
            }
        };
        let switches = [
            (options.openmp, "-fopenmp"),
            (options.fortran.backslash_escapes, "-fbackslash"),
            (options.fortran.integer_8, "-fdefault-integer-8"),
            (options.fortran.real_8, "-fdefault-real-8"),
            (options.fortran.double_8, "-fdefault-double-8"),
        ];
        gfortran.args(switches.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag));
        gfortran.args(DIALECT).arg(options.level_flag()).args(options.flags_for(GFORTRAN));
        Ok(gfortran)
    }

    /// gfortran, run in a new folder. It writes module files there, and finds those before any stale ones.
    fn on_text(&self, folder_name: &str, text: &[u8]) -> Result<(Command, PathBuf)> {
        let folder = self.job.folder.join(folder_name);
        std::fs::create_dir(&folder).when("make", &folder)?;
        let name = Path::new(".").join(self.job.source.path.file_name().unwrap_or_default());
        write(&folder, &name, text)?;
        let current = std::env::current_dir().when("find", Path::new("the current folder"))?;
        // Under `-I`, gfortran would not take its own modules for intrinsic ones.
        let folders = self
            .search_path
            .iter()
            .take(self.search_path.len() - 1)
            .map(|folder| current.join(folder))
            .filter(|folder| folder.is_dir());
        let mut gfortran = self.gfortran()?;
        gfortran
            .current_dir(&folder)
            .env("PWD", &folder)
            .args(messages::PLAIN_LAYOUT)
            .args(["-nocpp", "-x", "f95"])
            .arg(name);
        gfortran
            .args(folders.map(|folder| joined("-I", folder)))
            .arg(joined("-fintrinsic-modules-path=", &self.support));
        gfortran.arg(joined(joined("-fdebug-prefix-map=", &folder), joined("=", current)));
        Ok((gfortran, folder))
    }
}
