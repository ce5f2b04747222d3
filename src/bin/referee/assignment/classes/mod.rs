//! Assignments of C or C++ functions and classes.

mod api;
mod constraints;
mod files;
mod members;
pub mod model;
pub mod order;
mod rubric;
mod rulings;
mod schema;
mod type_names;
pub mod types;
mod validate;
mod values;
pub mod written_tests;

use anyhow::Result;

use super::{Folder, MANIFEST};
use crate::exit::bad_input;
use crate::languages::cpp::syntax::kinds;
pub(super) use constraints::demand_of;
use model::ClassAssignment;
pub(super) use schema::Constraint as WrittenConstraint;

/// The scripts that the instructor gave.
pub const EXAMPLES: &str = "examples.calls";
/// The scripts that `init` kept for the code that they reach.
pub const FOUND: &str = "found.calls";

pub fn load(folder: &Folder) -> Result<ClassAssignment> {
    let mut assignment = folder.parse(MANIFEST, validate::assignment)?;
    let files = assignment.files().into_iter();
    assignment.solution =
        files.map(|file| Ok((file.to_owned(), read(&assignment, folder, file)?))).collect::<Result<_>>()?;
    for file in assignment.provided.iter().filter(|file| !kinds::is_source(file)) {
        assignment.data.insert(file.clone(), folder.bytes(&format!("solution/{file}"))?);
    }
    for file in [EXAMPLES, FOUND].into_iter().filter(|file| folder.has(file)) {
        assignment.examples.insert(folder.describe(file), folder.read(file)?);
    }
    Ok(assignment)
}

/// The solution's version of a file of code.
fn read(assignment: &ClassAssignment, folder: &Folder, file: &str) -> Result<String> {
    let mut members = assignment.members.iter();
    if let Some(test) = members.find(|it| assignment.is_test(file) && assignment.classes[it.class].source == file) {
        let path = file.replacen(written_tests::PREFIX, &format!("{}/", written_tests::FOLDER), 1);
        let program = written_tests::with_main_as(&test.name, &folder.read(&path)?);
        return program.ok_or_else(|| bad_input(format!("{}: a test needs an `int main()`", folder.describe(&path))));
    }
    let stand_in = assignment.optional_sources().find(|(name, _)| *name == file).map(|(_, text)| text);
    folder.read(&format!("solution/{file}")).or_else(|error| stand_in.ok_or(error))
}
