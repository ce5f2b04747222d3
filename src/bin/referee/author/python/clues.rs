//! What a solution's text says of its arguments: its type hints and its constants.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::languages::python::literal;
use crate::languages::python::syntax;
use crate::languages::python::uses_files;
use crate::model::{Tag, Value};
use crate::text::pattern;

const LARGEST_CONSTANT: u128 = 1_000_000;
const MOST_CONSTANTS: usize = 40;
/// Numbers up to this are tried anyway.
const SMALL_MODULUS: i128 = 12;
/// Characters that the examples may lack, each after the signs of code that treats them in a way of their own.
const CHARACTERS: [(&[&str], &str); 3] = [
    (&["isdigit", "isdecimal", "isnumeric", "isalnum", "string.digits"], "70"),
    (&["isalnum", "isalpha", "punctuation"], "!,"),
    (&["ord(", "ascii_"], "azAZ"),
];

/// What the solution's own code suggests.
#[derive(Default)]
pub struct Clues {
    /// The constants that it compares with, or at which it wraps round.
    pub numbers: Vec<Value>,
    pub texts: Vec<String>,
    pub characters: Vec<char>,
    pub handles_negatives: bool,
    pub handles_case: bool,
    pub handles_lengths: bool,
    pub uses_files: bool,
    /// It may say that a value is wrong.
    pub judges: bool,
    /// It looks at how a text is made up, so a malformed one is fair.
    pub checks_form: bool,
}

impl Clues {
    pub fn is_file_name(&self, value: &Value) -> bool {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w/-]+\.[a-zA-Z]{1,4}$"));
        self.uses_files && matches!(value, Value::Text(bytes) if NAME.is_match(&String::from_utf8_lossy(bytes)))
    }
}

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

fn without_comments(root: Node<'_>, code: &str) -> String {
    let is_docstring = |node: &Node<'_>| {
        node.kind() == "string" && node.parent().is_some_and(|it| it.kind() == "expression_statement")
    };
    let mut bare = code.to_owned();
    for node in syntax::descendants(root).iter().filter(|node| node.kind() == "comment" || is_docstring(node)) {
        bare.replace_range(node.byte_range(), &" ".repeat(node.byte_range().len()));
    }
    bare
}

fn is_modulus(node: Node<'_>, number: &Value) -> bool {
    let follows_percent = node.prev_sibling().is_some_and(|operator| operator.kind().starts_with('%'));
    follows_percent && matches!(number, Value::Int(modulus) if *modulus > SMALL_MODULUS)
}

/// `code` holds a function, its helpers and the constants that they use.
pub fn of(code: &str) -> Clues {
    let Some(tree) = syntax::parse(code) else { return Clues::default() };
    let bare = without_comments(tree.root_node(), code);
    let has = |signs: &[&str]| signs.iter().any(|sign| bare.contains(sign));
    let mut clues = Clues {
        characters: CHARACTERS.iter().filter(|(signs, _)| has(signs)).flat_map(|(_, all)| all.chars()).collect(),
        handles_negatives: has(&["< 0", ">= 0", "0 <=", "abs(", "raise "]),
        handles_case: has(&["lower(", "upper(", "casefold(", "IGNORECASE"]),
        handles_lengths: has(&["len("]),
        uses_files: uses_files(&bare),
        judges: has(&["return False", "raise ", "def is_valid", "def valid"]),
        checks_form: has(&["isdigit", "isdecimal", "isnumeric", "match(", "except"]),
        ..Clues::default()
    };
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
            Some(number @ (Value::Int(_) | Value::Real(_)))
                if (is_compared() || is_modulus(node, &number)) && !clues.numbers.contains(&number) =>
            {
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

    #[test]
    fn a_modulus_is_a_clue_and_a_docstring_is_none() {
        let clues = of("def f(c, k):\n    'Shifts c. k >= 0.'\n    return (c + k) % 26 + k % 2  # Not abs(k).\n");
        assert_eq!((clues.numbers, clues.handles_negatives), (vec![Value::Int(26)], false));
    }
}
