//! Small changes to a Python solution, each of which good tests should notice.

use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use super::syntax;
use crate::source::mutants::{Kind, Mutant, OPERATORS, other_numbers};

/// Those that C does not have, or spells in another way.
const OWN_OPERATORS: [(&str, &str, Kind); 9] = [
    ("and", "or", Kind::Logic),
    ("or", "and", Kind::Logic),
    ("in", "not in", Kind::Comparison),
    ("not in", "in", Kind::Comparison),
    ("is", "is not", Kind::Comparison),
    ("is not", "is", Kind::Comparison),
    ("//", "*", Kind::Arithmetic),
    ("**", "*", Kind::Arithmetic),
    ("*=", "+=", Kind::Arithmetic),
];

/// Whether a node is in something that no test compares: an assertion, a type, a docstring, the text of an exception,
/// or the guard of the main program.
fn is_ungraded(node: Node<'_>, source: &str) -> bool {
    std::iter::once(node).chain(syntax::ancestors(node)).any(|outer| match outer.kind() {
        "assert_statement" | "type" | "decorator" | "format_specifier" => true,
        "raise_statement" => outer != node,
        "expression_statement" => outer.named_child(0).is_some_and(|only| only.kind() == "string"),
        "comparison_operator" => source[outer.byte_range()].starts_with("__name__"),
        _ => false,
    })
}

/// Each change to one node: its kind, what it replaces, and with what.
fn changes(node: Node<'_>, source: &str) -> Vec<(Kind, Range<usize>, String)> {
    let text = &source[node.byte_range()];
    let whole = |kind, replacement: String| (kind, node.byte_range(), replacement);
    let is_operator = node.parent().is_some_and(|parent| {
        matches!(parent.kind(), "binary_operator" | "boolean_operator" | "comparison_operator" | "augmented_assignment")
    });
    let is_condition =
        syntax::is_field(node, "condition") && node.parent().is_some_and(|it| it.kind() != "while_statement");
    let first_kind = node.named_child(0).map_or("", |child| child.kind());
    match node.kind() {
        _ if is_operator && !node.is_named() => {
            let fitting = OPERATORS.iter().chain(&OWN_OPERATORS).filter(|(from, ..)| *from == text);
            fitting.map(|(_, to, kind)| whole(*kind, (*to).to_owned())).collect()
        }
        "not_operator" => vec![whole(Kind::Negation, text["not".len()..].trim_start().to_owned())],
        "unary_operator" if text.starts_with('-') => vec![whole(Kind::Negation, text[1..].to_owned())],
        "integer" | "float" => other_numbers(text).into_iter().map(|other| whole(Kind::Constant, other)).collect(),
        "true" | "false" => {
            vec![whole(Kind::Constant, if node.kind() == "true" { "False" } else { "True" }.to_owned())]
        }
        "string_start" => vec![whole(Kind::String, format!("{text}X"))],
        "break_statement" | "continue_statement" | "raise_statement" => {
            vec![whole(Kind::DroppedStatement, "pass".into())]
        }
        // Without its first assignment, a variable is only a NameError.
        "expression_statement" if (first_kind != "assignment" || text.contains(['.', '['])) && !text.contains('\n') => {
            vec![whole(Kind::DroppedStatement, "pass".to_owned())]
        }
        kind if is_condition && kind != "comparison_operator" => vec![whole(Kind::Negation, format!("not ({text})"))],
        _ => Vec::new(),
    }
}

/// The lines of the statement around a node, if it is in the body of a function.
fn lines_around(node: Node<'_>) -> Option<RangeInclusive<usize>> {
    let around = || std::iter::once(node).chain(syntax::ancestors(node));
    let statement = around().find(|it| it.kind().ends_with("_statement") || it.kind() == "parameters")?;
    syntax::is_run_in_a_function(statement).then(|| syntax::lines_of(statement))
}

pub fn of(file: &str, source: &str) -> Vec<Mutant> {
    let Some(tree) = syntax::parse(source) else { return Vec::new() };
    let mut mutants = Vec::new();
    for node in syntax::descendants(tree.root_node()).into_iter().filter(|&node| !is_ungraded(node, source)) {
        for (kind, span, replacement) in changes(node, source) {
            let (function, lines) = (syntax::function_around(node, source), lines_around(node));
            mutants.push(Mutant { file: file.to_owned(), function, kind, span, replacement, lines });
        }
    }
    mutants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_changed_but_not_its_documentation_or_its_messages() {
        let source = "def f(a: list[int]):\n    \"\"\"Doc.\"\"\"\n    if a and 1 not in a:\n        raise ValueError('no')\n\
            if __name__ == '__main__':\n    x = y\n";
        let changes: Vec<_> =
            of("a.py", source).into_iter().map(|it| format!("{} -> {}", &source[it.span], it.replacement)).collect();
        let wanted = [
            "a and 1 not in a -> not (a and 1 not in a)",
            "and -> or",
            "1 -> 2",
            "1 -> 0",
            "not in -> in",
            "raise ValueError('no') -> pass",
        ];
        assert_eq!(changes, wanted);
    }
}
