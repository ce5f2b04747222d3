//! Loads an assignment: its own file, and what the survey reads from its solution.

use anyhow::Result;

use super::describe::describe;
use super::usage::add_constants;
use crate::exit::bad_input;
use crate::languages::cpp::assignment::{ClassAssignment, validate, written_tests};
use crate::manifest::calls::Calls;
use crate::manifest::{MANIFEST, SOLUTION, solution_folder};
use crate::source::kinds;
use crate::text;

pub fn load(calls: &Calls) -> Result<ClassAssignment> {
    let mut assignment = calls.folder.parse(MANIFEST, |text| {
        let description = match &calls.kit {
            _ if calls.is_described => String::new(),
            Some(kit) => kit.description.clone(),
            None => describe(calls)?,
        };
        validate::assignment(text, description, calls)
    })?;
    assignment.kit.clone_from(&calls.kit);
    for member in &mut assignment.members {
        member.entry = calls.functions.iter().position(|entry| entry.declares(&member.declaration));
    }
    let files = assignment.files().into_iter();
    assignment.solution =
        files.map(|file| Ok((file.to_owned(), read(&assignment, calls, file)?))).collect::<Result<_>>()?;
    for file in assignment.provided.iter().filter(|file| !kinds::is_source(file)) {
        assignment.data.insert(file.clone(), calls.folder.bytes(&format!("{SOLUTION}/{file}"))?);
    }
    for (place, files) in calls.solutions.iter().enumerate().skip(1) {
        let mut sources = assignment.solution.clone();
        for file in assignment.wanted_files() {
            let only_one = files.values().next().filter(|_| files.len() == 1 && assignment.wanted_files().len() == 1);
            match files.get(file).or(only_one) {
                Some(bytes) => _ = sources.insert(file.to_owned(), text::decode(bytes)),
                None if kinds::is_header(file) || assignment.is_optional(file) => {}
                None => {
                    return Err(bad_input(format!("{} has no {file}", calls.folder.describe(&solution_folder(place)))));
                }
            }
        }
        assignment.other_solutions.push(sources);
    }
    if !calls.is_described {
        add_constants(&mut assignment);
    }
    Ok(assignment)
}

/// The solution's version of a file of code.
fn read(assignment: &ClassAssignment, calls: &Calls, file: &str) -> Result<String> {
    let folder = &calls.folder;
    let mut members = assignment.members.iter();
    if let Some(test) = members.find(|it| assignment.is_test(file) && assignment.classes[it.class].source == file) {
        let path = written_tests::as_written(file);
        let program = written_tests::with_main_as(&test.name, &folder.read(&path)?);
        return program.ok_or_else(|| bad_input(format!("{}: a test needs an `int main()`", folder.describe(&path))));
    }
    let stand_in = assignment.optional_sources().find(|(name, _)| *name == file).map(|(_, text)| text);
    let own = calls.solutions[0].get(file).map(|bytes| text::decode(bytes));
    own.or(stand_in).map_or_else(|| folder.read(&format!("{SOLUTION}/{file}")), Ok)
}
