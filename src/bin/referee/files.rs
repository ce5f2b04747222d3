//! Writes files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

const DRAFT: &str = ".draft-";

/// A file that appears under its name only when it is finished.
pub struct Draft<'a> {
    file: NamedTempFile,
    path: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path) -> io::Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened by hand, so that the umask decides who may read it.
        let create = |path: &Path| fs::File::create_new(path);
        Ok(Self { file: tempfile::Builder::new().prefix(DRAFT).make_in(folder, create)?, path })
    }

    pub fn file(&mut self) -> &mut fs::File {
        self.file.as_file_mut()
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.persist(self.path).map(drop).map_err(|failure| failure.error)
    }
}

/// Removes the unfinished files that a killed run left in a folder.
pub fn remove_drafts(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT))
        .for_each(|entry| _ = fs::remove_file(entry.path()));
}

/// Replaces the file at `path`, in a folder that exists.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = Draft::new(path)?;
    draft.file().write_all(bytes)?;
    draft.finish()
}

/// Replaces the file at `path`, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| replace(path, bytes)).with_context(|| format!("cannot write {}", path.display()))
}
