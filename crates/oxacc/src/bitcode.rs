//! Has Clang compile emitted text to bitcode.
//!
//! Clang takes as long to start, and to read system headers, as oxacc takes to write the text. So it starts first,
//! and reads the text in parts as they become known.

use std::path::PathBuf;
use std::process::Command;

use oxacc_backend::CLANG_FLAGS;
use oxacc_source::{MarkerFlags, SourceText};

use crate::failure::{Failure, Result, show};
use crate::offload::untranslatable;
use crate::options::joined;
use crate::pipeline::Job;
use crate::process::{Gate, Started};
use crate::scratch::{read, write};

const BITCODE: &str = "kernels.bc";
const PARTS: [&str; 2] = ["opening", "rest"];

pub struct BitcodeMaker<'a> {
    job: &'a Job<'a>,
    command: Command,
    /// The file that Clang is given, which includes the parts.
    main_file: PathBuf,
    run: Option<Run>,
    opening: Vec<u8>,
}

struct Run {
    clang: Started,
    /// One for each part that is still to be written.
    gates: [Option<Gate>; 2],
}

impl<'a> BitcodeMaker<'a> {
    /// `command` is Clang with the flags that say what the text means. A debugger knows the text as `name`.
    pub fn new(job: &'a Job<'a>, mut command: Command, name: PathBuf) -> BitcodeMaker<'a> {
        let main_file = job.folder.join(name);
        command.arg(&main_file).arg(joined(joined("-fdebug-prefix-map=", &job.folder), "=."));
        command.args(CLANG_FLAGS).arg("-o").arg(job.folder.join(BITCODE));
        BitcodeMaker { job, command, main_file, run: None, opening: Vec::new() }
    }

    pub fn start(&mut self) -> Result<()> {
        self.running().map(drop)
    }

    /// Lets Clang read the whole lines that the text is expected to open with.
    pub fn expect(&mut self, opening: &[u8]) -> Result<()> {
        self.opening = opening.into();
        self.supply(0, opening)
    }

    /// `meanwhile` runs while Clang does.
    pub fn finish(mut self, text: &[u8], source: &SourceText, meanwhile: impl FnOnce()) -> Result<Vec<u8>> {
        if self.opening.is_empty() || !text.starts_with(&self.opening) {
            self.run.take_if(|run| run.gates[0].is_none());
            self.expect(&[])?;
        }
        // A line marker can only leave a header that was entered in the same part.
        let entries = b"# 1 \"\" 1\n".repeat(open_headers(&self.opening));
        self.supply(1, &[&entries, &text[self.opening.len()..]].concat())?;
        meanwhile();
        let bitcode = self.job.folder.join(BITCODE);
        let output = self.run.take().expect("supplying starts it").clang.finish_at(&bitcode)?;
        match output.status.success() {
            true => read(&bitcode),
            false => Err(self.fault(&output.stderr, source)),
        }
    }

    fn running(&mut self) -> Result<&mut Run> {
        let run = self.run.take().map_or_else(|| self.new_run(), Ok)?;
        Ok(self.run.insert(run))
    }

    fn new_run(&mut self) -> Result<Run> {
        let gates = [Gate::new()?, Gate::new()?];
        // The gates' paths vary, and debugging information holds a checksum of the main file.
        let define = |(gate, part): (&Gate, _)| format!("-Dox_gate_of_{part}=\"{}\"", gate.path());
        self.command.args(gates.iter().zip(PARTS).map(define));
        let includes = PARTS.map(|part| format!("#include ox_gate_of_{part}\n#include \"{part}\"\n"));
        write(&self.job.folder, &self.main_file, includes.concat())?;
        Ok(Run { clang: self.job.build.runner.start(&mut self.command)?, gates: gates.map(Some) })
    }

    fn supply(&mut self, part: usize, text: &[u8]) -> Result<()> {
        match self.job.build.options.debug {
            true => write(&self.job.folder, PARTS[part], with_gaps_on_no_line(text))?,
            false => write(&self.job.folder, PARTS[part], text)?,
        };
        self.running()?.gates[part] = None;
        Ok(())
    }

    fn fault(&self, messages: &[u8], source: &SourceText) -> Failure {
        if self.job.build.options.verbose {
            show(messages);
        }
        let messages = String::from_utf8_lossy(messages);
        let (place, complaint) =
            messages.lines().find_map(|line| line.split_once(" error: ")).unwrap_or_default();
        match place.trim_end_matches(':') {
            "clang-22" | "clang" => Failure::new(complaint),
            place if place.starts_with(source.name()) => untranslatable(place, complaint),
            _ => untranslatable(source.name(), complaint),
        }
    }
}

/// How many headers the preprocessor's text is within at its end.
fn open_headers(text: &[u8]) -> usize {
    let markers = text.split(|&byte| byte == b'\n').filter_map(MarkerFlags::of);
    markers.fold(0, |open, marker| (open + usize::from(marker.enters)).saturating_sub(marker.leaves.into()))
}

/// The text after a generated function would count on from its last `#line`, and so stop a debugger at the
/// user's later lines. It is put on line 0, up to the next `#line` or the line marker that ends generated text.
fn with_gaps_on_no_line(text: &[u8]) -> Vec<u8> {
    let (mut marked, mut is_generated, mut is_gap) = (Vec::new(), false, false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        if line.starts_with(b"#line ") || line.starts_with(b"# ") {
            (is_generated, is_gap) = (line.starts_with(b"#line "), false);
        } else if is_gap && !marked.ends_with(b"\\\n") {
            marked.extend(b"#line 0\n");
        }
        marked.extend(line);
        is_gap |= is_generated && line == b"}\n";
    }
    marked
}
