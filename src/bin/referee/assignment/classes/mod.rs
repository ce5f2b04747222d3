//! Assignments of C++ classes.

pub mod model;
mod schema;
mod validate;

use anyhow::Result;

use super::{Folder, MANIFEST};
use model::ClassAssignment;

pub fn load(folder: &Folder) -> Result<ClassAssignment> {
    let mut assignment = folder.parse(MANIFEST, validate::assignment)?;
    let read = |file: &str| Ok((file.to_owned(), folder.read(&format!("solution/{file}"))?));
    assignment.solution = assignment.files().into_iter().map(read).collect::<Result<_>>()?;
    Ok(assignment)
}
