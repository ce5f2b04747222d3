//! Makes runs that write one folder of results take turns, so that none writes a gradebook from outdated marks.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::manifest::Shard;
use crate::exit;

/// A file is locked, because NFS cannot lock a folder.
const LOCK: &str = ".lock";

/// It is held until it is dropped, or the process ends.
pub struct Lock {
    _file: File,
    /// The folder, if it was made for this run.
    made: Option<PathBuf>,
}

fn open(folder: &Path) -> Result<File> {
    let opened = File::options().read(true).append(true).create(true).open(folder.join(LOCK));
    opened.with_context(|| format!("cannot write {}", folder.display()))
}

impl Lock {
    /// There is none while another run has it.
    pub fn if_free(folder: &Path) -> Result<Option<Self>> {
        let file = open(folder)?;
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then_some(Self { _file: file, made: None }))
    }

    /// Waits for any other run. Shards wait only for a run on the whole class.
    pub fn take(folder: &Path, shard: Option<Shard>) -> Result<Self> {
        let path = folder.join(LOCK);
        let name = folder.display();
        loop {
            let made = (!folder.exists()).then(|| folder.to_owned());
            fs::create_dir_all(folder).with_context(|| format!("cannot write {name}"))?;
            let file = open(folder)?;
            let locked = match if shard.is_some() { file.try_lock_shared() } else { file.try_lock() } {
                Ok(()) => Ok(()),
                Err(TryLockError::Error(error)) => Err(error),
                Err(TryLockError::WouldBlock) => {
                    exit::say(format_args!("note: waiting for another run that is writing {name}"));
                    if shard.is_some() { file.lock_shared() } else { file.lock() }
                }
            };
            if let Err(error) = locked {
                exit::say(format_args!("warning: {name} cannot be locked ({error}), so run one command at a time"));
            }
            // The run before may have removed the folder that it made.
            if path.exists() {
                return Ok(Self { _file: file, made });
            }
        }
    }
}

impl Drop for Lock {
    /// A run that was refused leaves no folder behind.
    fn drop(&mut self) {
        let Some(folder) = &self.made else { return };
        if fs::read_dir(folder).is_ok_and(|entries| entries.count() == 1) {
            let _ = fs::remove_file(folder.join(LOCK)).and_then(|()| fs::remove_dir(folder));
        }
    }
}
