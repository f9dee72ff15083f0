//! Temporary files, and outputs that appear whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::failure::{FileContext, Result, print, show};

/// The folder to remove if the process ends early. It is locked while an output is being put in place.
static LIVE: Mutex<Option<PathBuf>> = Mutex::new(None);

/// The command's private folder. It goes when this is dropped, or at a signal or panic.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let parent = std::env::temp_dir();
        let parent = parent.canonicalize().when("make a folder in", &parent)?;
        remove_at_signals().when("watch for signals to clear", &parent)?;
        let mut live = lock();
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix("oxacc-").permissions(Permissions::from_mode(0o700)).tempdir_in(&parent);
        let mut folder = folder.when("make a folder in", &parent)?;
        if std::env::var_os("OXACC_KEEP_TEMPORARIES").is_some() {
            show(format!("temporary files stay in {}\n", folder.path().display()));
            folder.disable_cleanup(true);
        } else {
            *live = Some(folder.path().to_owned());
        }
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// A new folder within this one.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::create_dir(&path).when("make", &path)?;
        Ok(path)
    }
}

/// Removes the temporary files. No output appears while the result is held.
pub fn abandon() -> MutexGuard<'static, Option<PathBuf>> {
    let live = lock();
    if let Some(folder) = &*live {
        // A child may add a file during one attempt.
        let _ = (0..3).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    live
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).when("read", path)
}

/// Writes a temporary file, and returns its path.
pub fn write(folder: &Path, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
    let path = folder.join(name);
    fs::write(&path, bytes).when("write", &path)?;
    Ok(path)
}

/// Makes `bytes` the contents of one of the user's files. `-` is standard output.
pub fn publish(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == "-" { print(bytes) } else { replace(path, 0o666, &mut &*bytes).when("write", path) }
}

/// The same, from a temporary file, which may be a program.
pub fn publish_file(path: &Path, temporary: &Path) -> Result<()> {
    if path == "-" {
        return print(read(temporary)?);
    }
    let mut file = File::open(temporary).when("read", temporary)?;
    let mode = file.metadata().when("read", temporary)?.permissions().mode();
    replace(path, mode, &mut file).when("write", path)
}

fn replace(path: &Path, mode: u32, contents: &mut impl io::Read) -> io::Result<()> {
    // Something like /dev/null must stay what it is.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) || path.starts_with("/dev/stdout") {
        return io::copy(contents, &mut File::create(path)?).map(drop);
    }
    let _no_interrupt = lock();
    let folder = path.parent().unwrap_or(path);
    let create = |name: &Path| {
        std::os::unix::fs::OpenOptionsExt::mode(File::options().write(true).create_new(true), mode).open(name)
    };
    let mut file = tempfile::Builder::new().prefix(".oxacc-").make_in(folder, create)?;
    io::copy(contents, file.as_file_mut())?;
    file.flush()?;
    // Renaming over a file would make ext4 write the new one out first. After an exchange, the old one is dropped.
    if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
        return Ok(());
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

fn lock() -> MutexGuard<'static, Option<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_at_signals() -> io::Result<()> {
    let ignored = ignored_signals();
    let mut signals = Signals::new(
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ]
            .into_iter()
            .filter(|signal| ignored >> (signal - 1) & 1 == 0),
    )?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_output = abandon();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// A bit for each signal that must stay ignored, as under `nohup`.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
