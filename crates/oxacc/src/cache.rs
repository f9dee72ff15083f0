//! Folders and notes that are made once for a user, and shared by all later commands.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use crate::failure::{Failure, FileContext, Result};

/// The folder that `fill` makes from `contents`. It appears only when it is complete, and never changes.
pub fn entry(name: &str, contents: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    entry_in(&root()?, name, contents, fill)
}

/// The same, for what users' libraries need at run time. People delete caches, so it lies with their data.
pub fn lasting_entry(
    name: &str,
    contents: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let root =
        data_folder().and_then(|folder| own_folder(&folder.join("lib"), 0o755)).map_or_else(root, Ok)?;
    entry_in(&root, name, contents, fill)
}

/// The path of a file that may be missing or out of date, and that any command may replace.
pub fn note(name: &str, subject: impl Hash) -> Result<PathBuf> {
    Ok(path_in(&root()?, name, subject))
}

pub fn data_folder() -> Option<PathBuf> {
    Some(variable("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")))?.join("oxacc"))
}

/// The first of the usual places that the user alone can write to.
pub fn root() -> Result<PathBuf> {
    let home = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let spare = env::temp_dir().join(format!("oxacc-cache-{}", geteuid().as_raw()));
    let places = match variable("OXACC_CACHE_DIR") {
        Some(chosen) => vec![chosen],
        None => home.map(|home| home.join("oxacc")).into_iter().chain([spare]).collect(),
    };
    places.iter().find_map(|place| own_folder(place, 0o700)).ok_or_else(|| {
        let message = format!("cannot keep a private cache in {}", places[0].display());
        Failure::with_help(message, "set OXACC_CACHE_DIR to a folder that only you can write to")
    })
}

fn entry_in(
    root: &Path,
    name: &str,
    contents: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let path = path_in(root, name, contents);
    if path.exists() {
        return Ok(path);
    }
    // Under `make -j`, one command fills it while the others wait. Some file systems have no locks.
    let lock_path = root.join(format!("{name}.lock"));
    let lock = File::create(&lock_path).when("write", &lock_path)?;
    let has_lock = lock.lock().is_ok();
    if !path.exists() {
        let owner = if has_lock { "locked".to_owned() } else { std::process::id().to_string() };
        let draft = root.join(format!("{name}.draft-{owner}"));
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir(&draft).when("make", &draft)?;
        let outcome = fill(&draft).and_then(|()| fs::rename(&draft, &path).when("make", &path));
        let _ = fs::remove_dir_all(&draft);
        if !path.exists() {
            outcome?;
        }
    }
    Ok(path)
}

fn path_in(root: &Path, name: &str, contents: impl Hash) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    root.join(format!("{name}-{}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish()))
}

/// Makes the folder if need be. `None` if anyone else could write to it.
fn own_folder(place: &Path, mode: u32) -> Option<PathBuf> {
    DirBuilder::new().recursive(true).mode(mode).create(place).ok()?;
    let place = place.canonicalize().ok()?;
    let folder = place.metadata().ok()?;
    (folder.uid() == geteuid().as_raw() && folder.mode() & 0o222 == 0o200).then_some(place)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
