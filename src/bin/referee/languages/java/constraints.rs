//! Judges forbidden and required constructs, through fields and the student's own helpers.

use super::assignment::JavaAssignment;
use super::description::{Member, simple_name};
use super::matcher::Matcher;
use super::run::helpers;
use super::syntax::{Code, Definition, Field, Outline};
use crate::manifest::constraint::{Constraint, Construct};
use crate::record::{Check, Location};
use crate::source::graph::{has, reachable};

const LOOPS: [&str; 4] = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];

/// Where some code uses a name, as `ArrayList`, `java.util.ArrayList`, `sort` or `Arrays.sort`.
fn line_with(code: &Code, name: &str) -> Option<usize> {
    let mut parts = name.rsplit('.');
    let line = code.names.get(parts.next()?).copied();
    let class = parts.next().filter(|part| part.starts_with(char::is_uppercase));
    line.filter(|_| class.is_none_or(|class| code.names.contains_key(class)))
}

fn line_of_use(construct: &Construct, outline: &Outline, definition: &Definition) -> Option<usize> {
    let (code, fields) = (&definition.code, outline.fields_used(definition));
    match construct {
        Construct::Loop => LOOPS.iter().filter_map(|kind| code.kinds.get(kind)).min().copied(),
        Construct::Recursion => has(&reachable(outline.callees(definition), |it| outline.callees(it)), definition)
            .then_some(definition.line),
        Construct::Global => {
            let mut globals = fields.iter().filter(|field| field.is("static") && !field.is("final"));
            globals.find_map(|field| code.names.get(&field.name).copied())
        }
        Construct::Name(name) => {
            // A class or a method of the student's own is not the library's.
            let is_own = outline.classes.iter().any(|it| it.name() == name)
                || outline.callees(definition).iter().any(|it| it.name == *name);
            let has_it = |field: &&&Field| {
                line_with(&field.code, name).is_some() || field.r#type.simple_name() == simple_name(name)
            };
            let through_a_field =
                || fields.iter().find(has_it).map(|it| code.names.get(&it.name).copied().unwrap_or(definition.line));
            line_with(code, name).or_else(through_a_field).filter(|_| !is_own)
        }
        Construct::Goto | Construct::Header(_) => None,
    }
}

pub fn checks(assignment: &JavaAssignment, matcher: &Matcher<'_>) -> Vec<Check> {
    let outline = matcher.outline;
    let check = |constraint: &Constraint| {
        let is_within = |it: &&Member| {
            constraint.part.as_ref().is_none_or(|part| *part == it.subject() || part == simple_name(&it.class))
        };
        let roots = assignment.operations.members.iter().filter(is_within).filter_map(|it| matcher.definition(it));
        // Another graded method has constraints of its own, and what was provided has none.
        let mut scope: Vec<&Definition> = roots.flat_map(|root| helpers(assignment, matcher, root)).collect();
        scope.retain(|it| !assignment.solution.provided.contains_key(&outline.class_of(it).file));
        let used = |it: &&Definition| {
            Some(Location::new(&outline.class_of(it).file, line_of_use(&constraint.construct, outline, it)?))
        };
        let start = scope.iter().find(|it| !it.is_implicit).map(|it| outline.location(it));
        constraint.check(start, scope.iter().filter_map(used).collect())
    };
    assignment.constraints.iter().map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_construct_is_seen_through_fields_and_not_in_text_or_as_the_students_own() {
        let name = |name: &str| Construct::Name(name.to_owned());
        for (construct, members, is_used) in [
            (name("java.util.ArrayList"), "List<A> all = new ArrayList<>(); int f() { return all.size(); }", true),
            (name("ArrayList"), "int f() { return \"ArrayList\".length(); } // ArrayList\n", false),
            (name("Arrays.sort"), "void f(int[] a) { Arrays.sort(a); }", true),
            (name("sort"), "void f(int[] a) { sort(a); } void sort(int[] a) {}", false),
            (Construct::Recursion, "void f() { g(); } void g() { f(); }", true),
            (Construct::Recursion, "List<A> all; void f() { all.f(); }", false),
            (Construct::Global, "static int n; void f() { n++; }", true),
            (Construct::Loop, "void f() { do {} while (true); }", true),
        ] {
            let outline = Outline::of_text(&format!("class A {{ {members} }}"));
            assert_eq!(line_of_use(&construct, &outline, outline.named("A.f")).is_some(), is_used, "{members}");
        }
    }
}
