//! Stores each student's graded files beside the results, so that `report` can show them again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::record::Record;

#[derive(Serialize, Deserialize)]
struct Stored {
    submission_hash: String,
    files: BTreeMap<String, String>,
}

fn path(folder: &Path, record: &Record) -> PathBuf {
    folder.join(format!("sources/{}.json", files::safe_name(&record.submission)))
}

pub fn store(folder: &Path, record: &Record) -> Result<()> {
    if record.sources.is_empty() {
        return Ok(());
    }
    let stored = Stored { submission_hash: record.provenance.submission_hash.clone(), files: record.sources.clone() };
    files::write(&path(folder, record), &serde_json::to_vec(&stored)?)
}

/// No mark depends on the files, so a record whose own are not there goes without.
pub fn restore(folder: &Path, record: &mut Record) {
    let stored = fs::read(path(folder, record)).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
    if let Some(stored) = stored.filter(|stored| stored.submission_hash == record.provenance.submission_hash) {
        record.sources = stored.files;
    }
}
