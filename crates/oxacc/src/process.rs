//! Runs the host's compilers and tools.

use std::io::{PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{FdFlags, fcntl_setfd};

use crate::failure::{Failure, FileContext, Result, show};
use crate::scratch::Scratch;

/// Has glibc's heap grow in huge pages. Compilers and linkers spend a tenth of a short run on page faults.
const HEAP_TUNABLES: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608";

const GLANCE: Duration = Duration::from_micros(500);

pub struct Runner {
    pub scratch: Scratch,
    pub verbose: bool,
}

/// A program that runs while oxacc does other work. It is stopped if this is dropped.
pub struct Started {
    program: PathBuf,
    child: Option<Child>,
    /// Whether Clang has been told to write its output under the final name.
    writes_in_place: bool,
}

/// An empty file whose readers wait until this is dropped. So a program can start before its input exists.
pub struct Gate {
    reader: PipeReader,
    _writer: PipeWriter,
}

impl Runner {
    /// The program's messages go straight to the user.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let status = self.prepare(command).status().when("run", Path::new(command.get_program()))?;
        check(command.get_program().as_ref(), status)
    }

    /// The same, but returns what it writes to standard output.
    pub fn read(&self, command: &mut Command) -> Result<Vec<u8>> {
        let output = self.capture(command.stdin(Stdio::inherit()).stderr(Stdio::inherit()))?;
        check(command.get_program().as_ref(), output.status).map(|()| output.stdout)
    }

    /// The caller judges the outcome, and what the user is to see of it.
    pub fn capture(&self, command: &mut Command) -> Result<Output> {
        judged(self.prepare(command).output(), command.get_program().as_ref())
    }

    /// Its messages are kept for [`Started::finish`].
    pub fn start(&self, command: &mut Command) -> Result<Started> {
        let program = PathBuf::from(command.get_program());
        let child = self.prepare(command).stdin(Stdio::null()).stderr(Stdio::piped()).spawn();
        let writes_in_place = command.get_args().any(|word| word.as_bytes().contains_str("-fno-temp-file"));
        Ok(Started { child: Some(child.when("run", &program)?), program, writes_in_place })
    }

    fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if self.verbose {
            let words = [command.get_program()].into_iter().chain(command.get_args()).map(OsStrExt::as_bytes);
            show([shlex::bytes::try_join(words).unwrap_or_default(), b"\n".into()].concat());
        }
        let tunables = std::env::var_os("GLIBC_TUNABLES").unwrap_or(HEAP_TUNABLES.into());
        command.env("TMPDIR", self.scratch.path()).env("GLIBC_TUNABLES", tunables)
    }
}

impl Started {
    /// The caller judges the outcome, as for [`Runner::capture`].
    pub fn finish(mut self) -> Result<Output> {
        let child = self.child.take().expect("only finishing takes the child");
        judged(child.wait_with_output(), &self.program)
    }

    /// The same for Clang, whose `product` appears whole, and only if it succeeds. Its process takes a fifth of a
    /// short run to end after that, and is waited for only if it has said something.
    pub fn finish_at(mut self, product: &Path) -> Result<Output> {
        loop {
            let is_made = product.exists();
            if self.writes_in_place
                || self.speaks_or_ends_within(if is_made { Duration::ZERO } else { GLANCE })
            {
                return self.finish();
            }
            if let Some(child) = self.child.take_if(|_| is_made) {
                _ = std::thread::Builder::new().spawn(|| child.wait_with_output());
                return Ok(Output { status: ExitStatus::default(), stdout: Vec::new(), stderr: Vec::new() });
            }
        }
    }

    fn speaks_or_ends_within(&self, time: Duration) -> bool {
        self.child.as_ref().and_then(|child| child.stderr.as_ref()).is_none_or(|messages| {
            poll(&mut [PollFd::new(messages, PollFlags::IN)], time.try_into().ok().as_ref()) != Ok(0)
        })
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Gate {
    pub fn new() -> Result<Gate> {
        let pipe = std::io::pipe().and_then(|(reader, _writer)| {
            // Children inherit it.
            fcntl_setfd(&reader, FdFlags::empty())?;
            Ok(Gate { reader, _writer })
        });
        pipe.when("make", Path::new("a pipe"))
    }

    pub fn path(&self) -> String {
        format!("/proc/self/fd/{}", self.reader.as_raw_fd())
    }
}

/// Fails unless the program ran and chose its own exit status.
fn judged(output: std::io::Result<Output>, program: &Path) -> Result<Output> {
    let output = output.when("run", program)?;
    if output.status.signal().is_some() {
        check(program, output.status)?;
    }
    Ok(output)
}

fn check(program: &Path, status: ExitStatus) -> Result<()> {
    match status.signal() {
        Some(signal) => Err(Failure::new(format!("{} ended at signal {signal}", program.display()))),
        None if status.success() => Ok(()),
        None => Err(Failure::Reported),
    }
}
