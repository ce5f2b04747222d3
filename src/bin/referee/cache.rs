//! Remembers work by its content. Entries are written atomically, so runs may share the folder.
//!
//! No mark depends on the cache, so a folder that is full or read-only only makes a run use a temporary one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::exit::{self, bad_input};
use crate::files;
use crate::sandbox::Area;

const ENTRIES: &str = "entries";
/// What follows from a cache that cannot be written, and the remedy.
pub const WITHOUT_CACHE: &str = "marks are the same, but later runs are slower; set REFEREE_CACHE to another folder";
const DEFAULT_MB: u64 = 1024;
/// An entry's time says when it was last used, to within this.
const FRESH: Duration = Duration::from_secs(600);

/// A hash of a list of byte strings.
#[derive(Clone, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes()).update(part);
        self
    }

    pub fn with_all(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        parts.into_iter().fold(self, Self::with).with("")
    }

    pub fn hex(&self) -> String {
        self.0.finalize().to_hex().to_string()
    }
}

/// An entry that holds a description, and then bytes that would be slow as JSON.
pub fn pack(description: &impl Serialize, bytes: &[u8]) -> Result<Vec<u8>> {
    Ok([&serde_json::to_vec(description)?, &b"\n"[..], bytes].concat())
}

pub fn unpack<T: DeserializeOwned>(mut entry: Vec<u8>) -> Result<(T, Vec<u8>)> {
    let end = entry.iter().position(|&byte| byte == b'\n').context("an entry in the cache is of another kind")?;
    let description = serde_json::from_slice(&entry[..end])?;
    entry.drain(..=end);
    Ok((description, entry))
}

pub struct Cache {
    folder: PathBuf,
    /// Takes the new entries once `folder` has refused one, until the run ends.
    spare: OnceLock<Result<Area>>,
    most_bytes: u64,
    /// Since the cache was last trimmed.
    written_bytes: AtomicU64,
    /// Keeps two threads from doing the same work at once.
    in_progress: Mutex<HashMap<String, Arc<Mutex<()>>>>,
}

fn mark_as_used(path: &Path) {
    if path.metadata().and_then(|about| about.modified()).is_ok_and(|used| used.elapsed().is_ok_and(|age| age > FRESH))
    {
        let _ = fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

fn make_entries_folder(folder: &Path) -> io::Result<()> {
    let mut private = fs::DirBuilder::new();
    // Entries hold students' code, which a child running as another user must not read.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    fs::create_dir_all(folder)?;
    private.recursive(true).create(folder.join(ENTRIES))
}

fn write_entry(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder.join(ENTRIES).join(name);
    let written = make_entries_folder(folder).and_then(|()| files::replace(&path, bytes));
    written.with_context(|| format!("cannot write to the cache {}", folder.display()))?;
    Ok(path)
}

/// An entry ends in its own hash, so one that a power cut damaged counts as absent.
fn read_entry(path: &Path) -> Option<Vec<u8>> {
    let mut content = fs::read(path).ok()?;
    let hash = content.split_off(content.len().checked_sub(blake3::OUT_LEN)?);
    mark_as_used(path);
    (blake3::hash(&content).as_bytes()[..] == hash).then_some(content)
}

/// Each entry's last use, size and path, the oldest first.
fn entries(folder: &Path) -> Vec<(SystemTime, u64, PathBuf)> {
    let describe = |entry: fs::DirEntry| {
        entry.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len(), entry.path())))
    };
    let mut entries: Vec<_> =
        fs::read_dir(folder.join(ENTRIES)).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort();
    entries
}

/// Removes the entries that were used longest ago, until the rest fit the bound.
fn trim_folder(folder: &Path, most_bytes: u64) {
    let entries = entries(folder);
    let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
    // A draft that is new belongs to a run that is writing it.
    let is_settled = |(used, _, path): &&(SystemTime, u64, PathBuf)| {
        !files::is_draft(path) || used.elapsed().is_ok_and(|age| age > FRESH)
    };
    for (_, size, path) in entries.iter().filter(is_settled) {
        if total > most_bytes && fs::remove_file(path).is_ok() {
            total -= size;
        }
    }
}

impl Cache {
    pub fn open() -> Result<Self> {
        let folder = match env::var_os("REFEREE_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => {
                let home = etcetera::choose_base_strategy().context("no home folder; set REFEREE_CACHE")?;
                home.cache_dir().join("referee")
            }
        };
        let bound = env::var("REFEREE_CACHE_MB").ok().filter(|bound| !bound.is_empty());
        let megabytes = bound.map_or(Ok(DEFAULT_MB), |bound| {
            bound
                .trim()
                .parse::<u32>()
                .map(u64::from)
                .map_err(|_| bad_input(format!("REFEREE_CACHE_MB: `{bound}` is not a number of megabytes")))
        })?;
        Ok(Self {
            folder,
            spare: OnceLock::new(),
            most_bytes: megabytes << 20,
            written_bytes: AtomicU64::new(0),
            in_progress: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The stored bytes for `key`, or else those that `make` gives. An error is never stored.
    pub fn get_or_make(&self, key: &Key, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let name = key.hex();
        let table = || self.in_progress.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = Arc::clone(table().entry(name.clone()).or_default());
        let _turn = turn.lock();
        let entry = self.read_or_write(key, make);
        table().remove(&name);
        entry
    }

    /// Fails, with the cause, if new entries cannot be kept.
    pub fn check_writable(&self) -> Result<()> {
        let path = write_entry(&self.folder, &format!("trial-{}", std::process::id()), b"trial")?;
        Ok(fs::remove_file(path)?)
    }

    /// The cache's own folder, and the spare one if it is in use.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        let spare = self.spare.get().and_then(|spare| spare.as_ref().ok());
        [self.folder.as_path()].into_iter().chain(spare.map(Area::path))
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        self.folders().find_map(|folder| read_entry(&folder.join(ENTRIES).join(key.hex())))
    }

    fn read_or_write(&self, key: &Key, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(content) = self.get(key) {
            return Ok(content);
        }
        let content = make()?;
        // The work is done, whether or not it can be remembered.
        let _ = self.store(&key.hex(), &[&content, &blake3::hash(&content).as_bytes()[..]].concat());
        Ok(content)
    }

    fn store(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        // A large class is trimmed on the way too, so that it cannot fill a disk.
        if self.written_bytes.load(Ordering::Relaxed) > self.most_bytes / 4 {
            self.trim();
        }
        self.written_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let spare = match self.spare.get() {
            Some(spare) => spare,
            None => match write_entry(&self.folder, name, bytes) {
                Ok(path) => return Ok(path),
                Err(cause) => self.spare.get_or_init(|| {
                    exit::say(format_args!("warning: {cause:#}; {WITHOUT_CACHE}"));
                    Area::new()
                }),
            },
        };
        write_entry(spare.as_ref().map_err(exit::again)?.path(), name, bytes)
    }

    /// The same for a large file that a tool reads itself. Only its length is checked.
    pub fn file(&self, key: &Key, mut make: impl FnMut() -> Result<Vec<u8>>) -> Result<PathBuf> {
        let name = format!("{}.file", key.hex());
        let length = self.get_or_make(key, || {
            let bytes = make()?;
            self.store(&name, &bytes)?;
            Ok((bytes.len() as u64).to_le_bytes().to_vec())
        })?;
        let mut paths = self.folders().map(|folder| folder.join(ENTRIES).join(&name));
        match paths.find(|path| path.metadata().is_ok_and(|about| about.len().to_le_bytes()[..] == length)) {
            Some(path) => {
                mark_as_used(&path);
                Ok(path)
            }
            None => self.store(&name, &make()?),
        }
    }

    /// The bytes that it holds, and may hold.
    pub fn size(&self) -> (u64, u64) {
        (entries(&self.folder).iter().map(|(_, size, _)| size).sum(), self.most_bytes)
    }

    /// Brings the cache back within its bound, if anything has been added.
    pub fn trim(&self) {
        if self.written_bytes.swap(0, Ordering::Relaxed) > 0 {
            for folder in self.folders() {
                trim_folder(folder, self.most_bytes);
            }
        }
    }

    /// Removes every entry, and nothing else that the folder holds.
    pub fn clear(&self) -> Result<()> {
        let entries = self.folder.join(ENTRIES);
        match fs::remove_dir_all(&entries) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot empty {}", entries.display())),
        }
    }
}
