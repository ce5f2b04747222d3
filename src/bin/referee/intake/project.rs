//! Reads all of a submission that is a whole program.

use std::collections::BTreeMap;

use anyhow::Result;

use super::is_code;
use super::tree::{Tree, file_name, unnumbered};
use crate::cache::Key;
use crate::files::extension;
use crate::text;

const MOST_FILES: usize = 2000;
const LARGEST_FILE: u64 = 1 << 20;
const LARGEST_TOTAL: usize = 16 << 20;
const GENERATED_FILES: [&str; 8] = ["o", "obj", "exe", "class", "pyc", "gch", "pdb", "zip"];

#[derive(Debug, Default)]
pub struct Project {
    /// By path, with `/` between folders. Source files are UTF-8 with LF endings.
    pub files: BTreeMap<String, Vec<u8>>,
    pub repairs: Vec<String>,
    /// Why nothing was read, which is the student's to fix.
    pub refusal: Option<String>,
}

impl Project {
    fn refused(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    pub fn read(tree: &Tree) -> Result<Self> {
        let (mut project, mut total) = (Self::default(), 0);
        let wanted: Vec<_> =
            tree.files.keys().filter(|path| !GENERATED_FILES.contains(&extension(path).as_str())).collect();
        let too_many = (wanted.len() > MOST_FILES)
            .then(|| format!("the submission holds more than the limit of {MOST_FILES} files"));
        if let Some(reason) = tree.refusal.clone().or(tree.overflow.clone()).or(too_many) {
            return Ok(Self::refused(reason));
        }
        for path in wanted {
            match tree.read(path, LARGEST_FILE)? {
                Err(reason) => project.repairs.push(format!("left out a file: {reason}")),
                Ok(bytes) if total + bytes.len() > LARGEST_TOTAL => {
                    return Ok(Self::refused(format!(
                        "the files hold more than the limit of {} MB",
                        LARGEST_TOTAL >> 20
                    )));
                }
                Ok(bytes) => {
                    total += bytes.len();
                    project
                        .files
                        .insert(path.clone(), if is_code(path) { text::decode(&bytes)?.into_bytes() } else { bytes });
                }
            }
        }
        if tree.is_renumbered {
            project.undo_numbering();
        }
        project.unwrap_folders();
        Ok(project)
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

    pub fn hash(&self) -> String {
        let key = Key::default().with_all(self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        key.with_all(&self.refusal).hex()
    }
}
