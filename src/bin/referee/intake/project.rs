//! Reads all of a submission that is a whole program.

use std::collections::BTreeMap;

use anyhow::Result;

use super::names::unnumbered;
use super::tree::{Tree, file_name};
use super::{Submission, archive, is_code, names};
use crate::cache::Key;
use crate::files::extension;
use crate::text;

const MOST_FILES: usize = 2000;
const LARGEST_FILE: u64 = 1 << 20;
/// A notebook holds its plots.
const LARGEST_NOTEBOOK: u64 = 12 << 20;
const LARGEST_TOTAL: usize = 16 << 20;
/// For each of the data files that an instructor names.
const LARGEST_DATA: u64 = 100 << 20;
const GENERATED_FILES: [&str; 7] = ["o", "obj", "exe", "class", "pyc", "gch", "pdb"];
/// Screenshots, recordings and reports, which are the first to be left out of a project that is too large.
const MEDIA_FILES: [&str; 14] =
    ["png", "jpg", "jpeg", "gif", "bmp", "heic", "webp", "tiff", "mp4", "mov", "mkv", "pdf", "docx", "pptx"];

#[derive(Clone, Debug, Default)]
pub struct Project {
    /// By path, with `/` between folders. Source files are UTF-8 with LF endings.
    pub files: BTreeMap<String, Vec<u8>>,
    pub repairs: Vec<String>,
    /// Why nothing was read, which is the student's to fix.
    pub refusal: Option<String>,
}

/// The files other than source, the smallest first, so that a heap of large ones cannot crowd out a data file.
fn extras<'a>(tree: &Tree, wanted: &[&'a String]) -> Vec<&'a String> {
    let mut extras: Vec<_> = wanted.iter().copied().filter(|path| !is_code(path)).collect();
    extras.sort_by_cached_key(|path| {
        (MEDIA_FILES.contains(&extension(path).as_str()), tree.files[*path].size().unwrap_or(0))
    });
    extras
}

impl Project {
    fn refused(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    /// Reads files as if they had been handed in.
    pub fn in_memory(files: BTreeMap<String, Vec<u8>>) -> Result<Self> {
        Self::read(&Tree::of(&Submission::in_memory("solution", files))?)
    }

    pub fn read(tree: &Tree) -> Result<Self> {
        Self::read_with_data(tree, &|_| false)
    }

    /// The files that are data may be far larger, and do not count towards the limit on all.
    pub fn read_with_data(tree: &Tree, is_data: &dyn Fn(&str) -> bool) -> Result<Self> {
        let is_wanted =
            |path: &&String| !GENERATED_FILES.contains(&extension(path).as_str()) && !archive::is_archive(path);
        let wanted: Vec<_> = tree.files.keys().filter(is_wanted).collect();
        if let Some(reason) = tree.refusal.clone().or(tree.overflow.clone()) {
            return Ok(Self::refused(reason));
        }
        let mut project = Self { repairs: tree.unopened.clone(), ..Self::default() };
        let limits = format!("the limit of {MOST_FILES} files or {} MB", LARGEST_TOTAL >> 20);
        let sources: Vec<_> = wanted.iter().copied().filter(|path| is_code(path)).collect();
        if !project.add(tree, &sources)?.is_empty() {
            return Ok(Self::refused(format!("the source files are more than {limits}")));
        }
        let (data, extras): (Vec<_>, Vec<_>) = extras(tree, &wanted).into_iter().partition(|path| is_data(path));
        match project.add(tree, &extras)? {
            [] => {}
            [only] => project.repairs.push(format!("left out {only}, which is past {limits}")),
            [first, others @ ..] => {
                project.repairs.push(format!("left out {first} and {} more, which are past {limits}", others.len()));
            }
        }
        for path in data {
            match tree.read(path, LARGEST_DATA)? {
                Ok(bytes) => _ = project.files.insert(path.clone(), bytes),
                Err(reason) => project.repairs.push(format!("left out a file: {reason}")),
            }
        }
        if tree.is_renumbered {
            project.undo_numbering();
        }
        project.undo_txt()?;
        project.leave_out_copies();
        project.unwrap_folders();
        Ok(project)
    }

    /// Reads files until the project is full, and gives those that did not fit.
    fn add<'a>(&mut self, tree: &Tree, paths: &'a [&'a String]) -> Result<&'a [&'a String]> {
        let mut total: usize = self.files.values().map(Vec::len).sum();
        for (index, &path) in paths.iter().enumerate() {
            let most = if extension(path) == "ipynb" { LARGEST_NOTEBOOK } else { LARGEST_FILE };
            let bytes = match tree.read(path, most)? {
                Ok(bytes) => bytes,
                Err(reason) => {
                    self.repairs.push(format!("left out a file: {reason}"));
                    continue;
                }
            };
            total += bytes.len();
            if total > LARGEST_TOTAL || self.files.len() == MOST_FILES {
                return Ok(&paths[index..]);
            }
            self.files.insert(path.clone(), if is_code(path) { text::decode(&bytes).into_bytes() } else { bytes });
        }
        Ok(&[])
    }

    /// Whether a source file other than `path` holds `name`.
    fn mentions(&self, name: &str, path: &str) -> bool {
        self.sources(is_code).iter().any(|(other, text)| *other != path && text.contains(name))
    }

    /// Gives `board.cpp.txt` its name back if the program needs it. Otherwise it may have been set aside on purpose.
    fn undo_txt(&mut self) -> Result<()> {
        let has_no_code = self.sources(is_code).is_empty();
        let mut renames = Vec::new();
        for path in self.files.keys() {
            let Some(plain) = names::without_txt(path).filter(|plain| is_code(plain)) else { continue };
            let stem = file_name(plain).split('.').next().unwrap_or_default();
            let is_needed = has_no_code || stem.eq_ignore_ascii_case("main") || self.mentions(stem, path);
            if is_needed && self.files.keys().all(|other| file_name(other) != file_name(plain)) {
                renames.push((path.clone(), plain.to_owned()));
            }
        }
        for (path, plain) in renames {
            let bytes = self.files.remove(&path).unwrap_or_default();
            self.repairs.push(format!("used {path} as {plain}"));
            self.files.insert(plain, text::decode(&bytes).into_bytes());
        }
        Ok(())
    }

    /// The file of which `path` is a stray copy.
    fn original_of(&self, path: &str, text: &str) -> Option<String> {
        if let Some(original) = names::copied_from(path).filter(|original| self.files.contains_key(original)) {
            let is_renamed = file_name(path) != file_name(&original);
            return (!is_renamed || !self.mentions(file_name(path), path)).then_some(original);
        }
        let original = names::backed_up_from(path)?;
        let is_alike = names::is_mostly_from(text, str::from_utf8(self.files.get(&original)?).ok()?);
        // An import names a file without its extension, and a backup folder's files have their originals' names.
        let marked = path.split('/').zip(original.split('/')).find(|(own, other)| own != other)?.0;
        let stem = marked.rsplit_once('.').map_or(marked, |(stem, _)| stem);
        (is_alike && !self.mentions(stem, path)).then_some(original)
    }

    /// A copy that is compiled with its original defines everything twice.
    fn leave_out_copies(&mut self) {
        let sources = self.sources(is_code).into_iter();
        let copies: Vec<_> =
            sources.filter_map(|(path, text)| Some((path.to_owned(), self.original_of(path, text)?))).collect();
        for (path, original) in copies {
            self.files.remove(&path);
            self.repairs.push(format!("left out {path}, which was taken for a copy of {original}"));
        }
    }

    /// Gives `main-1.py` its name back, unless the code itself uses the numbered name.
    fn undo_numbering(&mut self) {
        let is_meant = |path: &str| self.sources(is_code).iter().any(|(_, text)| text.contains(file_name(path)));
        let numbered = self.files.keys().filter(|path| !path.contains('/') && !is_meant(path));
        let mut former_names = BTreeMap::new();
        for (path, plain) in numbered.filter_map(|path| Some((path.clone(), unnumbered(path)?))).collect::<Vec<_>>() {
            let bytes = self.files.remove(&path).unwrap_or_default();
            if self.files.insert(plain.clone(), bytes.clone()).is_some_and(|other| other != bytes && is_code(&plain)) {
                let other = former_names.get(&plain).unwrap_or(&plain);
                self.refusal = Some(format!("both {other} and {path} could be {plain}; hand in one"));
            }
            self.repairs.push(format!("used {path} as {plain}"));
            former_names.entry(plain).or_insert(path);
        }
    }

    /// Looks inside a folder that holds all of the source.
    fn unwrap_folders(&mut self) {
        loop {
            let mut sources = self.files.keys().filter(|name| is_code(name)).peekable();
            let Some(folder) = sources.peek().and_then(|name| Some(name.split_once('/')?.0.to_owned())) else { return };
            let prefix = format!("{folder}/");
            if folder == "src" || !sources.all(|name| name.starts_with(&prefix)) {
                return;
            }
            let inside = |(name, bytes): (String, Vec<u8>)| Some((name.strip_prefix(&prefix)?.to_owned(), bytes));
            self.files = std::mem::take(&mut self.files).into_iter().filter_map(inside).collect();
            self.repairs.push(format!("looked inside the folder {folder}"));
        }
    }

    /// The files whose names are wanted, each with its text.
    pub fn sources(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(&str, &str)> {
        let files = self.files.iter().filter(|(name, _)| is_wanted(name));
        files.filter_map(|(name, bytes)| Some((name.as_str(), str::from_utf8(bytes).ok()?))).collect()
    }

    pub fn texts(&self, is_wanted: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
        self.sources(is_wanted).into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
    }

    pub fn hash(&self) -> String {
        let key = Key::default().with_all(self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        key.with_all(&self.refusal).hex()
    }
}
