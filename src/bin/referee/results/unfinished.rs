//! Marks a folder of results while `grade` works on it, so that part of a class is never taken for the whole.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::manifest::Shard;
use crate::exit::bad_input;
use crate::files;

const PREFIX: &str = "unfinished.";
const NOTICE: &str = "`referee grade` is at work in this folder, or was interrupted. Run it again to finish.\n";

fn mark_name(shard: Option<Shard>) -> String {
    match shard {
        Some(Shard { index, count }) => format!("{PREFIX}{index}-of-{count}.txt"),
        None => format!("{PREFIX}txt"),
    }
}

fn marks_in(folder: &Path) -> Vec<PathBuf> {
    files::list(folder, |name| name == mark_name(None) || name.starts_with(PREFIX) && name.contains("-of-"))
}

pub fn mark(folder: &Path, shard: Option<Shard>) -> Result<()> {
    files::write(&folder.join(mark_name(shard)), NOTICE.as_bytes())
}

/// Removes this run's mark and those of runs that it replaces. The other shards of this run keep theirs.
pub fn clear(folder: &Path, shard: Option<Shard>) {
    for path in marks_in(folder) {
        let is_sibling =
            shard.is_some_and(|shard| path.to_string_lossy().ends_with(&format!("-of-{}.txt", shard.count)));
        if !is_sibling || path.ends_with(mark_name(shard)) {
            // Another shard may have just removed it.
            _ = fs::remove_file(path);
        }
    }
}

pub fn refusal(folder: &Path) -> anyhow::Error {
    bad_input(format!(
        "{} is unfinished: `referee grade` was interrupted or is still at work, so some students may not be graded \
         yet; run it again, and it will go on from where it stopped",
        folder.display()
    ))
}

pub fn check(folder: &Path) -> Result<()> {
    if marks_in(folder).is_empty() { Ok(()) } else { Err(refusal(folder)) }
}
