//! Runs the linker without waiting for Clang, which takes longer to start than `ld` takes to link.
//!
//! Clang is only asked what it would run. Meanwhile the linker starts as it did in the last link with these flags. That
//! run counts only if Clang's answer is the very same command.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, Output};

use bstr::ByteSlice;

use super::for_reading;
use crate::cache;
use crate::failure::Result;
use crate::process::{Runner, Started};
use crate::scratch::publish;

/// A command's words, each between two zero bytes.
type Words = Vec<u8>;

/// The words that differ from link to link, each with what stands for it in the cache.
struct Blanks([(Words, &'static [u8]); 2]);

/// Does what `clang` would, which links `arguments` into `linked`. `None` if that is more than to run one program.
pub fn link(
    runner: &Runner,
    mut clang: Command,
    arguments: &[OsString],
    linked: &Path,
) -> Result<Option<Output>> {
    let is_file = |word: &&OsString| Path::new(word).is_file();
    let files = arguments.iter().skip_while(|word| !is_file(word)).take_while(is_file);
    let blanks = Blanks([(words(files), b"\0<files>\0"), (words([linked]), b"\0<output>\0")]);
    let asked = words([clang.get_program()].into_iter().chain(clang.get_args()));
    let memory = cache::note("link", blanks.clear(asked))?;

    let guess = std::fs::read(&memory).ok().map(|remembered| blanks.fill(remembered));
    let attempt = guess.as_ref().and_then(|guess| runner.start(&mut command(guess)).ok());
    let answer = runner.capture(clang.arg("-###")).map(lone_command);
    // A wrong guess must end too. It would write to the same file, and a kill may miss a script's linker.
    let attempt = attempt.map(Started::finish);
    let Some(answer) = answer? else { return Ok(None) };
    if let Some(output) = attempt.filter(|_| guess.as_ref() == Some(&answer)) {
        return output.map(Some);
    }
    let cleared = blanks.clear(answer.clone());
    if !cleared.contains_str(runner.scratch.path().as_os_str().as_bytes()) {
        _ = publish(&memory, &cleared);
    }
    runner.capture(&mut command(&answer)).map(Some)
}

impl Blanks {
    fn clear(&self, text: Words) -> Words {
        self.0.iter().fold(text, |text, (words, blank)| text.replacen(words, blank, 1))
    }

    fn fill(&self, text: Words) -> Words {
        self.0.iter().fold(text, |text, (words, blank)| text.replacen(blank, words, 1))
    }
}

/// What Clang would run, unless it has more to run or to say.
fn lone_command(answer: Output) -> Option<Words> {
    let [before, line] = answer.stderr.split_str("\n \"").collect::<Vec<_>>()[..] else { return None };
    if !answer.status.success() || before.contains_str("warning: ") {
        return None;
    }
    Some(words(shlex::bytes::split(&[b"\"", line].concat())?.into_iter().map(OsString::from_vec)))
}

fn words(list: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Words {
    list.into_iter().fold(vec![0], |mut text, word| {
        text.extend(word.as_ref().as_bytes().iter().chain(&[0]));
        text
    })
}

fn command(words: &Words) -> Command {
    let between_zeros = words.get(1..words.len().saturating_sub(1)).unwrap_or_default();
    let mut words = between_zeros.split_str("\0").map(OsStr::from_bytes);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    for_reading(command)
}
