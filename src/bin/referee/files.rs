//! Writes files whole or not at all, and reads back those that the grader stores.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::exit::{bad_input, unreadable};

const DRAFT: &str = ".draft-";
const LONGEST_NAME: usize = 240;

/// A file beside `path`, which is given that name only when it is finished.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by hand, so that the umask decides who may read it.
    tempfile::Builder::new().prefix(DRAFT).make_in(folder, |path| fs::File::create_new(path))
}

/// What a folder holds under the names that are wanted, in order. One that cannot be read holds nothing.
pub fn list(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut paths: Vec<_> = wanted.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT))
}

/// Removes the unfinished files that a killed run left in a folder.
pub fn remove_drafts(folder: &Path) {
    for path in list(folder, |name| name.starts_with(DRAFT)) {
        let _ = fs::remove_file(path);
    }
}

/// Replaces the file at `path`, in a folder that exists.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_of(path)?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft.persist(path).map(drop)?)
}

/// Replaces the file at `path`, making its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| replace(path, bytes)).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes files by their paths within a folder.
pub fn write_all(folder: &Path, files: &BTreeMap<String, Vec<u8>>) -> Result<()> {
    files.iter().try_for_each(|(name, bytes)| write(&folder.join(name), bytes))
}

/// Whether a file holds these bytes already. Replacing a file takes far longer than reading it.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let may_be_same = path.symlink_metadata().is_ok_and(|about| about.is_file() && about.len() == bytes.len() as u64);
    may_be_same && fs::read(path).is_ok_and(|held| held == bytes)
}

/// The same as `write` for a file that is made piece by piece.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let context = || format!("cannot write {}", path.display());
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(context)?;
    let mut draft = draft_of(path).with_context(context)?;
    let mut out = BufWriter::new(draft.as_file_mut());
    fill(&mut out)?;
    out.flush().with_context(context)?;
    drop(out);
    draft.persist(path).map(drop).map_err(io::Error::from).with_context(context)
}

/// Removes a file, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// What follows the last dot, in lower case.
pub fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A student's id as a file name that stays in its folder.
pub fn safe_name(id: &str) -> String {
    let name = id.replace(['/', '\0'], "_");
    if name == id && !id.starts_with('.') && id.len() <= LONGEST_NAME {
        return name;
    }
    format!(
        "{}-{}",
        name.trim_start_matches('.').chars().take(40).collect::<String>(),
        &blake3::hash(id.as_bytes()).to_hex()[..12]
    )
}

/// A file that cannot be read is the user's to fix.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| unreadable(path, error))
}

pub fn too_large(most: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MB", most >> 20))
}

pub fn read_at_most(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(too_large(most)) } else { Ok(bytes) }
}

/// Reads stored JSON whose `field` gives its version. One from a later release is refused for that.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, bytes: &[u8], field: &str, newest: u32) -> Result<T> {
    let damaged = |error: serde_json::Error| {
        bad_input(format!("{}:{}: this is not as referee stores it: {error}", path.display(), error.line()))
    };
    let text = crate::text::decode(bytes);
    // A file that was cut short is reported at its last line, and not after it.
    let text = text.trim_end();
    let fields: HashMap<String, &serde_json::value::RawValue> = serde_json::from_str(text).map_err(damaged)?;
    match fields.get(field).and_then(|version| version.get().parse::<u32>().ok()).filter(|version| *version > newest) {
        Some(version) => Err(bad_input(format!(
            "{}:1: this release reads {field} {newest}, not {version}; upgrade referee",
            path.display()
        ))),
        None => serde_json::from_str(text).map_err(damaged),
    }
}

pub fn whole_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.to_owned())
}
