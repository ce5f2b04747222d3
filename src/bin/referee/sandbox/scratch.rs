//! Folders for children to work in.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const PREFIX: &str = "referee-scratch-";
/// The child's working folder, inside its holder.
pub const WORK: &str = "work";
/// What is piped to the child, inside its holder.
pub const INPUT: &str = "input";

/// Made in an area once that is locked.
const LOCKED: &str = "locked";
/// An area that is not marked as locked may still be about to be, for this long.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// Holds the scratch folders of one run. It is locked while the run lives, so a later run can tell
/// what a killed one left behind.
pub struct Area {
    folder: TempDir,
    _lock: Option<File>,
}

/// Whether a folder is an area whose run has gone. Only those of the user who made `own` are looked at.
fn is_abandoned(folder: &Path, own: &Path) -> io::Result<bool> {
    let about = folder.symlink_metadata()?;
    if !about.is_dir() || owner(&about) != owner(&own.metadata()?) {
        return Ok(false);
    }
    let was_locked = folder.join(LOCKED).exists() || about.modified()?.elapsed().is_ok_and(|age| age > TIME_TO_LOCK);
    Ok(was_locked && File::open(folder)?.try_lock().is_ok())
}

#[cfg(unix)]
fn owner(about: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::uid(about)
}

#[cfg(not(unix))]
fn owner(_: &fs::Metadata) -> u32 {
    0
}

/// Removes the areas that killed runs left beside `own`.
fn sweep(own: &Path) {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let is_area = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_area && is_abandoned(&entry.path(), own).unwrap_or(false) {
            remove(&entry.path());
        }
    }
}

impl Area {
    pub fn new() -> Result<Self> {
        let advice =
            || format!("cannot make a scratch folder in {}; set TMPDIR to another place", env::temp_dir().display());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o711));
        let folder = builder.prefix(PREFIX).tempdir().with_context(advice)?;
        let lock = File::open(folder.path()).ok().filter(|file| file.try_lock().is_ok());
        sweep(folder.path());
        if lock.is_some() {
            File::create(folder.path().join(LOCKED)).with_context(advice)?;
        }
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn lend(&self, file: &Path, name: &str) -> Result<PathBuf> {
        let path = self.folder.path().canonicalize()?.join(name);
        fs::hard_link(file, &path).or_else(|_| fs::copy(file, &path).map(drop))?;
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o444))?;
        Ok(path)
    }

    pub fn scratch(&self) -> Result<Scratch> {
        let holder = TempDir::new_in(self.folder.path())
            .and_then(|holder| fs::create_dir(holder.path().join(WORK)).map(|()| holder));
        Ok(Scratch(holder.context("cannot make a scratch folder")?.keep()))
    }
}

/// A folder for one child, removed afterwards.
pub struct Scratch(PathBuf);

impl Scratch {
    pub(super) fn holder(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.join(WORK).join(name);
        let made = path.parent().filter(|_| name.contains('/')).map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(&path, bytes)).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn write_program(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.write(name, bytes)?;
        #[cfg(unix)]
        fs::set_permissions(self.0.join(WORK).join(name), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(())
    }

    /// The regular files that a child, which has ended, left: each one's name, and whether it is a program.
    pub fn list(&self) -> Vec<(String, bool)> {
        let work = self.0.join(WORK);
        let describe = |entry: walkdir::DirEntry| {
            let about = entry.path().symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            #[cfg(unix)]
            let is_program = std::os::unix::fs::MetadataExt::mode(&about) & 0o100 != 0;
            #[cfg(not(unix))]
            let is_program = false;
            Some((entry.path().strip_prefix(&work).ok()?.to_str()?.to_owned(), is_program))
        };
        let mut files: Vec<_> = walkdir::WalkDir::new(&work).into_iter().flatten().filter_map(describe).collect();
        files.sort();
        files
    }

    /// Reads what a child, which has ended, left. A link is not followed.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.0.join(WORK).join(name);
        ensure!(path.symlink_metadata().is_ok_and(|about| about.is_file()), "{name} was not written");
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Removes a folder that no process is using, even if a child took away the permissions on parts of it.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let mut unopened = vec![folder.to_owned()];
    while let Some(path) = unopened.pop() {
        #[cfg(unix)]
        let _ = fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        unopened.extend(
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
        );
    }
    let _ = fs::remove_dir_all(folder);
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
    }
}
