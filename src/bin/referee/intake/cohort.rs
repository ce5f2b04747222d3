//! Recognises what a class arrived as, and lists its submissions.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use anyhow::Result;

use super::archive::{self, is_archive};
use super::node::Node;
use super::{Cohort, Entries, Origin, Submission, is_clutter, is_code, lms};
use crate::exit::{bad_input, unreadable};

const MOST_WRAPPERS: usize = 4;
/// Unlike a zip, a tar file is held in memory.
const LARGEST_TAR: u64 = 1 << 30;
/// A folder with one of these in it is a student's, and no wrapper around a class.
const PROJECT_PARTS: [&str; 4] = ["src", "include", ".git", "project"];

fn is_wrapper(name: &str, outer: &str, entries: &Entries) -> bool {
    let is_work = |(name, node): &&(String, Node)| !is_clutter(name) && (node.is_folder() || is_archive(name));
    let is_project = entries.iter().any(|(name, _)| is_code(name) || PROJECT_PARTS.contains(&name.as_str()));
    lms::recognise(entries).is_some()
        || !is_project && entries.iter().filter(is_work).count() > usize::from(name != outer)
}

/// What a folder holds that may be someone's work. `results` has no link in its path.
fn list(folder: &Node, results: Option<&Path>) -> io::Result<Entries> {
    let mut entries = folder.children()?;
    entries.retain(|(name, _)| name == ".." || !is_clutter(name));
    if let Some(results) = results {
        entries.retain(
            |(_, node)| !matches!(node, Node::Folder(path) if path.canonicalize().is_ok_and(|it| it == results)),
        );
    }
    Ok(entries)
}

/// The same from inside any folders that only wrap the class.
fn list_unwrapped(top: &Node, top_name: &str, results: Option<&Path>) -> io::Result<Entries> {
    let zip_name = archive::stem(top_name).filter(|_| top.is_zipped()).unwrap_or_default();
    let mut entries = list(top, results)?;
    for _ in 0..MOST_WRAPPERS {
        let holders: Vec<_> = entries.iter().filter(|(name, node)| node.is_folder() || is_archive(name)).collect();
        let [(name, only)] = holders[..] else { break };
        if lms::recognise(&entries).is_some() || !is_wrapper(name, zip_name, &only.children()?) {
            break;
        }
        entries = list(only, results)?;
    }
    Ok(entries)
}

impl Cohort {
    /// Lists what `path` holds, apart from `results`, where the marks go.
    pub fn open(path: &Path, results: &Path) -> Result<Self> {
        let top_name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut top = Node::at(path).map_err(|error| unreadable(path, &error))?;
        if !top.is_folder() {
            top = top.opened(&top_name, LARGEST_TAR).map_err(|cause| {
                bad_input(format!("{} is neither a folder nor a sound zip or tar file: {cause}", path.display()))
            })?;
        }
        let results = results.canonicalize().ok();
        let entries = list_unwrapped(&top, &top_name, results.as_deref()).map_err(|error| unreadable(path, &error))?;
        let mut cohort = Self { origin: lms::recognise(&entries).unwrap_or_default(), ..Self::default() };
        let (escaping, entries): (Entries, Entries) =
            entries.into_iter().partition(|(name, _)| name == ".." || name.is_empty());
        cohort.passed_over.extend(escaping.iter().map(|(name, _)| format!("{name}/ escapes the zip's folder")));
        let not_understood = |cause| bad_input(format!("{}: {cause}", path.display()));
        lms::refuse_unknown(&entries).map_err(not_understood)?;
        let example =
            entries.first().map(|(name, _)| format!(", and {name} is not named as in any export that is known"));
        match cohort.origin {
            Origin::Folders => cohort.add_folders(entries),
            Origin::Gradescope => cohort.add_gradescope(path, entries)?,
            _ => cohort.add_named_files(entries).map_err(not_understood)?,
        }
        cohort.submissions.sort_by(|a, b| a.id.cmp(&b.id));
        if cohort.submissions.is_empty() {
            return Err(bad_input(format!(
                "{} holds no submission folders{}: a class has one folder or zip for each student, or comes from \
                 Gradescope, Canvas, Moodle, Blackboard or Brightspace; for one submission use `referee check`",
                path.display(),
                example.unwrap_or_default()
            )));
        }
        Ok(cohort)
    }

    fn add_folders(&mut self, mut entries: Entries) {
        entries.sort_by_key(|(name, node)| (!node.is_folder(), !archive::is_readable(name)));
        let mut ids = HashSet::new();
        for (name, node) in entries {
            match Submission::named(&name, node) {
                Some(submission) if ids.insert(submission.id.clone()) => self.submissions.push(submission),
                Some(submission) => self.passed_over.push(format!("{name} has the same id as {}", submission.id)),
                None => self.passed_over.push(format!("{name} is not a folder or a zip")),
            }
        }
    }
}
