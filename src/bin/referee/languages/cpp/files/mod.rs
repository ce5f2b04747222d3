//! Finds and reads the graded files of a submission.

pub mod complexity;
mod drafts;
mod own_files;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::intake::{Submission, SubmittedFiles, Tree, could_be, could_be_as_text, unnumbered};
use crate::source::paths::{self, file_name};
use crate::text;
pub use own_files::OwnFiles;

const LARGEST_FILE: u64 = 256 * 1024;
/// How many other files that could be a graded one are compared with it.
const MOST_RIVALS: usize = 8;

/// The file's text, or the reason, which is the student's, why it has none.
fn read(tree: &Tree, path: &str) -> Result<Result<String, String>> {
    let source = match tree.read(path, LARGEST_FILE)? {
        Ok(bytes) => text::decode(&bytes),
        Err(reason) => return Ok(Err(reason)),
    };
    Ok(complexity::excess(&source).map_or(Ok(source), |excess| Err(format!("{} {excess}", file_name(path)))))
}

/// What speaks against a file that could be a wanted one, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    ends_in_txt: bool,
    is_in_other_folder: bool,
    depth: usize,
    /// A number that an LMS has added does not count.
    has_other_name: bool,
}

fn distance(path: &str, wanted: &str) -> Option<Distance> {
    let name = file_name(path);
    let wanted_name = file_name(wanted);
    let ends_in_txt = could_be_as_text(path, wanted_name);
    if !ends_in_txt && !could_be(path, wanted_name) {
        return None;
    }
    Some(Distance {
        ends_in_txt,
        is_in_other_folder: !Path::new(paths::folder(path)).ends_with(paths::folder(wanted)),
        depth: path.matches('/').count(),
        has_other_name: name != wanted_name && unnumbered(name).as_deref() != Some(wanted_name),
    })
}

/// The files that come nearest to being `wanted`. One that has its very name is the first.
fn candidates<'a>(tree: &'a Tree, wanted: &str) -> Vec<&'a str> {
    let Some(least) = tree.files.keys().filter_map(|path| distance(path, wanted)).min() else { return Vec::new() };
    let mut found: Vec<&str> = tree.files.keys().map(String::as_str).collect();
    found.retain(|path| distance(path, wanted) == Some(least));
    found.sort_unstable_by_key(|&path| (file_name(path) != file_name(wanted), path));
    found
}

/// For each wanted file whose nearest candidate is a starter or a draft: that one, and the file that holds the work.
/// A header goes with its source.
fn finished_copies<'t>(tree: &'t Tree, wanted: &[&'t str]) -> Result<BTreeMap<&'t str, (&'t str, &'t str)>> {
    let mut copies = BTreeMap::new();
    let nearest: Vec<(&str, &str)> =
        wanted.iter().filter_map(|&name| Some((name, *candidates(tree, name).first()?))).collect();
    for &(name, draft) in &nearest {
        copies.extend(drafts::finished_copy(tree, draft)?.map(|copy| (name, (draft, copy))));
    }
    let folders: Vec<&str> = copies.values().map(|(_, copy)| paths::folder(copy)).collect();
    for (name, draft) in nearest.into_iter().filter(|(_, draft)| !folders.contains(&paths::folder(draft))) {
        let beside = tree.files.keys().find(|path| folders.contains(&paths::folder(path)) && could_be(path, name));
        if let Some(copy) = beside {
            copies.entry(name).or_insert((draft, copy));
        }
    }
    Ok(copies)
}

impl SubmittedFiles {
    /// The path and the text of the file that stands for `graded`, or the reason why there is none.
    fn find<'t>(&mut self, tree: &'t Tree, graded: &str) -> Result<Result<(&'t str, String), String>> {
        let wanted = file_name(graded);
        let found = candidates(tree, graded);
        let Some((&path, others)) = found.split_first() else {
            return Ok(Err(tree.overflow.clone().unwrap_or_else(|| format!("{graded} is missing"))));
        };
        let source = read(tree, path)?;
        let name = file_name(path);
        for &other in others.iter().take(MOST_RIVALS) {
            if read(tree, other)? == source {
                continue;
            }
            if name != wanted || file_name(other) == wanted {
                return Ok(Err(format!("{wanted} is missing, and it could be {path} or {other}")));
            }
            self.misnamed.insert(
                graded.to_owned(),
                format!("both {path} and {other} could be {wanted}, and the first was graded; hand in one"),
            );
        }
        let top = top_folder(path, graded);
        let inside = format!("looked inside the folder {top}");
        if !top.is_empty() && !self.repairs.contains(&inside) {
            self.repairs.push(inside);
        }
        if name != wanted {
            self.repairs.push(format!("used {name} as {wanted}"));
            if unnumbered(name).as_deref() != Some(wanted) {
                self.misnamed.insert(
                    graded.to_owned(),
                    format!("{} must be named {wanted}", unnumbered(name).as_deref().unwrap_or(name)),
                );
            }
        }
        Ok(source.map(|source| (path, source)))
    }
}

/// The folder of a submission that stands for the top of the project, where `path` stands for the file `graded`.
fn top_folder<'p>(path: &'p str, graded: &str) -> &'p str {
    let folder = paths::folder(path);
    folder.strip_suffix(paths::folder(graded)).unwrap_or(folder).trim_end_matches('/')
}

/// What is read from each submission.
pub struct Selection<'a> {
    pub wanted: Vec<&'a str>,
    /// The text that stands for each of the wanted files that may be left out.
    pub optional: BTreeMap<&'a str, String>,
    /// It is present where students may add files of their own.
    pub own_files: Option<OwnFiles<'a>>,
}

pub fn select(submission: &Submission, selection: &Selection<'_>) -> Result<SubmittedFiles> {
    let tree = &Tree::holding(submission, |path| selection.wanted.iter().any(|name| could_be(path, name)))?;
    let mut submitted = SubmittedFiles { repairs: tree.unopened.clone(), ..SubmittedFiles::default() };
    let mut origins = Vec::new();
    let finished = finished_copies(tree, &selection.wanted)?;
    for &name in &selection.wanted {
        if let Some(&(draft, copy)) = finished.get(name)
            && let Ok(text) = read(tree, copy)?
        {
            submitted.repairs.push(format!("graded {copy}, and not {draft}"));
            origins.push((name.to_owned(), copy.to_owned()));
            submitted.files.insert(name.to_owned(), text);
            continue;
        }
        let found = match (&tree.refusal, selection.optional.get(name)) {
            (Some(reason), _) => Err(reason.clone()),
            (None, Some(text)) if candidates(tree, name).is_empty() => Ok(text.clone()),
            (None, _) => submitted.find(tree, name)?.map(|(path, text)| {
                origins.push((name.to_owned(), path.to_owned()));
                text
            }),
        };
        match found {
            Ok(text) => submitted.files.insert(name.to_owned(), text),
            Err(reason) => submitted.absent.insert(name.to_owned(), reason),
        };
    }
    if let Some(own_files) = &selection.own_files {
        own_files.add(tree, origins, &mut submitted.files)?;
    }
    Ok(submitted)
}
