//! Remembers work by its content. Entries are written atomically, so runs may share the folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use crate::files;

const ENTRIES: &str = "entries";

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

pub struct Cache {
    folder: PathBuf,
    /// Keeps two threads from doing the same work at once.
    in_progress: Mutex<HashMap<String, Arc<Mutex<()>>>>,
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
        Ok(Self { folder, in_progress: Mutex::default() })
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
        let entry = self.read_or_write(&name, make);
        table().remove(&name);
        entry
    }

    /// An entry ends in its own hash, so one that a power cut damaged is made again.
    fn read_or_write(&self, name: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let path = self.folder.join(ENTRIES).join(name);
        let stored = fs::read(&path).unwrap_or_default();
        if let Some((content, hash)) = stored.split_last_chunk()
            && blake3::hash(content).as_bytes() == hash
        {
            return Ok(content.to_vec());
        }
        let content = make()?;
        files::write(&path, &[&content, &blake3::hash(&content).as_bytes()[..]].concat())?;
        Ok(content)
    }
}
