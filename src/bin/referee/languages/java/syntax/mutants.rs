//! Small changes to a Java solution, each of which good tests should notice.

use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::counters::is_counted;
use super::parse;
use crate::source::Span;
use crate::source::mutants::{Kind, Mutant, OPERATORS, other_numbers};
use crate::source::tree::{ancestors, descendants, is_field, lines_of};

fn name_of<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    node.child_by_field_name("name").map_or("", |name| &source[name.byte_range()])
}

/// Whether a node is in something that no test compares: an assertion, an annotation, the text of an exception, or the
/// making of a hash.
fn is_ungraded(node: Node<'_>, source: &str) -> bool {
    std::iter::once(node).chain(ancestors(node)).any(|outer| match outer.kind() {
        "assert_statement" | "annotation" => true,
        "throw_statement" => outer != node,
        "method_declaration" => ["main", "hashCode"].contains(&name_of(outer, source)),
        _ => false,
    })
}

/// Each change to one node: its kind, what it replaces, and with what.
fn changes(node: Node<'_>, source: &str) -> Vec<(Kind, Span, String)> {
    let text = &source[node.byte_range()];
    let whole = |kind, replacement: &str| vec![(kind, node.byte_range(), replacement.to_owned())];
    let parent = node.parent().map_or("", |parent| parent.kind());
    let joins_texts = || text == "+" && node.parent().is_some_and(|it| source[it.byte_range()].contains('"'));
    match node.kind() {
        _ if is_field(node, "operator") && parent != "unary_expression" && !joins_texts() => {
            OPERATORS.iter().filter(|(from, ..)| *from == text).flat_map(|(_, to, kind)| whole(*kind, to)).collect()
        }
        "unary_expression" if text.starts_with(['!', '-']) => whole(Kind::Negation, &text[1..]),
        "decimal_integer_literal" | "decimal_floating_point_literal" if parent != "switch_label" => {
            let (digits, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
            let others = other_numbers(&digits.replace('_', ""));
            others.iter().flat_map(|other| whole(Kind::Constant, &format!("{other}{suffix}"))).collect()
        }
        "true" | "false" => whole(Kind::Constant, if text == "true" { "false" } else { "true" }),
        "string_literal" if !text.starts_with("\"\"\"") => whole(Kind::String, &format!("\"X{}", &text[1..])),
        "break_statement" | "continue_statement" | "throw_statement" | "expression_statement"
            if parent != "switch_rule" && !text.contains('\n') =>
        {
            whole(Kind::DroppedStatement, ";")
        }
        "parenthesized_expression" if parent == "if_statement" && !text.contains(['<', '>', '=', '!']) => {
            whole(Kind::Negation, &format!("(!{text})"))
        }
        _ => Vec::new(),
    }
}

/// The lines of the statement around a node, if it is in a method or a constructor.
fn lines_around(node: Node<'_>) -> Option<RangeInclusive<usize>> {
    let statement = std::iter::once(node).chain(ancestors(node)).find(|it| is_counted(*it))?;
    ancestors(statement).find(|it| is_definition(*it))?;
    Some(lines_of(statement))
}

fn is_definition(node: Node<'_>) -> bool {
    node.kind() == "method_declaration" || node.kind().ends_with("constructor_declaration")
}

/// As `Stack.push`. A method of an anonymous class counts as the one around it.
fn function_around(node: Node<'_>, source: &str) -> String {
    let Some(outermost) = ancestors(node).filter(|it| is_definition(*it)).last() else { return String::new() };
    let class = ancestors(outermost).find(|it| it.kind().ends_with("_declaration"));
    format!("{}.{}", class.map_or("", |it| name_of(it, source)), name_of(outermost, source))
}

pub fn of(file: &str, source: &str) -> Vec<Mutant> {
    let Some(tree) = parse(source) else { return Vec::new() };
    let mut mutants = Vec::new();
    for node in descendants(tree.root_node()) {
        for (kind, span, replacement) in changes(node, source).into_iter().filter(|_| !is_ungraded(node, source)) {
            let (function, lines) = (function_around(node, source), lines_around(node));
            mutants.push(Mutant { file: file.to_owned(), function, kind, span, replacement, lines });
        }
    }
    mutants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_changed_but_not_its_preconditions_or_its_messages() {
        let source = "class A { long f(List<A> a) { assert a != null;\n if (a.isEmpty()) throw new Error(\"no\");\n return 1L; } }";
        let mutants = of("A.java", source);
        let changes: Vec<_> =
            mutants.iter().map(|it| format!("{} -> {}", &source[it.span.clone()], it.replacement)).collect();
        assert_eq!(
            changes,
            ["(a.isEmpty()) -> (!(a.isEmpty()))", "throw new Error(\"no\"); -> ;", "1L -> 2L", "1L -> 0L"]
        );
        assert_eq!((mutants[2].function.as_str(), mutants[2].lines.clone()), ("A.f", Some(3..=3)));
    }
}
