//! Small changes to a solution, made on its syntax tree, each of which good tests should notice.

use tree_sitter::Node;

use super::coverage;
use crate::languages::cpp::syntax::outline::Outline;
use crate::languages::cpp::syntax::tree;
use crate::source::mutants::{Kind, Mutant, OPERATORS, other_numbers};
use crate::source::tree::{ancestors, descendants_where};
use crate::source::{Sources, Span};

fn is_inside(node: Node<'_>, kinds: &[&str]) -> bool {
    ancestors(node).any(|outer| kinds.contains(&outer.kind()))
}

/// Each change to one node: its kind, what it replaces, and with what.
fn changes(node: Node<'_>, source: &str) -> Vec<(Kind, Span, String)> {
    let text = |node: Node<'_>| &source[node.byte_range()];
    let whole = |kind, replacement: String| (kind, node.byte_range(), replacement);
    let literal =
        |kind| if is_inside(node, &["optional_parameter_declaration"]) { Kind::DefaultArgument } else { kind };
    match (node.kind(), node.child_by_field_name("operator")) {
        ("binary_expression" | "assignment_expression", Some(operator)) => {
            let fitting = OPERATORS.iter().filter(|(from, ..)| *from == text(operator));
            fitting.map(|(_, to, kind)| (*kind, operator.byte_range(), (*to).to_owned())).collect()
        }
        ("update_expression", Some(operator)) => {
            vec![(Kind::Arithmetic, operator.byte_range(), if text(operator) == "++" { "--" } else { "++" }.to_owned())]
        }
        ("unary_expression", Some(operator)) if matches!(text(operator), "!" | "-") => {
            vec![(literal(Kind::Negation), operator.byte_range(), String::new())]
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
                .map(|condition| (Kind::Negation, condition.byte_range(), format!("!({})", text(condition))))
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
            other_numbers(text(node)).into_iter().map(|other| whole(literal(Kind::Constant), spaced(other))).collect()
        }
        ("true" | "false", _) => vec![whole(literal(Kind::Constant), (node.kind() == "false").to_string())],
        // The text of an exception is not compared.
        ("string_literal", _)
            if !is_inside(node, &["throw_statement", "static_assert_declaration", "linkage_specification"])
                && text(node).starts_with('"') =>
        {
            vec![whole(literal(Kind::String), format!("\"X{}", &text(node)[1..]))]
        }
        ("char_literal", _) => {
            vec![whole(literal(Kind::Constant), if text(node) == "'X'" { "'Y'" } else { "'X'" }.to_owned())]
        }
        ("expression_statement" | "throw_statement" | "break_statement" | "continue_statement", _)
            if text(node) != ";" =>
        {
            vec![whole(Kind::DroppedStatement, ";".to_owned())]
        }
        ("return_statement", _) if node.named_child_count() == 0 => vec![whole(Kind::DroppedStatement, ";".to_owned())],
        _ => Vec::new(),
    }
}

/// An `assert` is a precondition, which is asked of no student.
fn is_graded(node: Node<'_>, source: &str) -> bool {
    let is_assert = source[node.byte_range()].split('(').next().is_some_and(|name| name.trim() == "assert");
    let is_precondition = is_assert && node.kind() == "expression_statement";
    !is_precondition && !matches!(node.kind(), "preproc_include" | "preproc_def")
}

pub fn of(file: &str, source: &str) -> Vec<Mutant> {
    let Some(tree) = tree::parse(source) else { return Vec::new() };
    let outline = Outline::of(&Sources::from([(file.to_owned(), source.to_owned())]));
    let mut mutants = Vec::new();
    for node in descendants_where(tree.root_node(), |node| node.is_named() && is_graded(node, source)) {
        for (kind, span, replacement) in changes(node, source) {
            let holder = outline.functions.iter().find(|function| function.place.span.contains(&span.start));
            let names = holder.into_iter().flat_map(|function| function.class.iter().chain([&function.name]));
            let function = names.cloned().collect::<Vec<_>>().join("::");
            let line = coverage::statement_around(node, source).map(|statement| statement.start_position().row + 1);
            let lines = line.map(|line| line..=line);
            mutants.push(Mutant { file: file.to_owned(), function, kind, span, replacement, lines });
        }
    }
    mutants
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutants::apply;

    #[test]
    fn a_precondition_has_no_mutants() {
        assert!(of("a.c", "void f(int n) { assert (n > 0); }").is_empty());
    }

    #[test]
    fn two_mutants_in_one_file_both_land_in_their_places() {
        let sources: Sources =
            [("a.cpp".into(), "bool f() { return true; }\nbool g() { return false; }\n".into())].into();
        let [first, second] = &of("a.cpp", &sources["a.cpp"])[..] else { panic!("each literal has one mutant") };
        for both in [[first, second], [second, first]] {
            assert_eq!(apply(&both, &sources)["a.cpp"], "bool f() { return false; }\nbool g() { return true; }\n");
        }
    }
}
