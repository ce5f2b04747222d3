//! Stores each student's graded files beside the results, so that `report` can show them again.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files;
use crate::record::Record;

#[derive(Serialize, Deserialize)]
struct Stored {
    submission_hash: String,
    files: BTreeMap<String, String>,
}

/// Inside the folder of results.
pub fn file_name(record: &Record) -> String {
    format!("sources/{}.json", files::safe_name(&record.submission))
}

pub fn to_json(record: &Record) -> serde_json::Result<String> {
    let submission_hash = record.provenance.submission_hash.clone();
    serde_json::to_string(&Stored { submission_hash, files: record.sources.clone() })
}

/// No mark depends on the files, so a record whose own are not there goes without.
pub fn restore(folder: &Path, record: &mut Record) {
    let stored =
        fs::read(folder.join(file_name(record))).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
    if let Some(stored) = stored.filter(|stored| stored.submission_hash == record.provenance.submission_hash) {
        record.sources = stored.files;
    }
}
