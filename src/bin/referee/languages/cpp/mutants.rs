//! Small changes to a solution, made on its syntax tree, each of which good tests should notice.

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::files::extension;
use crate::languages::cpp::syntax::outline::Outline;
use crate::languages::cpp::syntax::{Sources, Span, edit, tree};
use crate::languages::python;
use crate::text::line_of;

pub struct Mutant {
    pub file: String,
    pub kind: &'static str,
    pub span: Span,
    pub replacement: String,
}

/// What a mutant changes. It has no line number, so that a dismissal outlives other edits.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    #[serde(default)]
    pub function: String,
    pub from: String,
    pub to: String,
}

pub const OPERATORS: [(&str, &str, &str); 19] = [
    ("==", "!=", "comparison"),
    ("!=", "==", "comparison"),
    ("<", ">=", "comparison"),
    ("<=", ">", "comparison"),
    (">", "<=", "comparison"),
    (">=", "<", "comparison"),
    ("<", "<=", "boundary"),
    ("<=", "<", "boundary"),
    (">", ">=", "boundary"),
    (">=", ">", "boundary"),
    ("&&", "||", "logic"),
    ("||", "&&", "logic"),
    ("+", "-", "arithmetic"),
    ("-", "+", "arithmetic"),
    ("*", "/", "arithmetic"),
    ("/", "*", "arithmetic"),
    ("%", "*", "arithmetic"),
    ("+=", "-=", "arithmetic"),
    ("-=", "+=", "arithmetic"),
];

fn is_inside(node: Node<'_>, kinds: &[&str]) -> bool {
    std::iter::successors(node.parent(), Node::parent).any(|outer| kinds.contains(&outer.kind()))
}

pub fn other_numbers(written: &str) -> Vec<String> {
    match (written.parse::<i64>(), written.trim_end_matches('f').parse::<f64>()) {
        (Ok(whole), _) => [whole.saturating_add(1), whole.saturating_sub(1)].map(|other| other.to_string()).into(),
        (_, Ok(real)) => vec![format!("{:?}", real + 1.0)],
        _ => vec![format!("({written} + 1)")],
    }
}

/// Each change to one node: its kind, what it replaces, and with what.
fn changes(node: Node<'_>, source: &str) -> Vec<(&'static str, Span, String)> {
    let text = |node: Node<'_>| &source[node.byte_range()];
    let whole = |kind, replacement: String| (kind, node.byte_range(), replacement);
    let literal = |kind| if is_inside(node, &["optional_parameter_declaration"]) { "default argument" } else { kind };
    match (node.kind(), node.child_by_field_name("operator")) {
        ("binary_expression" | "assignment_expression", Some(operator)) => {
            let fitting = OPERATORS.iter().filter(|(from, ..)| *from == text(operator));
            fitting.map(|(_, to, kind)| (*kind, operator.byte_range(), (*to).to_owned())).collect()
        }
        ("update_expression", Some(operator)) => {
            vec![("arithmetic", operator.byte_range(), if text(operator) == "++" { "--" } else { "++" }.to_owned())]
        }
        ("unary_expression", Some(operator)) if matches!(text(operator), "!" | "-") => {
            vec![(literal("negation"), operator.byte_range(), String::new())]
        }
        ("if_statement" | "conditional_expression", _) => {
            let condition = node
                .child_by_field_name("condition")
                .map(|clause| clause.child_by_field_name("value").unwrap_or(clause));
            // A comparison and a `!` are negated already.
            let is_plain = |condition: &Node<'_>| {
                condition.child_by_field_name("operator").is_none_or(|operator| matches!(text(operator), "&&" | "||"))
            };
            condition
                .filter(is_plain)
                .map(|condition| ("negation", condition.byte_range(), format!("!({})", text(condition))))
                .into_iter()
                .collect()
        }
        ("number_literal", _)
            if !is_inside(node, &["enumerator"]) && !source[..node.start_byte()].trim_end().ends_with("const =") =>
        {
            let spaced = |other: String| {
                if other.starts_with('-') && source[..node.start_byte()].ends_with('-') {
                    format!(" {other}")
                } else {
                    other
                }
            };
            other_numbers(text(node)).into_iter().map(|other| whole(literal("constant"), spaced(other))).collect()
        }
        ("true" | "false", _) => vec![whole(literal("constant"), (node.kind() == "false").to_string())],
        // The text of an exception is not compared.
        ("string_literal", _)
            if !is_inside(node, &["throw_statement", "static_assert_declaration", "linkage_specification"])
                && text(node).starts_with('"') =>
        {
            vec![whole(literal("string"), format!("\"X{}", &text(node)[1..]))]
        }
        ("char_literal", _) => {
            vec![whole(literal("constant"), if text(node) == "'X'" { "'Y'" } else { "'X'" }.to_owned())]
        }
        ("expression_statement" | "throw_statement" | "break_statement" | "continue_statement", _)
            if text(node) != ";" =>
        {
            vec![whole("dropped statement", ";".to_owned())]
        }
        ("return_statement", _) if node.named_child_count() == 0 => vec![whole("dropped statement", ";".to_owned())],
        _ => Vec::new(),
    }
}

/// An `assert` is a precondition, which is asked of no student.
fn is_graded(node: Node<'_>, source: &str) -> bool {
    let is_assert = source[node.byte_range()].split('(').next().is_some_and(|name| name.trim() == "assert");
    let is_precondition = is_assert && node.kind() == "expression_statement";
    !is_precondition && !matches!(node.kind(), "preproc_include" | "preproc_def")
}

pub fn of(sources: &Sources) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for (file, source) in sources {
        if extension(file) == "py" {
            mutants.extend(python::mutants::of(file, source));
            continue;
        }
        let Some(tree) = tree::parse(source) else { continue };
        let mut unread = vec![tree.root_node()];
        while let Some(node) = unread.pop() {
            mutants.extend(changes(node, source).into_iter().map(|(kind, span, replacement)| Mutant {
                file: file.clone(),
                kind,
                span,
                replacement,
            }));
            let children: Vec<_> = node.named_children(&mut node.walk()).collect();
            unread.extend(children.into_iter().rev().filter(|child| is_graded(*child, source)));
        }
    }
    mutants
}

/// The sources with all of `mutants` in them.
pub fn apply(mutants: &[&Mutant], sources: &Sources) -> Sources {
    let mut mutated = sources.clone();
    for (file, source) in &mut mutated {
        let here = mutants.iter().filter(|mutant| mutant.file == *file);
        let edits = here.map(|mutant| (mutant.span.clone(), mutant.replacement.replace('\n', " ")));
        edit::replace_all(source, edits.collect());
    }
    mutated
}

impl Mutant {
    pub fn line(&self, sources: &Sources) -> usize {
        line_of(&sources[&self.file], self.span.start)
    }

    pub fn change(&self, sources: &Sources, outline: &Outline) -> Change {
        let line = |source: &str| source[edit::line_span(source, self.line(sources))].trim().to_owned();
        let holder = outline
            .functions
            .iter()
            .find(|function| function.place.file == self.file && function.place.span.contains(&self.span.start));
        let function = holder.map_or(String::new(), |function| {
            function.class.iter().chain([&function.name]).cloned().collect::<Vec<_>>().join("::")
        });
        let in_python = || python::syntax::function_at(&sources[&self.file], self.span.start);
        Change {
            file: self.file.clone(),
            function: if extension(&self.file) == "py" { in_python() } else { function },
            from: line(&sources[&self.file]),
            to: line(&apply(&[self], sources)[&self.file]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_precondition_has_no_mutants() {
        assert!(of(&[("a.c".into(), "void f(int n) { assert (n > 0); }".into())].into()).is_empty());
    }

    #[test]
    fn two_mutants_in_one_file_both_land_in_their_places() {
        let sources: Sources =
            [("a.cpp".into(), "bool f() { return true; }\nbool g() { return false; }\n".into())].into();
        let [first, second] = &of(&sources)[..] else { panic!("each literal has one mutant") };
        for both in [[first, second], [second, first]] {
            assert_eq!(apply(&both, &sources)["a.cpp"], "bool f() { return false; }\nbool g() { return true; }\n");
        }
    }
}
