//! Turns folders into submissions.

pub mod complexity;
mod project;
mod select;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::exit::bad_input;
pub use project::{Project, extension};
pub use select::{Handed, select};

/// One student's work, not yet read.
#[derive(Clone, Debug)]
pub struct Submission {
    pub id: String,
    pub folder: PathBuf,
}

fn unreadable(path: &Path, error: &std::io::Error) -> anyhow::Error {
    bad_input(format!("cannot read {}: {error}", path.display()))
}

impl Submission {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = path.canonicalize().map_err(|error| unreadable(path, &error))?;
        if !folder.is_dir() {
            return Err(bad_input(format!("{} is a file; give the folder that holds the submission", path.display())));
        }
        let name = path.file_name().or(folder.file_name()).unwrap_or("submission".as_ref());
        Ok(Self { id: name.to_string_lossy().into_owned(), folder })
    }
}

/// What a class folder holds.
#[derive(Default)]
pub struct Class {
    /// In order of id.
    pub submissions: Vec<Submission>,
    /// The names of entries that are not folders.
    pub passed_over: Vec<String>,
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Class {
    /// Lists the folders in `path`, apart from `results`, where the marks go.
    pub fn open(path: &Path, results: &Path) -> Result<Self> {
        let results = results.canonicalize().ok();
        let mut class = Self::default();
        for entry in fs::read_dir(path).map_err(|error| unreadable(path, &error))? {
            let entry = entry.map_err(|error| unreadable(path, &error))?;
            let id = entry.file_name().to_string_lossy().into_owned();
            if is_clutter(&id) || (results.is_some() && entry.path().canonicalize().ok() == results) {
                continue;
            }
            if entry.file_type()?.is_dir() {
                class.submissions.push(Submission { id, folder: entry.path() });
            } else {
                class.passed_over.push(id);
            }
        }
        class.submissions.sort_by(|a, b| a.id.cmp(&b.id));
        class.passed_over.sort();
        if let Some(pair) = class.submissions.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(bad_input(format!(
                "{}: two folders both read as `{}`; rename one",
                path.display(),
                pair[0].id
            )));
        }
        if class.submissions.is_empty() {
            let advice = "a class has one folder for each student; for one submission use `referee check`";
            return Err(bad_input(format!("{} holds no submission folders: {advice}", path.display())));
        }
        Ok(class)
    }
}
