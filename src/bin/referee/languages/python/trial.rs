//! Tells which of the solution's code a call reaches.

use std::collections::BTreeSet;

use anyhow::Result;
use tree_sitter::Node;

use super::assignment::is_module;
use super::grader::Grader;
use super::reference::{Reference, without_tests};
use super::session::Role;
use super::syntax;
use crate::calls::{Sources, Traced};
use crate::record::Location;

/// How worker.py packs a file and a line into one number.
const FILE_SHIFT: u32 = 28;
const LINE_MASK: u32 = 0x3fff;

/// Whether a node is tested for its truth.
fn is_decision(node: Node<'_>) -> bool {
    let Some(parent) = node.parent().filter(|_| node.is_named() && node.kind() != "comment") else { return false };
    let is_tested = match parent.kind() {
        "if_statement" | "elif_clause" | "while_statement" => syntax::is_field(node, "condition"),
        "conditional_expression" => node.prev_sibling().is_some_and(|before| before.kind() == "if"),
        "if_clause" => true,
        "boolean_operator" => syntax::is_field(node, "left") || is_decision(parent),
        "parenthesized_expression" | "not_operator" => is_decision(parent),
        _ => false,
    };
    is_tested && syntax::ancestors(node).any(|outer| outer.kind() == "function_definition")
}

/// The source with each decision passed through the driver's `__decided__`, on the same lines. They are numbered on from `count`.
fn with_decisions(source: &str, count: &mut u32) -> String {
    let Some(tree) = syntax::parse(source) else { return source.to_owned() };
    let mut insertions = Vec::new();
    for node in syntax::descendants(tree.root_node()).into_iter().filter(|node| is_decision(*node)) {
        *count += 1;
        insertions
            .extend([(node.start_byte(), format!(" __decided__({count}, (")), (node.end_byte(), "))".to_owned())]);
    }
    insertions.sort_by_key(|(at, _)| *at);
    let mut instrumented = source.to_owned();
    for (at, text) in insertions.into_iter().rev() {
        instrumented.insert_str(at, &text);
    }
    instrumented
}

impl Grader<'_> {
    pub(super) fn with_coverage(&self, sources: &Sources) -> Result<Traced<'_>> {
        let assignment = self.interface.assignment;
        let sources = without_tests(sources, assignment);
        let mut count = 0;
        let instrumented =
            sources.iter().map(|(file, source)| (file.clone(), with_decisions(source, &mut count))).collect();
        let trace = |sources| Reference::new(self.session(Role::TracedSolution)?, sources);
        let traced = trace(&instrumented).or_else(|_| trace(&sources))?;
        // A decision has no line. A line is one branch, from whichever other it is reached.
        let branch = |code: u32| {
            Some(if code & LINE_MASK == 0 { code } else { code >> FILE_SHIFT << FILE_SHIFT | code & LINE_MASK })
        };
        let provided = assignment.tables.provided.keys().filter(|file| is_module(file));
        let files: BTreeSet<String> = sources.keys().chain(provided).cloned().collect();
        let line = move |code: u32| {
            let file = files.iter().nth((code >> FILE_SHIFT) as usize).filter(|_| code & LINE_MASK != 0)?;
            Some(Location::new(file, (code & LINE_MASK) as usize))
        };
        Ok(Traced { subject: Box::new(traced), branch: Box::new(branch), line: Box::new(line) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_decision_is_counted_and_no_line_moves() {
        let instrumented = with_decisions("def f(a, b):\n    return 1 if a or b else a and b\n", &mut 0);
        assert_eq!(instrumented.matches("__decided__").count(), 4, "{instrumented}");
        assert_eq!((instrumented.lines().count(), syntax::first_error(&instrumented)), (2, None));
    }
}
