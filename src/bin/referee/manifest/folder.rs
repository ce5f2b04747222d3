//! Reads an assignment's files, whether it is built in or on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::checked::Checked;
use super::{CHECKER, EXAMPLES, FOUND, FOUND_CALLS, FREE, MANIFEST, PROGRAM, SOLUTION, STARTER, kit};
use crate::exit::{bad_input, unreadable};
use crate::{spelling, text};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fixtures/assignments");

#[rustfmt::skip]
const PARTS: [&str; 20] = [
    MANIFEST, "scenarios.toml", SOLUTION, "solution-2", "solution-3", "solution-4", "solution-5", STARTER, CHECKER,
    "scripts", "handout.md", "handout", EXAMPLES, FOUND, FOUND_CALLS, FREE, "tests", kit::RECORDED, kit::PROVIDED,
    PROGRAM,
];

/// Where an assignment's files are.
#[derive(Clone)]
pub enum Folder {
    BuiltIn(String),
    OnDisk(PathBuf),
    /// A draft that is tried before it is written.
    InMemory(BTreeMap<String, Vec<u8>>),
}

impl Folder {
    pub fn built_in_names() -> Vec<&'static str> {
        BUILT_IN.dirs().filter_map(|folder| folder.path().to_str()).collect()
    }

    pub fn find(name_or_path: &str) -> Result<Self> {
        let names = Self::built_in_names();
        let path = Path::new(name_or_path);
        if names.contains(&name_or_path) {
            Ok(Self::BuiltIn(name_or_path.to_owned()))
        } else if path.is_dir() {
            Ok(Self::OnDisk(path.to_owned()))
        } else if let Some(folder) = path.parent().filter(|_| path.ends_with(MANIFEST)) {
            Ok(Self::OnDisk(folder.to_owned()))
        } else {
            let list = names.join(", ");
            let hint = spelling::suggestion(name_or_path, names.iter().copied());
            Err(bad_input(format!("`{name_or_path}` is neither a folder nor a built-in assignment ({list}){hint}")))
        }
    }

    pub fn describe(&self, file: &str) -> String {
        match self {
            Self::BuiltIn(name) => format!("{name}/{file}"),
            Self::OnDisk(folder) => folder.join(file).display().to_string(),
            Self::InMemory(_) => file.to_owned(),
        }
    }

    /// The files that define the assignment, by their paths. Whatever else is kept beside them is left out.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let is_part = |path: &Path| PARTS.iter().any(|part| path.starts_with(part));
        let mut files = Vec::new();
        match self {
            Self::BuiltIn(name) => {
                let mut unread: Vec<_> = BUILT_IN.get_dir(name).into_iter().collect();
                while let Some(folder) = unread.pop() {
                    unread.extend(folder.dirs());
                    files.extend(folder.files().filter_map(|file| {
                        Some((file.path().strip_prefix(name).ok()?.to_owned(), file.contents().to_vec()))
                    }));
                }
            }
            Self::InMemory(held) => files.extend(held.iter().map(|(path, bytes)| (path.into(), bytes.clone()))),
            Self::OnDisk(folder) => {
                let parts = PARTS.iter().map(|part| folder.join(part)).filter(|part| part.exists());
                for entry in parts.flat_map(|part| walkdir::WalkDir::new(part).follow_links(true)) {
                    let path = entry.map_err(bad_input)?.into_path();
                    if path.is_file() {
                        let bytes = fs::read(&path).map_err(|error| unreadable(&path, error))?;
                        files.push((path.strip_prefix(folder)?.to_owned(), bytes));
                    }
                }
            }
        }
        files.sort();
        Ok(files
            .into_iter()
            .filter(|(path, _)| is_part(path))
            .map(|(path, bytes)| (path.to_string_lossy().into_owned(), bytes))
            .collect())
    }

    /// What `solution/` holds, by path.
    pub fn solution(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let inside = |(path, bytes): (String, Vec<u8>)| Some((path.strip_prefix("solution/")?.to_owned(), bytes));
        Ok(self.files()?.into_iter().filter_map(inside).collect())
    }

    /// Reads a file and checks it. A mistake is reported with its line.
    pub fn parse<T>(&self, file: &str, check: impl FnOnce(&str) -> Checked<T>) -> Result<T> {
        let text = self.read(file)?;
        check(&text).map_err(|mistake| {
            bad_input(format!("{}:{}: {}", self.describe(file), text::line_of(&text, mistake.offset), mistake.cause))
        })
    }

    pub fn read(&self, file: &str) -> Result<String> {
        Ok(text::decode(&self.bytes(file)?))
    }

    pub fn bytes(&self, file: &str) -> Result<Vec<u8>> {
        self.contents(file).map_err(|error| self.unreadable(file, &error))
    }

    pub fn has(&self, file: &str) -> bool {
        !self.contents(file).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    fn contents(&self, file: &str) -> io::Result<Vec<u8>> {
        let held = match self {
            Self::OnDisk(folder) => return fs::read(folder.join(file)),
            Self::BuiltIn(name) => BUILT_IN.get_file(format!("{name}/{file}")).map(|file| file.contents().to_vec()),
            Self::InMemory(held) => held.get(file).cloned(),
        };
        held.ok_or(io::ErrorKind::NotFound.into())
    }

    fn unreadable(&self, file: &str, error: &io::Error) -> anyhow::Error {
        bad_input(format!("cannot read {}: {error}", self.describe(file)))
    }
}
