//! Docstrings and names.

use super::outline::{Definition, Outline};
use super::syntax;
use crate::calls::Review;
use crate::languages::python::assignment::PythonAssignment;
use crate::record::{Check, Location};
use crate::source::Sources;
use crate::text::line_of;

fn docstrings(outline: &Outline) -> Vec<(Location, bool)> {
    let is_public = |it: &&Definition| !it.name.starts_with('_') && !it.has_decorator("setter") && it.name != "main";
    let functions =
        outline.definitions.iter().filter(is_public).map(|it| (it.subject(), &it.file, it.line, &it.docstring));
    let classes = outline.classes.iter().map(|it| (it.name.clone(), &it.file, it.line, &it.docstring));
    let is_written = |docstring: &Option<String>| docstring.as_ref().is_some_and(|text| !text.trim().is_empty());
    functions
        .chain(classes)
        .map(|(name, file, line, text)| (Location::with_detail(file, line, name), is_written(text)))
        .collect()
}

/// `given` holds the names that the assignment prescribes.
fn names(sources: &Sources, outline: &Outline, given: &[&str]) -> Vec<Location> {
    let mut seen = Vec::new();
    let mut places = Vec::new();
    for (file, source) in sources {
        for name in syntax::names(source).into_iter().filter(|name| name.is_bound && !given.contains(&name.text)) {
            let line = line_of(source, name.span.start);
            let is_imported = source.lines().nth(line - 1).is_some_and(|text| text.contains("import "));
            let is_mixed = name.text.contains(char::is_uppercase) && name.text.contains(char::is_lowercase);
            let advice = match outline.class(name.text) {
                Some(_)
                    if name.text.trim_start_matches('_').contains('_') || name.text.starts_with(char::is_lowercase) =>
                {
                    "CapWords"
                }
                None if is_mixed && !is_imported => "snake_case",
                _ => continue,
            };
            if !seen.contains(&name.text) {
                seen.push(name.text);
                places.push(Location::with_detail(file, line, format!("`{}` should be in {advice}", name.text)));
            }
        }
    }
    places
}

pub fn checks(assignment: &PythonAssignment, sources: &Sources, outline: &Outline) -> Vec<Check> {
    let mut given = Vec::new();
    for function in &assignment.functions {
        given.extend(
            function.subject().split('.').chain(function.parameters.iter().map(|it| it.name.get_ref().as_str())),
        );
    }
    Review::checks(&assignment.tables, || Review {
        key: "docstrings",
        comment: "docstring",
        documented: docstrings(outline),
        convention: "PEP 8",
        poor_names: names(sources, outline, &given),
        has_code: !outline.definitions.is_empty(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_students_own_names_and_public_functions_are_held_to_the_rules() {
        let source = "from typing import List\nLIMIT = 1\ndef isOdd(n):\n    'Doc.'\n    myValue = n\nclass my_bag: pass\ndef _help(): pass\n";
        let sources: Sources = [("a.py".to_owned(), source.to_owned())].into();
        let outline = Outline::of(&sources);
        assert!(names(&sources, &outline, &["isOdd"]).iter().map(|it| it.line).eq([5, 6]));
        assert!(docstrings(&outline).iter().filter(|(_, is_written)| !is_written).map(|(it, _)| it.line).eq([6]));
    }
}
