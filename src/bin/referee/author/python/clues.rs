//! What a solution's text says of its arguments: its type hints and its constants.

use tree_sitter::Node;

use super::values::Clues;
use crate::languages::python::literal;
use crate::languages::python::syntax;
use crate::model::{Tag, Value};

const LARGEST_CONSTANT: u128 = 1_000_000;
const MOST_CONSTANTS: usize = 40;

fn parsed(texts: &[&str]) -> Vec<Value> {
    texts.iter().filter_map(|text| literal::parse(text)).collect()
}

/// The parts of a hint that lie between its outermost separators.
fn split(hint: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        character == separator && depth == 0
    };
    hint.split(is_separator).map(str::trim).collect()
}

/// A few values of a type. There are none for a hint that says too little, such as a bare `list`.
pub fn samples_of(hint: &str) -> Vec<Value> {
    let hint = hint.trim().trim_matches(['"', '\'']);
    if let options @ [_, _, ..] = &split(hint, '|')[..] {
        return options.iter().flat_map(|option| samples_of(option)).collect();
    }
    let (name, inside) = hint.strip_suffix(']').and_then(|it| it.split_once('[')).unwrap_or((hint, ""));
    let parts = split(inside, ',');
    let columns: Vec<Vec<Value>> = parts
        .iter()
        .filter(|part| **part != "...")
        .map(|part| if part.is_empty() { Vec::new() } else { samples_of(part) })
        .collect();
    let row = |at: usize| columns.iter().map(|column| column[at % column.len()].clone()).collect::<Vec<_>>();
    let is_known = columns.iter().all(|column| !column.is_empty());
    let lists = |item: &dyn Fn(usize) -> Value| [vec![item(0), item(1), item(2)], vec![item(2), item(0)]];
    match name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str() {
        "int" => parsed(&["3", "10", "7"]),
        "float" => parsed(&["2.5", "10.0", "0.75"]),
        "bool" => parsed(&["True", "False"]),
        "str" => parsed(&["'hello'", "'Ann has a cat'", "'level'"]),
        "none" => vec![Value::Null],
        "literal" => parsed(&parts),
        _ if !is_known => Vec::new(),
        "optional" => [columns.concat(), vec![Value::Null]].concat(),
        "union" => columns.concat(),
        "list" | "sequence" | "iterable" => lists(&|at| row(at).swap_remove(0)).map(Value::List).into(),
        "set" => lists(&|at| row(at).swap_remove(0)).map(|items| Value::Tagged(Tag::Set, items)).into(),
        "dict" | "mapping" if columns.len() == 2 => {
            lists(&|at| Value::List(row(at))).map(|it| Value::Tagged(Tag::Dict, it)).into()
        }
        "tuple" if parts.contains(&"...") => {
            lists(&|at| row(at).swap_remove(0)).map(|it| Value::Tagged(Tag::Tuple, it)).into()
        }
        "tuple" => (0..3).map(|at| Value::Tagged(Tag::Tuple, row(at))).collect(),
        _ => Vec::new(),
    }
}

fn is_message(node: Node<'_>) -> bool {
    let is_docstring = node.parent().is_some_and(|parent| parent.kind() == "expression_statement");
    is_docstring
        || syntax::ancestors(node).any(|outer| {
            ["raise_statement", "type", "return_statement"].contains(&outer.kind()) && node.parent() == Some(outer)
                || outer.kind() == "raise_statement"
        })
}

/// `code` holds a function, its helpers and the constants that they use.
pub fn of(code: &str) -> Clues {
    let mut clues = Clues {
        handles_negatives: ["< 0", ">= 0", "0 <=", "abs(", "raise "].iter().any(|sign| code.contains(sign)),
        handles_case: ["lower(", "upper(", "casefold(", "IGNORECASE"].iter().any(|sign| code.contains(sign)),
        ..Clues::default()
    };
    let Some(tree) = syntax::parse(code) else { return clues };
    for node in syntax::descendants(tree.root_node()) {
        let is_literal = ["integer", "float", "string", "unary_operator"].contains(&node.kind());
        let is_compared = || {
            let mut around = syntax::ancestors(node);
            around.any(|it| it.kind() == "comparison_operator")
                || syntax::ancestors(node).all(|it| it.kind() != "function_definition")
        };
        match literal::plain(node, code).filter(|_| is_literal && !is_message(node)) {
            Some(Value::Text(bytes)) if !bytes.is_empty() => {
                let text = String::from_utf8_lossy(&bytes).into_owned();
                if !clues.texts.contains(&text) {
                    clues.texts.push(text);
                }
            }
            Some(Value::Int(number)) if number.unsigned_abs() > LARGEST_CONSTANT => {}
            Some(number @ (Value::Int(_) | Value::Real(_))) if is_compared() && !clues.numbers.contains(&number) => {
                clues.numbers.push(number)
            }
            _ => {}
        }
    }
    clues.numbers.truncate(MOST_CONSTANTS);
    clues.texts.truncate(MOST_CONSTANTS);
    clues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_gives_values_only_if_it_says_what_is_inside() {
        let first = |hint| samples_of(hint).first().map(literal::spell);
        assert_eq!(
            first("List[tuple[str, int]] | None").unwrap(),
            r#"[("hello", 3), ("Ann has a cat", 10), ("level", 7)]"#
        );
        assert_eq!(first("dict[int, bool]").unwrap(), "{3: True, 10: False, 7: True}");
        assert_eq!((first("list"), first("list[Node]")), (None, None));
    }

    #[test]
    fn constants_are_those_that_decide_something() {
        let clues = of(
            "PASS = 50\ndef f(n, op):\n    'Doc.'\n    if n > 90 and op == 'add':\n        raise E('no')\n    return n * 7\n",
        );
        assert_eq!((clues.numbers, clues.texts), (vec![Value::Int(50), Value::Int(90)], vec!["add".to_owned()]));
    }
}
