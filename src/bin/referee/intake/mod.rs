//! Turns folders, zips and LMS exports into submissions.

mod archive;
mod cohort;
mod inventory;
mod lms;
mod names;
mod node;
mod project;
mod submitted;
mod tree;
mod uploads;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::exit::{bad_input, unreadable};
use crate::files::extension;
use crate::record::{Student, Submitted};
use crate::source::kinds;
pub use inventory::{Inventory, Wanted};
pub use names::{could_be, could_be_as_text, unnumbered};
use node::Node;
pub use project::Project;
pub use submitted::SubmittedFiles;
pub use tree::{Tree, file_name};

/// One piece of work, not yet read.
#[derive(Clone)]
pub struct Submission {
    pub id: String,
    /// Each one's id, and what the LMS says of them. There are several for a group.
    pub authors: Vec<(String, Student)>,
    pub submitted: Submitted,
    /// The files and folders of each upload, with their paths in the submission. The oldest comes first.
    uploads: Vec<Entries>,
    is_renumbered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    Folders,
    Gradescope,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
}

#[derive(Default)]
pub struct Cohort {
    pub origin: Origin,
    /// In order of id.
    pub submissions: Vec<Submission>,
    /// What is not graded, and why.
    pub passed_over: Vec<String>,
    /// Whose uploads are merged.
    pub notes: Vec<String>,
}

type Entries = Vec<(String, Node)>;

pub fn is_code(name: &str) -> bool {
    kinds::is_source(name) || matches!(extension(name).as_str(), "java" | "scala" | "py" | "rs" | "toml" | "sh")
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Submission {
    fn new(id: &str, parts: Entries) -> Self {
        Self {
            id: id.to_owned(),
            authors: vec![(id.to_owned(), Student::default())],
            submitted: Submitted::default(),
            uploads: vec![parts],
            is_renumbered: false,
        }
    }

    pub fn in_memory(id: &str, files: std::collections::BTreeMap<String, Vec<u8>>) -> Self {
        Self::new(id, files.into_iter().map(|(path, bytes)| (path, Node::Memory(bytes.into()))).collect())
    }

    /// A folder or an archive, under its own name.
    fn named(name: &str, node: Node) -> Option<Self> {
        if node.is_folder() {
            return Some(Self::new(name, vec![(String::new(), node)]));
        }
        let id = archive::stem(name).filter(|_| node.is_file())?;
        Some(Self::new(id, vec![(name.to_owned(), node)]))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let real = path.canonicalize().map_err(|error| unreadable(path, &error))?;
        let name = path.file_name().or(real.file_name()).unwrap_or("submission".as_ref()).to_string_lossy();
        let node = Node::at(&real).map_err(|error| unreadable(path, &error))?;
        // Work in Java or Python is often one file.
        if node.is_file() && ["java", "py", "ipynb"].contains(&extension(&name).as_str()) {
            return Ok(Self::new(&name, vec![(name.to_string(), node)]));
        }
        let submission = Self::named(&name, node);
        submission.ok_or_else(|| {
            bad_input(format!("{} is a file; give the folder or the zip that holds the submission", path.display()))
        })
    }
}
