//! Recognises what a class arrived as, and lists its submissions.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::node::{Node, is_zip};
use super::{Submission, is_clutter, is_code, lms, unreadable};
use crate::exit::bad_input;

const MOST_WRAPPERS: usize = 4;
/// A folder with one of these in it is a student's, and no wrapper around a class.
const PROJECT_PARTS: [&str; 4] = ["src", "include", ".git", "project"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    #[default]
    Folders,
    Gradescope,
    Canvas,
    Moodle,
}

#[derive(Default)]
pub struct Class {
    pub origin: Origin,
    /// In order of id.
    pub submissions: Vec<Submission>,
    /// What is not graded, and why.
    pub passed_over: Vec<String>,
}

pub(super) type Entries = Vec<(String, Node)>;

fn is_wrapper(name: &str, outer: &str, entries: &Entries) -> bool {
    let is_work = |(name, node): &&(String, Node)| !is_clutter(name) && (node.is_folder() || is_zip(name));
    let is_project = entries.iter().any(|(name, _)| is_code(name) || PROJECT_PARTS.contains(&name.as_str()));
    lms::recognise(entries).is_some()
        || !is_project && entries.iter().filter(is_work).count() > usize::from(name != outer)
}

impl Class {
    /// Lists what `path` holds, apart from `results`, where the marks go.
    pub fn open(path: &Path, results: &Path) -> Result<Self> {
        let failed = |error| unreadable(path, &error);
        let top = Node::at(path).map_err(failed)?;
        let top = if top.is_folder() {
            top
        } else {
            top.unzipped(0).map_err(|cause| {
                bad_input(format!("{} is neither a folder nor a sound zip: {cause}", path.display()))
            })?
        };
        let results = results.canonicalize().ok();
        let list = |folder: &Node| -> Result<Entries> {
            let is_results = |node: &Node| matches!(node, Node::Folder(path) if results.is_some() && path.canonicalize().ok() == results);
            let is_wanted = |(name, node): &(String, Node)| (name == ".." || !is_clutter(name)) && !is_results(node);
            Ok(folder.children().map_err(failed)?.into_iter().filter(is_wanted).collect())
        };
        let mut entries = list(&top)?;
        let zip_name = path.file_stem().filter(|_| top.is_zipped()).unwrap_or_default().to_string_lossy();
        for _ in 0..MOST_WRAPPERS {
            let holders: Vec<_> =
                entries.iter().filter(|(name, node)| node.is_folder() || is_zip(name)).cloned().collect();
            match &holders[..] {
                [(name, only)]
                    if lms::recognise(&entries).is_none()
                        && is_wrapper(name, &zip_name, &only.children().map_err(failed)?) =>
                {
                    entries = list(only)?;
                }
                _ => break,
            }
        }
        let mut class = Self { origin: lms::recognise(&entries).unwrap_or_default(), ..Self::default() };
        let (escaping, entries): (Entries, Entries) =
            entries.into_iter().partition(|(name, _)| name == ".." || name.is_empty());
        class.passed_over.extend(escaping.iter().map(|(name, _)| format!("{name}/ escapes the zip's folder")));
        match class.origin {
            Origin::Folders => class.add_folders(entries),
            Origin::Gradescope => class.add_gradescope(path, entries)?,
            Origin::Canvas | Origin::Moodle => class.add_named_files(entries),
        }
        class.submissions.sort_by(|a, b| a.id.cmp(&b.id));
        if class.submissions.is_empty() {
            let advice = "a class has one folder or zip for each student; for one submission use `referee check`";
            return Err(bad_input(format!("{} holds no submission folders: {advice}", path.display())));
        }
        Ok(class)
    }

    fn add_folders(&mut self, mut entries: Entries) {
        entries.sort_by_key(|(_, node)| !node.is_folder());
        let mut ids = std::collections::HashSet::new();
        for (name, node) in entries {
            match Submission::named(&name, node) {
                Some(submission) if ids.insert(submission.id.clone()) => self.submissions.push(submission),
                Some(submission) => self.passed_over.push(format!("{name} has the same id as {}", submission.id)),
                None => self.passed_over.push(format!("{name} is not a folder or a zip")),
            }
        }
    }
}
