//! All the files of one submission, wherever they came from. Nothing is unpacked to disk.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use anyhow::{Context, Result};

use super::archive;
use super::node::Node;
use super::{Entries, is_clutter};
pub use crate::source::paths::file_name;

const MOST_ENTRIES: usize = 10_000;
const LARGEST_UNZIPPED: u64 = 128 << 20;
const DEEPEST: usize = 32;
const DEEPEST_ZIP: usize = 3;
/// What build tools and editors leave behind.
const GENERATED_FOLDERS: [&str; 8] =
    ["target", "CMakeFiles", "cmake-build-debug", "cmake-build-release", "__pycache__", "venv", "node_modules", "x64"];
/// Marks a Python environment, whatever its folder is called.
const ENVIRONMENT_MARK: &str = "pyvenv.cfg";
/// Only these are skipped, because `python -m venv .` puts them beside the student's own files.
const ENVIRONMENT_PARTS: [&str; 8] = [ENVIRONMENT_MARK, "bin", "etc", "include", "lib", "lib64", "scripts", "share"];

#[derive(Default)]
pub struct Tree {
    /// By path, with `/` between folders. A zip that was opened counts as a folder.
    pub files: BTreeMap<String, Node>,
    /// Why none of it can be read, which is the student's to fix.
    pub refusal: Option<String>,
    /// Some files were not listed, being past the limit.
    pub overflow: Option<String>,
    /// Says which archives beside the work are of a kind that cannot be opened.
    pub unopened: Vec<String>,
    /// The LMS adds a number to a file name that it has seen before.
    pub is_renumbered: bool,
    entries: usize,
    unzipped_bytes: u64,
}

impl Tree {
    /// Beside a file for which `is_work` holds, an archive is a backup and is not opened.
    pub(super) fn of_upload(parts: &Entries, is_renumbered: bool, is_work: &dyn Fn(&str) -> bool) -> io::Result<Self> {
        let mut tree = Self { is_renumbered, ..Self::default() };
        tree.add(parts.clone())?;
        for _ in 0..DEEPEST_ZIP {
            let has_work = tree.files.keys().any(|path| is_work(path));
            let mut archives: Vec<String> = tree.files.keys().cloned().collect();
            archives.retain(|path| tree.files[path].is_file() && archive::is_readable(path));
            archives.retain(|path| !has_work || is_renumbered && !path.contains('/'));
            for path in archives {
                tree.open_archive(&path);
            }
        }
        let has_work = tree.files.keys().any(|path| is_work(path));
        for path in tree.files.keys().filter(|path| archive::is_archive(path) && !archive::is_readable(path)) {
            let reason = format!("{path} cannot be opened: only .zip, .tar.gz and .tar archives are read");
            if has_work {
                tree.unopened.push(reason);
            } else {
                tree.refusal.get_or_insert(reason);
            }
        }
        Ok(tree)
    }

    /// Puts an archive's files in its place.
    fn open_archive(&mut self, path: &str) {
        let Some(node) = self.files.remove(path) else { return };
        if self.refusal.is_some() {
            return;
        }
        let added = node.opened(path, LARGEST_UNZIPPED).and_then(|top| self.add(vec![(path.to_owned(), top)]));
        if let Err(cause) = added {
            self.refusal.get_or_insert(format!("{path} cannot be opened: {cause}"));
        }
    }

    /// Shallow files come first, so that a deep heap of others cannot crowd them out.
    fn add(&mut self, parts: Vec<(String, Node)>) -> io::Result<()> {
        let mut unread = VecDeque::from(parts);
        while let Some((path, node)) = unread.pop_front().filter(|_| self.refusal.is_none()) {
            if node.is_zipped() {
                self.unzipped_bytes = self.unzipped_bytes.saturating_add(node.size().unwrap_or(0));
            }
            if self.unzipped_bytes > LARGEST_UNZIPPED {
                self.refusal = Some(format!("the zip expands past the limit of {} MB", LARGEST_UNZIPPED >> 20));
            } else if !node.is_folder() {
                self.files.insert(path, node);
                continue;
            }
            let mut children = node.children()?;
            if children.iter().any(|(name, _)| name == ENVIRONMENT_MARK) {
                children.retain(|(name, _)| !ENVIRONMENT_PARTS.contains(&name.to_lowercase().as_str()));
            }
            self.entries += children.len();
            if self.entries > MOST_ENTRIES {
                self.overflow = Some(format!("the submission holds more than the limit of {MOST_ENTRIES} files"));
                continue;
            }
            for (name, child) in children {
                let inside = if path.is_empty() { name.clone() } else { format!("{path}/{name}") };
                let is_generated = child.is_folder() && GENERATED_FOLDERS.contains(&name.as_str());
                if name == ".." || name.is_empty() {
                    self.refusal = Some(format!("the zip has a path that escapes its folder, at {inside}/"));
                } else if !is_clutter(&name) && !is_generated && inside.matches('/').count() < DEEPEST {
                    unread.push_back((inside, child));
                }
            }
        }
        Ok(())
    }

    /// A file's bytes, or the reason, which is the student's, why it has none.
    pub fn read(&self, path: &str, most: u64) -> Result<Result<Vec<u8>, String>> {
        let node = &self.files[path];
        let name = file_name(path);
        if !node.is_file() {
            return Ok(Err(format!("{name} is a link, a folder or a special file, and only regular files are read")));
        }
        match node.read(most) {
            Ok(Some(bytes)) => Ok(Ok(bytes)),
            Ok(None) => Ok(Err(format!("{name} is larger than the file size limit of {} KB", most / 1024))),
            Err(cause) if node.is_zipped() => Ok(Err(format!("{name} cannot be read from the zip: {cause}"))),
            Err(cause) => Err(cause).with_context(|| format!("cannot read {path}")),
        }
    }
}
