//! Assignments of C++ classes.

mod api;
pub mod model;
mod rubric;
mod schema;
mod type_names;
pub mod types;
mod validate;
mod values;

use anyhow::Result;

use super::{Folder, MANIFEST};
use model::ClassAssignment;

pub fn load(folder: &Folder) -> Result<ClassAssignment> {
    let mut assignment = folder.parse(MANIFEST, validate::assignment)?;
    let read = |file: &str| {
        let stand_in = assignment.optional_sources().find(|(name, _)| *name == file).map(|(_, text)| text);
        Ok((file.to_owned(), folder.read(&format!("solution/{file}")).or_else(|error| stand_in.ok_or(error))?))
    };
    assignment.solution = assignment.files().into_iter().map(read).collect::<Result<_>>()?;
    Ok(assignment)
}
