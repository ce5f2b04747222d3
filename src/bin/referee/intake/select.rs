//! Finds and reads the graded files of a submission, and nothing beside them.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Submission, complexity, is_clutter};
use crate::cache::Key;
use crate::text;

const LARGEST_FILE: u64 = 256 * 1024;
const MOST_ENTRIES: usize = 10_000;
const MOST_WRAPPERS: usize = 8;

/// The graded files, as handed in.
#[derive(Clone, Debug, Default)]
pub struct Handed {
    /// By the name that the assignment gives them.
    pub files: BTreeMap<String, String>,
    /// Graded files that are absent, each with the reason.
    pub absent: BTreeMap<String, String>,
    /// For a file that was handed in under another name, that name.
    pub renamed: BTreeMap<String, String>,
    /// What was done to get at the files, at no cost.
    pub repairs: Vec<String>,
}

impl Handed {
    pub fn hash(&self) -> String {
        let maps = [&self.files, &self.absent, &self.renamed];
        let key = maps.into_iter().fold(Key::default(), |key, map| key.with_all(map.iter().flat_map(|(a, b)| [a, b])));
        key.with_all(&self.repairs).hex()
    }
}

fn name_of(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into_owned()
}

/// Whether `name` is `wanted` in another case, or with another extension of the same meaning.
fn stands_for(name: &str, wanted: &str) -> bool {
    let meaning = |name: &str| {
        let name = name.to_lowercase();
        match name.rsplit_once('.') {
            Some((stem, "h" | "hh" | "hxx")) => format!("{stem}.hpp"),
            Some((stem, "cc" | "cxx")) => format!("{stem}.cpp"),
            _ => name,
        }
    };
    meaning(name) == meaning(wanted)
}

fn list(folder: &Path) -> Result<Vec<DirEntry>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.take(MOST_ENTRIES + 1).collect());
    let mut entries: Vec<DirEntry> = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.sort_by_key(DirEntry::file_name);
    Ok(entries)
}

/// The file's text, or the reason, which is the student's, why it has none.
fn read(entry: &DirEntry) -> Result<Result<String, String>> {
    let name = name_of(entry);
    if !entry.file_type()?.is_file() {
        return Ok(Err(format!("{name} is a link, a folder or a special file, and only regular files are read")));
    }
    let mut bytes = Vec::new();
    let read = fs::File::open(entry.path()).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", entry.path().display()))?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Ok(Err(format!("{name} is larger than the file size limit of {} KB", LARGEST_FILE / 1024)));
    }
    let source = text::decode(&bytes)?;
    Ok(complexity::excess(&source).map_or(Ok(source), |excess| Err(format!("{name} {excess}"))))
}

/// Reads the files named `wanted` from a submission.
pub fn select(submission: &Submission, wanted: &[&str]) -> Result<Handed> {
    let mut handed = Handed::default();
    let mut entries = list(&submission.folder)?;
    for _ in 0..MOST_WRAPPERS {
        let has_work = entries.iter().any(|entry| wanted.iter().any(|name| stands_for(&name_of(entry), name)));
        let is_folder = |entry: &&DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
        let folders: Vec<_> = entries.iter().filter(is_folder).filter(|entry| !is_clutter(&name_of(entry))).collect();
        let ([wrapper], false) = (&folders[..], has_work) else { break };
        handed.repairs.push(format!("looked inside the folder {}", name_of(wrapper)));
        entries = list(&wrapper.path())?;
    }
    for &name in wanted {
        let exact = entries.iter().find(|entry| name_of(entry) == name);
        let near: Vec<_> = entries.iter().filter(|entry| stands_for(&name_of(entry), name)).collect();
        let found = match (exact, &near[..]) {
            _ if entries.len() > MOST_ENTRIES => {
                Err(format!("the folder holds more than the limit of {MOST_ENTRIES} files, so none was read"))
            }
            (Some(entry), _) => read(entry)?,
            (None, [entry]) => {
                handed.renamed.insert(name.to_owned(), name_of(entry));
                read(entry)?
            }
            (None, []) => Err(format!("{name} is missing")),
            (None, [first, second, ..]) => {
                Err(format!("{name} is missing, and it could be {} or {}", name_of(first), name_of(second)))
            }
        };
        match found {
            Ok(text) => handed.files.insert(name.to_owned(), text),
            Err(reason) => handed.absent.insert(name.to_owned(), reason),
        };
    }
    Ok(handed)
}
