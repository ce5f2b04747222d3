//! `assignment.toml`, validated once into types.

mod folder;
mod model;
mod schema;
mod validate;

use anyhow::Result;

use crate::cache::Key;
use crate::exit::bad_input;
use crate::text;
use folder::Folder;
pub use model::*;

const MANIFEST: &str = "assignment.toml";

/// A mistake in `assignment.toml`, at a byte offset.
struct Mistake {
    offset: usize,
    cause: String,
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self { offset: error.span().map_or(0, |span| span.start), cause: error.message().trim().to_owned() }
    }
}

impl Assignment {
    /// Loads a built-in assignment by name, or the one in a folder.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let folder = Folder::find(name_or_path)?;
        let manifest = folder.read(MANIFEST)?;
        let located = |mistake: Mistake| {
            let line = text::line_of(&manifest, mistake.offset);
            bad_input(format!("{}:{line}: {}", folder.describe(MANIFEST), mistake.cause))
        };
        let mut assignment = validate::assignment(&manifest).map_err(located)?;
        let read = |file: &str| Ok((file.to_owned(), folder.read(&format!("solution/{file}"))?));
        assignment.solution = assignment.files().into_iter().map(read).collect::<Result<_>>()?;
        assignment.hash = Key::default().with(&manifest).with_all(assignment.solution.values()).hex();
        Ok(assignment)
    }
}
