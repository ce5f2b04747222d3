use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::MANIFEST;
use super::checked::Checked;
use crate::exit::bad_input;
use crate::{spelling, text};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fixtures/assignments");

/// Where an assignment's files are.
pub enum Folder {
    BuiltIn(String),
    OnDisk(PathBuf),
}

impl Folder {
    pub fn find(name_or_path: &str) -> Result<Self> {
        let names: Vec<&str> = BUILT_IN.dirs().filter_map(|folder| folder.path().to_str()).collect();
        let path = Path::new(name_or_path);
        if names.contains(&name_or_path) {
            Ok(Self::BuiltIn(name_or_path.to_owned()))
        } else if path.is_dir() {
            Ok(Self::OnDisk(path.to_owned()))
        } else if let Some(folder) = path.parent().filter(|_| path.ends_with(MANIFEST)) {
            Ok(Self::OnDisk(folder.to_owned()))
        } else {
            let (list, hint) = (names.join(", "), spelling::suggestion(name_or_path, names.iter().copied()));
            Err(bad_input(format!("`{name_or_path}` is neither a folder nor a built-in assignment ({list}){hint}")))
        }
    }

    pub fn describe(&self, file: &str) -> String {
        match self {
            Self::BuiltIn(name) => format!("{name}/{file}"),
            Self::OnDisk(folder) => folder.join(file).display().to_string(),
        }
    }

    /// Reads a file and checks it. A mistake is reported with its line.
    pub(super) fn parse<T>(&self, file: &str, check: impl FnOnce(&str) -> Checked<T>) -> Result<T> {
        let text = self.read(file)?;
        check(&text).map_err(|mistake| {
            bad_input(format!("{}:{}: {}", self.describe(file), text::line_of(&text, mistake.offset), mistake.cause))
        })
    }

    pub fn read(&self, file: &str) -> Result<String> {
        let bytes = match self {
            Self::BuiltIn(name) => {
                let embedded = BUILT_IN.get_file(format!("{name}/{file}"));
                embedded.map(|file| file.contents().to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
            }
            Self::OnDisk(folder) => fs::read(folder.join(file)),
        };
        let text = bytes.and_then(|bytes| text::decode(&bytes));
        text.map_err(|error| bad_input(format!("cannot read {}: {error}", self.describe(file))))
    }
}
