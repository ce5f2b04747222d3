//! Javadoc and names.

use std::collections::BTreeSet;

use super::assignment::JavaAssignment;
use super::description::simple_name;
use super::syntax::{Definition, Outline};
use crate::calls::Review;
use crate::record::Location;
use crate::source::Sources;

/// Whether a comment says anything beyond its tags.
fn has_words(comment: Option<&String>) -> bool {
    let lines =
        comment.into_iter().flat_map(|it| it.lines()).map(|line| line.trim_start_matches([' ', '\t', '/', '*']));
    lines
        .take_while(|line| !line.starts_with('@') || line.starts_with("@return "))
        .any(|it| it.contains(char::is_alphabetic))
}

/// An overriding method inherits its comment.
fn documented(outline: &Outline) -> Vec<(Location, bool)> {
    let classes = outline.classes.iter().filter(|class| !class.is("private"));
    let classes =
        classes.map(|it| (Location::with_detail(&it.file, it.line, it.name()), has_words(it.comment.as_ref())));
    let is_public = |it: &&Definition| {
        !it.is_implicit
            && !it.is_main()
            && !it.is("private")
            && !it.is("@Override")
            && !outline.class_of(it).is("private")
    };
    let definitions = outline.definitions.iter().filter(is_public);
    let place = |it: &Definition| Location { detail: outline.subject(it), ..outline.location(it) };
    classes.chain(definitions.map(|it| (place(it), has_words(it.comment.as_ref())))).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Class,
    /// It is final, so it may be named as a constant or as a variable.
    Final,
    Other,
}

/// Each name that the code declares, with its place.
fn names(outline: &Outline) -> Vec<(&str, Role, Location)> {
    let mut all = Vec::new();
    for class in &outline.classes {
        let at = |line| Location::new(&class.file, line);
        all.push((class.name(), Role::Class, at(class.line)));
        all.extend(
            class
                .fields
                .iter()
                .map(|it| (&*it.name, if it.is("final") { Role::Final } else { Role::Other }, at(it.line))),
        );
        for definition in outline.definitions_in(class).filter(|it| !it.is_implicit) {
            all.extend((!definition.is_constructor).then(|| (&*definition.name, Role::Other, at(definition.line))));
            all.extend(definition.code.locals.iter().map(|(it, line)| (&*it.name, Role::Final, at(*line))));
        }
    }
    all
}

/// `given` holds the names that the assignment prescribes.
fn poor_names(outline: &Outline, given: &[&str]) -> Vec<Location> {
    let mut seen = BTreeSet::new();
    let mut places = Vec::new();
    for (name, role, place) in names(outline).into_iter().filter(|(name, ..)| !given.contains(name)) {
        let is_a_constant = role == Role::Final && !name.contains(char::is_lowercase);
        let starts_right = name.starts_with(char::is_uppercase) == (role == Role::Class);
        if !is_a_constant && (!starts_right || name.contains('_')) && seen.insert(name) {
            let advice = if role == Role::Class { "UpperCamelCase" } else { "lowerCamelCase" };
            places.push(Location { detail: format!("`{name}` should be in {advice}"), ..place });
        }
    }
    places
}

/// Of the files as they were handed in, so that a method which does not compile is marked too.
pub fn review(assignment: &JavaAssignment, sources: &Sources) -> Review<'static> {
    let outline = Outline::of(sources);
    let mut given = Vec::new();
    for member in &assignment.operations.members {
        given.extend([simple_name(&member.class), &member.name]);
        given.extend(member.parameters.iter().map(|parameter| parameter.name.as_str()));
    }
    Review {
        key: "javadoc",
        comment: "Javadoc comment",
        documented: documented(&outline),
        convention: "Java's conventions",
        poor_names: poor_names(&outline, &given),
        has_code: outline.definitions.iter().any(|definition| !definition.is_implicit),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_students_own_names_and_public_methods_are_held_to_the_rules() {
        let outline = Outline::of_text(
            "/** A bag. */ class my_bag { static final int MOST = 1;\n int Count;\n/** @param n */ void Add(int n) {\n int new_size; }\n\
             private void help() {} @Override public String toString() {} /** @return its size */ int size() {} }",
        );
        assert_eq!(poor_names(&outline, &["Add"]).iter().map(|it| it.line).collect::<Vec<_>>(), [1, 2, 4]);
        let found: Vec<_> = documented(&outline).into_iter().map(|(place, has_one)| (place.detail, has_one)).collect();
        assert_eq!(found, [("my_bag".into(), true), ("my_bag.Add".into(), false), ("my_bag.size".into(), true)]);
    }
}
