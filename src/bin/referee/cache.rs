//! Remembers work by its content. Entries are written atomically, so runs may share the folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::exit::bad_input;
use crate::files;

const ENTRIES: &str = "entries";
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

impl Cache {
    pub fn open() -> Result<Self> {
        let folder = match env::var_os("REFEREE_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => {
                let home = etcetera::choose_base_strategy().context("no home folder; set REFEREE_CACHE")?;
                home.cache_dir().join("referee")
            }
        };
        let advice = || format!("cannot use the cache {}; set REFEREE_CACHE to another folder", folder.display());
        let mut private = fs::DirBuilder::new();
        // Entries hold students' code, which a child running as another user must not read.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        fs::create_dir_all(&folder)
            .and_then(|()| private.recursive(true).create(folder.join(ENTRIES)))
            .with_context(advice)?;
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

    /// An entry ends in its own hash, so one that a power cut damaged counts as absent.
    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let path = self.folder.join(ENTRIES).join(key.hex());
        let mut content = fs::read(&path).ok()?;
        let hash = content.split_off(content.len().checked_sub(blake3::OUT_LEN)?);
        mark_as_used(&path);
        (blake3::hash(&content).as_bytes()[..] == hash).then_some(content)
    }

    fn read_or_write(&self, key: &Key, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(content) = self.get(key) {
            return Ok(content);
        }
        let content = make()?;
        self.store(
            &self.folder.join(ENTRIES).join(key.hex()),
            &[&content, &blake3::hash(&content).as_bytes()[..]].concat(),
        )?;
        Ok(content)
    }

    fn store(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        // A large class is trimmed on the way too, so that it cannot fill a disk.
        if self.written_bytes.load(Ordering::Relaxed) > self.most_bytes / 4 {
            self.trim();
        }
        self.written_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        files::write(path, bytes)
    }

    /// The same for a large file that a tool reads itself. Only its length is checked.
    pub fn file(&self, key: &Key, mut make: impl FnMut() -> Result<Vec<u8>>) -> Result<PathBuf> {
        let path = self.folder.join(ENTRIES).join(format!("{}.file", key.hex()));
        let mut write =
            || make().and_then(|bytes| self.store(&path, &bytes).map(|()| (bytes.len() as u64).to_le_bytes().to_vec()));
        let length = self.get_or_make(key, &mut write)?;
        if !path.metadata().is_ok_and(|about| about.len().to_le_bytes()[..] == length) {
            write()?;
        }
        mark_as_used(&path);
        Ok(path)
    }

    /// Each entry's last use, size and path, the oldest first.
    fn entries(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let describe = |entry: fs::DirEntry| {
            entry.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len(), entry.path())))
        };
        let mut entries: Vec<_> =
            fs::read_dir(self.folder.join(ENTRIES)).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        entries
    }

    /// The bytes that it holds, and may hold.
    pub fn size(&self) -> (u64, u64) {
        (self.entries().iter().map(|(_, size, _)| size).sum(), self.most_bytes)
    }

    /// Removes the entries that were used longest ago, until the rest fit the bound.
    pub fn trim(&self) {
        let entries = if self.written_bytes.swap(0, Ordering::Relaxed) > 0 { self.entries() } else { return };
        let mut total: u64 = entries.iter().map(|(_, size, _)| size).sum();
        // A draft that is new belongs to a run that is writing it.
        let is_settled = |(used, _, path): &&(SystemTime, u64, PathBuf)| {
            !files::is_draft(path) || used.elapsed().is_ok_and(|age| age > FRESH)
        };
        for (_, size, path) in entries.iter().filter(is_settled) {
            if total > self.most_bytes && fs::remove_file(path).is_ok() {
                total -= size;
            }
        }
    }

    /// Removes every entry, and nothing else that the folder holds.
    pub fn clear(&self) -> Result<()> {
        let entries = self.folder.join(ENTRIES);
        fs::remove_dir_all(&entries).with_context(|| format!("cannot empty {}", entries.display()))
    }
}
