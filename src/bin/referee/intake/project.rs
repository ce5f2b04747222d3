//! Reads all of a submission that is a whole program.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::is_clutter;
use crate::cache::Key;
use crate::text;

const MOST_FILES: usize = 2000;
const LARGEST_FILE: u64 = 1 << 20;
const LARGEST_TOTAL: usize = 16 << 20;
const DEEPEST: usize = 24;
/// What build tools and editors leave behind.
const GENERATED_FOLDERS: [&str; 8] =
    ["target", "CMakeFiles", "cmake-build-debug", "cmake-build-release", "__pycache__", "venv", "node_modules", "x64"];
const GENERATED_FILES: [&str; 7] = ["o", "obj", "exe", "class", "pyc", "gch", "pdb"];
const TEXT_FILES: [&str; 14] =
    ["c", "h", "cpp", "cc", "cxx", "hpp", "hh", "hxx", "java", "scala", "py", "rs", "toml", "sh"];

#[derive(Debug, Default)]
pub struct Project {
    /// By path, with `/` between folders. Source files are UTF-8 with LF endings.
    pub files: BTreeMap<String, Vec<u8>>,
    pub repairs: Vec<String>,
    /// Why nothing was read, which is the student's to fix.
    pub refusal: Option<String>,
}

/// What follows the last dot, in lower case.
pub fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Project {
    fn refused(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let (mut project, mut total) = (Self::default(), 0);
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(is_clutter(&name) || entry.file_type().is_dir() && GENERATED_FOLDERS.contains(&&*name))
        };
        let entries = WalkDir::new(folder).max_depth(DEEPEST).sort_by_file_name().into_iter().filter_entry(is_wanted);
        for (index, entry) in entries.enumerate() {
            let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
            let name = path.strip_prefix(folder)?.to_string_lossy().into_owned();
            let context = || format!("cannot read {}", path.display());
            let about = path.symlink_metadata().with_context(context)?;
            if index > MOST_FILES {
                return Ok(Self::refused(format!("the submission holds more than the limit of {MOST_FILES} files")));
            } else if index == 0 || about.is_dir() || GENERATED_FILES.contains(&extension(&name).as_str()) {
                continue;
            } else if !about.is_file() || about.len() > LARGEST_FILE {
                project.repairs.push(format!("left out {name}, which is a link, a special file or over 1 MB"));
                continue;
            }
            let bytes = fs::read(&path).with_context(context)?;
            total += bytes.len();
            if total > LARGEST_TOTAL {
                return Ok(Self::refused(format!("the files hold more than the limit of {} MB", LARGEST_TOTAL >> 20)));
            }
            let is_text = TEXT_FILES.contains(&extension(&name).as_str());
            project.files.insert(name, if is_text { text::decode(&bytes)?.into_bytes() } else { bytes });
        }
        project.unwrap_folders();
        Ok(project)
    }

    /// Looks inside a folder that holds all of the source.
    fn unwrap_folders(&mut self) {
        loop {
            let mut sources =
                self.files.keys().filter(|name| TEXT_FILES.contains(&extension(name).as_str())).peekable();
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

    /// The files with one of these extensions, each with its text.
    pub fn sources(&self, extensions: &[&str]) -> Vec<(&str, &str)> {
        let files = self.files.iter().filter(|(name, _)| extensions.contains(&extension(name).as_str()));
        files.filter_map(|(name, bytes)| Some((name.as_str(), str::from_utf8(bytes).ok()?))).collect()
    }

    pub fn hash(&self) -> String {
        let key = Key::default().with_all(self.files.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]));
        key.with_all(self.repairs.iter().chain(&self.refusal)).hex()
    }
}
