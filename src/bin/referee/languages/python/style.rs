//! Docstrings and names.

use super::outline::{Definition, Outline};
use super::syntax;
use crate::languages::python::assignment::PythonAssignment;
use crate::points::Points;
use crate::record::{Check, Finding, Judgement, Kind, Location};
use crate::source::Sources;
use crate::text::line_of;

/// Each badly chosen name costs this share of the points.
const SHARE_OF_A_NAME: f64 = 0.25;

fn docstrings(outline: &Outline) -> Judgement {
    let is_public = |it: &&Definition| !it.name.starts_with('_') && !it.has_decorator("setter") && it.name != "main";
    let functions =
        outline.definitions.iter().filter(is_public).map(|it| (it.subject(), &it.file, it.line, &it.docstring));
    let classes = outline.classes.iter().map(|it| (it.name.clone(), &it.file, it.line, &it.docstring));
    let all: Vec<_> = functions.chain(classes).collect();
    if all.is_empty() {
        return Judgement::Blocked(Finding::new("there is no code of yours to check here"));
    }
    let bare = all.iter().filter(|(.., docstring)| docstring.as_ref().is_none_or(|text| text.trim().is_empty()));
    let places: Vec<_> = bare
        .map(|(name, file, line, _)| Location::with_detail(file, *line, format!("{name} has no docstring")))
        .collect();
    if places.is_empty() {
        return Judgement::Passed;
    }
    let message = format!("{} of {} functions and classes have no docstring", places.len(), all.len());
    Judgement::Failed(1.0 - places.len() as f64 / all.len() as f64, Finding::new(message).at(places))
}

/// `given` holds the names that the assignment prescribes.
fn names(sources: &Sources, outline: &Outline, given: &[&str]) -> Judgement {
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
    if places.is_empty() {
        return Judgement::Passed;
    }
    let share = 1.0 - SHARE_OF_A_NAME * places.len() as f64;
    Judgement::Failed(share.max(0.0), Finding::new("some names do not follow PEP 8").at(places))
}

pub fn checks(assignment: &PythonAssignment, sources: &Sources, outline: &Outline) -> Vec<Check> {
    let mut checks = Vec::new();
    if assignment.docstring_points > Points::ZERO {
        checks.push(Check::new(
            Kind::Documentation,
            "docstrings",
            "all files",
            assignment.docstring_points,
            docstrings(outline),
        ));
    }
    if assignment.naming_points > Points::ZERO {
        let mut given = Vec::new();
        for function in &assignment.functions {
            given.extend(
                function.subject().split('.').chain(function.parameters.iter().map(|it| it.name.get_ref().as_str())),
            );
        }
        let judgement = if outline.definitions.is_empty() {
            Judgement::Blocked(Finding::new("there is no code of yours to check here"))
        } else {
            names(sources, outline, &given)
        };
        checks.push(Check::new(Kind::Style, "names", "all files", assignment.naming_points, judgement));
    }
    checks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_students_own_names_and_public_functions_are_held_to_the_rules() {
        let source = "from typing import List\nLIMIT = 1\ndef isOdd(n):\n    'Doc.'\n    myValue = n\nclass my_bag: pass\ndef _help(): pass\n";
        let sources: Sources = [("a.py".to_owned(), source.to_owned())].into();
        let outline = Outline::of(&sources);
        let lines = |judgement| match judgement {
            Judgement::Failed(_, finding) => finding.locations.iter().map(|it: &Location| it.line).collect::<Vec<_>>(),
            _ => Vec::new(),
        };
        assert_eq!(lines(names(&sources, &outline, &["isOdd"])), [5, 6]);
        assert_eq!(lines(docstrings(&outline)), [6]);
    }
}
