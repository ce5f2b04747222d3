//! Judges forbidden and required constructs, through aliases and the student's own helpers.

use super::outline::{Code, Definition, Outline};
use crate::languages::python::assignment::{Function, PythonAssignment};
use crate::manifest::constraint::{Constraint, Construct};
use crate::record::{Check, Location};
use crate::source::graph;

const LOOPS: [&str; 3] = ["for_statement", "while_statement", "for_in_clause"];

pub fn checks(assignment: &PythonAssignment, outline: &Outline) -> Vec<Check> {
    let graded: Vec<_> = assignment.functions.iter().filter_map(|function| outline.definition_of(function)).collect();
    let check = |constraint: &Constraint| {
        let is_within = |it: &&Function| {
            constraint
                .part
                .as_deref()
                .is_none_or(|part| [it.subject(), it.file.get_ref()].contains(&part) || it.class() == Some(part))
        };
        let roots = assignment.functions.iter().filter(is_within).filter_map(|it| outline.definition_of(it));
        // Another graded function has constraints of its own.
        let scope: Vec<_> = roots.flat_map(|root| outline.with_helpers(root, |it| !graph::has(&graded, it))).collect();
        constraint.check(scope.first().map(|it| it.location()), uses_of(&constraint.construct, outline, &scope))
    };
    assignment.constraints.iter().map(check).collect()
}

/// Where some code uses a name, as `sorted`, `math`, `math.sqrt` or `list.sort`.
fn line_with(code: &Code, name: &str) -> Option<usize> {
    let line = |name: &str| code.names.get(name).copied();
    match name.rsplit_once('.') {
        Some((owner, member)) => line(&format!(".{member}")).or(line(member).filter(|_| line(owner).is_some())),
        None => line(name).or(line(&format!(".{name}")).filter(|_| code.called.contains(&format!(".{name}")))),
    }
}

fn uses_of(construct: &Construct, outline: &Outline, scope: &[&Definition]) -> Vec<Location> {
    let mut uses = Vec::new();
    for definition in scope {
        let first_of = |kinds: &[&str]| kinds.iter().filter_map(|kind| definition.code.kinds.get(kind)).min().copied();
        let line = match construct {
            Construct::Loop => first_of(&LOOPS),
            Construct::Global => first_of(&["global_statement"]),
            Construct::Recursion => {
                let is_recursive = outline.reach(definition, |_| true).iter().any(|it| std::ptr::eq(*it, *definition));
                (is_recursive || definition.has_recursive_inner).then_some(definition.line)
            }
            Construct::Name(name) => {
                // A function of the student's own hides the built-in one, but no method of a list.
                let is_own =
                    outline.find(name, false).is_some() && !definition.code.called.contains(&format!(".{name}"));
                let globals = outline.globals_of(&[&definition.code]);
                let through = globals.iter().filter(|it| !it.is_import || imports_it(it, name, &definition.code));
                uses.extend(through.filter_map(|it| Some(Location::new(&it.file, line_with(&it.code, name)?))));
                line_with(&definition.code, name).filter(|_| !is_own)
            }
            Construct::Goto | Construct::Header(_) => None,
        };
        uses.extend(line.map(|line| Location::new(&definition.file, line)));
    }
    uses
}

/// `from math import floor, sqrt` is a use of `math` for code that uses either, and of `sqrt` only if it uses that.
fn imports_it(import: &super::outline::Statement, name: &str, code: &Code) -> bool {
    let member = name.rsplit('.').next().unwrap_or(name);
    import.module.as_deref() == Some(name)
        || import.code.kinds.contains_key("aliased_import")
        || code.names.contains_key(member)
}

#[cfg(test)]
mod tests {
    use super::super::outline::tests::outline;
    use super::*;

    fn uses(construct: Construct, source: &str) -> bool {
        let outline = outline(source);
        let root = outline.find("f", false).unwrap();
        !uses_of(&construct, &outline, &outline.with_helpers(root, |_| true)).is_empty()
    }

    #[test]
    fn a_name_is_seen_through_aliases_and_helpers_and_not_in_text_or_as_a_variable() {
        for (name, source, is_used) in [
            ("sorted", "order = sorted\ndef g(a): return order(a)\ndef f(a): return g(a)", true),
            ("sorted", "def f(a):\n    sorted = 'sorted(a)' # sorted\n    return sorted\nprint(sorted([]))", false),
            ("sort", "def f(a): a.sort()", true),
            ("math", "from math import sqrt as root\ndef f(a): return root(a)", true),
            ("math.sqrt", "from math import floor, sqrt\ndef f(a): return floor(a)", false),
            ("math.sqrt", "from math import floor, sqrt\ndef f(a): return sqrt(a)", true),
            ("math", "def f(a):\n    import math\n    return math.e", true),
        ] {
            assert_eq!(uses(Construct::Name(name.to_owned()), source), is_used, "{source}");
        }
    }

    #[test]
    fn recursion_may_be_in_a_helper_or_an_inner_function() {
        assert!(uses(Construct::Recursion, "def g(n): return g(n - 1)\ndef f(n): return g(n)"));
        assert!(uses(Construct::Recursion, "def f(n):\n    def go(k): return go(k)\n    return go(n)"));
        assert!(!uses(Construct::Recursion, "def f(n):\n    def go(k): return k\n    return go(n)"));
        assert!(uses(Construct::Loop, "def f(a): return [x for x in a]"));
    }
}
