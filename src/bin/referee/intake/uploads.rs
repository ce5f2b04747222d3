//! Makes one submission of a student's several uploads. The newest copy of each file wins.

use std::collections::{BTreeMap, HashMap};
use std::io;

use anyhow::{Context, Result};

use super::names::{copied_from, is_mostly_from, unnumbered, usual_spelling, without_txt};
use super::node::Node;
use super::tree::{Tree, file_name};
use super::{Entries, Submission, is_code};
use crate::files::extension;
use crate::source::paths::folder;
use crate::text;

/// Files of one name are told apart by this many of the folders above them.
const MOST_FOLDERS_COMPARED: usize = 3;
/// A renamed file is looked for among this many, each of at most this size.
const MOST_COMPARED: usize = 20;
const LARGEST_COMPARED: u64 = 256 << 10;

type Files = BTreeMap<String, Node>;

/// A file's name without the `.txt` that an editor added to it.
fn own_name(path: &str) -> &str {
    without_txt(file_name(path)).filter(|name| is_code(name)).unwrap_or(file_name(path))
}

fn is_program(path: &str) -> bool {
    is_code(own_name(path)) || extension(path) == "ipynb"
}

fn has_program(files: &Files) -> bool {
    files.keys().any(|path| is_program(path))
}

/// Whether one upload has any source file or notebook.
pub(super) fn holds_program(parts: &Entries) -> bool {
    Tree::of_upload(parts, false, &is_code).is_ok_and(|tree| tree.refusal.is_none() && has_program(&tree.files))
}

/// The deepest folder that holds all of the program, with its last `/`.
fn top(files: &Files) -> String {
    let mut paths = files.keys().filter(|path| is_program(path));
    let first = paths.next().map_or("", String::as_str);
    let last = paths.next_back().map_or(first, String::as_str);
    let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    folders.find(|folder| last.starts_with(folder)).unwrap_or_default().to_owned()
}

/// Whether `new` is `old` under another name, as `sums_final.py` may be `sums.py`.
fn is_renamed((new_path, new): (&str, &Node), (old_path, old): (&str, &Node)) -> bool {
    let read = |node: &Node| Some(text::decode(&node.read(LARGEST_COMPARED).ok()??));
    let stem = |path: &str| {
        let name = copied_from(file_name(path)).unwrap_or(file_name(path).to_owned());
        name.split('.').next().unwrap_or_default().to_lowercase()
    };
    if extension(new_path) != extension(old_path) {
        return false;
    }
    let (Some(new), Some(old)) = (read(new), read(old)) else { return false };
    let are_names_alike = stem(new_path).contains(&stem(old_path)) || stem(old_path).contains(&stem(new_path));
    (are_names_alike || new.contains("main(") && old.contains("main(")) && is_mostly_from(&new, &old)
}

/// For each newer file that is a copy of an older one, takes that out of `older` and gives its path.
fn take_replaced(newer: &Files, older: &mut Files) -> HashMap<String, String> {
    let mut replaced = HashMap::new();
    for depth in (0..=MOST_FOLDERS_COMPARED).rev() {
        let key = |path: &str, name: &str| {
            let folders: Vec<_> = folder(path).rsplit('/').take(depth).collect();
            format!("{}/{}", folders.join("/"), usual_spelling(name))
        };
        let mut by_key: HashMap<_, _> = older.keys().map(|path| (key(path, own_name(path)), path.clone())).collect();
        for path in newer.keys() {
            if replaced.contains_key(path) {
                continue;
            }
            let names = [Some(own_name(path).to_owned()), unnumbered(own_name(path))];
            if let Some(old) = names.iter().flatten().find_map(|name| by_key.remove(&key(path, name))) {
                older.remove(&old);
                replaced.insert(path.clone(), old);
            }
        }
    }
    replaced
}

/// Takes the source files out of `older` that `added` has under other names.
fn drop_renamed(added: &[(&String, &Node)], older: &mut Files) {
    for &(path, node) in added.iter().filter(|(path, _)| is_program(path)).take(MOST_COMPARED) {
        let mut sources = older.iter().filter(|(path, _)| is_program(path)).take(MOST_COMPARED);
        if let Some(old) = sources.find(|old| is_renamed((path, node), (old.0, old.1))).map(|old| old.0.clone()) {
            older.remove(&old);
        }
    }
}

/// A newer upload that has the whole program keeps its own layout. Any other is fitted into the older one's.
fn overlay(mut newer: Files, mut older: Files) -> Files {
    let (new_top, old_top) = (top(&newer), top(&older));
    let moved =
        |path: &str, from: &str, to: &str| path.strip_prefix(from).map_or(path.to_owned(), |it| format!("{to}{it}"));
    let replaced = take_replaced(&newer, &mut older);
    drop_renamed(&newer.iter().filter(|(path, _)| !replaced.contains_key(*path)).collect::<Vec<_>>(), &mut older);
    if !has_program(&older) {
        for (path, node) in older {
            newer.entry(moved(&path, &old_top, &new_top)).or_insert(node);
        }
        return newer;
    }
    for (path, node) in newer {
        older.insert(replaced.get(&path).cloned().unwrap_or_else(|| moved(&path, &new_top, &old_top)), node);
    }
    older
}

/// An upload that cannot be read is left out, with its reason, if another has the program.
fn merged(uploads: &[Entries], is_work: &dyn Fn(&str) -> bool) -> io::Result<Tree> {
    let mut all = Tree::default();
    let mut refusals = Vec::new();
    for parts in uploads {
        let tree = Tree::of_upload(parts, false, is_work)?;
        match tree.refusal {
            Some(reason) => refusals.push(reason),
            None => {
                all.files = overlay(tree.files, all.files);
                all.unopened.extend(tree.unopened);
                all.overflow = tree.overflow.or(all.overflow.filter(|_| !holds_program(parts)));
            }
        }
    }
    if !has_program(&all.files) {
        all.refusal = refusals.pop();
    }
    all.unopened.extend(refusals);
    Ok(all)
}

impl Tree {
    pub fn of(submission: &Submission) -> Result<Self> {
        Self::holding(submission, is_code)
    }

    /// `is_work` tells the files that are graded.
    pub fn holding(submission: &Submission, is_work: impl Fn(&str) -> bool) -> Result<Self> {
        let tree = match &submission.uploads[..] {
            [only] => Self::of_upload(only, submission.is_renumbered, &is_work),
            uploads => merged(uploads, &is_work),
        };
        tree.with_context(|| format!("cannot read the submission {}", submission.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file that is left, as `path=upload`. The files of one upload have the same text but for their last line.
    fn after(uploads: &[&[&str]]) -> Vec<String> {
        let upload = |(paths, number): (&&[&str], u8)| {
            let text = format!("one\ntwo\nthree\n{number}");
            paths.iter().map(|path| ((*path).to_owned(), Node::Memory(text.as_bytes().to_vec().into()))).collect()
        };
        let files = uploads.iter().zip(1..).map(upload).fold(Files::new(), |older, newer| overlay(newer, older));
        let number = |node: &Node| char::from(node.read(99).unwrap().unwrap().pop().unwrap());
        files.iter().map(|(path, node)| format!("{path}={}", number(node))).collect()
    }

    #[test]
    fn a_later_upload_replaces_only_the_files_that_it_has() {
        assert_eq!(after(&[&["a.py", "b.py"], &["a.py"], &["report.pdf"]]), ["a.py=2", "b.py=1", "report.pdf=3"]);
        assert_eq!(after(&[&["part-1.py"], &["part-2.py"]]), ["part-1.py=1", "part-2.py=2"]);
        assert_eq!(after(&[&["z/a/mod.rs", "z/b/mod.rs"], &["y/a/mod.rs"]]), ["z/a/mod.rs=2", "z/b/mod.rs=1"]);
    }

    #[test]
    fn a_correction_goes_where_the_file_was() {
        let merged = after(&[&["v1.zip/src/a.c", "v1.zip/src/b.c", "v1.zip/include/a.h"], &["A.h", "b (1).c"]]);
        assert_eq!(merged, ["v1.zip/include/a.h=2", "v1.zip/src/a.c=1", "v1.zip/src/b.c=2"]);
        assert_eq!(after(&[&["v1.zip/a.c"], &["b.c"]]), ["v1.zip/a.c=1", "v1.zip/b.c=2"]);
    }

    #[test]
    fn a_whole_new_version_leaves_nothing_of_the_old_program() {
        assert_eq!(
            after(&[&["a.py", "words.txt"], &["v2.zip/lab/a.py"]]),
            ["v2.zip/lab/a.py=2", "v2.zip/lab/words.txt=1"]
        );
        assert_eq!(after(&[&["v1.zip/a.c", "v1.zip/a.h"], &["src/a.c", "inc/a.h"]]), ["inc/a.h=2", "src/a.c=2"]);
        assert_eq!(after(&[&["sums.py"], &["sums_final.py"]]), ["sums_final.py=2"]);
        assert_eq!(after(&[&["sums (1).py"], &["sums (2).py"]]), ["sums (2).py=2"]);
    }
}
